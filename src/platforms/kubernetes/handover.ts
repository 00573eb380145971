import { type FieldPath, formatPath, isWithin, valueAt, withValueAt } from '../../model/field-path.ts';
import { equal, isList, isMap, member, type Plain, type PlainMap } from '../../model/value.ts';
import { itemKeyOf, keyOf } from './lists.ts';
import { FORMER_STACKS, isTracking, LAST_APPLIED, roleOf } from './managers.ts';
import { itemNamedBy, Ownership } from './ownership.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';

export interface Handover {
  readonly object: PlainMap;
  readonly spec: PlainMap;
  readonly changed: readonly FieldPath[];
  readonly manager: string;
  readonly controllers: readonly string[];
}

/**
 * An apply removes a field only if the applier alone manages it. This gives the `managedFields` in which that is so for
 * every planned removal, or undefined if it is so already.
 */
export function handOver({ object, spec, changed, manager, controllers }: Handover): Plain[] | undefined {
  const planned = changed.map(formatPath);
  const forced = leftovers(object, spec, changed);
  const isPlanned = (path: FieldPath): boolean => {
    const printed = formatPath(path);
    return planned.some((other) => isWithin(printed, other) || isWithin(other, printed));
  };

  let gained: PlainMap = forced.reduce((tree, path) => withValueAt(tree, stepsTo(path), {}) as PlainMap, {});
  const isOwn = (entry: Plain): boolean =>
    textAt(entry, 'manager') === manager && textAt(entry, 'operation') === 'Apply';
  const entries = listAt(object, 'metadata', 'managedFields');
  const others = entries.flatMap((entry) => {
    if (isOwn(entry)) return [];
    if (roleOf(textAt(entry, 'manager') ?? '', textAt(entry, 'subresource'), controllers) === 'controller')
      return [entry];
    const whole = mapAt(entry, 'fieldsV1');
    const unforced = forced.reduce((tree, path) => withValueAt(tree, stepsTo(path), undefined) as PlainMap, whole);
    const { kept, given } = split(unforced, spec, [], isPlanned);
    gained = merged(gained, given);
    return Object.keys(kept).length > 0 ? [{ ...mapAt(entry), fieldsV1: kept }] : [];
  });
  const retired = withoutRivals(others);
  if (Object.keys(gained).length === 0 && retired === others) return undefined;
  const own = mapAt(entries.find(isOwn));
  const fresh = { manager, operation: 'Apply', apiVersion: spec.apiVersion ?? null, fieldsType: 'FieldsV1' };
  return [...retired, { ...fresh, ...own, fieldsV1: merged(mapAt(own, 'fieldsV1'), gained) }];
}

/** Another stack's fields stay, but no longer under a name that says the object is that stack's. */
function withoutRivals(entries: readonly Plain[]): readonly Plain[] {
  const isStacks = (entry: Plain): boolean =>
    textAt(entry, 'operation') === 'Apply' && roleOf(textAt(entry, 'manager') ?? '', undefined, []) === 'stack';
  const stacks = entries.filter(isStacks);
  if (stacks.every((entry) => textAt(entry, 'manager') === FORMER_STACKS)) return entries;
  const fieldsV1 = stacks.map((entry) => mapAt(entry, 'fieldsV1')).reduce(merged);
  return [...entries.filter((entry) => !isStacks(entry)), { ...mapAt(stacks[0]), manager: FORMER_STACKS, fieldsV1 }];
}

const stepsTo = (path: readonly string[]): string[] => path.map((key) => `f:${key}`);

const ACCOUNT_FIELDS = ['serviceAccountName', 'serviceAccount'];

/** What has to go though no manager has it, or no plan names it. */
function leftovers(object: PlainMap, spec: PlainMap, changed: readonly FieldPath[]): string[][] {
  const isLeft = (path: readonly string[]): boolean =>
    valueAt(object, path) !== undefined && valueAt(spec, path) === undefined;
  // The defaults of a rolling update are refused beside another strategy.
  const strategies = ['strategy', 'updateStrategy'].filter(
    (key) =>
      textAt(object, 'spec', key, 'type') === 'RollingUpdate' &&
      (textAt(spec, 'spec', key, 'type') ?? 'RollingUpdate') !== 'RollingUpdate',
  );
  const ownership = Ownership.of(object, []);
  const unclaimed = changed.map(outsideLists).filter((path) => ownership.at(path, object)?.managers.length === 0);
  return [
    ...unclaimed,
    // The server would fill each of these two from the other.
    ...changed.flatMap((path) => {
      const pod = path.slice(0, -1) as string[];
      const isAccount = ACCOUNT_FIELDS.includes(path.at(-1) as string) && pod.every((step) => typeof step === 'string');
      return isAccount ? ACCOUNT_FIELDS.map((key) => [...pod, key]) : [];
    }),
    ...strategies.map((key) => ['spec', key, 'rollingUpdate']),
    // It would keep a Secret's former values readable.
    ...(spec.kind === 'Secret' ? [['metadata', 'annotations', LAST_APPLIED]] : []),
  ].filter(isLeft);
}

function outsideLists(path: FieldPath): string[] {
  const item = path.findIndex((segment) => typeof segment !== 'string');
  return (item < 0 ? path : path.slice(0, item)) as string[];
}

interface Split {
  readonly kept: PlainMap;
  readonly given: PlainMap;
}

/** Parts one manager's tree into what `declared` has or no plan touches, and what is to go. */
function split(
  tree: PlainMap,
  declared: Plain | undefined,
  path: FieldPath,
  isPlanned: (path: FieldPath) => boolean,
): Split {
  const kept: Record<string, Plain> = {};
  const given: Record<string, Plain> = {};
  for (const [step, inner] of Object.entries(tree)) {
    const child = step === '.' ? undefined : childAt(step, declared, path);
    const stays = child ? isTracking(path.at(-1), step.slice(2)) || !isPlanned(child.path) : declared !== undefined;
    if (stays) kept[step] = inner;
    else if (child === undefined || equal(inner, {})) (child?.declared === undefined ? given : kept)[step] = inner;
    else {
      // Inside what goes as a whole, its defaults go too.
      const goesWhole = child.declared === undefined && !HOLDERS.has(child.path.at(-1));
      const parts = split(mapAt(inner), child.declared, child.path, goesWhole ? () => true : isPlanned);
      if (Object.keys(parts.kept).length > 0) kept[step] = parts.kept;
      if (Object.keys(parts.given).length > 0) given[step] = parts.given;
    }
  }
  return { kept, given };
}

/** Maps whose entries have nothing to do with one another. */
const HOLDERS: ReadonlySet<unknown> = new Set(['metadata', 'labels', 'annotations', 'data']);

function childAt(
  step: string,
  declared: Plain | undefined,
  path: FieldPath,
): { path: FieldPath; declared: Plain | undefined } {
  const named = itemNamedBy(step);
  if (named === undefined)
    return { path: [...path, step.slice(2)], declared: isMap(declared) ? member(declared, step.slice(2)) : undefined };
  const isNamed = (item: Plain): boolean =>
    isMap(named)
      ? Object.entries(named).every(([key, value]) =>
          equal(mapAt(item)[key] ?? (key === 'protocol' ? 'TCP' : value), value),
        )
      : equal(item, named);
  const key = keyOf(named, path);
  return {
    path: key === undefined ? path : [...path, { [itemKeyOf(path)]: key }],
    declared: isList(declared) ? declared.find(isNamed) : undefined,
  };
}

function merged(a: PlainMap, b: PlainMap): PlainMap {
  const steps = new Set([...Object.keys(a), ...Object.keys(b)]);
  return Object.fromEntries([...steps].map((step) => [step, merged(mapAt(a, step), mapAt(b, step))]));
}
