import { pathToFileURL } from 'node:url';
import { asMap, Deferred, type Plain, reveal, UNKNOWN, type Value, type ValueMap } from '../../../model/value.ts';
import type { Fields } from '../fields.ts';
import { LINK_KEYS } from '../shapes.ts';
import { concatenate, transform } from '../templates/render.ts';
import { placeOf } from './task.ts';
import { checkAbsolute, listUnder, refuse, specOf, type Translation } from './translation.ts';

const EXECUTABLE = { value: '0755' };

export const docker: Translation = {
  states: ['running', 'present', 'stopped', 'absent'],
  keys: ['name', 'image', 'ports', 'environment', 'volumes', 'restart', 'command'],
  translate({ fields, state }) {
    fields.need('name', ...(state === 'absent' ? [] : ['image']));
    const own = {
      image: 'image',
      command: 'command',
      env: { key: 'environment', value: environmentOf(fields), write: writeEnvironment },
      ports: listUnder(fields, 'ports'),
      volumes: listUnder(fields, 'volumes'),
      restart: 'restart',
      running: {
        key: 'state',
        value: state !== 'stopped',
        write: (running: Plain | undefined) => ({ state: running ? 'running' : 'stopped' }),
      },
    };
    const spec = specOf(fields, { name: 'name', runtime: { value: 'docker' }, ...(state !== 'absent' && own) });
    return [{ type: 'host.container', ...spec, restartsOn: ['triggers', 'restart_on'], isDisposable: true }];
  },
};

/** A variable's name is taken from what is written where it can be, so that a secret value hides only itself. */
function environmentOf(fields: Fields): ValueMap | undefined {
  const items = fields.entry.at('environment').items;
  const variables = fields.list('environment')?.map((item, index): [string, Value] => {
    const entry = items[index] ?? fields.entry;
    const revealed = reveal(item);
    const name = /^[^={]+(?==)/.exec(entry.text ?? '') ?? (typeof item === 'string' ? /^[^=]+(?==)/.exec(item) : null);
    if (name === null && revealed === UNKNOWN) return [`UNKNOWN_${index}`, item];
    if (name === null)
      return entry.fail('an item of "environment" must be NAME=VALUE', 'Write the name out, then "=".');
    return [name[0], transform(entry, 'value', [item], ([text = '']) => text.slice(text.indexOf('=') + 1))];
  });
  return variables && Object.fromEntries(variables);
}

function writeEnvironment(env: Plain | undefined): Record<string, Plain | undefined> {
  const variables = Object.entries(asMap(env));
  const items = variables.map(([name, value]) => `${name}=${typeof value === 'object' ? '' : value}`);
  return { environment: items.length > 0 ? items : undefined };
}

export const githubRelease: Translation = {
  states: ['present', 'absent'],
  keys: ['repo', 'binary', 'tag', 'asset_pattern', 'install_dir', 'checksum'],
  translate(subject) {
    const { fields, state } = subject;
    const { entry } = fields;
    fields.need('binary', ...(state === 'absent' ? [] : ['repo']));
    checkAbsolute(fields, 'install_dir');
    const folder = fields.get('install_dir') ?? '/usr/local/bin';
    const path = { key: 'install_dir', value: concatenate(entry, [folder, '/', fields.get('binary') ?? '']) };
    if (state === 'absent') return [{ type: 'host.download', ...specOf(fields, { path }) }];

    const [tag, pattern] = [fields.get('tag'), fields.get('asset_pattern')];
    // forjar finds the pattern anywhere in an asset's name.
    const anywhere = ([text = '']: string[]): string => `*${text}*`.replace(/\*+/g, '*');
    const github = {
      repo: fields.get('repo') ?? '',
      ...(tag !== undefined && tag !== 'latest' && { tag }),
      ...(pattern !== undefined && { asset: transform(entry, 'anywhere', [pattern], anywhere) }),
    };
    const spec = specOf(fields, { path, github: { value: github }, extract: 'binary', mode: EXECUTABLE });
    const hint = 'forjar checks the installed file with it, and trueup can check only an asset. Remove it.';
    const obstacle = fields.has('checksum')
      ? refuse(subject, 'checksum', 'trueup does not take a "checksum" for a github_release', hint)
      : undefined;
    return [{ type: 'host.download', ...spec, obstacle }];
  },
};

export const model: Translation = {
  states: ['present', 'absent'],
  keys: ['name', 'source', 'path', 'checksum', 'owner', 'format', 'quantization', 'cache_dir'],
  translate(subject) {
    const { fields, state } = subject;
    fields.need('name');
    checkAbsolute(fields, 'path');
    const source = fields.get('source');
    const revealed = reveal(source ?? '');
    const isFetchable = typeof revealed !== 'string' || /^(?:https?:\/)?\//.test(revealed);
    const derived = (key: string, compute: (text: string) => string): Value | undefined =>
      fields.has(key)
        ? transform(fields.entry, key, [fields.get(key) ?? ''], ([text = '']) => compute(text))
        : undefined;
    const own = {
      url: {
        key: 'source',
        value: derived('source', (text) => (text.startsWith('/') ? pathToFileURL(text).href : text)),
      },
      checksum: {
        key: 'checksum',
        value: derived('checksum', (text) => (text.includes(':') ? text : `blake3:${text}`)),
      },
      owner: 'owner',
    };
    const spec = specOf(fields, { path: 'path', ...(state !== 'absent' && own) });
    if (fields.has('path') && (isFetchable || state === 'absent')) return [{ type: 'host.download', ...spec }];
    const detail = 'trueup fetches a model only from a URL or an absolute path, and only to a "path"';
    const obstacle = refuse(
      subject,
      'source',
      detail,
      'Give the address of the file itself as "source", and a "path".',
    );
    return [{ type: 'host.download', ...spec, spec: { path: UNKNOWN, ...spec.spec, url: UNKNOWN }, obstacle }];
  },
};

export const build: Translation = {
  states: ['present'],
  keys: ['build_machine', 'command', 'source', 'target', 'working_dir', 'timeout', 'completion_check'],
  translate(subject) {
    const { fields, machines } = subject;
    fields.need('build_machine', 'command', 'source', 'target');
    checkAbsolute(fields, 'target');
    const id = fields.texts('build_machine').join();
    // forjar starts the build from the machine that gets its result.
    const machine = id === 'localhost' ? subject.machine : machines.named(id, fields.entry.at('build_machine'));
    const place = placeOf({ ...subject, machine });
    const making = specOf(fields, {
      command: { key: 'command', value: place.enter(fields.get('command')) },
      cwd: { key: 'working_dir', value: place.cwd },
      artifact: { key: 'source', value: place.locate(fields.get('source') ?? '') },
      timeout: { key: 'timeout', value: fields.number('timeout') || undefined },
      sudo: { value: undefined },
    });
    const address = subject.addressOf('build', machine);
    const content = new Deferred([address], `content of ${address}`, (outputs) => outputs(address, 'content'));
    const installing = specOf(fields, { path: 'target', content: { value: content }, mode: EXECUTABLE });
    return [
      { type: 'host.build', key: 'build', machine, ...making, restartsOn: LINK_KEYS, obstacle: machine.obstacle },
      { type: 'host.file', ...installing, verify: fields.get('completion_check') },
    ];
  },
};
