import { asMap, isList, isMap, member, type Value } from './value.ts';

/** Picks the list item whose fields read as these texts, such as `{ name: 'app' }`. */
export type ItemKey = Readonly<Record<string, string>>;
export type Segment = string | number | ItemKey;

/** A place in a spec, written `containers[name=app].args[0]` or `labels["app.kubernetes.io/name"]`. */
export type FieldPath = readonly Segment[];

const BARE = /^[\w-]+$/;
const WORD = String.raw`(?:[\w-]+|"(?:[^"\\]|\\.)*")`;
const PAIR = new RegExp(`(${WORD})=(${WORD})`, 'g');
const SEGMENT = new RegExp(
  String.raw`(?:^|(?!^)\.)([\w-]+)|\[(\d+)\]|\[(${WORD})\]|\[(${WORD}=${WORD}(?:,${WORD}=${WORD})*),?\]`,
  'gy',
);

const quoted = (text: string): string => (BARE.test(text) ? text : JSON.stringify(text));
const unquoted = (word: string): string => (word.startsWith('"') ? (JSON.parse(word) as string) : word);

/** The printed form of a path that is one segment longer. */
export function appendSegment(printed: string, segment: Segment): string {
  if (typeof segment === 'number') return `${printed}[${segment}]`;
  if (typeof segment === 'object') {
    const pairs = Object.entries(segment).map(([key, text]) => `${quoted(key)}=${quoted(text)}`);
    return `${printed}[${pairs.join()}]`;
  }
  if (!BARE.test(segment)) return `${printed}[${JSON.stringify(segment)}]`;
  return printed === '' ? segment : `${printed}.${segment}`;
}

export function formatPath(path: FieldPath): string {
  return path.reduce<string>(appendSegment, '');
}

/** Returns undefined for text that is not a path. */
export function parsePath(text: string): FieldPath | undefined {
  const matches = [...text.matchAll(SEGMENT)];
  if (text === '' || matches.map(([whole]) => whole).join('') !== text) return undefined;
  try {
    return matches.map(([, name, index, word, pairs = '']) => {
      if (name !== undefined) return name;
      if (index !== undefined) return Number(index);
      if (word !== undefined) return unquoted(word);
      return Object.fromEntries(
        [...pairs.matchAll(PAIR)].map(([, key = '', is = '']) => [unquoted(key), unquoted(is)]),
      );
    });
  } catch {
    return undefined;
  }
}

/** Whether the printed path `inner` is `outer` or lies inside it. */
export function isWithin(inner: string, outer: string): boolean {
  if (outer === '' || inner === outer) return true;
  return inner.startsWith(outer) && (inner[outer.length] === '.' || inner[outer.length] === '[');
}

/** The key of a list item by the given fields, or undefined if one of them is not a scalar. */
export function itemKey(item: Value, fields: readonly string[]): ItemKey | undefined {
  if (!isMap(item)) return undefined;
  const key: [string, string][] = [];
  for (const field of fields) {
    const value = member(item, field);
    if (value === undefined || typeof value === 'object') return undefined;
    key.push([field, String(value)]);
  }
  return Object.fromEntries(key);
}

/** The position in `list` that a segment names, or -1. */
export function indexIn(list: readonly Value[], segment: number | ItemKey): number {
  if (typeof segment === 'number') return segment < list.length ? segment : -1;
  const fields = Object.keys(segment);
  return list.findIndex((item) => {
    const key = itemKey(item, fields);
    return key !== undefined && fields.every((field) => key[field] === segment[field]);
  });
}

export function valueAt(root: Value | undefined, path: FieldPath): Value | undefined {
  let value = root;
  for (let depth = 0; depth < path.length && value !== undefined; depth++) {
    const segment = path[depth] as Segment;
    if (typeof segment === 'string') value = isMap(value) ? member(value, segment) : undefined;
    else value = isList(value) ? value[indexIn(value, segment)] : undefined;
  }
  return value;
}

/** A copy of `root` with the value at `path` set, or removed when `value` is undefined. */
export function withValueAt(root: Value | undefined, path: FieldPath, value: Value | undefined): Value | undefined {
  const [segment, ...rest] = path;
  if (segment === undefined) return value;
  if (value === undefined && valueAt(root, path) === undefined) return root;
  if (typeof segment === 'string') {
    const map = asMap(root);
    const child = withValueAt(member(map, segment), rest, value);
    if (child !== undefined) return { ...map, [segment]: child };
    return Object.fromEntries(Object.entries(map).filter(([key]) => key !== segment));
  }
  const list = isList(root) ? root : [];
  const index = indexIn(list, segment);
  const child = withValueAt(list[index] ?? (typeof segment === 'object' ? segment : undefined), rest, value);
  return list.toSpliced(index < 0 ? list.length : index, 1, ...(child === undefined ? [] : [child]));
}
