import { type FieldPath, indexIn, itemKey, withValueAt } from '../../../model/field-path.ts';
import { equal, isList, type Plain, type PlainMap } from '../../../model/value.ts';
import { itemKeyOf } from '../../../platforms/kubernetes/lists.ts';
import { plainAt, textAt } from './settings.ts';

/** A JSON 6902 operation that writes a field. */
export interface Writing {
  readonly index: number;
  /** From the operation's value to the field. */
  readonly inner: FieldPath;
}

/** The last operation whose value holds the field, or would. */
export function lastWriting(operations: readonly Plain[], built: PlainMap, path: FieldPath): Writing | undefined {
  const writings = operations.flatMap((operation, index) => {
    if (!['add', 'replace'].includes(textAt(operation, 'op') ?? '')) return [];
    const tokens = (textAt(operation, 'path') ?? '').split('/').slice(1);
    const leadsThere = tokens.every((token, depth) => {
      const segment = path[depth];
      if (typeof segment !== 'object' && token !== '-') return segment !== undefined && tokenOf(segment) === token;
      const list = plainAt(built, path.slice(0, depth));
      if (!isList(list) || segment === undefined || typeof segment === 'string') return false;
      const at = indexIn(list, segment);
      return token === '-' ? isSameItem(list[at], operation, path.slice(0, depth)) : token === String(at);
    });
    return leadsThere ? [{ index, inner: path.slice(tokens.length) }] : [];
  });
  return writings.at(-1);
}

/** The operations with another value for the field. One that has nothing left to write goes. */
export function rewritten(operations: readonly Plain[], { index, inner }: Writing, value: Plain | undefined): Plain {
  const path = value === undefined && inner.length === 0 ? [index] : [index, 'value', ...inner];
  return withValueAt(operations, path, value) as Plain;
}

/** One more operation, that takes the built object to `wanted`, which differs from it at `path`. */
export function operationFor(
  built: PlainMap,
  wanted: PlainMap,
  path: FieldPath,
  spell: (path: FieldPath, value: Plain) => Plain,
): PlainMap {
  const missing = path.findIndex((_, depth) => plainAt(built, path.slice(0, depth + 1)) === undefined);
  const reach = missing < 0 ? path : path.slice(0, missing + 1);
  const tokens = reach.map((segment, depth) => {
    if (typeof segment === 'string') return tokenOf(segment);
    return depth === missing ? '-' : String(indexIn(plainAt(built, reach.slice(0, depth)) as Plain[], segment));
  });
  const [pointer, value] = [`/${tokens.join('/')}`, plainAt(wanted, reach)];
  if (value === undefined) return { op: 'remove', path: pointer };
  return { op: missing < 0 ? 'replace' : 'add', path: pointer, value: spell(reach, value) };
}

function tokenOf(segment: string | number): string {
  return String(segment).replaceAll('~', '~0').replaceAll('/', '~1');
}

function isSameItem(item: Plain | undefined, operation: Plain, list: FieldPath): boolean {
  const appended = plainAt(operation, ['value']);
  if (item === undefined || appended === undefined) return false;
  const key = itemKey(item, [itemKeyOf(list)]);
  return key === undefined ? equal(item, appended) : indexIn([appended], key) === 0;
}
