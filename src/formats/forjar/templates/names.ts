import { fail } from '../../../model/diagnostic.ts';
import { isList, isMap, member, UNKNOWN, type Value } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { derive } from '../../../support/expressions/derive.ts';
import type { Config } from '../config.ts';
import type { Entry } from '../entry.ts';
import { choose } from '../report.ts';
import { dataValue } from './data.ts';
import { type Names, type Rendered, render } from './render.ts';
import { markerValue, secretValue } from './secrets.ts';
import { AGE_MARKER, NO_ESCAPE } from './syntax.ts';

export const MACHINE_FIELDS: readonly string[] = ['addr', 'hostname', 'user', 'arch'];
const MACHINE_DEFAULTS: Readonly<Record<string, string>> = { user: 'root', arch: 'x86_64' };

const PLACES: Readonly<Record<string, string>> = {
  item: 'It is there only in a resource with "for_each".',
  index: 'It is there only in a resource with "count".',
  inputs: 'A recipe has the inputs that it declares under "recipe.inputs".',
};

/** The names that every template has. Each is worked out once, when it is first read. */
export function configNames(config: Config): Names {
  const values = new Map<string, Promise<Rendered>>();
  /** `trail` holds the names whose own templates have led here. */
  const namesAfter =
    (trail: readonly string[]): Names =>
    (name, reader) => {
      if (trail.includes(name)) fail(`{{${name}}} rests on itself`, 'Write its value out.');
      // A mistake is reported at each place that has it, so it is not kept.
      return cached(values, name, () => valueOf(config, name, reader, namesAfter([...trail, name]))).catch((error) => {
        values.delete(name);
        throw error;
      });
    };
  return namesAfter([]);
}

/** Whether a template's expression starts as one of forjar's does. */
export function isOwnExpression(inner: string): boolean {
  return /^(?:(?:params|data|secrets|machine)\.|\w+\()/.test(inner);
}

async function valueOf(config: Config, name: string, reader: Entry, names: Names): Promise<Rendered> {
  const [, root = '', key = ''] = /^(\w+)(?:\.(.+))?$/.exec(name) ?? [];
  if (root === 'params' && key) return paramValue(config, key, reader);
  if (root === 'secrets' && key) return secretValue(config, key, reader);
  if (root === 'data' && key) return dataValue(config, entryNamed(config.data, 'data source', key), names);
  if (root === 'machine' && key) return machineValue(config, key, names);
  if (AGE_MARKER.test(name)) return markerValue(config, name, reader);
  if (name.startsWith('env(')) return variableValue(config, name.slice('env('.length, -1), reader);
  const hint = member(PLACES, root) ?? choose(root, ['params', 'data', 'secrets', 'machine'], NO_ESCAPE);
  return fail(root ? `there is no {{${name}}} here` : 'a pair of double braces holds no name that forjar has', hint);
}

function entryNamed(section: ReadonlyMap<string, Entry>, noun: string, name: string): Entry {
  return section.get(name) ?? fail(`there is no ${noun} "${name}"`, choose(name, section.keys(), 'Declare it.'));
}

function paramValue({ params, environment, request }: Config, name: string, reader: Entry): Rendered {
  const candidates = [member(request.params, name), environment?.at('params').at(name).written];
  const given = candidates.find((value) => value !== undefined);
  const value = given === undefined ? entryNamed(params, 'param', name).written : given;
  const compute = (plain: Value): string => {
    if (isList(plain) || isMap(plain)) fail(`param "${name}" is a list or a map`, 'A template takes only text.');
    return typeof plain === 'object' ? '' : String(plain);
  };
  const text = derive(value ?? null, { name: 'text', compute, locate: () => reader.locate() });
  return { value: text, home: { param: name } };
}

function machineValue({ machines, environment }: Config, key: string, names: Names): Promise<Rendered> {
  const [, id, field = ''] = /^(.+)\.(\w+)$/.exec(key) ?? [];
  if (id === undefined || !MACHINE_FIELDS.includes(field)) {
    fail(
      `there is no {{machine.${key}}} here`,
      `Write {{machine.ID.FIELD}}, with one of: ${MACHINE_FIELDS.join(', ')}.`,
    );
  }
  const override = field === 'addr' ? environment?.at('machines').at(id).at(field) : undefined;
  const entry = override?.isSet ? override : entryNamed(machines, 'machine', id).at(field);
  return render(entry, names, entry.text ?? MACHINE_DEFAULTS[field] ?? '');
}

function variableValue({ request, report }: Config, variable: string, reader: Entry): Rendered {
  const value = member(request.context.env, variable);
  if (value !== undefined) return { value };
  const detail = `the environment variable ${variable} is not set`;
  return { value: UNKNOWN, obstacle: report.refuse(reader, 'no-binding', detail, `Set ${variable}.`) };
}
