import type { Address } from '../model/address.ts';
import { type FieldPath, valueAt, withValueAt } from '../model/field-path.ts';
import { canonical, equal, hasUnknown, isList, isMap, member, referencesOf, type Value } from '../model/value.ts';
import type { View, Viewed } from './view.ts';

/** Something that differs between two views of a source. */
export interface Movement {
  /** Left out for a target's settings. */
  readonly address?: Address | undefined;
  readonly path?: FieldPath | undefined;
  /** In words, such as `mode of app@web2`. */
  readonly what: string;
}

/** What an edit is allowed to do to one resource. */
export interface Leave {
  readonly paths: readonly FieldPath[];
  readonly mayGo: boolean;
}

/** All that has moved from `before` to `after`, beyond what `leaveFor` allows. */
export function movementsBetween(before: View, after: View, leaveFor: (key: string, was: Viewed) => Leave): Movement[] {
  const movements: Movement[] = [];
  for (const [key, was] of before.resources) {
    const { address } = was.resource.declaration;
    const now = after.resources.get(key);
    if (now === undefined) {
      if (!leaveFor(key, was).mayGo) movements.push({ address, what: address.text });
    } else if (!isSameDeclaration(was, now)) movements.push({ address, what: address.text });
    else if (!equal(was.resolved.spec, now.resolved.spec)) {
      for (const path of movedPaths(was, now, leaveFor(key, was).paths)) {
        movements.push({ address, path, what: `${was.resource.kind.fields.at(path).key} of ${address.text}` });
      }
    }
  }
  for (const [key, { resource }] of after.resources) {
    if (!before.resources.has(key))
      movements.push({ address: resource.declaration.address, what: resource.declaration.address.text });
  }
  for (const name of new Set([...before.stack.targets.keys(), ...after.stack.targets.keys()])) {
    const settingsIn = ({ stack }: View): string => canonical(stack.targets.get(name)?.settings);
    if (settingsIn(before) !== settingsIn(after)) movements.push({ what: `target ${name}` });
  }
  return movements;
}

function isSameDeclaration(
  { resource: { declaration: a } }: Viewed,
  { resource: { declaration: b } }: Viewed,
): boolean {
  return a.type === b.type && a.absent === b.absent && JSON.stringify(a.lifecycle) === JSON.stringify(b.lifecycle);
}

function movedPaths(was: Viewed, now: Viewed, allowed: readonly FieldPath[]): FieldPath[] {
  const expected = allowed.reduce<Value | undefined>(
    (spec, path) => withValueAt(spec, path, valueAt(now.resolved.spec, path)),
    was.resolved.spec,
  );
  // What cannot be worked out yet is the same if it is worked out in the same way.
  const writtenAt = ({ resource }: Viewed, path: FieldPath): string =>
    canonical(
      path
        .map((_, depth) => valueAt(resource.declaration.spec, path.slice(0, depth + 1)))
        .findLast((part) => part !== undefined),
    );
  return differences(expected, now.resolved.spec, [])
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
  return hasUnknown(valueAt(resolved.spec, path)) && written !== undefined && referencesOf(written).length === 0;
}
