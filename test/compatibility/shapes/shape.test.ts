/** Each kind of check fails on what would break a program, and passes an addition. */
import { Command, Option } from 'commander';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { shapeOfCommands } from './of-commands.ts';
import { shapeOfInput } from './of-schemas.ts';
import { TypeReader } from './of-types.ts';
import { shapeOfValue } from './of-values.ts';
import { breaksBetween, gives, type Surface } from './shape.ts';

type Case = readonly [from: string, to: string, firstBreak?: string];

/** Each case edits the text from which `read` makes a surface. */
function judges(text: string, read: (text: string) => Surface, cases: readonly Case[]) {
  it.for(cases)('%s to %s', ([from, to, firstBreak]) => {
    expect(text).toContain(from);
    expect(breaksBetween(read(text), read(text.replaceAll(from, to)))[0]).toBe(firstBreak);
  });
}

describe('a command line', () => {
  const read = (text: string) => {
    const [usage = '', ...flags] = text.split('; ');
    const program = new Command('it');
    const command = program.command(usage);
    for (const [names = '', choices] of flags.map((flag) => flag.split(' of '))) {
      const option = new Option(names.replace(' again', ''));
      if (names.endsWith(' again')) option.argParser((word) => [word]);
      command.addOption(choices ? option.choices(choices.split('|')) : option);
    }
    return { roots: shapeOfCommands(program) };
  };
  judges('run [TASK]; -y, --yes; --side <S> of a|b; --tag <T> again', read, [
    ['--yes', '--yes; --more'],
    ['[TASK]', '[NAME] [MORE]'],
    ['a|b', 'a|b|c'],
    [' of a|b', ''],
    ['run', 'start', 'it run: is gone'],
    ['[TASK]', '<TASK>', 'it run > operand 1: is now required'],
    ['--side', '--way', 'it run > --side: is gone'],
    ['-y, ', '', 'it run > -y: is gone'],
    ['--yes', '--yes <HOW>', 'it run > --yes: is no longer nothing'],
    ['a|b', 'a', 'it run > --side: is no longer "b"'],
    [' again', '', 'it run > --tag > (repeats): is gone'],
  ]);
});

describe('a printed document', () => {
  const read = (text: string) => ({ roots: { it: gives(shapeOfValue(JSON.parse(text))) } });
  judges('{"exit":2,"runs":[1],"changes":[{"action":"create","detail":"new"}]}', read, [
    ['"new"', '"other words","more":1'],
    ['}]', '},{"action":"delete"}]'],
    ['"exit":2', '"exit":1', 'it > exit: is no longer 2'],
    ['[1]', '["1"]', 'it > runs > []: is no longer number'],
    ['[1]', '[1,null]', 'it > runs > []: may now be null'],
    ['[1]', '{}', 'it > runs: is no longer a list'],
    ['detail', 'details', 'it > changes > [] > detail: is gone'],
    ['create', 'add', 'it > changes > [] > action: is no longer "create"'],
  ]);
});

describe("a file's keys", () => {
  const read = (text: string) => ({ roots: { it: shapeOfInput(z.fromJSONSchema(JSON.parse(text))) } });
  const keys = '"url":{"type":"string"},"mode":{"enum":["a","b"]}';
  judges(`{"type":"object","required":["url"],"properties":{${keys}}}`, read, [
    ['"mode"', '"more":{"type":"number"},"mode"'],
    ['["url"]', '[]'],
    ['{"type":"string"}', '{"anyOf":[{"type":"string"},{"type":"number"}]}'],
    ['mode', 'manner', 'it > mode: is gone'],
    ['"string"', '"number"', 'it > url: is no longer string'],
    ['"a",', '', 'it > mode: is no longer "a"'],
    ['["url"]', '["url","mode"]', 'it > mode: is now required'],
  ]);
});

describe('exported types', () => {
  const read = (text: string) => {
    const reader = new TypeReader(() => text);
    return { roots: reader.exportsOf('it.ts'), named: reader.named };
  };
  const text = `
    const SIDES = ['a', 'b'] as const;
    interface Base { dry?: boolean }
    interface Asked extends Base { listen(event: { at: number }): void }
    type Tree = { size: number; side: (typeof SIDES)[number]; kids: readonly Tree[] };
    export class Failure extends Error { readonly hint: string = ''; #own = 1 }
    export function plan(asked: Asked): Promise<Tree> {}`;
  judges(text, read, [
    ['Tree', 'Branch'],
    ['(typeof SIDES)[number]', "'a' | 'b' | 'c'"],
    ['size: number', 'size: number; more: string'],
    ['at: number', 'at: number; more: string'],
    ['asked: Asked', 'asked: Asked, more?: string'],
    ['#own', '#other'],
    ['export function', 'function', 'plan: is gone'],
    ['hint', 'advice', 'Failure > hint: is gone'],
    ['dry?: boolean', '', 'plan > argument 1 > dry: is gone'],
    ['dry?', 'dry', 'plan > argument 1 > dry: is now required'],
    ['asked: Asked', 'asked: Asked, more: string', 'plan > argument 2: is now required'],
    ['at: number', 'at?: number', 'plan > argument 1 > listen > argument 1 > at: may now be left out'],
    ['size: number', 'size: string', 'plan > <result> > <0> > size: is no longer number'],
    ['size: number', 'size: number | null', 'plan > <result> > <0> > size: may now be null'],
    ["'a', ", '', 'plan > <result> > <0> > side: is no longer "a"'],
    ['Promise<', 'Set<', 'plan > <result>: is no longer Promise'],
  ]);
});
