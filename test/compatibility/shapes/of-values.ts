import type { Shape } from './shape.ts';

/** Programs branch on these, so a word or number under one of them is promised too. */
const CODES =
  /^(?:formatVersion|exit|status|action|reason|result|outcome|state|standing|side|drift|severity|kind|health|operation|type)$/;

/** The shape of a document that was really printed. */
export function shapeOfValue(value: unknown, key = ''): Shape {
  if (value === null) return 'null';
  if (Array.isArray(value)) {
    const items = new Set(value.map((item) => JSON.stringify(shapeOfValue(item))));
    return { '[]': [...items].toSorted().map((item): Shape => JSON.parse(item)) };
  }
  if (typeof value === 'object')
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, shapeOfValue(part, name)]));
  const literal = JSON.stringify(value);
  return CODES.test(key) && /^"?[\w-]+"?$/.test(literal) ? literal : typeof value;
}
