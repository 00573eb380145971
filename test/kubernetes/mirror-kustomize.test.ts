import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Mirrored } from '../../src/mirror/model.ts';
import { parsePath, withValueAt } from '../../src/model/field-path.ts';
import { mapValues, type Plain, type PlainMap } from '../../src/model/value.ts';
import { CONFIG_MAPS, created, DEPLOYMENTS, deleted, mirrored, scaled, snapshot, updated } from '../mirror/changes.ts';
import { parse, TestFolder } from '../mirror/folder.ts';
import { scratchFolder } from '../scratch.ts';

const deployment = (name: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: 1
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec:
      containers:
        - name: proxy
          image: proxy:1
        - name: app
          image: app
`;
const PATCH =
  'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: api }\nspec:\n  template:\n    spec:\n      containers:\n        - { name: app, workingDir: /patched }\n';
const KUSTOMIZATION = `namespace: shop
commonLabels: { team: web }
resources:
  - api.yaml # the first
images:
  - { name: app, newName: registry.example.com/app, newTag: "1.0" }
replicas:
  - { name: api, count: 3 }
patches:
  - path: patch.yaml
`;
const FILES = { 'kustomization.yaml': KUSTOMIZATION, 'api.yaml': deployment('api'), 'patch.yaml': PATCH };
const APP = 'spec.template.spec.containers[name=app]';

/** What the real kustomize builds, as the cluster would then report it. */
async function built(folder: TestFolder): Promise<Mirrored[]> {
  const files = Object.entries(await folder.files()).map(([name, text]) => [join('prod', name), text]);
  const output = execFileSync('kustomize', ['build', join(scratchFolder(Object.fromEntries(files)), 'prod')], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return (parse(output) as PlainMap[]).map((content) => ({
    ...mirrored(
      content.kind === 'Deployment' ? DEPLOYMENTS : CONFIG_MAPS,
      (content.metadata as PlainMap).name as string,
    ),
    content,
  }));
}

const edited = (object: Mirrored | undefined, path: string, value: Plain | undefined): Mirrored => ({
  ...object!,
  content: withValueAt(object?.content, parsePath(path) ?? [], value) as PlainMap,
});

describe('in a kustomization', () => {
  it('what was deployed from it changes no file', async () => {
    const folder = new TestFolder(FILES);
    expect(await folder.resync(snapshot(DEPLOYMENTS, await built(folder)))).toMatchObject({ changed: [], notes: [] });
  });

  it.each([
    [`${APP}.image`, 'registry.example.com/app:2.0', 'kustomization.yaml', '"1.0"', '"2.0"'],
    ['spec.replicas', 5, 'kustomization.yaml', 'count: 3', 'count: 5'],
    ['spec.template.spec.containers[name=proxy].image', 'proxy:2', 'api.yaml', 'proxy:1', 'proxy:2'],
    [`${APP}.tty`, true, 'api.yaml', 'image: app\n', 'image: app\n          tty: true\n'],
    ['metadata.labels.tier', 'a', 'api.yaml', '  name: api\n', '  name: api\n  labels: { tier: a }\n'],
  ] as const)('a change of %s goes where the value is set', async (path, value, file, from, to) => {
    const folder = new TestFolder(FILES);
    const live = edited((await built(folder))[0], path, value);
    await folder.apply(updated(live));
    expect(await built(folder)).toEqual([live]);
    const meanings = (files: Record<string, string>) => mapValues(files, parse);
    expect(meanings(await folder.files())).toEqual(meanings({ ...FILES, [file]: FILES[file].replace(from, to) }));
  });

  it('a scaling edits the entry of replicas', async () => {
    const folder = new TestFolder(FILES);
    await folder.apply(scaled(mirrored(DEPLOYMENTS, 'api'), 7));
    expect(await folder.files()).toEqual({
      ...FILES,
      'kustomization.yaml': KUSTOMIZATION.replace('count: 3', 'count: 7'),
    });
  });

  it.each([
    [`${APP}.workingDir`, '/other'],
    [`${APP}.workingDir`, undefined],
    ['metadata.labels.team', 'other'],
  ])('a change of %s to %s is refused, for that object alone', async (path, value) => {
    const folder = new TestFolder(FILES);
    const { changed, notes } = await folder.apply(
      updated(edited((await built(folder))[0], path, value)),
      created(mirrored(CONFIG_MAPS, 'a')),
    );
    expect([changed, notes]).toEqual([
      ['configmaps-a.yaml', 'kustomization.yaml'],
      [expect.stringMatching(/^refused .*api: .*prod\/patch.yaml/)],
    ]);
  });

  it('an entry that serves two objects waits until both have changed alike', async () => {
    const folder = new TestFolder({ ...FILES, 'api.yaml': `${deployment('api')}---\n${deployment('worker')}` });
    const live = (await built(folder)).map((object) => edited(object, `${APP}.image`, 'registry.example.com/app:2.0'));
    expect(await folder.apply(updated(live[0]!))).toMatchObject({
      changed: [],
      notes: [expect.stringContaining('also serves Deployment.apps/shop/worker')],
    });
    const { agreed } = await folder.apply(updated(live[1]!));
    expect([await built(folder), agreed.map(({ name }) => name)]).toEqual([
      live,
      expect.arrayContaining(['api', 'worker']),
    ]);
  });

  it('a new object is listed in the same write, with no namespace of its own, and a deleted one is unlisted', async () => {
    const folder = new TestFolder({
      ...FILES,
      'kustomization.yaml': KUSTOMIZATION.replace(/patches.*/s, ''),
      'patch.yaml': '',
    });
    const settings = mirrored(CONFIG_MAPS, 'a', {}, { team: 'web' });
    const { notes } = await folder.apply(
      created(settings),
      created(mirrored({ ...CONFIG_MAPS, namespace: 'blog' }, 'b')),
    );
    expect(await folder.read('kustomization.yaml')).toContain('  - api.yaml # the first\n  - configmaps-a.yaml\n');
    expect(await folder.read('configmaps-a.yaml')).not.toContain('namespace');
    expect(notes).toEqual([expect.stringMatching(/^placement-skipped .*blog\/b: .* in the namespace shop/)]);
    await folder.apply(deleted(mirrored(DEPLOYMENTS, 'api')));
    expect(await built(folder)).toEqual([settings]);
  });

  it('a patched object is not deleted', async () => {
    const { changed, notes } = await new TestFolder(FILES).apply(deleted(mirrored(DEPLOYMENTS, 'api')));
    expect([changed, notes]).toEqual([[], [expect.stringContaining('prod/patch.yaml patches it')]]);
  });

  it('a base outside the folder is only read', async () => {
    const base = { '../base/kustomization.yaml': 'resources: [api.yaml]\n', '../base/api.yaml': deployment('api') };
    const folder = new TestFolder({
      ...base,
      'kustomization.yaml': KUSTOMIZATION.replace('api.yaml', '../base'),
      'patch.yaml': PATCH,
    });
    const live = edited((await built(folder))[0], 'spec.replicas', 4);
    expect((await folder.apply(updated(live))).changed).toEqual(['kustomization.yaml']);
    for (const write of [
      await folder.apply(updated(edited(live, 'spec.paused', true))),
      await folder.resync(snapshot(DEPLOYMENTS, [])),
    ])
      expect(write).toMatchObject({
        changed: [],
        notes: [expect.stringContaining("base/api.yaml is not the mirror's to edit")],
      });
  });
});

it.each([
  ['configMapGenerator: [{ name: a }]', 'configMapGenerator'],
  ['secretGenerator: [{ name: a }]', 'secretGenerator'],
  ['components: [../a]', 'components'],
  ['helmCharts: [{ name: a }]', 'helmCharts'],
  ['replacements: [{ path: a }]', 'replacements'],
  ['transformers: [a]', 'transformers'],
  ['namePrefix: a-', 'namePrefix'],
  ['nameSuffix: -a', 'nameSuffix'],
  ['patches: [{ patch: "kind: A" }]', 'an inline patch'],
  ['patches: [{ path: operations.yaml, target: { kind: A } }]', 'a JSON patch'],
  ['patchesJson6902: [{ path: operations.yaml }]', 'patchesJson6902'],
  ['resources: ["https://token@example.com/a//b"]', /has a remote base$/],
  ['resources: [.]', 'among its own resources'],
])('a kustomization with %s refuses the folder before any write', async (text, reason) => {
  const folder = new TestFolder({ 'kustomization.yaml': text, 'operations.yaml': '- { op: remove, path: /a }' });
  await expect(folder.apply(created(mirrored(CONFIG_MAPS, 'a')))).rejects.toThrow(reason);
  expect(folder.tree.takeChanges()).toEqual([]);
});
