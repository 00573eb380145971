import { fail } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { LIMITS } from '../../model/limits.ts';
import { hasSecret, isList, isMap, mapValues, type Plain, type PlainMap, UNKNOWN, Unknown } from '../../model/value.ts';
import { computed, located } from './evaluate.ts';
import { textOf } from './functions.ts';
import type { Scope } from './scope.ts';

const LOOP = 'Fn::ForEach::';

export interface Expansion {
  readonly entries: PlainMap;
  /** For each key that a loop has made, the key of that loop. */
  readonly loops: ReadonlyMap<string, string>;
  /** False if the items of a loop are not known. */
  readonly isWhole: boolean;
}

/** A section with each `Fn::ForEach` in it, at any depth, written out. */
export function expanded(section: PlainMap, scope: Scope, name: string): Expansion {
  const loops = new Map<string, string>();
  let [isWhole, count] = [true, 0];

  function* entriesOf(map: PlainMap, path: FieldPath): Generator<readonly [string, Plain]> {
    for (const [key, node] of Object.entries(map)) {
      if (!key.startsWith(LOOP)) {
        yield [key, expand(node, [...path, key])];
        continue;
      }
      const spot = { scope, path: [...path, key], outputs: () => UNKNOWN };
      const [identifier, collection, body] = isList(node) && node.length === 3 ? node : [];
      const items = located(spot, () => {
        if (typeof identifier !== 'string' || !isMap(body))
          fail('Fn::ForEach takes a name, a list and a map', 'Correct it.');
        const list = computed(collection as Plain, spot);
        if (list instanceof Unknown) return undefined;
        if (!isList(list) || hasSecret(list))
          fail('Fn::ForEach needs a list that is no secret', 'Correct its second argument.');
        if ((count += list.length) > LIMITS.resources)
          fail(`its loops pass the limit of ${LIMITS.resources} items`, 'Split the template.');
        return list.map((item) => textOf(item as Plain, 'each item of Fn::ForEach'));
      });
      isWhole &&= items !== undefined;
      for (const item of items ?? []) {
        for (const entry of entriesOf(filledIn(body as PlainMap, identifier as string, item) as PlainMap, spot.path)) {
          if (path.length === 1) loops.set(entry[0], key);
          yield entry;
        }
      }
    }
  }

  function expand(node: Plain, path: FieldPath): Plain {
    if (isList(node)) return node.map((item, index) => expand(item, [...path, index]));
    if (!isMap(node)) return node;
    const entries = new Map<string, Plain>();
    for (const [key, value] of entriesOf(node, path)) {
      if (entries.has(key))
        located({ scope, path }, () => fail(`Fn::ForEach makes "${key}" twice`, 'Put its identifier into the key.'));
      entries.set(key, value);
    }
    return Object.fromEntries(entries);
  }
  const entries = expand(section, [name]) as PlainMap;
  return { entries, loops, isWhole };
}

/** The identifier stands for the item in keys, in `Ref` and in `Fn::Sub`. With `&`, only its letters and digits do. */
function filledIn(node: Plain, identifier: string, item: string): Plain {
  const inText = (text: string): string =>
    text
      .replaceAll(`\${${identifier}}`, () => item)
      .replaceAll(`&{${identifier}}`, () => item.replace(/[^A-Za-z\d]/g, ''));
  const fill = (part: Plain): Plain => filledIn(part, identifier, item);
  if (isList(node)) return node.map(fill);
  if (!isMap(node)) return node;
  if (node.Ref === identifier) return item;
  const filled = mapValues(node, (part, key) => {
    if (key !== 'Fn::Sub') return fill(part);
    const [text, ...rest] = [part].flat();
    return typeof text !== 'string' ? part : rest.length > 0 ? [inText(text), ...rest.map(fill)] : inText(text);
  });
  return Object.fromEntries(Object.entries(filled).map(([key, part]) => [inText(key), part]));
}
