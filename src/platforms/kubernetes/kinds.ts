import type { PlainMap, ValueMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import type { Api, ApiResource } from './client/api.ts';
import { groupPath } from './find.ts';
import { groupKind } from './names.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';
import { type Schema, schemaIn, schemaOfVersion } from './schema.ts';

export const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

type Versioned = Pick<ApiResource, 'group' | 'version' | 'kind'>;

/** A version of a kind that a CRD in the source defines. */
export interface Definition {
  readonly isNamespaced: boolean;
  readonly schema: Schema;
}

/** The kind that a CRD defines. */
export function definedKind(crd: ValueMap): string {
  return groupKind({ group: textAt(crd, 'spec', 'group') ?? '', kind: textAt(crd, 'spec', 'names', 'kind') ?? '' });
}

/** What is known of kinds: from the server, and from the stack's own CRDs, which it will have by the time they are used. */
export class Kinds {
  readonly #api: Api;
  readonly #declared = new Map<string, ValueMap>();
  readonly #documents = new Map<string, Promise<PlainMap>>();
  readonly #schemas = new Map<string, Promise<Schema | undefined>>();

  constructor(api: Api) {
    this.#api = api;
  }

  declare(crd: ValueMap): void {
    this.#declared.set(definedKind(crd), crd);
  }

  definitionOf(versioned: Versioned): Definition | undefined {
    const crd = this.#declared.get(groupKind(versioned));
    const served = listAt(crd, 'spec', 'versions').find(
      (version) => textAt(version, 'name') === versioned.version && mapAt(version).served === true,
    );
    if (served === undefined) return undefined;
    return { isNamespaced: textAt(crd, 'spec', 'scope') !== 'Cluster', schema: schemaOfVersion(served) };
  }

  /** False for a version that the stack's own CRD no longer serves, whatever discovery said before it was applied. */
  isKept(versioned: Versioned): boolean {
    return !this.#declared.has(groupKind(versioned)) || this.definitionOf(versioned) !== undefined;
  }

  /** Undefined where the server publishes none, or not to this account. */
  schemaOf(versioned: Versioned): Promise<Schema | undefined> {
    const path = `/openapi/v3${groupPath(versioned)}`;
    const fetch = (): Promise<PlainMap> =>
      this.#api.request({ path }).then(
        ({ body }) => body,
        () => ({}),
      );
    return cached(this.#schemas, `${path} ${versioned.kind}`, async () => {
      const declared = this.definitionOf(versioned)?.schema;
      return declared ?? schemaIn(await cached(this.#documents, path, fetch), versioned.group, versioned.kind);
    });
  }
}
