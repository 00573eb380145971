import { fail } from '../../model/diagnostic.ts';
import { LIMITS } from '../../model/limits.ts';
import { isList, isMap, mapLeaves, type Plain, canonical } from '../../model/value.ts';
import { stringifyJson } from '../../support/json.ts';
import { cidrBlocks } from './cidr.ts';

/** No message here quotes a value, which may be secret. */
export function textOf(value: Plain | undefined, subject: string): string {
  if (value === undefined || typeof value === 'object')
    fail(`${subject} must be text`, isList(value) ? 'It is a list: use Fn::Join or Fn::Select.' : 'Correct it.');
  return String(value);
}

function listOf(value: Plain | undefined, subject: string): readonly Plain[] {
  return isList(value) ? value : fail(`${subject} must be a list`, 'Correct it, or make one with Fn::Split.');
}

export function withinLimit(pieces: readonly string[], glue: string): string {
  if (pieces.reduce((sum, piece) => sum + piece.length + glue.length, 0) > LIMITS.sourceBytes)
    fail(`the text would pass the limit of ${LIMITS.sourceBytes} characters`, 'Make it shorter.');
  return pieces.join(glue);
}

/** Values are compared as text, so that 1 equals "1". */
const formOf = (value: Plain | undefined): string =>
  canonical(mapLeaves(value ?? '', (leaf) => (typeof leaf === 'object' ? leaf : String(leaf))));
const isAmong = (list: readonly Plain[], value: Plain | undefined): boolean =>
  list.some((item) => formOf(item) === formOf(value));

export interface PureFunction {
  /** Left out for one that takes a single value rather than a list of arguments. */
  readonly arity?: number;
  apply(...args: Plain[]): Plain;
}

/** The functions that only look at their arguments. */
export const PURE_FUNCTIONS: Readonly<Record<string, PureFunction>> = {
  'Fn::Base64': { apply: (text) => Buffer.from(textOf(text, 'the argument of Fn::Base64')).toString('base64') },
  'Fn::Cidr': {
    arity: 3,
    apply: (block, count, bits) => cidrBlocks(textOf(block, 'the block of Fn::Cidr'), Number(count), Number(bits)),
  },
  'Fn::Contains': {
    arity: 2,
    apply: (list, value) => isAmong(listOf(list, 'the first argument of Fn::Contains'), value),
  },
  'Fn::EachMemberEquals': {
    arity: 2,
    apply: (list, value) =>
      listOf(list, 'the first argument of Fn::EachMemberEquals').every((item) => isAmong([value], item)),
  },
  'Fn::EachMemberIn': {
    arity: 2,
    apply: (list, others) =>
      [list].flat().every((item) => isAmong(listOf(others, 'the second argument of Fn::EachMemberIn'), item)),
  },
  'Fn::Equals': { arity: 2, apply: (a, b) => formOf(a) === formOf(b) },
  'Fn::Join': {
    arity: 2,
    apply: (glue, list) =>
      withinLimit(
        listOf(list, 'the second argument of Fn::Join').map((item) => textOf(item, 'each item of Fn::Join')),
        textOf(glue, 'the delimiter of Fn::Join'),
      ),
  },
  'Fn::Split': {
    arity: 2,
    apply: (glue, text) => textOf(text, 'what Fn::Split splits').split(textOf(glue, 'the delimiter of Fn::Split')),
  },
  'Fn::ToJsonString': {
    apply: (value) =>
      isMap(value) || isList(value)
        ? stringifyJson(value)
        : fail('Fn::ToJsonString needs a map or a list', 'Correct it.'),
  },
};
