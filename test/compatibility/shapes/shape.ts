/** One notation for flags, documents, schemas and types, and what it means for a later one to keep an earlier one. */

/**
 * Text is a type's name, a literal as JSON, or `=NAME` for a named shape. A list is a choice. In a map, `key?` is
 * optional, `[]` stands for the items of a list, `*` for any key, and a key in brackets is no field.
 */
export type Shape = string | Shape[] | Parts;
export type Parts = { [key: string]: Shape };

export interface Surface {
  readonly roots: Parts;
  /** Their names promise nothing. */
  readonly named?: Parts;
}

/** Whether trueup takes the value or gives it. Under `(with)`, a function's parameters, it is the other way round. */
type Flow = 'takes' | 'gives' | 'either';
type Single = string | Parts;

const OPPOSITE = { takes: 'gives', gives: 'takes', either: 'either' } as const;
const MOST_BREAKS = 20;

export const takes = (shape: Shape): Parts => ({ '(takes)': shape });
export const gives = (shape: Shape): Parts => ({ '(gives)': shape });

const isField = (key: string) => !/^[([<*]/.test(key);
const bare = (key: string) => key.replace(/\?$/, '');

function flowUnder(key: string, flow: Flow): Flow {
  return key === '(with)' ? OPPOSITE[flow] : ((/^\((takes|gives|either)\)$/.exec(key)?.[1] as Flow) ?? flow);
}

function kindOf(single: Single): string {
  if (typeof single !== 'string') return '[]' in single ? 'a list' : 'a map';
  return /^(?:["\d-]|true$|false$)/.test(single) ? typeof JSON.parse(single) : single;
}

function choicesOf(shape: Shape, surface: Surface, seen = new Set<string>()): Single[] {
  if (Array.isArray(shape)) return shape.flatMap((each) => choicesOf(each, surface, seen));
  if (typeof shape !== 'string' || !shape.startsWith('=')) return [shape];
  return seen.has(shape) ? [] : choicesOf(surface.named![shape.slice(1)]!, surface, seen.add(shape));
}

/** What a program that was written against `earlier` would trip over, each as a path and a reason. */
export function breaksBetween(earlier: Surface, later: Surface): string[] {
  const known = new Map<Parts, Map<Parts, Partial<Record<Flow, string[]>>>>();

  function ofChoices(was: Shape, is: Shape, flow: Flow): string[] {
    const [old, now] = [choicesOf(was, earlier), choicesOf(is, later)];
    const kinds = new Set(old.map(kindOf));
    const strangers = flow === 'gives' && old.length > 0 ? now.map(kindOf).filter((kind) => !kinds.has(kind)) : [];
    return [...old.flatMap((each) => ofChoice(each, now, flow)), ...strangers.map((kind) => `: may now be ${kind}`)];
  }

  function ofChoice(was: Single, now: Single[], flow: Flow): string[] {
    if (flow === 'takes' && (now.includes('unknown') || now.includes(kindOf(was)))) return [];
    if (typeof was === 'string') return now.includes(was) ? [] : [`: is no longer ${was}`];
    const alike = now.filter((each) => kindOf(each) === kindOf(was)) as Parts[];
    const [nearest] = alike.map((each) => remembered(was, each, flow)).toSorted((a, b) => a.length - b.length);
    return nearest ?? [`: is no longer ${kindOf(was)}`];
  }

  /** A pair that is met again inside itself is taken to hold. */
  function remembered(was: Parts, is: Parts, flow: Flow): string[] {
    const pairs = known.get(was) ?? known.set(was, new Map()).get(was)!;
    const results = pairs.get(is) ?? pairs.set(is, {}).get(is)!;
    if (results[flow]) return results[flow];
    results[flow] = [];
    return (results[flow] = ofParts(was, is, flow).slice(0, MOST_BREAKS));
  }

  function ofParts(was: Parts, is: Parts, flow: Flow): string[] {
    const keyIn = (parts: Parts, key: string) =>
      [bare(key), `${bare(key)}?`].find((each) => Object.hasOwn(parts, each));
    const lost = Object.entries(was).flatMap(([key, shape]) => {
      const [now, step] = [keyIn(is, key), key.startsWith('(') && key in is ? '' : ` > ${bare(key)}`];
      if (now === undefined) return [`${step}: is gone`];
      const inner = ofChoices(shape, is[now]!, flowUnder(key, flow)).map((each) => step + each);
      return flow === 'gives' && now === `${key}?` ? [`${step}: may now be left out`, ...inner] : inner;
    });
    const isDemanded = (key: string) => isField(key) && key === bare(key) && !Object.hasOwn(was, key);
    const demanded = flow === 'takes' ? Object.keys(is).filter(isDemanded) : [];
    return [...lost, ...demanded.map((key) => ` > ${key}: is now required`)];
  }

  return [...new Set(ofParts(earlier.roots, later.roots, 'either'))].map((each) => each.replace(/^ > /, ''));
}
