import { type FieldPath, valueAt } from '../model/field-path.ts';
import { asMap, isList, type Plain, type PlainMap, type Value } from '../model/value.ts';

// An object may have anything anywhere, so what is missing or of another type reads as empty.

export function textAt(root: Value | undefined, ...path: FieldPath): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function numberAt(root: Value | undefined, ...path: FieldPath): number | undefined {
  const value = valueAt(root, path);
  return typeof value === 'number' ? value : undefined;
}

export function mapAt(root: Value | undefined, ...path: FieldPath): PlainMap {
  return asMap(valueAt(root, path)) as PlainMap;
}

export function listAt(root: Value | undefined, ...path: FieldPath): readonly Plain[] {
  const value = valueAt(root, path);
  return isList(value) ? (value as readonly Plain[]) : [];
}
