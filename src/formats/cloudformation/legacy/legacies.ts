import type { LegacyObject } from '../../../model/format.ts';
import { InvalidSpec } from '../../../model/resource-type.ts';
import {
  contains,
  Deferred,
  hasSecret,
  isList,
  isMap,
  mapValues,
  member,
  type OutputLookup,
  type PlainMap,
  resolve,
  reveal,
  UNKNOWN,
  Unknown,
  type Value,
  type ValueMap,
} from '../../../model/value.ts';
import { identifierOf } from '../../../platforms/aws/control/identifier.ts';
import { kindOf } from '../../../platforms/aws/kinds.ts';
import { type Kept, stored } from '../../../platforms/aws/lifecycle/kept.ts';
import { split } from '../../../platforms/aws/lifecycle/kind.ts';
import { partsOf } from '../../../platforms/aws/lifecycle/parts.ts';
import { type Route, routeOf } from '../../../platforms/aws/lifecycle/route.ts';
import { DIRECTIVES } from '../../../platforms/aws/provider.ts';
import { isDynamic } from '../../../platforms/aws/schemas/conform.ts';
import { isCustom } from '../../../platforms/aws/schemas/kinds.ts';
import { cached } from '../../../support/collections.ts';
import { Problems } from '../../../support/problems.ts';
import type { Draft } from '../declare.ts';
import { specOf } from '../resources.ts';
import { type Pass, Scope } from '../scope.ts';
import type { DeployedResource } from './deployed.ts';

/** Tells each declaration of a stack that another tool deploys what that tool knows of it. */
export function withLegacies(pass: Pass, drafts: readonly Draft[]): readonly Draft[] {
  if (pass.roots.every(({ deployed }) => deployed === undefined)) return drafts;
  const past: Pass = { ...pass, problems: new Problems(), roots: [], isPast: true };
  for (const { stack, deployed } of pass.roots)
    if (deployed?.template) past.roots.push(new Scope(past, stack, deployed.template, deployed));
  const pastOf = (scope: Scope): Scope | undefined => {
    const outer = scope.parent && pastOf(scope.parent);
    const found = scope.parent
      ? outer?.report(() => outer.child(scope.logicalId))
      : past.roots.find(({ stack }) => stack === scope.stack);
    return found instanceof Unknown ? undefined : found;
  };

  const resourceOf = ({ scope, logicalId = '', declaration }: Draft): DeployedResource | undefined =>
    [scope.deployed?.resources.get(logicalId)].find((found) => found?.type === declaration.type);
  const ids = new Map(drafts.map((draft) => [draft.declaration.address.text, resourceOf(draft)?.id]));
  const byId: OutputLookup = (address, name) => (name === 'Ref' ? ids.get(address) : undefined) ?? UNKNOWN;

  const strays = new Map<string | undefined, string[]>();
  for (const scope of new Set(drafts.map((draft) => draft.scope))) {
    const found = cached(strays, scope.root.deployed?.manager, () => []);
    for (const [name, { type, id }] of scope.deployed?.resources ?? [])
      if (type !== 'AWS::CDK::Metadata' && scope.nodeAt(['Resources', name, 'Type']) !== type)
        found.push(`${name} (${type} ${id})`);
  }

  return drafts.map((draft) => {
    const { scope, logicalId = '', declaration, tags } = draft;
    const { tool, manager } = scope.root.deployed ?? {};
    if (tool === undefined || manager === undefined) return draft;
    const resource = resourceOf(draft);
    const then = resource && pastOf(scope);
    const spec = resource?.properties
      ? {
          ...(lessSecrets(resource.properties, declaration.spec) as ValueMap),
          [DIRECTIVES]: declaration.spec[DIRECTIVES] as Value,
        }
      : (then?.report(() => specOf(then, logicalId, declaration.type, tags)) ?? declaration.spec);
    const known = scope.report(() => split(reveal(resolve(spec, byId)) as ValueMap).properties) ?? {};
    const object = resource && objectOf(draft, resource, spec, known);
    return {
      ...draft,
      declaration: { ...declaration, legacy: { tool, manager, object, strays: strays.get(manager) } },
    };
  });
}

/** cdkd's state may hold a secret in clear, or a mask. Where the source has one now, it is taken to have had it then. */
function lessSecrets(then: Value, now: Value | undefined): Value {
  if (isMap(then) && isMap(now)) return mapValues(then, (part, key) => lessSecrets(part, member(now, key)));
  if (isList(then) && isList(now) && then.length === now.length)
    return then.map((item, index) => lessSecrets(item, now[index]));
  const isHidden =
    hasSecret(now) || contains(now, (part) => isDynamic(part instanceof Deferred ? part.signature : part));
  return isHidden || then === '***' ? (now ?? UNKNOWN) : then;
}

function objectOf(
  { scope, logicalId = '' }: Draft,
  resource: DeployedResource,
  spec: ValueMap,
  known: ValueMap,
): LegacyObject {
  const { type, attributes, properties } = resource;
  const kind = kindOf(type, scope.request.options ?? {});
  let route: Route = kind.native ? 'sdk' : 'cc-api';
  try {
    route = routeOf(kind, known, resource.route);
  } catch (error) {
    // The source is refused for it, if it still has what no route takes.
    if (!(error instanceof InvalidSpec)) throw error;
  }
  // cdkd joins an id to those of what it belongs to, which a native provider takes from the properties.
  const own = resource.route === 'sdk' && !isCustom(type) ? (resource.id.split('|').at(-1) as string) : resource.id;
  const id =
    route === 'sdk' ? own : resource.route === 'cc-api' ? resource.id : identifierOf(kind.schema, known, resource.id);
  const isMasked = contains(attributes, (part) => part === '***');
  const lacksData = scope.asked.has(logicalId) && (attributes === undefined || isMasked);
  const memory = isCustom(type) ? ({ data: isMasked ? {} : (attributes ?? {}), lacksData } as PlainMap) : undefined;
  const kept: Kept = { route, memory };
  const outputs = properties && attributes && !isMasked ? attributes : undefined;
  return { id, spec, data: stored(kept), outputs, parts: partsOf(kind, id, known) };
}
