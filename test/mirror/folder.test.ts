import { describe, expect, it, vi } from 'vitest';
import { placementProblem } from '../../src/mirror/folder/placement.ts';
import {
  CONFIG_MAPS,
  created,
  DEPLOYMENTS,
  deleted,
  mirrored,
  NAMESPACES,
  ROLES,
  SERVICES,
  scaled,
  snapshot,
  updated,
} from './changes.ts';
import { parse, TestFolder } from './folder.ts';

const settings = (name: string, value = 'one', collection = CONFIG_MAPS) =>
  mirrored(collection, name, { data: { key: value } });
const written = (name: string, namespace = 'shop') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\ndata:\n  key: one\n`;
const IN_BLOG = { ...CONFIG_MAPS, namespace: 'blog' };
const EVERYWHERE = { ...CONFIG_MAPS, namespace: undefined };

describe('a document', () => {
  const BY_HAND = `# The shop.\r
apiVersion: v1\r
kind: ConfigMap\r
metadata: {name: a, namespace: shop}\r
data:\r
    key: 'one'  # why\r
---\r
kind: Deployment\r
apiVersion: apps/v1\r
metadata:\r
  name: api\r
  namespace: shop\r
  finalizers: [keep]\r
  annotations: { kustomize.toolkit.fluxcd.io/prune: disabled }\r
spec:\r
  replicas: 2\r
  template:\r
    spec:\r
      containers:\r
      - { name: app, image: app:1, resources: { limits: { cpu: 0.5 } } }\r
`;
  const container = {
    name: 'app',
    image: 'app:1',
    imagePullPolicy: 'IfNotPresent',
    resources: { limits: { cpu: '500m' } },
  };
  const api = (image = 'app:1') =>
    mirrored(DEPLOYMENTS, 'api', {
      spec: {
        replicas: 2,
        revisionHistoryLimit: 10,
        template: { spec: { containers: [{ ...container, image }], dnsPolicy: 'ClusterFirst' } },
      },
    });

  it('is edited where it is, and gains no default and loses nothing that only it says', async () => {
    const folder = new TestFolder({ 'any/name.yml': BY_HAND });
    expect(await folder.resync(snapshot(CONFIG_MAPS, [settings('a')]), snapshot(DEPLOYMENTS, [api()]))).toMatchObject({
      changed: [],
      notes: [],
    });
    await folder.apply(updated(settings('a', 'two')), updated(api('app:2')));
    expect(await folder.files()).toEqual({
      'any/name.yml': BY_HAND.replace("'one'", "'two'").replace('app:1', 'app:2'),
    });
  });

  it('takes only the listed paths of a field patch, and is not made by one', async () => {
    const folder = new TestFolder({ 'a.yaml': BY_HAND });
    const { notes } = await folder.apply(scaled(api('app:9'), 5), scaled(mirrored(DEPLOYMENTS, 'other'), 1));
    expect(await folder.files()).toEqual({ 'a.yaml': BY_HAND.replace('replicas: 2', 'replicas: 5') });
    expect(notes).toEqual([
      'skipped apps/v1/deployments/shop/other: Git has no document for its deployments/scale to edit',
    ]);
  });

  it('goes alone, and its file with the last', async () => {
    const list =
      'apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: { name: c, namespace: shop }\n- metadata: { name: d, namespace: shop }\n';
    const folder = new TestFolder({ 'both.yaml': `${written('a')}---\n${written('b')}`, 'list.yaml': list });
    await folder.apply(deleted(settings('a')), deleted(settings('c')), updated(settings('d')));
    expect(await folder.files()).toEqual({
      'both.yaml': written('b'),
      'list.yaml': expect.stringMatching(/items:\n- metadata: \{ name: d, namespace: shop \}\n {2}data:/),
    });
    await folder.apply(deleted(settings('b')), deleted(settings('d')), deleted(settings('never-seen')));
    expect(folder.names).toEqual([]);
  });

  it('is followed when a colleague moves it', async () => {
    const folder = new TestFolder();
    await folder.apply(created(settings('a')));
    folder.commit('shop/configmaps/a.yaml', null);
    folder.commit('moved.yaml', written('a'));
    expect((await folder.apply(updated(settings('a', 'two')))).changed).toEqual(['moved.yaml']);
  });
});

describe('a new file', () => {
  it('goes by namespace, group, resource and name', async () => {
    const folder = new TestFolder();
    await folder.apply(...[settings('a'), mirrored(DEPLOYMENTS, 'api'), mirrored(NAMESPACES, 'shop')].map(created));
    expect(folder.names).toEqual([
      '_cluster/namespaces/shop.yaml',
      'shop/apps/deployments/api.yaml',
      'shop/configmaps/a.yaml',
    ]);
    expect(await folder.read('shop/configmaps/a.yaml')).toBe(written('a'));
  });

  it("goes by its type's template, and else by the default, which may bundle", async () => {
    const byType = { 'apps/v1/deployments': '{scope}/{apiVersion}/{label:team}/{kind}-{name}{sensitiveSuffix}' };
    const folder = new TestFolder(
      { 'shop/v1.yaml': written('old').trim() },
      { placement: { byType, default: '{namespace}/{group}/{version}.yaml' } },
    );
    await folder.apply(
      ...[
        settings('a'),
        settings('b'),
        mirrored(DEPLOYMENTS, 'api', {}, { team: 'web' }),
        mirrored(DEPLOYMENTS, 'bare'),
      ].map(created),
    );
    expect(folder.names).toEqual([
      'namespaced/apps/v1/_unlabeled/Deployment-bare.yaml',
      'namespaced/apps/v1/web/Deployment-api.yaml',
      'shop/v1.yaml',
    ]);
    expect(await folder.read('shop/v1.yaml')).toBe(['old', 'a', 'b'].map((name) => written(name)).join('---\n'));
  });

  it.each(['.git', '..x', 'a\\..\\b', 'system:a b', 'kustomization', '.sops', 'a.sops', '{name}', '𝒳'.repeat(200)])(
    'for the name %j is an ordinary file in the folder',
    async (name) => {
      const object = mirrored(ROLES, name, {}, { to: '../../out' });
      for (const template of ['{name}.yaml', '{label:to}/{name}/{name}.yaml']) {
        const folder = new TestFolder({}, { placement: { default: template } });
        await folder.apply(created(object));
        expect(folder.names).toEqual([
          expect.stringMatching(/^(?:[\w%][\w%.-]{0,230}\/)*(?!kustomization)[\w%][\w%.-]{0,230}(?<!\.sops)\.yaml$/),
        ]);
        expect(parse(await folder.read(folder.names[0] ?? ''))).toEqual([object.content]);
        expect((await new TestFolder(await folder.files()).resync(snapshot(ROLES, [object]))).changed).toEqual([]);
      }
    },
  );

  it('is not written, nor an old one edited, if it would then not read as a manifest', async () => {
    const folder = new TestFolder({ 'a.yaml': written('a') });
    const odd = [
      mirrored(ROLES, 'a\nb'),
      mirrored(ROLES, '{{ a }}'),
      mirrored(CONFIG_MAPS, 'a', { sops: { mac: 'a' } }),
    ];
    const { changed, notes } = await folder.apply(...odd.map(updated));
    expect([changed, notes]).toEqual([[], Array(3).fill(expect.stringContaining('would not read back'))]);
  });

  it('is skipped where it would be ignored', async () => {
    const { notes } = await new TestFolder({ '.trueupignore': 'shop/\n' }).apply(created(settings('a')));
    expect(notes).toEqual(['placement-skipped v1/configmaps/shop/a: prod/shop/configmaps/a.yaml is ignored']);
  });

  it.each([
    ['{nmae}.yaml', 'Did you mean "name"?'],
    ['../{name}.yaml', 'stay inside'],
    ['/{name}.yaml', 'stay inside'],
    ['{name}.json', 'must end'],
    ['{name', 'brace'],
    ['.git/{name}.yaml', 'hidden'],
  ])('cannot go by %s', (template, reason) => {
    expect(placementProblem(template)).toContain(reason);
  });

  it('leaves out its namespace if told to, and one that has none means the only one', async () => {
    const bare = (name: string) => written(name).replace('  namespace: shop\n', '');
    const folder = new TestFolder({ 'a.yaml': bare('a') }, { serializeNamespace: false, soleNamespace: 'shop' });
    await folder.apply(updated(settings('a')), created(settings('b')));
    expect(await folder.files()).toEqual({ 'a.yaml': bare('a'), 'shop/configmaps/b.yaml': bare('b') });
  });
});

describe('a resync', () => {
  const files = {
    'a.yaml': written('a'),
    'b.yaml': written('b'),
    'blog.yaml': written('a', 'blog'),
    'web.yaml': written('web').replace('ConfigMap', 'Service'),
  };

  it('upserts and sweeps, and counts', async () => {
    const folder = new TestFolder(files);
    const { counts, prune } = await folder.resync(snapshot(CONFIG_MAPS, [settings('a', 'two'), settings('c')]));
    expect([counts, prune, folder.names]).toEqual([
      { created: 1, updated: 1, deleted: 1 },
      'Always',
      ['a.yaml', 'blog.yaml', 'shop/configmaps/c.yaml', 'web.yaml'],
    ]);
  });

  it.each([
    [snapshot(IN_BLOG, []), ['blog.yaml']],
    [snapshot({ ...SERVICES, version: 'v2' }, []), ['web.yaml']],
    [snapshot(EVERYWHERE, [{ ...settings('b'), collection: EVERYWHERE }]), ['a.yaml', 'blog.yaml']],
    [{ ...snapshot(CONFIG_MAPS, []), spared: [{ namespace: 'shop', name: 'a' }] }, ['b.yaml']],
    [{ ...snapshot(CONFIG_MAPS, []), keepsMissing: true }, []],
  ])('sweeps exactly what was listed (%#)', async (list, swept) => {
    expect((await new TestFolder(files).resync(list)).changed).toEqual(swept);
  });

  it.each([
    ['Never', [], 2],
    ['OnEvent', ['a.yaml'], 1],
    ['Always', ['a.yaml', 'blog.yaml'], 0],
  ] as const)('and a deletion under %s remove %j', async (prune, removed, retained) => {
    const folder = Object.assign(new TestFolder(files), { prune });
    const writes = [await folder.apply(deleted(settings('a'))), await folder.resync(snapshot(IN_BLOG, []))];
    expect(writes.flatMap(({ changed }) => changed)).toEqual(removed);
    expect(writes.flatMap(({ notes }) => notes)).toEqual(
      Array(retained).fill(expect.stringMatching(`^retained .* is ${prune}$`)),
    );
  });
});

describe('a replay', () => {
  const before = { 'same.yaml': written('same'), 'gone.yaml': written('gone') };
  const theirs = { 'same.yaml': written('same').replace('one', 'theirs'), 'added.yaml': written('added') };

  /** The write is planned, and then the tree becomes that of a colleague's commit. */
  async function overtaken(
    folder: TestFolder,
    plan: () => ReturnType<TestFolder['folder']['apply']>,
    files: Record<string, string> = theirs,
  ) {
    const { redo } = await plan();
    folder.tree.rollBack();
    for (const [name, text] of Object.entries(files)) folder.commit(name, text);
    return () => redo(folder.tree);
  }

  it('does what was first decided, and leaves the rest to the colleague', async () => {
    const folder = new TestFolder(before);
    await (
      await overtaken(folder, () =>
        folder.folder.resync(folder.tree, [snapshot(CONFIG_MAPS, [settings('same'), settings('new')])]),
      )
    )();
    expect(await folder.files()).toEqual({ ...theirs, 'shop/configmaps/new.yaml': written('new') });
  });

  it('of a commit request keeps every object that it captured', async () => {
    const folder = new TestFolder(before);
    await (
      await overtaken(folder, () => folder.folder.apply(folder.tree, [updated(settings('same'))], { keepsAll: true }))
    )();
    expect(await folder.read('same.yaml')).toBe(written('same'));
  });

  it('keeps the path that was planned', async () => {
    const folder = new TestFolder();
    await (
      await overtaken(folder, () => folder.folder.apply(folder.tree, [created(settings('a'))]), {
        'kustomization.yaml': 'resources: []\n',
      })
    )();
    expect(await folder.read('kustomization.yaml')).toContain('shop/configmaps/a.yaml');
  });

  it.each([
    ['Always', 'OnEvent'],
    ['OnEvent', 'Always'],
  ] as const)('planned under %s sweeps nothing under %s', async (planned, current) => {
    const folder = new TestFolder(before);
    folder.prune = planned;
    const redo = await overtaken(folder, () => folder.folder.resync(folder.tree, [snapshot(CONFIG_MAPS, [])]), {});
    folder.prune = current;
    await redo();
    expect(await folder.files()).toEqual(before);
  });
});

describe('a folder', () => {
  it.each([
    [
      { 'a.yaml': written('a'), 'b.yaml': written('a') },
      'ConfigMap/shop/a is declared twice: in prod/a.yaml and in prod/b.yaml',
    ],
    [{ 'a.yaml': written('a').replace('ConfigMap', 'Pod') }, 'whose kind the target does not watch'],
    [{ 'a.yaml': written('a', 'other') }, 'does not watch the namespace other'],
    [{ 'a.yaml': written('a').replace('  namespace: shop\n', '') }, 'states no namespace'],
    [{ 'run.sh': 'true' }, 'prod/run.sh is not a manifest'],
    [{ 'values.yaml': 'replicas: 2\n' }, 'prod/values.yaml cannot be read as manifests'],
    [{ 'a.yaml': 'a: [' }, 'line 1'],
    [{ '../prod': 'a file' }, 'prod is a file'],
  ])('with %j is refused until that is mended', async (files, reason) => {
    const folder = new TestFolder(files);
    await expect(folder.resync(snapshot(CONFIG_MAPS, [settings('new')]))).rejects.toThrow(reason);
    await expect(folder.apply(created(settings('new')))).rejects.toThrow(reason);
    expect(folder.tree.takeChanges()).toEqual([]);
    folder.commit(Object.keys(files).at(-1) ?? '', null);
    expect((await folder.apply(created(settings('new')))).changed).toHaveLength(1);
  });

  it.each([
    ['120000', 'symlink'],
    ['160000', 'submodule'],
  ])('with an entry of mode %s is refused', async (mode, kind) => {
    const folder = new TestFolder();
    folder.tree.moveTo(`${mode} blob ${'0'.repeat(40)}\tprod/a.yaml\0`);
    await expect(folder.resync(snapshot(CONFIG_MAPS, []))).rejects.toThrow(`prod/a.yaml is a ${kind}`);
  });

  it('tolerates notes, licences, dotfiles and what is ignored, and never sweeps them or what is outside it', async () => {
    const files = {
      'README.md': '',
      LICENSE: '',
      'shop/.gitkeep': '',
      '.trueupignore': '\uFEFF/own/\r\n',
      'own/a.yaml': written('a'),
      '../production/a.yaml': written('a'),
      '../run.sh': '',
    };
    expect((await new TestFolder(files).resync(snapshot(CONFIG_MAPS, []))).changed).toEqual([]);
  });

  it('has one file read for one edit, however many it holds', async () => {
    const folder = new TestFolder();
    await folder.resync(
      snapshot(
        CONFIG_MAPS,
        Array.from({ length: 300 }, (_, index) => settings(`n${index}`)),
      ),
    );
    const read = vi.spyOn(folder.tree, 'read');
    const listed = vi.spyOn(folder.tree.entries, 'keys');
    await folder.apply(updated(settings('n7', 'two')));
    expect([read.mock.calls, listed.mock.calls]).toEqual([[['prod/shop/configmaps/n7.yaml']], []]);
  });
});
