import type { AddressParts } from '../../model/address.ts';
import { didYouMean, fail } from '../../model/diagnostic.ts';
import type { Declaration, Guard } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { asMap, isList, isMap, type PlainMap, referencesOf, Unknown } from '../../model/value.ts';
import { holdsData } from '../../platforms/aws/schemas/kinds.ts';
import { OPEN_SCHEMA, schemaOf } from '../../platforms/aws/schemas/schema.ts';
import { checkNestedProperties, checkTemplate } from './checks.ts';
import { textOf } from './functions.ts';
import { NESTED_STACK } from './references.ts';
import { checkedEntry, declarationOf, policyOf, type Tags } from './resources.ts';
import type { Scope } from './scope.ts';

/** A declaration whose order is still being added to. */
export interface Draft {
  readonly scope: Scope;
  /** Undefined for one that trueup adds. */
  readonly logicalId: string | undefined;
  readonly tags: Tags;
  readonly declaration: Declaration;
  readonly after: Set<string>;
}

/** What a source's stacks come to, besides their declarations. */
export interface Outline {
  readonly includes: string[];
  readonly incomplete: AddressParts[];
  readonly switchedOff: AddressParts[];
  readonly guards: Guard[];
  count: number;
}

const needsOf = ({ declaration, after }: Draft): string[] => [...after, ...referencesOf(declaration.spec)];

/** Puts one group wholly after another, with no more links than that takes. */
export function orderAfter(later: readonly Draft[], earlier: readonly Draft[]): void {
  const addressOf = ({ declaration }: Draft): string => declaration.address.text;
  const needed = new Set(earlier.flatMap(needsOf));
  const own = new Set(later.map(addressOf));
  const last = earlier.map(addressOf).filter((address) => !needed.has(address));
  for (const draft of later.filter((each) => !needsOf(each).some((address) => own.has(address))))
    for (const address of last) draft.after.add(address);
}

/** The resources of a template, and of those nested in it. */
export function draftsOf(scope: Scope, outline: Outline, tags: Tags, onDelete?: string): Draft[] {
  const resources = checkTemplate(scope) ? scope.report(() => scope.section('Resources'), ['Resources']) : undefined;
  if (resources === undefined) return [];
  if (!scope.expansion('Resources').isWhole)
    scope.warn(
      ['Resources'],
      'the items of a loop are not known, so its resources are left out',
      'Give the parameters that it needs.',
    );

  const groups = new Map<string, Draft[]>();
  for (const [id, written] of Object.entries(resources)) {
    if (outline.count > LIMITS.resources) break;
    const drafts = scope.report(() => {
      if (++outline.count > LIMITS.resources)
        fail(`the stack would pass the limit of ${LIMITS.resources} resources`, 'Split it into several.');
      const entry = checkedEntry(scope, id, written);
      if (scope.holds(entry) === false) switchOff(scope, id, entry.Type, outline);
      if (scope.holds(entry) === false || entry.Type === 'AWS::CDK::Metadata') return [];
      if (entry.Type === NESTED_STACK) return nestedDrafts(scope, id, entry, outline, tags, onDelete);
      return [
        {
          scope,
          logicalId: id,
          tags,
          declaration: declarationOf(scope, id, entry, tags, onDelete),
          after: new Set<string>(),
        },
      ];
    }, ['Resources', id]);
    groups.set(id, drafts ?? []);
  }
  for (const [id, drafts] of groups) {
    const path = ['Resources', id, 'DependsOn'];
    scope.report(() => {
      for (const name of drafts.length > 0
        ? [scope.valueAt(path) ?? []].flat().map((each) => textOf(each as string, 'DependsOn'))
        : [])
        orderAfter(
          drafts,
          groups.get(name) ??
            fail(`there is no resource "${name}"`, didYouMean(name, groups.keys()) ?? 'Check its name.'),
        );
    }, path);
  }
  return [...groups.values()].flat();
}

/** Parameters are given anew in each run, so one that is forgotten must not be enough to delete data. */
function switchOff(scope: Scope, id: string, type: string, outline: Outline): void {
  const under = scope.addressOf(id);
  if (holdsData(type, schemaOf(type) ?? OPEN_SCHEMA)) outline.switchedOff.push(under);
  if (policyOf(scope, id, 'DeletionPolicy')?.startsWith('Retain')) outline.guards.push({ under, onRemove: 'keep' });
}

function nestedDrafts(
  scope: Scope,
  id: string,
  entry: PlainMap,
  outline: Outline,
  tags: Tags,
  onDelete: string | undefined,
): Draft[] {
  const path = ['Resources', id, 'Properties'];
  checkNestedProperties(scope, path);
  const child = scope.child(id);
  if (child instanceof Unknown || scope.holds(entry) instanceof Unknown) {
    outline.incomplete.push({ scope: scope.prefix, id });
    if (!scope.account.obstacle)
      scope.warn(path, 'its resources cannot be told without asking AWS', 'They are left out here.');
    return [];
  }
  outline.includes.push(child.prefix.join('/'));
  const given = scope.nodeAt([...path, 'Parameters']);
  child.parameters.refuseStrangers(Object.keys(asMap(given)), [...path, 'Parameters'], scope);
  const own = scope.valueAt([...path, 'Tags']);
  const pairs = (isList(own) ? own : []).flatMap((tag) =>
    isMap(tag) && typeof tag.Key === 'string' ? [[tag.Key, tag.Value]] : [],
  );
  const policy = policyOf(scope, id, 'DeletionPolicy');
  return draftsOf(
    child,
    outline,
    { ...tags, ...(Object.fromEntries(pairs) as Tags) },
    policy?.startsWith('Retain') ? policy : onDelete,
  );
}
