import { dirname, isAbsolute, relative, resolve } from 'node:path';
import * as z from 'zod';
import { type Origin, problem, UserError } from '../../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../../model/field-path.ts';
import { isMap, mapValues, type Plain, type PlainMap } from '../../../model/value.ts';
import { mapAt } from '../../../support/pick.ts';
import { schemaProblems } from '../../../support/schema-problems.ts';
import { holdsExpression, layOver } from '../written.ts';
import { GROUP_KEYS } from './ansible-yaml.ts';
import type { DataFile } from './data-file.ts';
import type { InventoryHost } from './host.ts';
import type { HostNames } from './host-names.ts';

const settingsMap = z.record(z.string(), z.unknown()).nullish();
const OUTLINE = z.strictObject({ defaults: settingsMap, hosts: z.record(z.string(), settingsMap).nullish() });
const PATH_SETTINGS = new Set(['identityFile', 'sshConfig']);

/** What one entry says of each of its hosts. A null takes a setting or a label away. */
export interface HostEntry {
  readonly names: readonly string[];
  readonly defaults: Written;
  readonly own: Written;
}

interface Written {
  readonly settings: PlainMap;
  readonly locate: (path: FieldPath) => Origin;
}

export interface OwnReading {
  /** That of the stack file. */
  readonly folder: string;
  readonly names: HostNames;
  /** That of a host target. */
  readonly schema: z.ZodType;
}

/** Ansible's files have groups at the top. One may be called `hosts`, and then holds only the keys of a group. */
export function isOwnFormat(data: Plain): boolean {
  if (!isMap(data) || !Object.hasOwn(data, 'hosts')) return false;
  const keys = isMap(data.hosts) ? Object.keys(data.hosts) : [];
  return keys.length === 0 || !keys.every((key) => GROUP_KEYS.includes(key));
}

export function readOwnFormat(path: string, file: DataFile, { folder, names, schema }: OwnReading): HostEntry[] {
  const kept = Object.entries(file.data as PlainMap).filter(([key]) => !key.startsWith('x-'));
  const found = schemaProblems(OUTLINE, Object.fromEntries(kept), 'an inventory');
  const fromStack = (value: Plain, key: string): Plain =>
    PATH_SETTINGS.has(key) && typeof value === 'string' && !isAbsolute(value) && !value.startsWith('~/')
      ? relative(folder, resolve(dirname(path), value))
      : value;

  function written(at: FieldPath): Written {
    const settings = mapAt(file.data, ...at);
    // Laid over itself, a map loses its nulls.
    for (const flaw of schemaProblems(schema, layOver(settings, settings), 'a host')) {
      if (!holdsExpression(valueAt(settings, flaw.path))) found.push({ ...flaw, path: [...at, ...flaw.path] });
    }
    for (const key of Object.keys(settings).filter((each) => holdsExpression(settings[each]))) {
      const hint = 'Write the value out, or give it under "targets" in the stack file.';
      found.push({ path: [...at, key], message: 'an inventory cannot hold expressions', hint });
    }
    return { settings: mapValues(settings, fromStack), locate: (inner) => file.locate([...at, ...inner]) };
  }

  const defaults = written(['defaults']);
  const entries = Object.keys(mapAt(file.data, 'hosts')).map((pattern) => ({
    names: names.mention(pattern, () => file.locate(['hosts', pattern])),
    defaults,
    own: written(['hosts', pattern]),
  }));
  if (found.length === 0) return entries;
  throw new UserError(found.map((flaw) => problem(flaw.message, flaw.hint, file.locate(flaw.path))));
}

/** Lays entries over the hosts so far. A file's defaults go under all that it says of a host. */
export function layEntries(hosts: Map<string, InventoryHost>, entries: readonly HostEntry[]): void {
  const seen = new Set<string>();
  for (const { names, defaults, own } of entries) {
    for (const name of names) {
      const blank = { settings: {}, refusals: [], withheld: new Map(), warnings: [], locate: own.locate };
      const known = hosts.get(name) ?? blank;
      hosts.set(name, laidOver(seen.has(name) ? known : laidOver(known, defaults), own));
      seen.add(name);
    }
  }
}

function laidOver(host: InventoryHost, over: Written): InventoryHost {
  const gives = (path: FieldPath): boolean => path.length > 0 && valueAt(over.settings, path) !== undefined;
  return {
    ...host,
    settings: layOver({ labels: {}, ...host.settings }, over.settings) as PlainMap,
    refusals: host.refusals.filter(({ setting }) => !gives([setting])),
    locate: (path) => (gives(path) ? over : host).locate(path),
  };
}
