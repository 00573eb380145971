import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { manifestsFormat } from '../../src/formats/manifests/format.ts';
import { Address } from '../../src/model/address.ts';
import type { Format } from '../../src/model/format.ts';
import { createContext } from '../../src/support/context.ts';
import { createRegistry, FORMATS, PLATFORMS } from '../../src/workflows/registry.ts';
import { configMap } from '../formats/manifests-harness.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

const hooks = vi.hoisted(() => ({ beforeDeleting: (_path: string) => {} }));
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const unlinkSync = (path: string) => {
    hooks.beforeDeleting(path);
    fs.unlinkSync(path);
  };
  return { ...fs, unlinkSync };
});

/** Manifests whose objects stand for local files, so that no cluster is needed. */
const asFiles: Format = {
  ...manifestsFormat,
  async load(request) {
    const source = await manifestsFormat.load(request);
    const declarations = source.declarations.map((declaration) => {
      const id = declaration.address.key ?? '';
      const spec = { path: `${request.context.cwd}/live-${id}`, content: id };
      return { ...declaration, address: new Address({ scope: [], id }), type: 'host.file', spec };
    });
    return { ...source, declarations, targets: [] };
  },
};
const registry = createRegistry(
  PLATFORMS,
  FORMATS.map((entry) => (entry.name === 'manifests' ? { ...entry, load: async () => asFiles } : entry)),
);
const documents = (names: string) => Array.from(names, (name) => configMap(name)).join('---\n');
const list = (names: string) =>
  `apiVersion: v1\nkind: ConfigMapList\nitems:\n${Array.from(names, (name) => `- metadata: {name: ${name}}\n`).join('')}`;

async function deletedLive(files: Record<string, string>, names: string, path = 'k8s') {
  const project = new Project(files, { registry });
  await project.apply('-f', path);
  for (const name of names) project.remove(`live-${name}`);
  return project;
}

it.each([
  ['documents', documents('abcd')],
  ['documents after a separator', `---\n${documents('abcd')}`],
  ['items', list('abcd')],
])('deletes a file when all its %s go, and says so', async (_, text) => {
  const project = await deletedLive({ 'k8s/all.yaml': text }, 'abcd');
  expect((await project.capture('-f', 'k8s', '--prune')).stdout).toContain(
    '--- k8s/all.yaml\n+++ (the file is deleted)',
  );
  expect(readdirSync(project.path('k8s'))).toEqual([]);
  expect(await project.run('plan', '-f', 'k8s', '--detailed-exitcode')).toMatchObject({ status: 0 });
});

it.each([documents, list])('takes several objects out of one file', async (fileOf) => {
  const project = await deletedLive({ 'k8s/all.yaml': fileOf('abcde') }, 'abde');
  await project.capture('-f', 'k8s', '--prune');
  expect(project.read('k8s/all.yaml')).toBe(fileOf('c'));
});

it('only empties the file that is the stack', async () => {
  const project = await deletedLive({ 'a.yaml': documents('a') }, 'a', 'a.yaml');
  await project.capture('-f', 'a.yaml', '--prune');
  expect(project.read('a.yaml')).toBe('');
  expect(await project.run('plan', '-f', 'a.yaml', '--detailed-exitcode')).toMatchObject({ status: 0 });
});

it('only empties a file that a link leads to', async () => {
  const project = await deletedLive({ 'k8s/a.yaml': documents('a'), 'b.yaml': documents('b') }, '');
  symlinkSync('../b.yaml', project.path('k8s/b.yaml'));
  await project.apply('-f', 'k8s');
  project.remove('live-b');
  await project.capture('-f', 'k8s', '--prune');
  expect(project.read('k8s/b.yaml')).toBe('');
});

it('prunes the last object of a folder, but takes no empty folder for a stack unless told', async () => {
  const project = await deletedLive({ 'k8s/a.yaml': documents('a'), 'other/README.md': '' }, '');
  project.remove('k8s/a.yaml');
  await project.apply('-f', './k8s/');
  expect(project.has('live-a')).toBe(false);
  expect((await project.run('plan', '-f', 'other')).stderr).toContain('--format');
  expect(await project.run('plan', '-f', 'other', '--format', 'manifests')).toMatchObject({ status: 0 });
});

it('never takes an emptied stack file for manifests', async () => {
  const project = new Project({
    'site.yaml': 'version: 1\nresources:\n  a: {type: host.file, spec: {path: a, content: a}}\n',
  });
  await project.apply('-f', 'site.yaml');
  project.write('site.yaml', '');
  expect((await project.run('apply', '--yes', '-f', 'site.yaml')).stderr).toContain('the stack file is empty');
});

it.each([
  ['a.yaml', 'apiVersion: v1\nkind: Pod\nmetadata: [\n'],
  ['b.json', '{"kind": "Pod", "metadata": {}}'],
  ['a.json', '{"apiVersion": "v1", "kind": "Pod",,}'],
])('reads a broken %s as manifests', async (name, text) => {
  const project = new Project({ [name]: text });
  const { files } = createContext({ cwd: project.folder, env: {} });
  expect((await registry.format(project.path(name), files)).name).toBe('manifests');
});

const THREE = { 'k8s/a.yaml': documents('a'), 'k8s/b.yaml': documents('b'), 'k8s/c.yaml': documents('c') };

function onNthDeletion(nth: number, act: () => void) {
  let count = 0;
  hooks.beforeDeleting = (path) => {
    if (path.endsWith('.yaml') && ++count === nth) act();
  };
  onTestFinished(() => {
    hooks.beforeDeleting = () => {};
  });
}

it('puts back the files it has deleted when a later one fails', async () => {
  const project = await deletedLive(THREE, 'abc');
  onNthDeletion(3, () => {
    throw new Error('the disk has failed');
  });
  expect((await project.run('capture', '--yes', '-f', 'k8s', '--prune')).stderr).toContain('No file was changed');
  expect(
    Object.fromEntries(readdirSync(project.path('k8s')).map((name) => [`k8s/${name}`, project.read(`k8s/${name}`)])),
  ).toEqual(THREE);
});

it.each([
  [1, ['a.yaml', 'b.yaml', 'c.yaml']],
  [2, []],
  [3, []],
])('ends with all files or none when killed before deletion %i', async (nth, left) => {
  const project = await deletedLive(THREE, 'abc');
  const asKilled = scratchFolder();
  onNthDeletion(nth, () => cpSync(project.folder, asKilled, { recursive: true }));
  await project.capture('-f', 'k8s', '--prune');
  rmSync(project.folder, { recursive: true });
  cpSync(asKilled, project.folder, { recursive: true });
  await project.apply('-f', 'k8s');
  expect(readdirSync(project.path('k8s'))).toEqual(left);
});
