import type { Field } from '../engine/fields.ts';
import type { Address } from '../model/address.ts';
import { type FieldPath, valueAt, withValueAt } from '../model/field-path.ts';
import { canonical, equal, hasUnknown, isList, isMap, member, referencesOf, type Value } from '../model/value.ts';
import type { View, Viewed } from './view.ts';

/** Something that differs between two views of a source. */
export interface Movement {
  readonly effect: 'change' | 'remove' | 'add' | 'reorder' | 'rename';
  /** An address, or a target in words. */
  readonly name: string;
  readonly address?: Address | undefined;
  /** The resource's key in the views. */
  readonly key?: string | undefined;
  readonly field?: Field | undefined;
  /** What the field has become. */
  readonly value?: Value | undefined;
}

/** What an edit is allowed to do to one resource. */
export interface Leave {
  readonly paths: readonly FieldPath[];
  readonly mayGo: boolean;
}

export function movementOf(effect: Movement['effect'], viewed: Viewed, field?: Field): Movement {
  const { address } = viewed.resource.declaration;
  const value = field && valueAt(viewed.resolved.spec, field.path);
  return { effect, name: address.text, address, key: viewed.key, field, value };
}

/** All that has moved from `before` to `after`, beyond what `leaveFor` allows. */
export function* movementsBetween(before: View, after: View, leaveFor: (was: Viewed) => Leave): Generator<Movement> {
  for (const [key, was] of before.resources) {
    const now = after.resources.get(key);
    if (now === undefined) {
      if (!leaveFor(was).mayGo) yield movementOf('remove', was);
    } else if (idOf(was) !== idOf(now)) yield movementOf('rename', was);
    else if (!isSameDeclaration(was, now)) yield movementOf('change', was);
    else if (linksOf(was, before, after) !== linksOf(now, after, before)) yield movementOf('reorder', was);
    else if (!equal(was.resolved.spec, now.resolved.spec)) {
      for (const path of movedPaths(was, now, leaveFor(was).paths)) {
        yield movementOf('change', now, now.resource.kind.fields.at(path));
      }
    }
  }
  for (const [key, now] of after.resources) if (!before.resources.has(key)) yield movementOf('add', now);
  for (const name of new Set([...before.stack.targets.keys(), ...after.stack.targets.keys()])) {
    const settingsIn = ({ stack }: View): string => canonical(stack.targets.get(name)?.settings);
    if (settingsIn(before) !== settingsIn(after)) yield { effect: 'change', name: `target ${name}` };
  }
}

/** In code, an id may be made of a value. */
const idOf = ({ resource }: Viewed): string => resource.declaration.address.id;

/** What a resource waits for and is triggered by, among what both views have. */
function linksOf({ resource: { declaration } }: Viewed, view: View, other: View): string {
  const keysOf = (addresses: readonly string[]): string[] =>
    addresses.map((address) => view.byAddress.get(address)?.key ?? address).filter((key) => other.resources.has(key));
  return JSON.stringify([declaration.dependsOn, declaration.triggers].map((links) => keysOf(links).toSorted()));
}

function isSameDeclaration(
  { resource: { declaration: a } }: Viewed,
  { resource: { declaration: b } }: Viewed,
): boolean {
  const hasSameHooks =
    canonical(a.before?.spec) === canonical(b.before?.spec) && canonical(a.after?.spec) === canonical(b.after?.spec);
  const hasSameLifecycle = JSON.stringify(a.lifecycle) === JSON.stringify(b.lifecycle);
  return a.type === b.type && a.absent === b.absent && hasSameHooks && hasSameLifecycle;
}

function movedPaths(was: Viewed, now: Viewed, allowed: readonly FieldPath[]): FieldPath[] {
  // Where the order of a list means nothing, a program may put a new item anywhere in it.
  const isLoose = (path: FieldPath): boolean =>
    typeof path.at(-1) === 'object' && !now.resource.kind.fields.at(path.slice(0, -1)).traits.ordered;
  const placed = (spec: Value | undefined, path: FieldPath): Value | undefined =>
    withValueAt(spec, path, isLoose(path) ? undefined : valueAt(now.resolved.spec, path));
  const expected = allowed.reduce(placed, was.resolved.spec);
  const actual = allowed.filter(isLoose).reduce(placed, now.resolved.spec);
  // What cannot be worked out yet is the same if it is worked out in the same way.
  const writtenAt = ({ resource }: Viewed, path: FieldPath): string =>
    canonical(
      path
        .map((_, depth) => valueAt(resource.declaration.spec, path.slice(0, depth + 1)))
        .findLast((part) => part !== undefined),
    );
  return differences(expected, actual, [])
    .filter(({ path, isUnknown }) => {
      const isAllowed = allowed.some((outer) => canonical(outer) === canonical(path.slice(0, outer.length)));
      return !isUnknown || (!isAllowed && writtenAt(was, path) !== writtenAt(now, path));
    })
    .map(({ path }) => path);
}

interface Difference {
  readonly path: FieldPath;
  readonly isUnknown: boolean;
}

function differences(a: Value | undefined, b: Value | undefined, path: FieldPath): Difference[] {
  if (isMap(a) && isMap(b)) {
    return Object.keys({ ...a, ...b }).flatMap((key) => differences(member(a, key), member(b, key), [...path, key]));
  }
  if (isList(a) && isList(b) && a.length === b.length)
    return a.flatMap((item, index) => differences(item, b[index], [...path, index]));
  return equal(a, b) || (isEmpty(a) && isEmpty(b)) ? [] : [{ path, isUnknown: hasUnknown(a) && hasUnknown(b) }];
}

function isEmpty(value: Value | undefined): boolean {
  return value === undefined || ((isMap(value) || isList(value)) && Object.keys(value).length === 0);
}

/** The field is made from a secret that is not to be had, so whether it has moved cannot be told. */
export function isOpaque({ resource, resolved }: Viewed, path: FieldPath): boolean {
  const written = valueAt(resource.declaration.spec, path);
  return hasUnknown(valueAt(resolved.spec, path)) && hasUnknown(written) && referencesOf(written ?? null).length === 0;
}
