import { type FieldPath, formatPath, valueAt } from '../../model/field-path.ts';
import type { Present } from '../../model/resource-type.ts';
import { equal, type Plain, type PlainMap, type Value, type ValueMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { differences } from '../../support/differences.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { type Defaults, defaultsOf, keyFieldOf } from './defaults.ts';
import { type Kind, kindNamed } from './kinds.ts';
import { identityOf, mentionsIn, type Name, relativeLink } from './links.ts';
import { ownershipOf } from './marks.ts';
import type { Org } from './org.ts';
import { comparedIn, hasTagOfTool, isFixedIn } from './spec.ts';
import { viewOf } from './view.ts';

/** An object's private data, which is a stored format. */
export interface Memory {
  /** When trueup last wrote it, by the server's clock. */
  readonly at?: string | undefined;
  /** Set if that write left drift in place: from when edits count, and the times of trueup's writes since. */
  readonly drifted?: { readonly since: string; readonly own: readonly string[] } | undefined;
  /** A run began to wait for the rollout of that write, and none has seen it end. */
  readonly isAwaited?: boolean | undefined;
  /** What the server added to that write beyond the known defaults, by printed path. */
  readonly filled?: PlainMap | undefined;
}

/** What an object is held against. */
export interface Expectation {
  readonly spec?: ValueMap | undefined;
  readonly recorded?: (() => PlainMap) | undefined;
  readonly memory?: Memory | undefined;
}

const defaults = new Map<Kind, Defaults>();

/** A live object, with its whole name. */
export class Sighting {
  readonly org: Org;
  readonly kind: Kind;
  readonly name: Name;
  readonly object: PlainMap;

  constructor(org: Org, name: Name, object: PlainMap) {
    this.org = org;
    this.kind = kindNamed(name.kind) as Kind;
    this.name = name;
    this.object = object;
  }

  get id(): string | undefined {
    return textAt(this.object, 'id');
  }

  view(guide?: PlainMap, before?: PlainMap, filled?: PlainMap): PlainMap {
    const { org, kind, name, object } = this;
    const usual = cached(defaults, kind, () => defaultsOf(kind.name));
    const setting = { org: org.name, gvc: name.gvc, object, filled };
    return viewOf(
      comparedIn(kind, object, { tags: { ...mapAt(before, 'tags'), ...mapAt(guide, 'tags') } }),
      [guide, before],
      usual,
      setting,
    );
  }

  /** The identities of its GVC and of all that it links to in the org. */
  references(): string[] {
    const { org, kind, name, object } = this;
    const linked = mentionsIn(comparedIn(kind, object), name).filter((link) => (link.org ?? org.name) === org.name);
    const home = name.gvc === undefined ? [] : [{ kind: 'gvc', name: name.gvc }];
    return [...new Set([...home, ...linked].map(identityOf))];
  }

  outputs(): PlainMap {
    const { name, object } = this;
    const endpoint = textAt(object, 'status', 'canonicalEndpoint') ?? textAt(object, 'status', 'endpoint') ?? null;
    return {
      name: name.name,
      link: relativeLink(name),
      id: this.id ?? null,
      status: mapAt(object.status),
      ...(name.kind === 'workload' && { endpoint }),
    };
  }

  /** Whatever a write did not send, and its read-back has, is the server's. */
  memoryAfter(sent: PlainMap): PlainMap {
    const filled = new Map<string, Plain>();
    for (const { path } of differences(this.view(sent), sent, keyFieldOf)) {
      for (const outer of path.map((_, depth) => path.slice(0, depth + 1))) {
        const value = valueAt(this.object, outer) as Plain | undefined;
        if (value !== undefined && valueAt(sent, outer) === undefined) filled.set(formatPath(outer), value);
      }
    }
    return {
      at: textAt(this.object, 'lastModified') ?? '',
      ...(filled.size > 0 && { filled: Object.fromEntries(filled) }),
    };
  }

  present({ spec, recorded, memory: { filled } = {} }: Expectation): Present {
    const { kind, name, object } = this;
    const guide = comparedIn(kind, spec ?? recorded?.() ?? {});
    let value = this.view(guide, undefined, filled);
    let added: FieldPath[] | undefined;
    // Most objects are as declared, and need no record. With nothing to hold it against, nothing is an addition.
    const isAsDeclared = equal(value, guide) && !hasTagOfTool(object, guide);
    if (!isAsDeclared && (spec || Object.keys(guide).length > 0)) {
      if (spec && recorded) value = this.view(guide, recorded(), filled);
      const bare = this.view(undefined, undefined, filled);
      // A field that is declared for the first time may have been set live before.
      added = [...differences(value, guide, keyFieldOf)]
        .filter(({ path, isDeclared }) => !isDeclared || valueAt(bare, path) !== undefined)
        .map(({ path }) => path);
    }
    sightings.set(value, this);
    const readiness = textAt(object, 'health', 'readiness');
    const { standing, manager, isAnotherStacks } = ownershipOf(this);
    return {
      status: 'present',
      value,
      added,
      standing,
      manager,
      isAnotherStacks,
      canonical: identityOf(name),
      id: this.id,
      version: typeof object.version === 'number' ? String(object.version) : undefined,
      outputs: this.outputs(),
      references: () => this.references(),
      isFixed: (path, wanted) => this.#isFixed(path, wanted),
      staysAs: kind.staysAs,
      changedAt: textAt(object, 'lastModified'),
      ready: readiness ? /^(?:ready|healthy)$/i.test(readiness) : valueAt(object, ['status', 'ready']) !== false,
    };
  }

  /** Leaving a default unsaid changes nothing. */
  #isFixed(path: FieldPath, wanted: Value | undefined): boolean {
    return isFixedIn(this.kind, path) && (wanted !== undefined || valueAt(this.view(), path) !== undefined);
  }
}

const sightings = new WeakMap<PlainMap, Sighting>();

/** The object that a plan saw. */
export const sightingOf = ({ value }: Present): Sighting => sightings.get(value) as Sighting;
