import type { Address } from '../model/address.ts';
import { DEFAULT_LIFECYCLE } from '../model/lifecycle.ts';
import type { StackFacts, Wanted } from '../model/resource-type.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { addTo, cached } from '../support/collections.ts';
import { recordFollower } from './moves.ts';
import type { Resource, Stack } from './stack.ts';

export function nameKey(target: string, identity: string): string {
  return `${target}\0${identity}`;
}

/** Hands each record to at most one declaration: by target and identity first, and by address second. */
export class Matching {
  readonly #byName = new Map<string, ResourceRecord>();
  readonly #byAddress = new Map<string, ResourceRecord[]>();
  readonly #superseded = new Map<string, ResourceRecord[]>();
  readonly #addresses = new Map<ResourceRecord, string>();
  readonly #unclaimed: Set<ResourceRecord>;
  /** The addresses and names that open intents are about. */
  readonly #unsettled = new Set<string>();
  #madeParts: Set<string> | undefined;

  constructor(stack: Stack, state: State) {
    this.#unclaimed = new Set(state.records.values());
    const follow = recordFollower(stack.source, (text) => stack.resources.has(text));
    for (const { record } of state.intents.values()) {
      this.#unsettled.add(follow(record));
      if (record.identity !== undefined) this.#unsettled.add(nameKey(record.target, record.identity));
    }
    for (const record of state.records.values()) {
      const address = follow(record);
      this.#addresses.set(record, address);
      addTo(record.superseded ? this.#superseded : this.#byAddress, address, record);
      if (record.identity !== undefined && !record.superseded)
        this.#byName.set(nameKey(record.target, record.identity), record);
    }
  }

  /** The records that no declaration has claimed so far. */
  get unclaimed(): ReadonlySet<ResourceRecord> {
    return this.#unclaimed;
  }

  /** The record's address once `moved` entries are followed. */
  addressOf(record: ResourceRecord): string {
    return this.#addresses.get(record) ?? record.address;
  }

  claim(record: ResourceRecord | undefined): ResourceRecord | undefined {
    return record !== undefined && this.#unclaimed.delete(record) ? record : undefined;
  }

  claimNamed(target: string, identity: string): ResourceRecord | undefined {
    return this.claim(this.#byName.get(nameKey(target, identity)));
  }

  claimAt(address: string, fits: (record: ResourceRecord) => boolean): ResourceRecord | undefined {
    return this.claim(this.#byAddress.get(address)?.find((record) => this.#unclaimed.has(record) && fits(record)));
  }

  /** Whether it was made by trueup, as a part of another resource. */
  hasMade(part: string): boolean {
    this.#madeParts ??= new Set(
      [...this.#addresses.keys()].flatMap(({ standing, parts = [] }) => (standing === 'created' ? parts : [])),
    );
    return this.#madeParts.has(part);
  }

  /** The objects that were being replaced at an address, and have not been deleted yet. */
  supersededAt(address: string): readonly ResourceRecord[] {
    return this.#superseded.get(address) ?? [];
  }

  exchange(claimed: ResourceRecord | undefined, other: ResourceRecord): void {
    if (claimed) this.#unclaimed.add(claimed);
    this.#unclaimed.delete(other);
  }

  /** Whether a change of it was cut short, and what came of that is still not known. */
  isUnsettled({ text, target }: Pick<Address, 'text' | 'target'>, identity: string | undefined): boolean {
    return this.#unsettled.has(text) || (identity !== undefined && this.#unsettled.has(nameKey(target, identity)));
  }

  /** Claimed or not. */
  at(address: string): readonly ResourceRecord[] {
    return this.#byAddress.get(address) ?? [];
  }
}

const namesOf = new WeakMap<Stack, ReadonlyMap<string, string>>();

/** The target and identity of every declaration whose source alone tells them. */
export function declaredNames(stack: Stack): ReadonlyMap<string, string> {
  return cached(namesOf, stack, () => indexNames(stack));
}

function indexNames(stack: Stack): Map<string, string> {
  const names = new Map<string, string>();
  for (const [address, { declaration, resolved }] of stack.resources) {
    if (typeof resolved.identity === 'string')
      names.set(nameKey(declaration.address.target, resolved.identity), address);
  }
  return names;
}

/** Where a record's object is declared now: by its name, or else by `moved`. */
export function currentAddresses(stack: Stack): (record: ResourceRecord) => string {
  const names = declaredNames(stack);
  const follow = recordFollower(stack.source, (text) => stack.resources.has(text));
  return (record) =>
    (record.identity === undefined ? undefined : names.get(nameKey(record.target, record.identity))) ?? follow(record);
}

/** For each target, whether a declaration or a record there has an identity. */
export function stackFacts(stack: Stack, state: State): (target: string) => StackFacts {
  let names: Set<string> | undefined;
  const gather = (): Set<string> => {
    const recorded = [...state.records.values()].filter(({ standing }) => standing !== 'absent');
    return new Set([
      ...declaredNames(stack).keys(),
      ...recorded.map(({ target, identity = '' }) => nameKey(target, identity)),
    ]);
  };
  const declaredAs = (key: string): Resource | undefined => stack.resources.get(declaredNames(stack).get(key) ?? '');
  let ranks: Map<string, number> | undefined;
  const rankOf = (key: string): number => {
    ranks ??= new Map([...declaredNames(stack).keys()].map((each, index) => [each, index]));
    return (declaredAs(key)?.declaration.absent === false ? ranks.get(key) : undefined) ?? Number.NaN;
  };
  // Gathered now, so that a write sees what the plan saw though a record has been dropped since.
  const parts = new Set([
    ...[...state.records.values()].flatMap((record) => record.parts ?? []),
    ...stack.source.declarations.flatMap(({ legacy }) => legacy?.object?.parts ?? []),
  ]);
  const wanted = new Map<string, readonly Wanted[]>();
  const wantedOn = (target: string): readonly Wanted[] =>
    [...stack.resources].flatMap(([address, { declaration, resolved }]) => {
      const [{ type, absent }, { spec, identity }] = [declaration, resolved];
      if (absent || declaration.address.target !== target) return [];
      return { address, type, absent, spec, identity: typeof identity === 'string' ? identity : undefined };
    });
  return (target) => ({
    wanted: () => cached(wanted, target, () => wantedOn(target)),
    precedes: (identity, other) => rankOf(nameKey(target, identity)) < rankOf(nameKey(target, other)),
    names: (identity) => (names ??= gather()).has(nameKey(target, identity)) || parts.has(identity),
    identities: () =>
      [...(names ??= gather())].flatMap((key) =>
        key.startsWith(nameKey(target, '')) ? key.slice(target.length + 1) : [],
      ),
    keeps(identity) {
      const { protect, onRemove, policy } =
        declaredAs(nameKey(target, identity))?.declaration.lifecycle ?? DEFAULT_LIFECYCLE;
      return protect || onRemove === 'keep' || policy !== 'full-control';
    },
    wants: (identity) => declaredAs(nameKey(target, identity))?.declaration.absent === false,
  });
}
