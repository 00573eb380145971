import { fail } from '../../../model/diagnostic.ts';
import { LIMITS } from '../../../model/limits.ts';
import { member } from '../../../model/value.ts';
import { choose } from '../report.ts';

type TextFunction = (...args: string[]) => string;

const FUNCTIONS: Readonly<Record<string, TextFunction>> = {
  upper: (text) => text.toUpperCase(),
  lower: (text) => text.toLowerCase(),
  trim: (text) => text.trim(),
  default: (text, otherwise) => text || otherwise,
  replace: (text, from, to) => joinWithinLimit(splitAt(text, from), to),
  split: (text, separator) => splitAt(text, separator).join(','),
  join: (list, separator) =>
    joinWithinLimit(
      list.split(',').map((item) => item.trim()),
      separator,
    ),
};

/** Throws a `UserError` that has no origin yet. `env` is no function of its argument alone, and is not here. */
export async function functionNamed(name: string): Promise<TextFunction> {
  if (name === 'b3sum') {
    const { blake3 } = await import('@noble/hashes/blake3.js');
    return (text) => Buffer.from(blake3(Buffer.from(text))).toString('hex');
  }
  const names = [...Object.keys(FUNCTIONS), 'b3sum', 'env'];
  const hint = (): string => choose(name, names, `Use one of: ${names.join(', ')}.`);
  return member(FUNCTIONS, name) ?? fail(`there is no template function "${name}"`, hint());
}

/** As in forjar, an empty separator is found at both ends too. */
function splitAt(text: string, separator: string): string[] {
  return separator === '' ? ['', ...Array.from(text), ''] : text.split(separator);
}

/** Templates that feed one another can multiply a text at every step. */
export function joinWithinLimit(texts: readonly string[], separator = ''): string {
  if (texts.reduce((sum, { length }) => sum + length + separator.length, 0) > LIMITS.sourceBytes) {
    fail(`the text would pass the limit of ${LIMITS.sourceBytes / 2 ** 20} MiB`, 'Put it in a file, as "source".');
  }
  return texts.join(separator);
}
