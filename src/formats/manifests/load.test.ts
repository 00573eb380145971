import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { configMap, loadFolder, loadPath } from '../../../test/formats/manifests-harness.ts';
import { scratchFolder } from '../../../test/scratch.ts';
import { filesAtCommit } from '../../git/commit-files.ts';
import { createContext } from '../../support/context.ts';

const json = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const named = (...names: string[]) => names.map((name) => `ConfigMap[${name}]@cluster`);
const parent = { scope: ['app'], targets: ['eu', 'us'], proposeParam: async () => ({ candidates: [] }) };

describe('declarations', () => {
  it('gives a group only to kinds that are not built in', async () => {
    const { addresses, source } = await loadFolder({
      'a.yaml': 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api, namespace: shop}\nstatus: {}\n',
      'b.yaml': 'apiVersion: gateway.networking.k8s.io/v1\nkind: Gateway\nmetadata: {name: "a:b"}\n',
    });
    expect(addresses).toEqual(['Deployment[shop/api]@cluster', 'Gateway.gateway.networking.k8s.io[a:b]@cluster']);
    expect(source.declarations[0]).toMatchObject({
      type: 'kubernetes.object',
      spec: { kind: 'Deployment', status: {} },
    });
    expect(source.targets).toMatchObject([{ name: 'cluster', platform: 'kubernetes', settings: {} }]);
  });

  it("takes an include's scope and targets, in any environment", async () => {
    const { addresses, source } = await loadFolder({ 'a.yaml': configMap('a') }, { parent, environment: 'prod' });
    expect(addresses).toEqual(['app/ConfigMap[a]@eu', 'app/ConfigMap[a]@us']);
    expect(source).toMatchObject({ targets: [], diagnostics: [], incomplete: [] });
  });

  it('says that an include with an error is incomplete', async () => {
    const { source } = await loadFolder({ 'a.yaml': 'kind: [' }, { parent });
    expect(source.incomplete).toEqual([{ scope: [], id: 'app' }]);
  });

  it('refuses params and an environment by name', async () => {
    const { problems } = await loadFolder({}, { params: { port: '80' }, environment: 'prod' });
    expect(problems).toEqual([expect.stringContaining('"port"'), expect.stringContaining('"prod"')]);
  });

  it("is named by its path from the repository's root, through a link too", async () => {
    const root = scratchFolder({ '.git/HEAD': '', 'deploy/k8s/a.yaml': configMap('a') });
    symlinkSync('deploy/k8s', join(root, 'link'));
    const names = await Promise.all(
      ['deploy/k8s', 'link', 'link/a.yaml', ''].map(async (path) => (await loadPath(join(root, path))).name),
    );
    expect(names).toEqual(['deploy/k8s', 'deploy/k8s', 'deploy/k8s/a.yaml', '.']);
  });
});

describe('files', () => {
  it('reads documents, lists and JSON, at any depth and in order', async () => {
    const { addresses, problems } = await loadFolder({
      'a.yaml': `\uFEFF---\r\n${configMap('a')}--- # b\n# nothing\n---\n${configMap('b')}...\n---`,
      'b/c.yml': `apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: c}\n`,
      'c.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [json('d'), json('e')] }, undefined, '\t'),
      'd.json': `${JSON.stringify({ ...json('f'), data: { brace: '"}' } })}\n${JSON.stringify(json('g'))}`,
      'e.yaml': 'apiVersion: v1\nkind: List\nitems:\n',
      'empty.yaml': '',
      'README.md': 'text',
      '.hidden.yaml': 'a: b',
      '.github/ci.yaml': 'a: b',
      'node_modules/x/package.json': '{}',
      'trueup.yaml': 'version: 1',
    });
    expect([problems, addresses]).toEqual([[], named('a', 'b', 'c', 'd', 'e', 'f', 'g')]);
  });

  it('takes a kind that merely ends in List for an object', async () => {
    const { addresses } = await loadFolder({ 'a.yaml': 'apiVersion: x.io/v1\nkind: AllowList\nmetadata: {name: a}\n' });
    expect(addresses).toEqual(['AllowList.x.io[a]@cluster']);
  });

  it('follows links, but never in a circle, and reports one that leads nowhere', async () => {
    const folder = scratchFolder({ 'sub/a.yaml': configMap('a') });
    symlinkSync('..', join(folder, 'sub/up'));
    symlinkSync(scratchFolder({ 'b.yaml': configMap('b') }), join(folder, 'there'));
    symlinkSync('gone', join(folder, 'z.yaml'));
    const { declarations, diagnostics } = await loadPath(folder);
    expect(declarations.map(({ address }) => address.text)).toEqual(named('a', 'b'));
    expect(diagnostics).toMatchObject([{ message: expect.stringMatching(/cannot read .*z\.yaml/) }]);
  });

  it('warns of a link that may have led to a folder, unless it is ignored', async () => {
    const folder = scratchFolder({ 'a.yaml': configMap('a'), '.trueupignore': '/result\n' });
    for (const name of ['common', 'result']) symlinkSync('gone', join(folder, name));
    const { declarations, diagnostics, guards } = await loadPath(folder);
    expect(declarations.map(({ address }) => address.text)).toEqual(named('a'));
    expect(guards).toEqual([{ doubt: 'the link common leads nowhere' }]);
    expect(diagnostics).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('link common leads nowhere') },
    ]);
  });

  it('leaves out what an ignore file names, the nearest one first', async () => {
    const { addresses, problems } = await loadFolder({
      '.trueupignore': '# Helm\r\nvalues*.yaml\r\n/chart/\r\n',
      'values.yaml': 'a: b',
      'chart/Chart.yaml': 'apiVersion: v2',
      'sub/.trueupignore': '!values-map.yaml\n',
      'sub/values-map.yaml': configMap('a'),
      'sub/values.yaml': 'a: b',
    });
    expect([problems, addresses]).toEqual([[], named('a')]);
  });

  it('reads a folder as a commit has it', async () => {
    const root = scratchFolder({
      'b.yaml': configMap('b'),
      'b/é a.yaml': configMap('a'),
      'c.yaml': 'a: b',
      '.trueupignore': 'c.yaml',
    });
    symlinkSync('..', join(root, 'b/up'));
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t', ...args], { cwd: root });
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      ['commit', '-qm', 'one'],
    ])
      git(...args);
    rmSync(join(root, 'b.yaml'));
    const context = createContext({ cwd: root, env: { PATH: process.env.PATH } });
    const source = await loadPath(root, { context: { ...context, files: await filesAtCommit(context, root, 'HEAD') } });
    expect([source.diagnostics, source.declarations.map(({ address }) => address.text)]).toEqual([[], named('a', 'b')]);
  });

  it('reads 10,000 objects from one file', async () => {
    const text = Array.from({ length: 10_000 }, (_, index) => configMap(`c${index}`)).join('---\n');
    const { source } = await loadFolder({ 'all.yaml': text });
    expect(source.declarations.at(-1)?.site.locate([]).line).toBe(49_996);
  });
});

describe('problems', () => {
  it('names each file that holds something else, and the line that leaves it out', async () => {
    const { problems, source } = await loadFolder({
      'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
      'base/kustomization.yaml': 'resources: []\n',
      'base/patch.yaml': 'kind: Deployment\n',
      'chart/Chart.yaml': 'apiVersion: v2\n',
      'ci[1].yaml': 'on: push\n---\n- a\n',
      'secret.yaml': `${configMap('s')}sops: {mac: x}\n`,
      'svc.yaml': `{{- if .Values.on }}\n${configMap('a')}{{- end }}\n`,
      'tpl.yaml': configMap('{{ name }}'),
    });
    expect(problems).toEqual([
      'base/kustomization.yaml:1: the folder base is a kustomization, not plain manifests',
      'chart/Chart.yaml:1: the folder chart is a Helm chart, not plain manifests',
      'Chart.yaml:1: Chart.yaml holds YAML that is not a Kubernetes object',
      'ci[1].yaml:1: ci[1].yaml holds YAML that is not a Kubernetes object',
      'secret.yaml:5: secret.yaml is encrypted with SOPS, and it is damaged',
      'svc.yaml:1: svc.yaml is a template, as Helm has them',
      'tpl.yaml:4: tpl.yaml is a template, as Helm has them',
    ]);
    const lines = source.diagnostics.map(({ hint = '' }) => /add the line "(.*)" to .*\.trueupignore/.exec(hint)?.[1]);
    const ignored = await loadFolder({
      '.trueupignore': lines.join('\n'),
      'ci[1].yaml': 'a: b',
      'base/kustomization.yaml': '',
    });
    expect([lines.includes(undefined), ignored.problems]).toEqual([false, []]);
  });

  it('reports the mistakes of every document together', async () => {
    const documents = [
      'kind: Pod\nmetadata: {name: a}\n',
      'apiVersion: v1\nmetadata: {name: 12, namespace: a/b}\n',
      'apiVersion: v1\nkind: Pod\nmetadata:\n  generateName: a-\n',
      'apiVersion: v1\nkind: Pod\n  a: b\n',
      'apiVersion: v1\nkind: List\nitems:\n- text\n- {apiVersion: v1, kind: Pod}\n',
      configMap('twice'),
    ];
    const { problems } = await loadFolder({ 'a.yaml': documents.join('---\n'), 'b.yaml': configMap('twice') });
    expect(problems).toEqual([
      'a.yaml:1: the object has no "apiVersion"',
      'a.yaml:4: the object has no "kind"',
      'a.yaml:5: "metadata.name" must be text',
      'a.yaml:5: "metadata.namespace" is not valid',
      'a.yaml:10: "generateName" would make a new object on every apply',
      expect.stringMatching(/^a.yaml:14: invalid YAML/),
      'a.yaml:19: an item of a List must be an object',
      'a.yaml:20: the object has no "metadata.name"',
      'b.yaml:1: ConfigMap twice is declared twice: here and at a.yaml:22',
    ]);
  });

  it.each([
    '*hunter2',
    '!hunter2',
    '"hunter2\\q"',
    'hunter2: x',
    '{{hunter2',
    '!!int hunter2',
    '{hunter2, hunter2}',
    '&hunter2 [*hunter2]',
  ])("never quotes a Secret's value of %s", async (value) => {
    const { source } = await loadFolder({
      'a.yaml': `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  k: ${value}\n`,
    });
    expect(source.diagnostics).not.toEqual([]);
    expect(JSON.stringify(source.diagnostics)).not.toContain('hunter2');
  });

  it('counts aliases over the whole file', async () => {
    const tenOf = (item: string) => `[${Array.from({ length: 10 }, () => item).join()}]`;
    const levels = [1, 2, 3, 4].map((level) => `l${level}: &l${level} ${tenOf(`*l${level - 1}`)}\n`).join('');
    const text = Array.from({ length: 20 }, (_, index) => configMap(`c${index}`, `l0: &l0 ${tenOf('x')}\n${levels}`));
    expect((await loadFolder({ 'a.yaml': text.join('---\n') })).problems).toEqual([
      expect.stringContaining('limit of 1,000,000'),
    ]);
  });

  it('holds the limit of resources', async () => {
    const targets = Array.from({ length: 100_001 }, (_, index) => `t${index}`);
    const { problems } = await loadFolder(
      { 'a.yaml': configMap('a'), 'b.yaml': configMap('b') },
      { parent: { ...parent, targets } },
    );
    expect(problems).toEqual(['b.yaml:1: the stack would pass the limit of 200000 resources']);
  });
});
