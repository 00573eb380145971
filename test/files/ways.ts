/** The ways in which people and their editors save one and the same value. */
import { isList, isMap, type Plain, type PlainMap } from '../../src/model/value.ts';

interface Style {
  readonly indent?: string;
  readonly quote?: string;
  readonly keyQuote?: string;
  readonly colon?: string;
}

function linesOf(value: Plain, style: Style): string[] {
  const { indent = '  ', quote = '', keyQuote = '', colon = ':' } = style;
  if (isList(value) && value.length > 0)
    return value.flatMap((item) => linesOf(item, style).map((line, index) => (index === 0 ? '- ' : '  ') + line));
  if (isMap(value) && Object.keys(value).length > 0) {
    return Object.entries(value).flatMap(([key, inner]) => {
      const [head, lines] = [keyQuote + key + keyQuote + colon, linesOf(inner, style)];
      const isBlock = typeof inner === 'object' && Object.keys(inner ?? {}).length > 0;
      return isBlock ? [head, ...lines.map((line) => indent + line)] : [`${head} ${lines[0]}`];
    });
  }
  if (typeof value !== 'string') return [JSON.stringify(value)];
  const mark = quote || (/^[\d.]+$/.test(value) ? '"' : '');
  return [mark + value + mark];
}

export const yaml = (value: Plain, style: Style = {}) => `${linesOf(value, style).join('\n')}\n`;
const json = (value: Plain, indent: string) => `${JSON.stringify(value, null, indent)}\n`;
export const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

function reversed(value: Plain): Plain {
  if (!isMap(value)) return isList(value) ? value.map(reversed) : value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, inner]) => [key, reversed(inner)] as const)
      .reverse(),
  );
}

export type Way = (value: PlainMap) => string;

export const JSON_WAYS: Record<string, Way> = {
  JSON: (value) => json(value, '  '),
  'JSON with tabs, CRLF and a byte order mark': (value) => windows(json(value, '\t')),
  'JSON on one line, in reverse': (value) => JSON.stringify(reversed(value)),
  "PowerShell's JSON": (value) => windows(json(value, '    ').replaceAll('": ', '":  ')),
};

export const WAYS: Record<string, Way> = {
  'CRLF and a byte order mark': (value) => windows(yaml(value)),
  'no last line break': (value) => yaml(value).trimEnd(),
  'spaces at the ends of lines': (value) => yaml(value).replaceAll('\n', '  \n'),
  'blank lines and comments': (value) => `# Ours\n---\n${yaml(value).replaceAll('\n', ' # why\n\n')}`,
  'four spaces': (value) => yaml(value, { indent: '    ' }),
  'a margin': (value) => yaml(value).replace(/^(?=.)/gm, '    '),
  'double quotes': (value) => yaml(value, { quote: '"', keyQuote: '"' }),
  'single quotes': (value) => yaml(value, { quote: "'", keyQuote: "'" }),
  'a space before each colon': (value) => yaml(value, { colon: ' :' }),
  'keys in reverse': (value) => yaml(reversed(value)),
  ...JSON_WAYS,
};

const utf16 = (text: string) => Buffer.from(windows(text), 'utf16le');

/** Encodings that are refused, and what the refusal has to say. */
export const ENCODINGS: [string, (text: string) => Buffer, RegExp][] = [
  ['UTF-16, as Windows PowerShell writes', utf16, /UTF-16/],
  ['UTF-16 with the high byte first', (text) => utf16(text).swap16(), /UTF-16/],
  ['Windows-1252', (text) => Buffer.from(`${text}# café\n`, 'latin1'), /not UTF-8/],
];
