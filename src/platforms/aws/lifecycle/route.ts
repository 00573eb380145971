import { didYouMean } from '../../../model/diagnostic.ts';
import { type FieldPath, formatPath } from '../../../model/field-path.ts';
import { InvalidSpec, type SpecProblem } from '../../../model/resource-type.ts';
import { isList, isMap, member, type Value, type ValueMap } from '../../../model/value.ts';
import { strangersIn } from '../schemas/conform.ts';
import { hasHandlers } from '../schemas/kinds.ts';
import { OPEN_SCHEMA, typeNames, words } from '../schemas/schema.ts';
import { type AwsKind, dotted, isAmong } from './kind.ts';

export type Route = 'sdk' | 'cc-api';

/** Something declared that the native provider would not send. */
export interface Drop {
  readonly path: FieldPath;
  readonly reason: string;
  readonly isAllowed: boolean;
}

/** The places in `value` that a dotted path stands for. */
export function placesOf(value: Value | undefined, [key, ...rest]: readonly string[], at: FieldPath = []): FieldPath[] {
  if (value === undefined) return [];
  if (key === undefined) return [at];
  if (key === '*') return isList(value) ? value.flatMap((item, index) => placesOf(item, rest, [...at, index])) : [];
  return isMap(value) ? placesOf(member(value, key), rest, [...at, key]) : [];
}

export function dropsIn(kind: AwsKind, properties: ValueMap): Drop[] {
  const { native, schema } = kind;
  if (native === undefined) return [];
  const allowed = kind.optedIn(kind.options.allowUnsupportedProperties);
  const declared = Object.entries(native.drops ?? {}).flatMap(([pattern, reason]) =>
    placesOf(properties, pattern.split('.')).map((path) => ({ path, reason })),
  );
  const newer = strangersIn(schema, properties)
    .filter(({ path }) => !isAmong(dotted(path), Object.keys(native.drops ?? {})))
    .map(({ path }) => ({ path, reason: 'this version of trueup does not know it' }));
  const handled = [...words(native.handles), ...Object.keys(native.drops ?? {})];
  const forgotten = Object.keys(schema.structures[0] ?? {})
    .filter((name) => Object.hasOwn(properties, name) && !handled.includes(name))
    .map((name) => ({ path: [name], reason: 'the native provider does not send it' }));
  return [...declared, ...newer, ...forgotten].map((drop) => ({
    ...drop,
    isAllowed: isAmong(flagName(drop), allowed),
  }));
}

function flagName({ path }: Pick<Drop, 'path'>): string {
  return path.filter((segment) => typeof segment === 'string').join('.');
}

function overrideFor(type: string, drops: readonly Drop[]): string {
  return `--allow-unsupported-properties ${[...new Set(drops.map((drop) => `${type}:${flagName(drop)}`))].join()}`;
}

function listed(drops: readonly Drop[]): string {
  return drops.map(({ path, reason }) => `${formatPath(path)} (${reason})`).join(', ');
}

/** Once on Cloud Control it stays there. Throws `InvalidSpec` if no route can take it. */
export function routeOf(kind: AwsKind, properties: ValueMap, recorded?: Route): Route {
  const { type, native, schema, options } = kind;
  if (type === 'AWS::Scheduler::Schedule' && (properties.GroupName ?? 'default') !== 'default')
    throw new InvalidSpec(
      ['GroupName'],
      'Cloud Control finds a schedule only in the default group, and would lose this one',
      'Leave GroupName out.',
    );
  if (recorded === 'cc-api') return recorded;
  if (native === undefined) {
    if ((schema !== OPEN_SCHEMA && hasHandlers(type)) || options.allowUnsupportedTypes?.includes(type)) return 'cc-api';
    const anyway = `To try Cloud Control all the same, give --allow-unsupported-types ${type}.`;
    if (schema === OPEN_SCHEMA)
      throw new InvalidSpec(
        [],
        `trueup knows no type ${type}`,
        [didYouMean(type, typeNames()), anyway].join(' ').trim(),
      );
    throw new InvalidSpec([], `${type} has no native provider, and Cloud Control cannot provision it`, anyway);
  }
  const refused = dropsIn(kind, properties).filter(({ isAllowed }) => !isAllowed);
  if (refused[0] === undefined) return 'sdk';
  if (native.schema === undefined && hasHandlers(type)) return 'cc-api';
  throw unviable(type, refused, native.schema !== undefined);
}

/** The native provider would drop something, and Cloud Control is no way out. */
export function unviable(type: string, refused: readonly Drop[], optsOut: boolean): InvalidSpec {
  const why = optsOut ? 'its provider opts out of Cloud Control' : 'Cloud Control cannot provision the type';
  return new InvalidSpec(
    refused[0]?.path ?? [],
    `the native provider of ${type} would drop ${listed(refused)}, and ${why}`,
    `To deploy without, give ${overrideFor(type, refused)}. The service may still refuse the rest.`,
  );
}

/** Says why it goes through Cloud Control, or what is lost because it does not. */
export function routingCautions(kind: AwsKind, properties: ValueMap): SpecProblem[] {
  const drops = dropsIn(kind, properties);
  const refused = drops.filter(({ isAllowed }) => !isAllowed);
  if (refused[0]) {
    const message = `it goes through Cloud Control, as the native provider would drop ${listed(refused)}`;
    return [{ path: refused[0].path, message, hint: `To deploy without, give ${overrideFor(kind.type, refused)}.` }];
  }
  const hint =
    'Leave out --allow-unsupported-properties to have it sent. One that is on Cloud Control already gets it.';
  return drops[0] ? [{ path: drops[0].path, message: `it is deployed without ${listed(drops)}`, hint }] : [];
}
