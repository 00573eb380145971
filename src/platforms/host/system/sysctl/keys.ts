import { Lines } from '../../text/lines.ts';

export const DEFAULT_FILE = '/etc/sysctl.d/99-trueup.conf';

/** A `-` before the name asks that a failure to set it be ignored. */
const ASSIGNMENT = /^(\s*(?:-\s*)?([^\s#;=][^\s=]*)\s*=\s*)(.*)$/s;

/** The first separator says which form a name has. In the dotted one, a slash stands for a dot in a file's name. */
export function dottedName(name: string): string {
  return /^[^.]*\//.test(name) ? swapSeparators(name) : name;
}

export function isKeyName(name: string): boolean {
  const parts = swapSeparators(dottedName(name)).split('/');
  return /^\w/.test(name) && parts.length > 1 && parts.every((part) => /^(?!\.+$)[\w.@+-]+$/.test(part));
}

export function pathOf(dotted: string): string {
  return `/proc/sys/${swapSeparators(dotted)}`;
}

function swapSeparators(name: string): string {
  return name.replaceAll(/[./]/g, (separator) => (separator === '.' ? '/' : '.'));
}

export function normalValue(text: string): string {
  return text.trim().replaceAll(/\s+/g, ' ');
}

/** By dotted name. Of two lines for one key the last counts. */
export function storedIn(text = ''): Map<string, string> {
  const assignments = new Lines(text).texts.map((line) => ASSIGNMENT.exec(line)).filter((found) => found !== null);
  return new Map(assignments.map(([, , name = '', value = '']) => [dottedName(name), normalValue(value)]));
}

export function withStored(text: string | undefined, name: string, value: string): string {
  const lines = new Lines(text ?? '');
  const last = positionsOf(lines, name).at(-1);
  if (last === undefined) return lines.append([`${name} = ${value}`]);
  const [, start, , old = ''] = ASSIGNMENT.exec(lines.texts[last] as string) ?? [];
  return normalValue(old) === value ? (text as string) : lines.splice(last, 1, [`${start}${value}`]);
}

export function withoutStored(text: string, name: string): string {
  const lines = new Lines(text);
  return lines.replace(new Map(positionsOf(lines, name).map((position) => [position, []])));
}

function positionsOf(lines: Lines, name: string): number[] {
  return lines.positions((line) => dottedName(ASSIGNMENT.exec(line)?.[2] ?? '') === name);
}
