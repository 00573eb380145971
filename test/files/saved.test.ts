import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readServeConfig } from '../../src/controller/serve/config.ts';
import { readConfig } from '../../src/mirror/config/config.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { readKubeconfig } from '../../src/platforms/kubernetes/client/kubeconfig.ts';
import { createContext } from '../../src/support/context.ts';
import { loadInventory } from '../fleet/inventories.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { describeSaved, load, refusalOf } from './sample.ts';
import { SAMPLES } from './samples.ts';
import { ENCODINGS, WAYS, windows, yaml } from './ways.ts';

for (const [name, sample] of Object.entries(SAMPLES)) describeSaved(name, sample);

const CONFIGS: [string, PlainMap, (path: string) => Promise<unknown>][] = [
  [
    'a kubeconfig',
    {
      'current-context': 'dev',
      clusters: [{ name: 'dev', cluster: { server: 'https://cluster.example.com' } }],
      contexts: [{ name: 'dev', context: { cluster: 'dev', namespace: 'welcome' } }],
    },
    async (path) => {
      const { currentContext, clusters, contexts } = await readKubeconfig([path], createContext({ cwd: '/', env: {} }));
      return [currentContext, clusters.get('dev')?.entry, contexts.get('dev')?.entry];
    },
  ],
  [
    "the mirror's config",
    { version: 1, repositories: { a: { url: '/a.git' } }, targets: { b: { branch: 'welcome', path: 'prod' } } },
    async (path) => (await readConfig(path)).targets.map(({ branch, path: folder, url }) => [branch, folder, url]),
  ],
  [
    "serve's config",
    { version: 1, defaults: { interval: '5m' }, stacks: { web: { repo: '/a.git', branch: 'welcome' } } },
    async (path) =>
      (await readServeConfig(path, {})).map(({ name, source, timing }) => [name, JSON.stringify(source), timing]),
  ],
];

describe.each(CONFIGS)('%s', (_name, value, read) => {
  const open = (content: string | Buffer) => read(join(scratchFolder({ config: content }), 'config'));

  it.each(Object.entries(WAYS))('means the same with %s', async (_, save) => {
    const meaning = await open(save(value));

    expect(JSON.stringify(meaning)).toContain('welcome');
    expect(meaning).toEqual(await open(yaml(value)));
  });

  it.each(ENCODINGS.slice(0, 2))('is refused in %s, by name', async (_, encode, cause) => {
    expect(await refusalOf(open(encode(yaml(value))))).toMatch(cause);
  });
});

const TEXT_WAYS: [string, (text: string) => string][] = [
  ['CRLF and a byte order mark', windows],
  ['tabs', (text) => text.replaceAll('  ', '\t')],
  ['double quotes', (text) => text.replaceAll("'", '"')],
];

describe('an INI inventory', () => {
  const text = "[web]\n  web[1:2]  ansible_user='deploy'\n[web:vars]\n  ansible_port  =  2222\n";

  it.each([...TEXT_WAYS, ['CR', (all: string) => all.replaceAll('\n', '\r')]] as const)(
    'means the same with %s',
    async (_, save) => {
      const settings = { user: 'deploy', port: 2222 };

      expect((await loadInventory({ hosts: save(text) })).hosts).toMatchObject({ web1: settings, web2: settings });
    },
  );
});

describe('trueup.ts', () => {
  const text = `import { host } from 'trueup/stack';
host.file('motd', {
  path: 'motd',
  content: 'welcome',
});
`;

  it.each(TEXT_WAYS)('keeps %s through a capture', async (_, save) => {
    const project = new Project({ 'trueup.ts': save(text) });
    await project.apply();
    project.write('motd', 'goodbye');
    await project.capture();

    expect(project.read('trueup.ts')).toBe(save(text).replace('welcome', 'goodbye'));
  });

  it.each(ENCODINGS)('is refused in %s, by name', async (_, encode, cause) => {
    expect(await refusalOf(load(new Project({ 'trueup.ts': encode(text) }).folder))).toMatch(cause);
  });
});

describe('a file that a stack file names', () => {
  const stackWith = (spec: PlainMap, more: PlainMap = {}) =>
    yaml({ version: 1, ...more, resources: { a: { type: 'host.file', spec: { path: 'out', ...spec } } } });

  it.each(ENCODINGS)('is content in %s, byte for byte in both directions', async (_, encode) => {
    const project = new Project({ 'trueup.yaml': stackWith({ contentFile: 'in' }), in: encode('one\n') });
    await project.apply();
    expect(readFileSync(project.path('out'))).toEqual(encode('one\n'));

    project.write('out', encode('two\n'));
    await project.capture();
    expect(readFileSync(project.path('in'))).toEqual(encode('two\n'));
  });

  const templated = stackWith({ templateFile: 'in' }, { params: { port: 80 } });

  it('is a template that keeps CRLF and a byte order mark in both directions', async () => {
    const project = new Project({ 'trueup.yaml': templated, in: windows('a\nport ${{ params.port }}\n') });
    await project.apply();
    expect(project.read('out')).toBe(windows('a\nport 80\n'));

    project.write('out', windows('a\nb\nport 80\n'));
    await project.capture();
    expect(project.read('in')).toBe(windows('a\nb\nport ${{ params.port }}\n'));
  });

  it.each(ENCODINGS)('is refused as a template in %s, by name', async (_, encode, cause) => {
    expect((await new Project({ 'trueup.yaml': templated, in: encode('a\n') }).run('plan')).stderr).toMatch(cause);
  });

  it('is a secret without its byte order mark', async () => {
    const stack = stackWith({ content: '<${{ secrets.token }}>' }, { secrets: { token: { file: 'token' } } });
    const project = new Project({ 'trueup.yaml': stack, token: windows('hunter2-hunter2\n') });
    await project.apply();

    expect(project.read('out')).toBe('<hunter2-hunter2>');
  });
});

describe("a variable's file in serve's config", () => {
  const read = async (token: string | Buffer) => {
    const config = yaml({ version: 1, stacks: { web: { variables: { TOKEN: { file: 'token' } } } } });
    const [stack] = await readServeConfig(join(scratchFolder({ config, token }), 'config'), {});
    return stack?.variables?.();
  };

  it('gives its text without the byte order mark', async () => {
    expect(await read(windows('hunter2\n'))).toEqual({ TOKEN: 'hunter2' });
  });

  it.each(ENCODINGS)('is refused in %s, by name', async (_, encode, cause) => {
    expect(await refusalOf(read(encode('hunter2\n')))).toMatch(cause);
  });
});

it.each(Object.entries(WAYS))('finds where a stack file keeps its state, with %s', async (_, save) => {
  const project = new Project({ 'trueup.yaml': save({ version: 1, state: { type: 'nowhere' } }) });

  expect((await project.run('state', 'list')).stderr).toMatch(/"type" must be/);
});
