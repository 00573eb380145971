import { sha256 } from '../../../model/bytes.ts';
import type { PlainMap } from '../../../model/value.ts';
import type { NameRule } from '../provider.ts';

const SUFFIX_LENGTH = 12;

/** `stack-LogicalId-suffix`, within the type's rules. Each try at making one object comes to the same name. */
export function madeUpName(
  rule: NameRule,
  stack: string,
  logicalId: string,
  token: string,
  properties: PlainMap,
): string {
  const ending = `-${sha256(token).slice(0, SUFFIX_LENGTH)}${rule.fifo && properties[rule.fifo] === true ? '.fifo' : ''}`;
  const tidy = (text: string): string => text.replace(/[^A-Za-z\d]+/g, '-').replace(/^-|-$/g, '');
  const [first, second] = [tidy(`${rule.prefix ?? ''}-${stack}`), tidy(logicalId)];
  const room = rule.length - ending.length - 1;
  // Whichever is short leaves its share to the other.
  const head = first.slice(0, Math.max(Math.floor(room / 2), room - second.length));
  const start = tidy(`${head}-${second.slice(0, Math.max(0, room - head.length))}`).replace(/^(?:[^A-Za-z]|$)/, 'x');
  return rule.isLowerCase ? `${start}${ending}`.toLowerCase() : `${start}${ending}`;
}
