import { type Origin, problem, warning } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Obstacle } from '../../model/format.ts';
import { isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';
import type { Problems } from '../../support/problems.ts';
import type { Document } from './document.ts';

const PROVIDERS: Readonly<Record<string, string>> = {
  TFWorkspaceClaim: 'terraform',
  SecretsClaim: 'external_secrets',
  ArgoDeployClaim: 'argocd',
};

/** As Firestartr makes the name of a Kubernetes object or label of it. */
export const normalised = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 63)
    .replace(/^-|-$/g, '');

export interface Variant {
  readonly parent: Claim;
  /** Of its entry in the parent's `variants`. */
  readonly path: FieldPath;
}

/** A claim with its defaults filled in, or a variant of one. */
export class Claim {
  readonly kind: string;
  readonly name: string;
  readonly data: PlainMap;
  readonly document: Document;
  readonly variantOf: Variant | undefined;
  readonly blockPath: readonly string[];
  /** Whether it fits its schema. Only then can its data be relied on. */
  isSound = true;
  /** The first reason why its resources cannot be planned. */
  obstacle: Obstacle | undefined;
  readonly #defaults: Document | undefined;
  readonly #problems: Problems;

  constructor(
    data: PlainMap,
    document: Document,
    defaults: Document | undefined,
    problems: Problems,
    variantOf?: Variant,
  ) {
    this.kind = data.kind as string;
    this.name = typeof data.name === 'string' ? data.name : '';
    this.data = data;
    this.document = document;
    this.variantOf = variantOf;
    this.blockPath = ['providers', PROVIDERS[this.kind] ?? 'github'];
    this.#defaults = defaults;
    this.#problems = problems;
  }

  /** What it says to its provider. */
  get block(): PlainMap | undefined {
    const block = this.at(this.blockPath);
    return this.isSound && isMap(block) ? block : undefined;
  }

  get label(): string {
    const { variantOf } = this;
    return variantOf
      ? `variant "${variantOf.parent.at([...variantOf.path, 'name']) as string}" of ${variantOf.parent.label}`
      : `${this.kind} ${this.name}`.trim();
  }

  at(path: FieldPath): Plain | undefined {
    return valueAt(this.data, path) as Plain | undefined;
  }

  /** What is missing or empty is an empty list. */
  maps(path: FieldPath): PlainMap[] {
    return this.#items(path).filter((item) => isMap(item));
  }

  texts(path: FieldPath): string[] {
    return this.#items(path).filter((item) => typeof item === 'string');
  }

  variant(data: PlainMap, path: FieldPath): Claim {
    const variant = new Claim(data, this.document, this.#defaults, this.#problems, { parent: this, path });
    variant.obstacle = this.obstacle;
    return variant;
  }

  /** In the variant's overrides, the claim or the defaults: wherever the value comes from. */
  locate(path: FieldPath): Origin {
    if (this.variantOf) {
      const { parent, path: entry } = this.variantOf;
      const own = [...entry, 'overrides', ...path.slice(2)];
      const isInherited = path.length > 2 && parent.at(own) === undefined && parent.at(path) !== undefined;
      return parent.locate(isInherited ? path : path.length > 2 ? own : entry);
    }
    const inDefaults = [this.kind, ...path];
    const isDefault = this.document.at(path) === undefined && this.#defaults?.at(inDefaults) !== undefined;
    return isDefault ? this.#defaults.locate(inDefaults) : this.document.locate(path);
  }

  report(path: FieldPath, message: string, hint: string): void {
    this.#problems.add([problem(`${this.label}: ${message}`, hint, this.locate(path))]);
  }

  warn(path: FieldPath, message: string, hint: string): void {
    this.#problems.add([warning(`${this.label}: ${message}`, hint, this.locate(path))]);
  }

  /** Stops `plan` and `apply` for this claim alone. To other commands it is a warning. */
  obstruct(path: FieldPath, detail: string, hint: string): void {
    this.warn(path, detail, hint);
    this.obstacle ??= { reason: 'refused', detail };
  }

  #items(path: FieldPath): readonly Plain[] {
    const found = this.at(path);
    return isList(found) ? found : [];
  }
}
