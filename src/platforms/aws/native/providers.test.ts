import { describe, expect, it } from 'vitest';
import { type FieldPath, formatPath, withValueAt } from '../../../model/field-path.ts';
import { mapValues, type Plain, type PlainMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { type CommandClass, commandFor } from '../client/request.ts';
import { SERVICES, type ServiceName } from '../client/services.ts';
import { dotted, isAmong } from '../lifecycle/kind.ts';
import type { Call, Provider } from '../provider.ts';
import { type Schema, type Shape, schemaOf, words } from '../schemas/schema.ts';
import { NATIVE_PROVIDERS } from './providers.ts';

const modules = Object.fromEntries(
  await Promise.all(Object.entries(SERVICES).map(async ([name, load]) => [name, await load()])),
);

/** The path of each value that a schema has room for, with two different values for it. */
function* leavesOf(schema: Schema, shape: Shape, path: FieldPath): Generator<[FieldPath, Plain, Plain]> {
  if (typeof shape === 'number')
    for (const [key, inner] of Object.entries(schema.structures[shape]!))
      yield* leavesOf(schema, inner, [...path, key]);
  else if (typeof shape === 'object')
    yield* leavesOf(schema, 'list' in shape ? shape.list : shape.map, [...path, 'list' in shape ? 0 : 'key']);
  else yield [path, ...(SAMPLES[dotted(path)] ?? SAMPLES[path.at(-1) as string] ?? SAMPLES[shape]!)];
}

const SAMPLES: Record<string, [Plain, Plain]> = {
  text: ['2030-01-01', '2031-01-01'],
  number: [1, 2],
  boolean: [true, false],
  any: [true, false],
  json: [{ a: 1 }, { a: 2 }],
  DefinitionString: ['${key}', 'b'],
  IpProtocol: ['tcp', 'udp'],
  KeySchema: [[{ AttributeName: 'a' }], [{ AttributeName: 'b' }]],
  SimplePrefix: [{}, null],
  SecretStringTemplate: ['{"a":1}', '{"a":2}'],
};

/** All that a provider sends to make an object, as the SDK takes it, and to delete it. */
async function requestsFor(provider: Provider, props: PlainMap) {
  const sent: unknown[] = [];
  const services = mapValues(SERVICES, (_, service) => async (operation: string, input: object = {}) => {
    const Class = (modules[service as ServiceName] as Record<string, CommandClass>)[`${operation}Command`]!;
    sent.push(operation, (commandFor(Class, operation, input) as unknown as { input: unknown }).input);
    return { Body: { transformToString: () => '{"a":"${key}"}' } };
  });
  const aws = {
    ...services,
    arn: () => 'arn',
    context: { secrets: { add() {} } },
    elsewhere: async (to: object) => (sent.push(to), aws),
  } as unknown as Aws;
  const none = async () => {};
  const on = {
    aws,
    id: 'id',
    props,
    written: props,
    applied: {},
    live: { Id: 'id' },
    changes: [],
    progress: {},
    changed: () => true,
    isPart: () => false,
    isShared: () => false,
    until: (_: string, ask: () => unknown) => ask(),
    checkpoint: none,
    settled: none,
  } as unknown as Call;
  const later = (provider.facets ?? []).filter(({ isCreated }) => !isCreated);
  const own = Object.entries(props).filter(
    ([name]) => !later.some(({ properties }) => words(properties).includes(name)),
  );
  await provider.create({ ...on, props: Object.fromEntries(own) });
  for (const facet of later.filter(({ properties }) => words(properties).some((name) => name in props)))
    await facet.write?.(on);
  await provider.delete(on);
  return JSON.stringify(sent);
}

/** Values that count only without another, or only in an update. */
const OVERSHADOWED: Record<string, string> = {
  'AWS::ECS::Service': 'ForceNewDeployment.EnableForceNewDeployment ForceNewDeployment.ForceNewDeploymentNonce',
  'AWS::S3::Bucket': 'LifecycleConfiguration.Rules[0].NoncurrentVersionExpirationInDays',
};

describe.each(Object.entries(NATIVE_PROVIDERS).filter(([, { schema }]) => !schema))('%s', (type, provider) => {
  const schema = schemaOf(type)!;
  const dropped = Object.keys(provider.drops ?? {});

  it('handles or drops each property of the schema, and no other', () => {
    const named = [...words(provider.handles), ...dropped.filter((path) => !path.includes('.'))];
    expect(named.toSorted()).toEqual(Object.keys(schema.structures[0]!).toSorted());
  });

  it('sends every value that it handles', async () => {
    const leaves = [...leavesOf(schema, 0, [])].filter(([path]) => !isAmong(dotted(path), dropped));
    const filled = (some: typeof leaves) =>
      some.reduce((props, [path, value]) => withValueAt(props, path, value) as PlainMap, {});
    const unsent: string[] = [];
    for (const [path, , other] of leaves) {
      // Some values exclude others, so it is enough that one counts beside all the rest, or among its own kind.
      const kin = leaves.filter(
        ([each]) => each[0] === path[0] || [...schema.required, 'Definition'].includes(each[0] as string),
      );
      const counts = async (props: PlainMap) =>
        (await requestsFor(provider, props)) !==
        (await requestsFor(provider, withValueAt(props, path, other) as PlainMap));
      const fault = await counts(filled(kin))
        .then(async (does) => (does || (await counts(filled(leaves))) ? undefined : formatPath(path)))
        .catch((error: Error) => error.message);
      if (fault) unsent.push(fault);
    }
    expect([...new Set(unsent)]).toEqual(words(OVERSHADOWED[type]));
  });
});
