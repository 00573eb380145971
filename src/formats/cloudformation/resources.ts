import { dirname } from 'node:path';
import { didYouMean, fail } from '../../model/diagnostic.ts';
import type { Declaration } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE, type Lifecycle } from '../../model/lifecycle.ts';
import { isList, isMap, type Plain, type PlainMap, Unknown, type Value, type ValueMap } from '../../model/value.ts';
import { DIRECTIVES } from '../../platforms/aws/provider.ts';
import { isCustom } from '../../platforms/aws/schemas/kinds.ts';
import { schemaOf, words } from '../../platforms/aws/schemas/schema.ts';
import { checkKeys } from './checks.ts';
import type { Scope } from './scope.ts';
import { ResourceSite } from './site.ts';

const RESOURCE_KEYS: readonly string[] = words(
  'Type Properties DependsOn Condition Metadata DeletionPolicy UpdateReplacePolicy UpdatePolicy CreationPolicy Version Description',
);
const POLICIES = ['Delete', 'Retain', 'RetainExceptOnCreate', 'Snapshot'];

export type Tags = Readonly<Record<string, Value>>;

/** Throws unless it has the form of a resource. */
export function checkedEntry(scope: Scope, id: string, entry: Plain): PlainMap & { readonly Type: string } {
  if (!/^[A-Za-z\d]+$/.test(id)) fail('a logical id has only letters and digits', 'Rename it.');
  if (scope.parameters.has(id)) fail('a parameter has the same name', 'Rename one of them.');
  checkKeys(scope, ['Resources', id], entry, RESOURCE_KEYS);
  const { Type } = entry as PlainMap;
  if (typeof Type !== 'string' || !/^\w+::[\w@-]+(?:::\w+)*$/.test(Type))
    fail('it needs a Type such as AWS::SQS::Queue', 'Add it.');
  if (Type.endsWith('::MODULE'))
    fail(`the module ${Type} is expanded inside CloudFormation, which trueup does not use`, 'Declare its resources.');
  return entry as PlainMap & { Type: string };
}

export function policyOf(scope: Scope, id: string, key: 'DeletionPolicy' | 'UpdateReplacePolicy'): string | undefined {
  const path = ['Resources', id, key];
  const policy = scope.textAt(path);
  // What cannot be told yet is taken to keep the object.
  if (policy instanceof Unknown) return 'Retain';
  if (policy !== undefined && !POLICIES.includes(policy))
    scope.report(
      () =>
        fail(`there is no ${key} "${policy}"`, didYouMean(policy, POLICIES) ?? `Use one of: ${POLICIES.join(', ')}.`),
      path,
    );
  return policy;
}

export function lifecycleOf({ request, stack }: Scope, onDelete?: string, onReplace?: string): Lifecycle {
  const given = Object.fromEntries(Object.entries(request.defaults).filter(([, value]) => value !== undefined));
  const [stays, staysReplaced] = [onDelete, onReplace].map(
    (policy) => policy?.startsWith('Retain') === true || given.onRemove === 'keep',
  );
  return {
    ...DEFAULT_LIFECYCLE,
    ...given,
    ...(stays && { onRemove: 'keep' }),
    ...(stays !== staysReplaced && { keepsReplaced: staysReplaced }),
    ...(stack.resistsDestroy && { resistsDestroy: true }),
  };
}

/** A resource's own tags win over its stack's. */
function withTags(type: string, properties: ValueMap, tags: Tags): ValueMap {
  const { property, variant } = schemaOf(type)?.tags ?? {};
  if (property === undefined || Object.keys(tags).length === 0) return properties;
  const own = properties[property] ?? (variant === 'map' ? {} : []);
  if (isMap(own)) return { ...properties, [property]: { ...tags, ...own } };
  if (!isList(own)) return properties;
  const inherited = Object.entries(tags)
    .filter(([Key]) => !own.some((tag) => isMap(tag) && tag.Key === Key))
    .map(([Key, Value]) => ({ Key, Value, ...(variant === 'asg' && { PropagateAtLaunch: true }) }));
  return { ...properties, [property]: [...own, ...inherited] };
}

export function specOf(scope: Scope, id: string, type: string, tags: Tags): ValueMap {
  const properties = scope.valueAt(['Resources', id, 'Properties']) ?? {};
  if (!isMap(properties)) fail('Properties must be a map', 'Put the function inside one of the properties.');
  const policies = {
    deletionPolicy: policyOf(scope, id, 'DeletionPolicy'),
    updateReplacePolicy: policyOf(scope, id, 'UpdateReplacePolicy'),
  };
  const directives = {
    stackName: scope.name,
    ...(isCustom(type) && { logicalId: id }),
    ...Object.fromEntries(
      Object.entries(policies).filter(([, policy]) => policy === 'Snapshot' || policy === 'Delete'),
    ),
  };
  return { ...withTags(type, properties, tags), [DIRECTIVES]: directives };
}

/** All of a resource's declaration but its order. `onDelete` is the policy of the nested stack that it is in. */
export function declarationOf(
  scope: Scope,
  id: string,
  entry: PlainMap & { Type: string },
  tags: Tags,
  onDelete: string | undefined,
): Declaration {
  for (const key of ['UpdatePolicy', 'CreationPolicy'].filter((each) => entry[each] !== undefined))
    scope.warn(
      ['Resources', id, key],
      `trueup does not act on ${key}`,
      'It neither rolls an update out in steps nor waits for signals.',
    );
  const isUndecided = scope.holds(entry) instanceof Unknown;
  return {
    address: scope.addressOf(id),
    type: entry.Type,
    spec: specOf(scope, id, entry.Type, tags),
    folder: dirname(scope.stack.template.file),
    dependsOn: [],
    triggers: [],
    absent: false,
    lifecycle: lifecycleOf(
      scope,
      onDelete ?? policyOf(scope, id, 'DeletionPolicy'),
      policyOf(scope, id, 'UpdateReplacePolicy'),
    ),
    site: new ResourceSite(scope, id),
    obstacle:
      scope.account.obstacle ??
      (isUndecided ? { reason: 'no-binding', detail: 'its condition cannot be decided' } : undefined),
  };
}
