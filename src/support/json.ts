import { randomUUID } from 'node:crypto';
import type { Plain } from '../model/value.ts';

/** No integer with fewer digits is past 2^53. It also matches inside some strings, which only costs time. */
const MAY_HOLD_LONG_INTEGER = /(?:^|[\s:,[-])\d{16}/;
const LONG_DIGITS = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?[1-9]\d{15,18}$/;

/** `JSON.parse`, but an integer that fits 64 signed bits and not a number's 53 becomes a bigint. */
export function parseJson(text: string): Plain {
  const rounded = JSON.parse(text) as Plain;
  // The first pattern skips through text several times faster than the second.
  if (!LONG_DIGITS.test(text) || !MAY_HOLD_LONG_INTEGER.test(text)) return rounded;
  const mark = randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (token) => (needsBigint(token) ? `"${mark}${token}"` : token));
  if (marked.length === text.length) return rounded;
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  ) as Plain;
}

function needsBigint(token: string): boolean {
  if (!LONG_INTEGER.test(token) || Number.isSafeInteger(Number(token))) return false;
  return BigInt.asIntN(64, BigInt(token)) === BigInt(token);
}

/** `JSON.stringify`, but a bigint is written as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent);
  } catch {
    const mark = randomUUID();
    const markBigint = (_: string, part: unknown): unknown => (typeof part === 'bigint' ? `${mark}${part}` : part);
    return JSON.stringify(value, markBigint, indent).replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}
