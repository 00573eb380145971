import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { ClusterProject } from './cluster.ts';
import {
  BASE,
  containersPatch,
  DEPLOYMENT,
  DEPLOYMENT_HEAD,
  inlinePatch,
  ON_BASE,
  pathWith,
  SERVICE,
} from './kustomize-fixtures.ts';

const KUSTOMIZATION = 'prod/kustomization.yaml';
const PROD = ['-f', 'prod'];
const SETTINGS = 'configMapGenerator:\n  - name: settings\n    literals:\n      - COLOUR=red\n';

async function applied(kustomization: string, files: Record<string, string> = {}, builder = 'kustomize') {
  const project = new ClusterProject({ ...BASE, [KUSTOMIZATION]: kustomization, ...files });
  project.env.PATH = pathWith(builder, 'git');
  await project.apply(...PROD, '--no-wait');
  return project;
}

async function expectCaptured(project: ClusterProject, files: Record<string, string>, ...flags: string[]) {
  await project.capture(...PROD, ...flags);
  const expected = { ...BASE, ...files };
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, project.read(name)]))).toEqual(expected);
  expect(await project.plan(...PROD)).toEqual([]);
}

describe.each(['kustomize', 'kubectl'])('built by %s', (builder) => {
  it("captures set image, scale, set env and patch of a base's object into the overlay", async () => {
    const project = await applied(ON_BASE, {}, builder);
    expect(await project.plan(...PROD)).toEqual([]);
    await project.kubectl('set', 'image', 'deployment/prod-api', 'app=shop/api:v2');
    await project.kubectl('scale', 'deployment/prod-api', '--replicas=5');
    await project.kubectl('set', 'env', 'deployment/prod-api', '--containers=app', 'LEVEL=debug', 'REGION=eu');
    await project.kubectl('patch', 'deployment/prod-api', '--patch={"spec":{"minReadySeconds":7}}');
    const entries = 'replicas:\n  - name: api\n    count: 5\nimages:\n  - name: shop/api\n    newTag: v2\n';
    const patch = containersPatch(`- name: app
  env:
    - name: MODE
    - name: LEVEL
      value: debug
    - name: REGION
      value: eu
`);
    await expectCaptured(project, {
      [KUSTOMIZATION]: `${ON_BASE}${entries}patches:\n${inlinePatch(`${patch}  minReadySeconds: 7\n`)}`,
    });
  });
});

it('captures into the entries, patches and files that the overlay has', async () => {
  const kustomization = `${ON_BASE}  - extra.yaml
images:
  - name: shop/api
    newTag: v1 # set by CI
replicas:
  - name: api
    count: 3
patches:
  - path: api.yaml
`;
  const patch = containersPatch('- name: app\n  env:\n    - name: MODE\n      value: safe # for now\n');
  const extra = SERVICE.replace('name: api', 'name: extra');
  const project = await applied(kustomization, { 'prod/api.yaml': patch, 'prod/extra.yaml': extra });
  await project.kubectl('set', 'image', 'deployment/prod-api', 'app=shop/api:v2');
  await project.kubectl('scale', 'deployment/prod-api', '--replicas=5');
  await project.kubectl('set', 'env', 'deployment/prod-api', '--containers=app', 'MODE=slow', 'LEVEL-');
  await project.kubectl('patch', 'service/prod-extra', '--patch={"spec":{"selector":{"app":"web"}}}');
  await expectCaptured(project, {
    [KUSTOMIZATION]: kustomization.replace('v1 #', 'v2 #').replace('count: 3', 'count: 5'),
    'prod/api.yaml': `${patch.replace('safe', 'slow')}            - name: LEVEL\n              $patch: delete\n`,
    'prod/extra.yaml': extra.replace('app: api', 'app: web'),
  });
});

describe('an images entry that two objects share', () => {
  const kustomization = `${ON_BASE}  - worker.yaml\nimages:\n  - name: shop/api\n    newTag: v1\n`;
  const files = { 'prod/worker.yaml': DEPLOYMENT.replace('name: api', 'name: worker') };

  it('is refused when one drifted, while the rest is captured, and edited when both did', async () => {
    const project = await applied(kustomization, files);
    await project.kubectl('set', 'image', 'deployment/prod-api', 'app=shop/api:v2');
    await project.kubectl('patch', 'deployment/prod-api', '--patch={"spec":{"minReadySeconds":7}}');
    const { status, output } = await project.run('capture', '--yes', ...PROD);
    expect(output).toMatch(/would also change .*image of Deployment\[prod-worker\]/);
    expect(status).toBe(1);

    await project.kubectl('set', 'image', 'deployment/prod-worker', 'app=shop/api:v2');
    const patch = inlinePatch(`${DEPLOYMENT_HEAD}spec:\n  minReadySeconds: 7\n`);
    await expectCaptured(project, {
      ...files,
      [KUSTOMIZATION]: `${kustomization.replace('v1', 'v2')}patches:\n${patch}`,
    });
  });
});

describe('a generated ConfigMap', () => {
  const RECOLOUR = '--patch={"data":{"COLOUR":"blue","SIZE":"10"}}';

  it('is captured when its name has no hash', async () => {
    const kustomization = `generatorOptions:\n  disableNameSuffixHash: true\n${SETTINGS}`;
    const project = await applied(kustomization);
    await project.kubectl('patch', 'configmap/settings', RECOLOUR);
    await expectCaptured(project, { [KUSTOMIZATION]: `${kustomization.replace('red', 'blue')}      - SIZE=10\n` });
  });

  it('is refused, with the entry to edit, when it has one', async () => {
    const project = await applied(SETTINGS);
    const name = /configmap\/settings-\w+/.exec(await project.kubectl('get', 'configmaps', '--output=name'))?.[0];
    await project.kubectl('patch', name ?? '', RECOLOUR);
    const { status, output } = await project.run('capture', '--yes', ...PROD);
    expect(output).toContain('prod/kustomization.yaml:4');
    expect(output).toMatch(/ends in a hash of its data.*entry "settings"/);
    expect([status, project.read(KUSTOMIZATION)]).toEqual([1, SETTINGS]);
  });
});

it("neither writes nor shows a generated Secret's value", async () => {
  const kustomization = 'secretGenerator:\n  - name: login\n    literals: [password=zq7Xbefore]\n';
  const project = await applied(`generatorOptions: { disableNameSuffixHash: true }\n${kustomization}`);
  await project.kubectl('patch', 'secret/login', '--patch={"stringData":{"password":"zq7Xafter"}}');
  const { status, output } = await project.run('capture', '--yes', '--allow-sensitive', ...PROD);
  expect(status).toBe(1);
  expect(output).not.toMatch(/zq7X|enE3W/);
  expect(project.read(KUSTOMIZATION)).toContain(kustomization);
});

it("prunes an own file with its entry, and a base's object by a patch", async () => {
  const extra = ['one', 'two'].map((name) => SERVICE.replace('name: api', `name: ${name}`)).join('---\n');
  const project = await applied(`${ON_BASE}  - extra.yaml\n`, { 'prod/extra.yaml': extra });
  await project.kubectl('delete', 'service/prod-one', 'service/prod-two', 'deployment/prod-api');
  await project.capture(...PROD, '--prune');
  expect(project.read(KUSTOMIZATION)).toBe(`${ON_BASE}patches:\n${inlinePatch(`${DEPLOYMENT_HEAD}$patch: delete\n`)}`);
  expect(project.has('prod/extra.yaml')).toBe(false);
  await project.apply(...PROD, '--no-wait');
  expect(await project.plan(...PROD)).toEqual([]);
});

it('tells drift from an uncommitted edit of a base by --baseline, with no state', async () => {
  const project = new ClusterProject({ ...BASE, [KUSTOMIZATION]: ON_BASE });
  const git = (...args: string[]) => execFileSync('git', args, { cwd: project.folder, stdio: 'pipe' });
  git('init');
  git('add', '.');
  git('-c', 'user.name=Ann', '-c', 'user.email=ann@example.com', 'commit', '--message=Start');
  await project.kubectl('apply', '--kustomize=prod');
  await project.kubectl('scale', 'deployment/prod-api', '--replicas=5');
  project.edit('base/deployment.yaml', 'value: fast', 'value: slow');
  project.actAs('viewer');
  await project.capture(...PROD, '--baseline', 'HEAD');
  expect(project.read(KUSTOMIZATION)).toBe(`${ON_BASE}replicas:\n  - name: api\n    count: 5\n`);
});
