import type { Obstacle } from '../../../model/format.ts';
import type { Entry } from '../entry.ts';
import type { Machine } from '../machines.ts';
import { type Names, obstacleAmong, plainText, render, withNames } from './render.ts';

export interface Verdict {
  /** A condition that cannot be told in this run leaves the resource in. */
  readonly holds: boolean;
  readonly obstacle?: Obstacle | undefined;
}

/** What is quoted or in braces is passed over, so that only the operators are caught. */
const OPERATOR = /\{\{[^{}]*\}\}|"[^"]*"|'[^']*'| (==|!=|contains|&&|\|\||and|or)(?= )/g;
const COMPARISONS = ['==', '!=', 'contains'];
const ROLES = /^["']?\{\{\s*machine\.roles\s*\}\}["']?$/;
const HINT = 'Write true, false or one comparison: A == B, A != B or A contains B, with spaces around the operator.';

/** The sides are told apart before they are filled in, so that no value is read as an operator. */
export async function evaluateWhen(when: Entry, outer: Names, machine: Machine): Promise<Verdict> {
  const text = when.text ?? 'true';
  const [found, ...others] = [...text.matchAll(OPERATOR)].filter(([, word]) => word !== undefined);
  const operator = found?.[1];
  if (others.length > 0 || (operator !== undefined && !COMPARISONS.includes(operator))) {
    when.fail('"when" takes only one comparison', HINT);
  }
  const written = found ? [text.slice(0, found.index), text.slice(found.index + found[0].length)] : [text];
  const templates = written.map((side) => side.trim().replace(/^(["'])(.*)\1$/s, '$2'));

  const names = withNames(outer, machine.names);
  const sides = [];
  for (const template of templates) sides.push(await render(when, names, template));
  const texts = sides.map(({ value }) => plainText(when, value));
  if (texts.includes(undefined)) return { holds: true, obstacle: obstacleAmong(sides) };

  const [left = '', right = ''] = texts;
  if (operator === 'contains') {
    return { holds: ROLES.test(templates[0] ?? '') ? machine.roles.includes(right) : left.includes(right) };
  }
  if (operator !== undefined) return { holds: (left === right) === (operator === '==') };
  if (!/^(?:true|false)$/i.test(left)) when.fail('"when" is neither true nor false', HINT);
  return { holds: left.toLowerCase() === 'true' };
}
