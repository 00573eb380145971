import { Address, LOCAL_TARGET } from '../../model/address.ts';
import type { Declaration, LoadRequest, TargetDeclaration } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE, type Lifecycle } from '../../model/lifecycle.ts';
import type { ValueMap } from '../../model/value.ts';
import { fold } from '../../platforms/github/names.ts';
import { cached } from '../../support/collections.ts';
import type { Claim } from './claim.ts';
import type { Collection } from './collection.ts';
import { ClaimSite, type Mapping } from './site.ts';

export interface Draft extends Mapping {
  /** By default its address is the claim's kind and name. */
  readonly id?: string;
  readonly key?: string;
  readonly target: string;
  readonly type: string;
  readonly spec: ValueMap;
  readonly dependsOn?: readonly string[];
  /** For one that belongs to no one claim, which then neither guards nor blocks it. */
  readonly lifecycle?: Lifecycle;
}

const CLUSTER = 'cluster';
const NONE: readonly string[] = [];

/** The declarations and targets of one load, as they are gathered. */
export class Drafting {
  readonly request: LoadRequest;
  readonly collection: Collection;
  readonly lifecycles: Map<Claim, Lifecycle> = new Map();
  readonly targets: Map<string, TargetDeclaration> = new Map();
  /** By address. */
  readonly declarations: Map<string, Declaration> = new Map();
  readonly #inherited: readonly TargetDeclaration[];

  constructor(request: LoadRequest, collection: Collection, inherited: readonly TargetDeclaration[]) {
    this.request = request;
    this.collection = collection;
    this.#inherited = inherited;
  }

  /** For what several claims bring about. */
  get commonLifecycle(): Lifecycle {
    return { ...DEFAULT_LIFECYCLE, ...this.request.defaults };
  }

  /** The include's target for that organisation, or else one of its name. */
  org(login: string, claim?: Claim): string {
    const given = this.#inherited.find(({ settings: { org } }) => typeof org === 'string' && fold(org) === fold(login));
    const name = [LOCAL_TARGET, CLUSTER].includes(fold(login)) ? `github-${fold(login)}` : fold(login);
    return given?.name ?? this.#own(name, 'github', { org: fold(login) }, claim);
  }

  cluster(claim: Claim): string {
    return (
      this.#inherited.find(({ platform }) => platform === 'kubernetes')?.name ??
      this.#own(CLUSTER, 'kubernetes', {}, claim)
    );
  }

  addressOf(id: string, key: string, target: string): Address {
    return new Address({ scope: this.request.parent?.scope ?? NONE, id, key, target });
  }

  /** Gives its address. */
  declare(claim: Claim, draft: Draft): string {
    const { id = claim.kind, key = claim.name, target, type, spec, dependsOn = NONE, lifecycle } = draft;
    const address = this.addressOf(id, key, target);
    if (this.declarations.has(address.text) && !lifecycle)
      claim.report(draft.extent ?? [], `${address.text} is declared twice`, 'Rename one of the two.');
    cached(this.declarations, address.text, () => ({
      address,
      type,
      spec,
      folder: claim.document.folder,
      dependsOn,
      triggers: NONE,
      absent: false,
      lifecycle: lifecycle ?? (this.lifecycles.get(claim) as Lifecycle),
      site: new ClaimSite(claim, draft),
      obstacle: lifecycle ? undefined : claim.obstacle,
      syncPolicy: 'observe' as const,
    }));
    return address.text;
  }

  #own(name: string, platform: string, settings: ValueMap, claim: Claim | undefined): string {
    const { folder } = this.collection;
    const locate: TargetDeclaration['locate'] = () =>
      claim?.locate(claim.blockPath) ?? { file: this.request.path, line: 1, column: 1 };
    return cached(this.targets, name, () => ({ name, platform, settings, folder, locate })).name;
  }
}

/** Without the keys that are not set. */
export function defined<T>(map: Readonly<Record<string, T | undefined>>): Record<string, T> {
  const result: Record<string, T> = {};
  for (const key in map) if (map[key] !== undefined) result[key] = map[key];
  return result;
}
