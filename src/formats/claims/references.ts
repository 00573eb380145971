import { didYouMean } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';
import { fold } from '../../platforms/github/names.ts';
import { cached } from '../../support/collections.ts';
import type { Claim } from './claim.ts';
import type { Collection } from './collection.ts';

const KINDS: Readonly<Record<string, string>> = {
  user: 'UserClaim',
  group: 'GroupClaim',
  system: 'SystemClaim',
  domain: 'DomainClaim',
  component: 'ComponentClaim',
};

/** The owner of what is imported with none. It needs no file, and gets no access. */
export const NOBODY = 'group:nobody';

const RELATIONS = [
  'owner',
  'platformOwner',
  'maintainedBy',
  'members',
  'parent',
  'children',
  'system',
  'domain',
  'subComponentOf',
];
const IN_THE_BLOCK = ['overrides', 'additionalRules', 'actions_variables'];
const HOLDS_REFERENCES = /^(?:additional\w+|owners|selected_repositories)$/;

/** `kind:name`, or `kind:namespace/name`. */
export function partsOfReference(text: string): [prefix: string, name: string] {
  const colon = text.indexOf(':');
  return [text.slice(0, colon), text.slice(Math.max(colon, text.lastIndexOf('/')) + 1)];
}

export function referredTo(collection: Collection, text: string): Claim | undefined {
  const [prefix, name] = partsOfReference(text);
  return collection.find(KINDS[prefix] ?? '', name);
}

export const orgOf = ({ block }: Claim): string | undefined => (block?.org ?? block?.orgName) as string | undefined;

/** The organisation whose team of all members `text` names, if no claim has that name. */
export function everybodyOf(collection: Collection, text: string): string | undefined {
  return referredTo(collection, text) ? undefined : /^group:(?:.*\/)?(.+)-all$/.exec(text)?.[1];
}

export function reportMissing(collection: Collection, claim: Claim, path: FieldPath, kind: string, name: string): void {
  const names = collection.claims.length < 5000 ? collection.ofKind(kind).map((each) => each.name) : [];
  claim.report(
    path,
    `there is no ${kind} called "${name}"`,
    didYouMean(name, names) ?? 'Add that claim. If it is in another file, give -f the folder of both.',
  );
}

function check(
  collection: Collection,
  claim: Claim,
  value: Plain | undefined,
  path: FieldPath,
  isReference: boolean,
): void {
  if (isList(value))
    for (const [index, item] of value.entries()) check(collection, claim, item, [...path, index], isReference);
  else if (isMap(value))
    for (const [key, part] of Object.entries(value))
      check(collection, claim, part, [...path, key], HOLDS_REFERENCES.test(key));
  else if (typeof value === 'string' && isReference && value !== NOBODY && !referredTo(collection, value)) {
    const [prefix, name] = partsOfReference(value);
    const everybody = everybodyOf(collection, value);
    // Only on GitHub does it matter whether there is such an organisation.
    const isImplied = everybody !== undefined && fold(everybody) === fold(orgOf(claim) ?? everybody);
    if (Object.hasOwn(KINDS, prefix) && !isImplied)
      reportMissing(collection, claim, path, KINDS[prefix] as string, name);
  }
}

/** Those of a faulty claim too, so that all is told at once. */
export function checkReferences(collection: Collection, claim: Claim): void {
  if (claim.variantOf) return;
  for (const key of RELATIONS) if (claim.data[key]) check(collection, claim, claim.data[key], [key], true);
  const block = claim.at(['providers', 'github']);
  if (isMap(block))
    for (const key of IN_THE_BLOCK)
      if (block[key]) check(collection, claim, block[key], ['providers', 'github', key], false);
}

const families = new WeakMap<Collection, ReadonlyMap<Claim, string>>();

/** The reference to each group's parent, whether it names that or is named among its children. */
export function parentsIn(collection: Collection): ReadonlyMap<Claim, string> {
  return cached(families, collection, () => {
    const groups = collection.ofKind('GroupClaim');
    const parents = new Map(
      groups.flatMap((group) => (typeof group.data.parent === 'string' ? [[group, group.data.parent]] : [])),
    );
    for (const group of groups) {
      for (const [index, text] of group.texts(['children']).entries()) {
        const child = referredTo(collection, text);
        const other = child && parents.get(child);
        if (other && referredTo(collection, other) !== group)
          group.report(['children', index], `${child.name} has the parent ${other} already`, 'Keep one of the two.');
        else if (child) parents.set(child, `group:${group.name}`);
      }
    }
    return parents;
  });
}

export function checkFamilies(collection: Collection): void {
  const parents = parentsIn(collection);
  const cleared = new Set<Claim>();
  for (const start of parents.keys()) {
    const line = new Set<Claim>();
    let group: Claim | undefined = start;
    for (; group && !cleared.has(group) && !line.has(group); group = referredTo(collection, parents.get(group) ?? ''))
      line.add(group);
    if (group && line.has(group)) {
      const names = [...[...line].slice([...line].indexOf(group)), group].map(({ name }) => name);
      group.report(
        ['parent'],
        `groups are each other's parents in a cycle: ${names.join(' -> ')}`,
        'Remove one of these links.',
      );
    }
    for (const each of line) cleared.add(each);
  }
}
