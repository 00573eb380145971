import { randomUUID } from 'node:crypto';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;
const MAY_HOLD_ONE = /(?:^|[\s:,[])-?\d{16}/;

/** `JSON.stringify`, which also writes a `bigint`, as a number with all its digits. */
export function toExactJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = randomUUID();
    const text = JSON.stringify(value, (_, part: unknown) => (typeof part === 'bigint' ? mark + part : part), indent);
    return text.replaceAll(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** `JSON.parse`, which gives a `bigint` for an integer that a number cannot hold exactly. */
export function parseExactJson(text: string): unknown {
  if (!MAY_HOLD_ONE.test(text)) return JSON.parse(text);
  const mark = randomUUID();
  const marked = text.replaceAll(STRING_OR_NUMBER, (token) =>
    LONG_INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, part: unknown) =>
    typeof part === 'string' && part.startsWith(mark) ? BigInt(part.slice(mark.length)) : part,
  );
}
