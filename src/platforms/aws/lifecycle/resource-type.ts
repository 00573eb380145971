import * as z from 'zod';
import { type FieldPath, formatPath } from '../../../model/field-path.ts';
import {
  type FieldTraits,
  InvalidSpec,
  type ObjectType,
  type OutputTraits,
  type Present,
} from '../../../model/resource-type.ts';
import { mapValues, type ValueMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { DIRECTIVES } from '../provider.ts';
import { declaredAs, strangersIn } from '../schemas/conform.ts';
import { holdsData, isCustom, isSlow } from '../schemas/kinds.ts';
import { rootOf, type Shape, shapeIn, words } from '../schemas/schema.ts';
import { createResource } from './create.ts';
import { deleteResource } from './delete.ts';
import type { Kept } from './kept.ts';
import { type AwsKind, dotted, isAmong, split } from './kind.ts';
import { listTraits } from './lists.ts';
import { partsOf } from './parts.ts';
import { readResources, sightings } from './read.ts';
import { routeOf, routingCautions } from './route.ts';
import { canSnapshot, wantsSnapshot, withPoliciesOf } from './snapshots.ts';
import { updateResource } from './update.ts';

const MINUTE_MS = 60_000;
const policy = z.enum(['Delete', 'Snapshot']).optional();

const SPEC = z.looseObject({
  [DIRECTIVES]: z
    .strictObject({
      deletionPolicy: policy,
      updateReplacePolicy: policy,
      stackName: z.string().optional(),
      logicalId: z.string().optional(),
      source: z.looseObject({}).optional(),
    })
    .optional(),
});

/** Of a type with no native provider, the attributes that an update is taken to leave as they are. */
const STABLE =
  /^(?!.*(?:Version|Revision|Latest)).*(?:Arn|ARN|Id|ID|Identifier|Name|Url|URL|Uri|Address|Port|Endpoint)$/;

export function resourceType(kind: AwsKind): ObjectType<Aws> {
  const { type, native } = kind;
  return {
    name: type,
    kind: 'object',
    description: `Its spec is the \`Properties\` of a ${type}. See [AWS](aws.md).`,
    schema: SPEC,
    outputs: outputsOf(kind),
    document: true,
    parallelism: type.startsWith('Trueup::Asset') ? 4 : 64,
    timeoutMs: (isSlow(type) ? 60 : 30) * MINUTE_MS,
    ...(native?.isKept && { onRemove: 'keep' }),
    traits: (path) => traitsOf(kind, path),
    prepare: (spec) => prepare(kind, spec),
    cautions: (spec) => routingCautions(kind, split(spec).properties),
    nameOf: (spec) => [kind.nameIn(spec)].map((name) => name && `${type} ${name}`)[0],
    partsIn: (spec, id = '') => partsOf(kind, id, split(spec).properties),
    read: (aws, requests, facts) => readResources(kind, aws, requests, facts),
    create: (aws, request, operation) => createResource(kind, aws, request, operation),
    update: (aws, request, operation) => updateResource(kind, aws, request, operation),
    delete: (aws, request, operation) => deleteResource(kind, aws, request, operation),
    review: (action, live, spec, lastSpec) =>
      live.status === 'present' ? objection(kind, action, live, spec ?? lastSpec) : undefined,
  };
}

function outputsOf({ type, schema, native }: AwsKind): Record<string, OutputTraits> {
  const isStable = (name: string): boolean => (native ? !words(native.volatile).includes(name) : STABLE.test(name));
  return {
    Ref: { description: 'What `Ref` gives.', stable: native === undefined || isStable('Ref') },
    ...(schema.structures.length === 0 && { '*': { description: `An attribute of the ${type}.` } }),
    ...mapValues(schema.attributes, (_, name) => ({
      description: `Its attribute ${name}.`,
      stable: isStable(name) && (name === 'Ref' || !isEchoed(name)),
      derivedFrom: [name],
    })),
  };

  /** It repeats a property that can change. */
  function isEchoed(name: string): boolean {
    return Object.hasOwn(schema.structures[0] ?? {}, name) && !schema.createOnly.includes(name);
  }
}

function traitsOf(kind: AwsKind, path: FieldPath): FieldTraits {
  if (path[0] === DIRECTIVES) return { directive: true };
  const { schema, native } = kind;
  const here = dotted(path);
  const shape = path.reduce<Shape | undefined>(
    (outer, segment) => (outer === undefined ? undefined : shapeIn(schema, outer, dotted([segment]))),
    rootOf(schema),
  );
  const { order, key } = listTraits(schema, dotted(path.slice(-1)), shape);
  const isPassword = here.endsWith('Password') && isAmong(here, kind.unread);
  return {
    replace: isAmong(here, kind.createOnly),
    writeOnly: isAmong(here, kind.unread),
    secret: isPassword || isAmong(here, words(native?.secret)),
    // It becomes the object's id, which plans and the state show.
    exposed: here === kind.name?.property,
    implied: words(native?.witness).includes(here),
    unordered: order === 'none',
    ...(key && { keyedBy: [key] }),
  };
}

function prepare(kind: AwsKind, spec: ValueMap): ValueMap {
  const { schema, type } = kind;
  const { properties: given, directives } = split(spec);
  const properties = isCustom(type) ? given : declaredAs(schema, kind.native?.respell?.(given) ?? given);
  const allowed = kind.optedIn(kind.options.allowUnsupportedProperties);
  const slip = strangersIn(schema, properties).find(
    ({ path, suggestion }) => suggestion && !isAmong(dotted(path), allowed),
  );
  if (slip)
    throw new InvalidSpec(slip.path, `${type} has no property "${formatPath(slip.path)}"`, slip.suggestion as string);
  routeOf(kind, properties);
  const missing = schema.required.filter((name) => properties[name] === undefined);
  if (missing.length > 0)
    throw new InvalidSpec([], `${type} needs ${missing.map((name) => `"${name}"`).join(' and ')}`, 'Add it.');
  return DIRECTIVES in spec ? { ...properties, [DIRECTIVES]: directives as ValueMap } : properties;
}

function objection(kind: AwsKind, action: string, live: Present, spec: ValueMap | undefined): string | undefined {
  const { type, schema, native, options } = kind;
  const kept = live.data as unknown as Kept;
  const wanted = action === 'delete' || spec === undefined ? undefined : split(spec).properties;
  const own =
    action === 'create' ? undefined : native?.objection?.(live.value, wanted, sightings.get(live)?.reading.answer.note);
  if (own !== undefined || (action !== 'replace' && action !== 'delete')) return own;

  // Nothing can have used a half-made object, unless it works and goes by a name that the source gives it.
  const isNamed = action === 'replace' && wanted && kind.nameIn(wanted) !== undefined;
  if (live.attempt === 'failed' || (live.attempt && !isNamed)) return undefined;

  if (action === 'replace') {
    const name = wanted && kind.nameIn(wanted);
    if (
      name !== undefined &&
      name === kind.nameIn({ ...kept.applied, ...live.value }) &&
      !native?.overwrites &&
      !live.attempt
    )
      return `it has to be replaced, and the new one is made first, which the fixed name ${name} does not allow; give it another name`;
    if (holdsData(type, schema) && !options.forceStatefulRecreation)
      return `it has to be replaced, and what takes its place does not have the data of ${live.id}; give --force-stateful-recreation to accept that`;
  }
  return wantsSnapshot(type, action === 'delete' ? withPoliciesOf(spec, kept) : kept, action === 'replace') &&
    !canSnapshot(type)
    ? `its policy asks for a snapshot, which trueup cannot take of a ${type}; take one, set the policy to Delete or Retain, and apply`
    : undefined;
}
