import { isList, isMap, member, type Value, type ValueMap } from '../../model/value.ts';
import type { Key } from './dotted-names.ts';
import { memberOf, Namespace, Unavailable, valueOf } from './namespace.ts';
import type { Use } from './uses.ts';

/** A use whose computed keys are worked out. Undefined stands for any key. */
export interface SettledUse extends Omit<Use, 'path'> {
  readonly path: readonly (Key | undefined)[];
}

export interface Inputs {
  /** CEL's variables, cut down to the parts that are used. A list of which one item is used becomes a map. */
  readonly variables: ValueMap;
  /** What guarded uses could not get. Each is an error only if evaluation does come to it. */
  readonly unavailable: readonly Unavailable[];
}

/** Stands for a value that only has to be there. */
const PRESENT: ValueMap = {};

export async function gather(names: Namespace, uses: readonly SettledUse[]): Promise<Inputs> {
  const unavailable: Unavailable[] = [];

  async function usedPart(found: Value | Namespace, use: SettledUse, walked: readonly Key[]): Promise<Value> {
    if (walked.length === use.path.length) return neededPart(found, use.need);
    const wanted = use.path[walked.length];
    const isItem = !(found instanceof Namespace) && isList(found) && typeof wanted === 'number' && wanted in found;
    if (!(found instanceof Namespace || isMap(found) || isItem)) return found;

    const entries: [Key, Value][] = [];
    for (const key of wanted === undefined ? await keysOf(found) : [wanted]) {
      try {
        const next = found instanceof Namespace ? await found.get(String(key)) : memberOf(found, key, walked);
        entries.push([key, await usedPart(next, use, [...walked, key])]);
      } catch (error) {
        if (!(error instanceof Unavailable) || !(use.guarded || wanted === undefined)) throw error;
        unavailable.push(error);
      }
    }
    return Object.fromEntries(entries);
  }

  let variables: Value = {};
  for (const use of uses) variables = union(variables, await usedPart(names, use, []));
  return { variables: variables as ValueMap, unavailable };
}

async function neededPart(found: Value | Namespace, need: Use['need']): Promise<Value> {
  if (need === 'presence') return PRESENT;
  if (need === 'value' || !(found instanceof Namespace || isMap(found))) return valueOf(found);
  return Object.fromEntries((await keysOf(found)).map((key) => [key, PRESENT]));
}

async function keysOf(found: Value | Namespace): Promise<string[]> {
  if (found instanceof Namespace) return [...(await found.keys())];
  return isMap(found) ? Object.keys(found) : [];
}

/** Joins two parts of one value. Only a map can be partial, so anything else is already the whole. */
function union(a: Value | undefined, b: Value): Value {
  if (a === undefined || !isMap(b)) return b;
  if (!isMap(a)) return a;
  const joined = Object.entries(b).map(([key, part]): [string, Value] => [key, union(member(a, key), part)]);
  return { ...a, ...Object.fromEntries(joined) };
}
