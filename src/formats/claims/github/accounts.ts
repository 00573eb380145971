import type { FieldPath } from '../../../model/field-path.ts';
import { fold, slugOf } from '../../../platforms/github/names.ts';
import { cached } from '../../../support/collections.ts';
import type { Claim } from '../claim.ts';
import type { Collection } from '../collection.ts';
import type { Drafting } from '../drafting.ts';
import { everybodyOf, orgOf, partsOfReference, referredTo } from '../references.ts';

/** A team by its slug, or a person by their login. `field` is where a repository lists it. */
export interface Account {
  readonly field: 'teams' | 'collaborators';
  readonly name: string;
}

export const keyOf = ({ field, name }: Account): string => `${field} ${field === 'teams' ? slugOf(name) : fold(name)}`;

/** What a reference stands for on GitHub. A claim that is only in the catalog stands for nothing. */
export function accountOf(collection: Collection, text: string): Account | undefined {
  const [prefix, name] = partsOfReference(text);
  if (prefix === 'collaborator') return { field: 'collaborators', name };
  const own = everybodyOf(collection, text) ? name : (referredTo(collection, text)?.block?.name as string | undefined);
  if (own === undefined) return undefined;
  return prefix === 'group' ? { field: 'teams', name: slugOf(own) } : { field: 'collaborators', name: own };
}

/** The same, for a claim that depends on it. The team of all members exists once something does. */
export function accountFor(drafting: Drafting, claim: Claim, path: FieldPath, text: string): Account | undefined {
  const { collection } = drafting;
  const org = orgOf(claim) as string;
  const group = text.startsWith('group:') ? referredTo(collection, text) : undefined;
  if (group && fold(orgOf(group) ?? org) !== fold(org))
    claim.obstruct(
      path,
      `${text} is a team of ${orgOf(group)}, and not of ${org}`,
      'Name a group of the same organisation.',
    );
  if (everybodyOf(collection, text)) declareEverybody(drafting, claim, org);
  return accountOf(collection, text);
}

function declareEverybody(drafting: Drafting, claim: Claim, org: string): void {
  const [key, target] = [`${fold(org)}-all`, drafting.org(org, claim)];
  const address = drafting.addressOf('GroupClaim', key, target).text;
  // While only claims that observe use it, it is only observed too.
  const observes = drafting.lifecycles.get(claim)?.policy === 'observe';
  const earlier = drafting.declarations.get(address);
  if (earlier && (observes || earlier.lifecycle.policy !== 'observe')) return;
  drafting.declarations.delete(address);
  const users = drafting.collection.ofKind('UserClaim').filter((user) => fold(orgOf(user) ?? '') === fold(org));
  const members = Object.fromEntries(users.map(({ block }) => [block?.name as string, 'member']));
  drafting.declare(claim, {
    id: 'GroupClaim',
    key,
    target,
    type: 'github.team',
    spec: { name: key, members, exclusive: false, ignoreRoles: true },
    lifecycle: { ...drafting.commonLifecycle, ...(observes && { policy: 'observe' }) },
    rewrite: () => 'it is the team of all who have a UserClaim, and has no claim of its own',
  });
}

const PREFIXES: Readonly<Record<string, string>> = {
  GroupClaim: 'group',
  UserClaim: 'user',
  ComponentClaim: 'component',
};

const indexes = new WeakMap<Collection, Map<string, string>>();

export const indexKey = (kind: string, org: string, name: string): string =>
  `${kind} ${fold(org)} ${kind === 'GroupClaim' ? slugOf(name) : fold(name)}`;

/** The reference to each team, person and repository that has a claim, by `indexKey`. */
export function referencesIn(collection: Collection): Map<string, string> {
  return cached(indexes, collection, () => {
    const claims = collection.claims.filter(({ kind, block }) => block && kind in PREFIXES);
    return new Map(
      claims.map((claim) => [
        indexKey(claim.kind, orgOf(claim) as string, claim.block?.name as string),
        `${PREFIXES[claim.kind]}:${claim.name}`,
      ]),
    );
  });
}

/** The way back. Undefined for a team with no claim. */
export function referenceTo(collection: Collection, org: string, { field, name }: Account): string | undefined {
  const references = referencesIn(collection);
  return field === 'teams'
    ? references.get(indexKey('GroupClaim', org, name))
    : (references.get(indexKey('UserClaim', org, name)) ?? `collaborator:${name}`);
}
