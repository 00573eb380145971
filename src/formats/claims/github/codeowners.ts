import type { FieldPath } from '../../../model/field-path.ts';
import type { PlainMap } from '../../../model/value.ts';
import { fold } from '../../../platforms/github/names.ts';
import { type OwnerRule, rulesIn, textOfRules } from '../../../platforms/github/repository/codeowners.ts';
import type { Claim } from '../claim.ts';
import type { Collection } from '../collection.ts';
import type { Drafting } from '../drafting.ts';
import { orgOf } from '../references.ts';
import type { Change } from '../site.ts';
import { OVERRIDES } from './access.ts';
import { type Account, accountFor, accountOf, referenceTo } from './accounts.ts';

const RULES: FieldPath = [...OVERRIDES, 'additionalCodeownersRules'];

/** The file's own text, in place of the rules. Empty leaves the file to people. */
export const VERBATIM: FieldPath = [...OVERRIDES, 'spec', 'repo', 'codeowners'];

export const mentionOf = (org: string, { field, name }: Account): string =>
  field === 'teams' ? `@${org}/${name}` : `@${name}`;

const ownRules = ({ data: { owner, platformOwner } }: Claim): OwnerRule[] => [
  { path: '*', owners: [owner as string] },
  { path: '/.github/', owners: platformOwner ? [platformOwner as string] : [] },
];

/** Only the last rule for a path would count, so they are joined. */
export function codeownersOf(drafting: Drafting, claim: Claim): string | undefined {
  const verbatim = claim.at(VERBATIM) as string | undefined;
  if (verbatim !== undefined) return verbatim || undefined;
  const org = orgOf(claim) as string;
  const rules = new Map<string, string[]>();
  for (const { path, owners } of [...ownRules(claim), ...(claim.maps(RULES) as unknown as OwnerRule[])]) {
    const mentions = owners
      .flatMap((text) => accountFor(drafting, claim, RULES, text) ?? [])
      .map((account) => mentionOf(org, account));
    const pattern = path.replace(/(?<!\\) /g, '\\ ');
    if (mentions.length > 0) rules.set(pattern, [...new Set([...(rules.get(pattern) ?? []), ...mentions])]);
  }
  return rules.size > 0 ? textOfRules(Array.from(rules, ([path, owners]) => ({ path, owners }))) : undefined;
}

/** As rules of the claim if they can say it, and else word for word. */
export function reowned(collection: Collection, claim: Claim, text: string | undefined): Change[][] {
  const verbatim: Change[] = [[VERBATIM, text ?? '']];
  if (text === undefined || claim.at(VERBATIM) !== undefined) return [verbatim];
  const org = orgOf(claim) as string;
  const mentioned = (reference: string): string[] =>
    [accountOf(collection, reference) ?? []].flat().map((account) => fold(mentionOf(org, account)));
  const given = new Map(ownRules(claim).map(({ path, owners }) => [path, owners.flatMap(mentioned)]));
  const rules = rulesIn(text).flatMap(({ path, owners }): PlainMap[] => {
    const others = owners.filter((owner) => !given.get(path)?.includes(fold(owner)));
    const references = others.map((owner) => {
      const [, team, login = ''] = /^@(?:[^/]+\/(.+)|(.+))$/.exec(owner) ?? [];
      return (
        referenceTo(collection, org, team ? { field: 'teams', name: team } : { field: 'collaborators', name: login }) ??
        `group:${team}`
      );
    });
    return others.length > 0 ? [{ path, owners: references }] : [];
  });
  return [[[RULES, rules]], verbatim];
}
