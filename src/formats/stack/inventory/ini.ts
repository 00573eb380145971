import { fail, type Origin } from '../../../model/diagnostic.ts';
import { suggest } from '../../../support/expressions/namespace.ts';
import { type Group, type Groups, UNGROUPED, type Variable } from './groups.ts';
import { iniValue, wordsOf } from './words.ts';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const CHILD = /^([^:\]\s#]+)\s*(?:#.*)?$/s;
const KINDS = ['hosts', 'children', 'vars'];

/** Adds an INI inventory to `groups`. No message quotes a line, which may hold a password. */
export function readIni(file: string, text: string, groups: Groups): void {
  /** Groups that are used, and still have to be given a section of hosts or children. */
  const awaited = new Map<string, Origin>();
  const declared = new Set<string>();
  const use = (name: string, origin: Origin): Group => {
    if (!groups.has(name)) awaited.set(name, origin);
    return groups.named(name);
  };

  let group = groups.named(UNGROUPED);
  let kind = 'hosts';
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim();
    if (line === '' || line.startsWith('#') || line.startsWith(';')) continue;
    const origin = { file, line: index + 1, column: 1 };
    const locate = (): Origin => origin;
    const [, name, suffix = 'hosts'] = SECTION.exec(line) ?? [];
    if (name !== undefined) {
      if (!KINDS.includes(suffix)) fail(`there is no kind of section ":${suffix}"`, suggest(suffix, KINDS), origin);
      [group, kind] = [use(name, origin), suffix];
      if (kind !== 'vars') declared.add(name);
    } else if (line.startsWith('[') && line.endsWith(']')) {
      fail('this is not the heading of a section', 'Write [name], [name:children] or [name:vars].', origin);
    } else if (kind === 'hosts') {
      addHosts(groups, group, line, locate);
    } else if (kind === 'vars') {
      groups.setVariable(group, ...assignment(line, locate));
    } else {
      const child = CHILD.exec(line)?.[1] ?? fail('this is not the name of a group', 'Write one on each line.', origin);
      groups.addChild(group, use(child, origin), locate);
    }
  }
  for (const [name, origin] of awaited) {
    if (declared.has(name)) continue;
    fail(`there is no group "${name}"`, suggest(name, declared, `Add a section [${name}].`), origin);
  }
}

function addHosts(groups: Groups, group: Group, line: string, locate: () => Origin): void {
  const [pattern = '', ...words] =
    wordsOf(line, { comments: true }) ?? fail('a quote is never closed', 'Close it on the same line.', locate());
  if (pattern.endsWith(':')) {
    fail('the name of a host ends in ":"', 'Add the port. If the file is YAML, end its name in .yaml.', locate());
  }
  groups.addHosts(group, pattern, new Map(words.map((word) => assignment(word, locate))), locate);
}

function assignment(text: string, locate: () => Origin): [string, Variable] {
  const at = text.indexOf('=');
  if (at < 0) fail('a variable must be written as name=value', 'Put a value that has spaces in quotes.', locate());
  return [text.slice(0, at).trim(), { value: iniValue(text.slice(at + 1).trim()), locate }];
}
