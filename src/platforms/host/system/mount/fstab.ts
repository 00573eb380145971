import { Lines } from '../../text/lines.ts';
import { pathFrom } from '../../paths.ts';

export const FSTAB = '/etc/fstab';

/** What is mounted, and how. */
export type Entry = { readonly source: string; readonly fstype: string; readonly options: string };

const FIELD = /[^ \t]+/g;

/** The kernel and fstab both write white space and the backslash as octal numbers. */
export function unescaped(field: string): string {
  return field.replaceAll(/\\([0-3][0-7]{2})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
}

function escaped(text: string): string {
  return text.replaceAll(/[ \t\n\r\\]|^#/g, (found) => `\\${found.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

function parseLine(line: string): [path: string, entry: Entry] | undefined {
  if (/^\s*#/.test(line)) return undefined;
  const [source = '', path = '', fstype = 'auto', options = 'defaults'] = line.match(FIELD)?.map(unescaped) ?? [];
  return path.startsWith('/') ? [pathFrom('/', path), { source, fstype, options }] : undefined;
}

/** By path. Of two lines for one path the last counts, as it is mounted on top. */
export function entriesIn(text = ''): Map<string, Entry> {
  return new Map(new Lines(text).texts.map(parseLine).filter((parsed) => parsed !== undefined));
}

/** A line that is there keeps its layout, its last two fields, and the spelling of all that stays the same. */
export function withEntry(text: string | undefined, path: string, { source, fstype, options }: Entry): string {
  const lines = new Lines(text ?? '');
  const wanted = [source, path, fstype, options];
  const last = lines.positions((line) => parseLine(line)?.[0] === path).at(-1);
  if (last === undefined) return lines.append([`${wanted.map(escaped).join(' ')} 0 0`]);

  const old = lines.texts[last] as string;
  let count = 0;
  const edited = old.replaceAll(FIELD, (field) => {
    const value = wanted[count++];
    return value === undefined || count === 2 || value === unescaped(field) ? field : escaped(value);
  });
  const line = [edited, ...wanted.slice(count).map(escaped)].join(' ');
  return line === old ? (text as string) : lines.splice(last, 1, [line]);
}

export function withoutEntry(text: string, path: string): string {
  const lines = new Lines(text);
  const positions = lines.positions((line) => parseLine(line)?.[0] === path);
  return lines.replace(new Map(positions.map((position) => [position, []])));
}
