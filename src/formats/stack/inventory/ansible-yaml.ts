import { type Diagnostic, fail, type Origin, warning } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import { isMap, type Plain, type PlainMap } from '../../../model/value.ts';
import { suggest } from '../../../support/expressions/namespace.ts';
import type { DataFile } from './data-file.ts';
import type { Group, Groups, Variables } from './groups.ts';

export const GROUP_KEYS: readonly string[] = ['hosts', 'children', 'vars'];

/** Adds a YAML inventory to `groups`. Returns warnings of what Ansible, too, would pass over. */
export function readAnsibleYaml(file: DataFile, groups: Groups): Diagnostic[] {
  const warnings: Diagnostic[] = [];

  function readGroup(name: string, path: FieldPath, written: Plain): Group {
    const group = groups.named(name);
    for (const [key, section] of Object.entries(mapAt(file, path, written, `group "${name}"`))) {
      const at = [...path, key];
      if (!GROUP_KEYS.includes(key)) {
        warnings.push(warning(`"${key}" in group "${name}" is passed over`, suggest(key, GROUP_KEYS), file.locate(at)));
      } else if (key === 'vars') {
        for (const entry of variablesAt(file, at, section)) groups.setVariable(group, ...entry);
      } else {
        const entries = typeof section === 'string' ? { [section]: null } : mapAt(file, at, section, `"${key}"`);
        for (const [inner, value] of Object.entries(entries)) {
          const place = [...at, inner];
          const locate = (): Origin => file.locate(place);
          if (key === 'hosts') groups.addHosts(group, inner, variablesAt(file, place, value), locate);
          else groups.addChild(group, readGroup(inner, place, value), locate);
        }
      }
    }
    return group;
  }

  for (const [name, written] of Object.entries(mapAt(file, [], file.data, 'an inventory'))) {
    readGroup(name, [name], written);
  }
  return warnings;
}

export function variablesAt(file: DataFile, path: FieldPath, written: Plain): Variables {
  const entries = Object.entries(mapAt(file, path, written, 'variables'));
  return new Map(entries.map(([name, value]) => [name, { value, locate: () => file.locate([...path, name]) }]));
}

function mapAt(file: DataFile, path: FieldPath, written: Plain, subject: string): PlainMap {
  if (written === null) return {};
  if (isMap(written)) return written;
  return fail(`${subject} must be a map`, 'Write each entry as "name:", with no "-" before it.', file.locate(path));
}
