import type { Command, Option } from 'commander';
import { type Parts, type Shape, takes } from './shape.ts';

const wordsOf = (choices: readonly string[] | undefined): Shape =>
  choices?.map((choice) => JSON.stringify(choice)) ?? 'string';

/** A flag that may be given several times makes a list, of a word that it takes. */
function repeats({ parseArg }: Option): boolean {
  return ['AWS::S3::Bucket', 'AWS::S3::Bucket:Tags'].some((word) => {
    try {
      return Array.isArray(parseArg?.(word, undefined));
    } catch {
      return false;
    }
  });
}

function flagsOf({ options }: Command): Parts {
  const parts: Parts = {};
  for (const option of options) {
    const { long, short, mandatory, required, argChoices } = option;
    const value = required ? wordsOf(argChoices) : 'nothing';
    parts[mandatory ? long! : `${long}?`] = repeats(option)
      ? { '(value)': value, '(repeats)': 'true' }
      : { '(value)': value };
    if (short) parts[`${short}?`] = JSON.stringify(long);
  }
  return parts;
}

/** Each command, by all its words. Operands go by position, as their names are only for the help. */
export function shapeOfCommands(command: Command, name = command.name()): Parts {
  const operands = command.registeredArguments.map(({ required, argChoices }, index) => [
    `operand ${index + 1}${required ? '' : '?'}`,
    wordsOf(argChoices),
  ]);
  return Object.assign(
    { [name]: takes({ ...Object.fromEntries(operands), ...flagsOf(command) }) },
    ...command.commands.map((each) => shapeOfCommands(each, `${name} ${each.name()}`)),
  );
}
