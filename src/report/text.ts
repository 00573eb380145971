export type Tone = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan' | 'magenta';

/** Colours text, or leaves it as it is where colour is off. */
export type Paint = (tone: Tone, text: string) => string;

const CODES: Readonly<Record<Tone, number>> = {
  bold: 1,
  dim: 2,
  red: 31,
  green: 32,
  yellow: 33,
  magenta: 35,
  cyan: 36,
};

export const colours: Paint = (tone, text) => (text === '' ? '' : `\x1b[${CODES[tone]}m${text}\x1b[0m`);
export const plain: Paint = (_tone, text) => text;

const UNPRINTABLE = /[^\P{Cc}\t]|[\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;
const MOST_NAMED = 5;

/** One line of somebody else's text, with nothing in it that a terminal would obey or hide. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => {
    if (character === '\r') return '\\r';
    return character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

/** The same for text that keeps its lines. The escapes are JSON's own, so a document keeps its meaning. */
export function printableText(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\n' ? character : printable(character)));
}

export function printableLines(text: string): string[] {
  return text.trimEnd().split('\n').map(printable);
}

export function indent(lines: readonly string[], spaces: number): string[] {
  return lines.map((line) => ' '.repeat(spaces) + line);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** `a, b and c`, with a count in place of the end of a long list. */
export function listText(names: readonly string[]): string {
  const named =
    names.length > MOST_NAMED + 1 ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  return printable([named.slice(0, -1).join(', '), named.at(-1)].filter(Boolean).join(' and '));
}

export function table(header: readonly string[], rows: readonly (readonly string[])[], paint: Paint): string[] {
  const cells = [header, ...rows.map((row) => row.map(printable))];
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const [first = '', ...rest] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [paint('dim', first), ...rest];
}

/** Quotes a command of trueup's in a message. */
export type Suggest = (command: string) => string;

export const bareCommand: Suggest = (command) => `\`trueup ${command}\``;
