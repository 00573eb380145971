import { execFileSync } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readManifests } from '../../src/formats/manifests/documents.ts';
import { loadKustomization } from '../../src/formats/manifests/kustomize/load.ts';
import { parsePath } from '../../src/model/field-path.ts';
import { createContext } from '../../src/support/context.ts';
import { overlayFiles } from '../../src/support/source-files.ts';
import { scratchFolder } from '../scratch.ts';
import { BASE, containersPatch, DEPLOYMENT_HEAD, inlinePatch, ON_BASE, pathWith } from './kustomize-fixtures.ts';

function load(root: string, env: Record<string, string> = {}, folder = 'prod') {
  return loadKustomization(join(root, folder), createContext({ cwd: root, env: { PATH: process.env.PATH, ...env } }));
}

const EVERYTHING = {
  ...BASE,
  'tracing/kustomization.yml': 'kind: Component\npatches:\n  - path: env.yaml\n',
  'tracing/env.yaml': containersPatch('- name: app\n  env:\n    - name: TRACE\n      value: "on"\n'),
  'prod/kustomization.yaml': `namePrefix: prod-
namespace: shop
bases: [../base]
resources: [-widget.yaml]
components: [../tracing]
patchesStrategicMerge: [paused.yaml]
patchesJson6902:
  - { target: { version: v1, kind: Service, name: api }, path: port.json }
configMapGenerator:
  - name: settings
    files: [logo=data/logo.bin, data/app.conf]
    envs: [settings.env]
secretGenerator:
  - { name: login, envs: [login.env] }
generators: [generator.yaml]
transformers: [plugins]
replacements:
  - path: replacement.yaml
configurations: [references.yaml]
crds: [widget.crd.json]
images:
  - { name: envoy, newTag: "1.31" }
patches:
${inlinePatch(`${DEPLOYMENT_HEAD}spec:\n  minReadySeconds: 5\n`)}`,
  'prod/-widget.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n  config: settings\n',
  'prod/paused.yaml': `${DEPLOYMENT_HEAD}spec:\n  paused: true\n`,
  'prod/port.json': '[{"op": "replace", "path": "/spec/ports/0/port", "value": 81}]',
  'prod/data/logo.bin': new Uint8Array([0, 255, 1]),
  'prod/data/app.conf': 'workers = 4\n',
  'prod/settings.env': '# colours\nCOLOUR=red\n',
  'prod/login.env': 'PASSWORD=tr0ub4dor\n',
  'prod/generator.yaml': 'apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: { name: more }\nenvs: [more.env]\n',
  'prod/more.env': 'A=1\n',
  'prod/plugins/Kustomization': 'resources: [patch.yaml]\n',
  'prod/plugins/patch.yaml': 'apiVersion: builtin\nkind: PatchTransformer\nmetadata: { name: p }\npath: history.yaml\n',
  'prod/history.yaml': `${DEPLOYMENT_HEAD}spec:\n  revisionHistoryLimit: 3\n`,
  'prod/replacement.yaml': `source: { kind: Service, fieldPath: metadata.name }
targets:
  - { select: { kind: Widget }, fieldPaths: [spec.service], options: { create: true } }
`,
  'prod/references.yaml':
    'nameReference:\n  - kind: ConfigMap\n    fieldSpecs: [{ kind: Widget, path: spec/config }]\n',
  'prod/widget.crd.json': '{}',
};

describe('building', () => {
  it.each([
    ['kustomize', 'build'],
    ['kubectl', 'kustomize'],
  ])('gives what a plain %s %s gives, and leaves no copy behind', async (program, verb) => {
    const [root, scratch] = [scratchFolder(EVERYTHING), scratchFolder()];
    const { objects, diagnostics } = await load(root, { PATH: pathWith(program), TMPDIR: scratch });
    const env = { PATH: process.env.PATH, KUBECONFIG: join(root, 'none') };
    const plain = execFileSync(program, [verb, join(root, 'prod')], { encoding: 'utf8', stdio: 'pipe', env });
    expect(diagnostics).toEqual([]);
    expect(objects).toHaveLength(6);
    expect(objects.map(({ manifest }) => manifest)).toEqual(readManifests('', plain).objects.map((o) => o.manifest));
    expect(readdirSync(scratch)).toEqual([]);
  });

  it("reads the run's files, not the disk", async () => {
    const root = scratchFolder({ ...BASE, 'prod/kustomization.yaml': ON_BASE });
    const context = createContext({ cwd: root, env: process.env });
    const files = overlayFiles(
      context.files,
      new Map([[join(root, 'base/kustomization.yaml'), 'resources: [service.yaml]']]),
    );
    const { objects } = await loadKustomization(join(root, 'prod'), { ...context, files });
    expect(objects.map(({ manifest }) => manifest.kind)).toEqual(['Service']);
  });

  it('takes a folder that starts with a dash, and a base behind a link', async () => {
    const root = scratchFolder({ ...BASE, '--help/kustomization.yaml': 'resources: [shared]\n' });
    symlinkSync('../base', join(root, '--help/shared'));
    const { objects } = await load(root, {}, '--help');
    expect(objects.map(({ site }) => relative(root, site.locate([]).file))).toEqual([
      'base/service.yaml',
      'base/deployment.yaml',
    ]);
  });

  it("keeps kustomize's rule against a file outside the folder, also behind a link", async () => {
    const root = scratchFolder({ ...BASE, 'prod/kustomization.yaml': 'resources: [service.yaml]\n' });
    symlinkSync('../base/service.yaml', join(root, 'prod/service.yaml'));
    const { diagnostics } = await load(root);
    expect(diagnostics[0]?.message).toContain(`file '${root}/prod/service.yaml' is not in or below '${root}/prod'`);
  });
});

describe('a build that fails', () => {
  it('says so when there is nothing to build with', async () => {
    const { diagnostics } = await load(scratchFolder(BASE), { PATH: pathWith() }, 'base');
    expect(diagnostics).toMatchObject([
      { message: 'a kustomization needs kustomize or kubectl, and neither is on PATH' },
    ]);
  });

  it('points at the entry of a missing file', async () => {
    const [root, scratch] = [
      scratchFolder({ ...BASE, 'prod/kustomization.yaml': `${ON_BASE}  - gone.yaml\n` }),
      scratchFolder(),
    ];
    expect((await load(root, { TMPDIR: scratch })).diagnostics).toMatchObject([
      { message: '"gone.yaml" does not exist', origin: { file: join(root, 'prod/kustomization.yaml'), line: 4 } },
    ]);
    expect(readdirSync(scratch)).toEqual([]);
  });

  it('passes on what kustomize says of a cycle', async () => {
    const root = scratchFolder({
      'prod/kustomization.yaml': ON_BASE,
      'base/kustomization.yaml': 'resources: [../prod]',
    });
    expect((await load(root)).diagnostics[0]?.message).toMatch(/^kustomize build failed: .*cycle detected/);
  });

  const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n';
  const LISTED = 'resources: [secret.yaml]\n';
  it.each<[string, string, Record<string, string | Uint8Array>?]>([
    ['a literal with no key', 'secretGenerator: [{ name: s, literals: [zq7Xhunter2] }]'],
    ['a repeated literal', 'secretGenerator: [{ name: s, literals: [a=zq7Xhunter2, a=zq7] }]'],
    ['a value in place of a file', 'secretGenerator: [{ name: s, files: [a=zq7Xhunter2] }]'],
    [
      'a broken env file',
      'secretGenerator: [{ name: s, envs: [e] }]',
      { 'prod/e': Buffer.from('A=zq7X\xff', 'latin1') },
    ],
    ['a Secret with no name', LISTED, { 'prod/secret.yaml': 'apiVersion: v1\nkind: Secret\nstringData: { a: zq7X }' }],
    ['a Secret with no kind', LISTED, { 'prod/secret.yaml': 'metadata: { name: s }\nstringData: { a: "x\\nzq7X" }' }],
    ['a value that reads as an alias', LISTED, { 'prod/secret.yaml': `${SECRET}stringData:\n  a: *zq7Xhunter2\n` }],
    ['a patch that does not parse', `patches:\n${inlinePatch(`${SECRET}stringData:\n  a: zq7X: [\n`)}`],
    [
      'an operation that fails',
      `${LISTED}patches:\n  - target: { name: login }\n    patch: '[{"op": "tst", "path": "/a", "value": "zq7X"}]'`,
      { 'prod/secret.yaml': SECRET },
    ],
  ])('quotes no secret for %s', async (_, kustomization, files = {}) => {
    const { diagnostics } = await load(scratchFolder({ 'prod/kustomization.yaml': kustomization, ...files }));
    expect(diagnostics).not.toEqual([]);
    expect(JSON.stringify(diagnostics)).not.toMatch(/zq7|122 113/);
  });
});

it('locates each field where its value is written', async () => {
  const root = scratchFolder(EVERYTHING);
  const { objects } = await load(root);
  const locate = (name: RegExp, path: string): string => {
    const found = objects.find(({ manifest }) => name.test(JSON.stringify([manifest.kind, manifest.metadata])));
    const { file = '', line, column } = found?.site.locate(['spec', ...(parsePath(path) ?? [])]) ?? {};
    return `${relative(root, file)}:${line}:${column}`;
  };
  const containers = 'spec.template.spec.containers';
  expect([
    locate(/Deployment/, 'metadata.name'),
    locate(/Deployment/, 'spec.replicas'),
    locate(/Deployment/, 'spec.paused'),
    locate(/Deployment/, 'spec.minReadySeconds'),
    locate(/Deployment/, `${containers}[name=app].env[name=TRACE].value`),
    locate(/Deployment/, `${containers}[name=proxy].image`),
    locate(/Service/, 'spec.ports[port=81].port'),
    locate(/settings/, ''),
    locate(/settings/, 'data.COLOUR'),
    locate(/Widget/, 'spec.config'),
  ]).toEqual([
    'base/deployment.yaml:4:3',
    'base/deployment.yaml:6:3',
    'prod/paused.yaml:6:3',
    'prod/kustomization.yaml:30:9',
    'tracing/env.yaml:12:15',
    'prod/kustomization.yaml:22:3',
    'prod/port.json:1:50',
    'prod/kustomization.yaml:10:3',
    'prod/settings.env:2:1',
    'prod/-widget.yaml:6:3',
  ]);
});
