// Flux, Argo CD and Helm do not run in the bed. kubectl stands in for them, with their field managers, marks and status.
import { describe, expect, it } from 'vitest';
import { DriftProject, FILE, type Replacements, replaced, SOURCE, WEB } from './drifting.ts';

const IT = 'deployment/web';
const HEAD = ['--baseline', 'HEAD'];
const ENV = 'containers[name=app].env';
const configMap = (name: string): string =>
  `---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  a: b\n`;
const APP = WEB + configMap('settings');

interface StandIn {
  readonly says: string;
  readonly command: readonly string[];
  readonly marks: (namespace: string) => { labels?: Record<string, string>; annotations?: Record<string, string> };
  readonly report?: { readonly group: string; readonly kind: string; readonly status: (commit: string) => object };
}

const STAND_INS = {
  Flux: {
    says: 'Flux (Kustomization NAMESPACE/shop)',
    command: ['apply', '--server-side', '--force-conflicts', '--field-manager=kustomize-controller'],
    marks: (namespace) => ({
      labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop', 'kustomize.toolkit.fluxcd.io/namespace': namespace },
    }),
    report: {
      group: 'kustomize.toolkit.fluxcd.io',
      kind: 'Kustomization',
      status: (commit) => ({ lastAppliedRevision: `main@sha1:${commit}` }),
    },
  },
  'Argo CD': {
    says: 'Argo CD (Application NAMESPACE/shop)',
    command: ['apply', '--field-manager=argocd-controller'],
    marks: (namespace) => ({
      annotations: { 'argocd.argoproj.io/tracking-id': `${namespace}_shop:apps/Deployment:${namespace}/web` },
    }),
    report: {
      group: 'argoproj.io',
      kind: 'Application',
      status: (revision) => ({ operationState: { phase: 'Succeeded', syncResult: { revision } } }),
    },
  },
  Helm: {
    says: 'Helm (release NAMESPACE/shop)',
    command: ['create', '--field-manager=helm'],
    marks: (namespace) => ({
      labels: { 'app.kubernetes.io/managed-by': 'Helm' },
      annotations: { 'meta.helm.sh/release-name': 'shop', 'meta.helm.sh/release-namespace': namespace },
    }),
  },
} satisfies Record<string, StandIn>;

const minutesFromNow = (minutes: number): Date => new Date(Date.now() + minutes * 60_000);

async function deployWith(project: DriftProject, { command, marks }: StandIn) {
  const patch = JSON.stringify({ metadata: marks(project.namespace) });
  const input = await project.kubectl(
    'patch',
    '--local',
    '-f',
    FILE,
    '--type=merge',
    `--patch=${patch}`,
    '--output=json',
  );
  await project.kubectl(...command, '-f', '-', { input });
}

/** Makes the deployer's own object, which the role `view` alone may not read. */
async function report(project: DriftProject, { report: own }: StandIn, commit: string) {
  if (own === undefined) throw new Error('it reports no revision');
  const { group, kind, status } = own;
  const plural = `${kind.toLowerCase()}s`;
  // Argo CD's own, which other tests on this cluster define too.
  const version = group === 'argoproj.io' ? 'v1alpha1' : 'v1';
  const input = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${plural}.${group}}
spec:
  group: ${group}
  scope: Namespaced
  names: {kind: ${kind}, plural: ${plural}}
  versions:
    - {name: ${version}, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`;
  await project.kubectl('apply', '--server-side', '-f', '-', { input });
  await project.kubectl('wait', '--for=condition=Established', `crd/${plural}.${group}`);
  const object = { apiVersion: `${group}/${version}`, kind, metadata: { name: 'shop' }, status: status(commit) };
  await project.kubectl('create', '-f', '-', { input: JSON.stringify(object) });
}

/** Deployed from its one commit, and read by the viewer. */
async function deployed(standIn: StandIn, revision: 'readable' | 'forbidden' | 'none' = 'none') {
  const project = new DriftProject({ [FILE]: APP });
  const commit = project.commit(minutesFromNow(-10));
  await deployWith(project, standIn);
  if (revision !== 'none') await report(project, standIn, commit);
  if (revision === 'readable') {
    const resource = `${standIn.report?.kind.toLowerCase()}s.${standIn.report?.group}`;
    await project.kubectl('create', 'role', 'reports', '--verb=get,list', `--resource=${resource}`);
    await project.kubectl('create', 'rolebinding', 'reports', '--role=reports', '--user=viewer');
    await project.kubectl('auth', 'can-i', 'get', resource, '--context=viewer');
  }
  project.actAs('viewer');
  return project;
}

describe.each<[string, StandIn]>(Object.entries(STAND_INS))('beside %s', (_, standIn) => {
  it('nothing is written or deleted without --adopt', async () => {
    const project = await deployed(standIn);
    project.actAs('admin');
    await project.deploy('--on-remove', 'delete');
    project.write(FILE, replaced(WEB, [['web:v1', 'web:v2']]));
    const { status, output } = await project.run('apply', '--yes', '--no-wait', ...SOURCE);
    expect(status).toBe(1);
    expect(output).toContain(`${standIn.says.replace('NAMESPACE', project.namespace)} manages it; give --adopt`);
    expect((await project.get('deployment', 'web')).spec.template.spec.containers[0].image).toBe('shop/web:v1');
    expect(await project.exists('configmap', 'settings')).toBe(true);

    await project.deploy('--adopt');
    const { metadata, spec } = await project.get('deployment', 'web');
    expect(spec.template.spec.containers[0].image).toBe('shop/web:v2');
    expect(metadata).toMatchObject(standIn.marks(project.namespace));
    expect(await project.work()).toEqual([]);
  });

  it.each([[[]], [['--depth=1']]])('a viewer finds and captures an edit in a clone %j', async (flags) => {
    const project = await deployed(standIn);
    const clone = project.clone(...flags);
    await clone.must('drift', ...SOURCE, ...HEAD);
    await project.kubectl('label', IT, 'team=red', '--context=alice');
    await project.kubectl('set', 'env', IT, '--containers=app', 'LEVEL=debug', '--context=alice');
    expect(await clone.drift(...HEAD)).toEqual([
      `${ENV}[name=LEVEL].value by kubectl-set`,
      'metadata.labels.team by kubectl-label',
    ]);
    await clone.capture(...SOURCE, ...HEAD);
    expect(clone.read(FILE)).toBe(
      replaced(APP, [
        ['front\n', 'front\n    team: red\n'],
        ['value: info', 'value: debug'],
      ]),
    );
    expect(await clone.drift(...HEAD)).toEqual([]);
  });
});

const PENDING: Replacements = [
  ['web:v1', 'web:v2'],
  ['  replicas: 2', '  minReadySeconds: 5\n  replicas: 2'],
  ['    tier: front\n', ''],
  ['            - name: MODE\n              value: live\n', ''],
  ['value: a\n', 'value: a\n            - name: NEW\n              value: b\n'],
  ['  a: b\n', `  a: b\n${configMap('more')}`],
];

describe.each([
  ['Flux', 'readable'],
  ['Flux', 'forbidden'],
  ['Argo CD', 'readable'],
  ['Argo CD', 'forbidden'],
  ['Helm', 'none'],
] as const)('beside %s, whose revision is %s,', (tool, revision) => {
  const editLive = async (project: DriftProject) => {
    await project.kubectl('set', 'env', IT, '--containers=app', 'LEVEL=debug', 'ZONE-');
    await project.kubectl('delete', 'configmap', 'settings');
  };
  const EDITS = [
    'ConfigMap[settings]@cluster deleted',
    `${ENV}[name=LEVEL].value by kubectl-set`,
    `${ENV}[name=ZONE].value`,
  ];

  it('a commit that is not applied yet is no drift, and edits still are', async () => {
    const project = await deployed(STAND_INS[tool], revision);
    project.write(FILE, replaced(APP, PENDING));
    // A commit may be older than the apply that came before its push, which only a revision can tell.
    project.commit(minutesFromNow(revision === 'readable' ? -5 : 5));
    const clone = project.clone();
    expect(await clone.drift(...HEAD)).toEqual([]);
    await clone.capture(...SOURCE, ...HEAD, '--prune');
    expect(clone.read(FILE)).toBe(project.read(FILE));

    await editLive(project);
    expect((await clone.drift(...HEAD)).toSorted()).toEqual(EDITS);
    await clone.capture(...SOURCE, ...HEAD, '--prune');
    const captured = [
      ['value: info', 'value: debug'],
      ['            - name: ZONE\n              value: a\n', ''],
      [configMap('settings'), ''],
    ] as const;
    expect(clone.read(FILE)).toBe(replaced(project.read(FILE), captured));
  });

  it.each([[[]], [['--depth=1']]])('a removal and a deletion are drift in a clone %j', async (flags) => {
    const project = await deployed(STAND_INS[tool], revision);
    await editLive(project);
    expect((await project.clone(...flags).drift(...HEAD)).toSorted()).toEqual(EDITS);
  });

  it('a shallow clone does not take a commit that is not applied yet for drift', async () => {
    const project = await deployed(STAND_INS[tool], revision);
    project.write(FILE, replaced(APP, PENDING));
    project.commit(minutesFromNow(5));
    const clone = project.clone('--depth=1');
    for (const command of [['drift'], ['capture', '--yes', '--prune']]) {
      const { status, stdout, stderr } = await clone.run(...command, ...SOURCE, ...HEAD);
      expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
      expect(stderr).toContain('git fetch --unshallow');
    }
  });

  it('an edit to a field that such a commit changes is a conflict', async () => {
    const project = await deployed(STAND_INS[tool], revision);
    project.edit(FILE, 'web:v1', 'web:v2');
    project.commit(minutesFromNow(5));
    await project.kubectl('set', 'image', IT, 'app=shop/web:hotfix');
    const { output } = await project.clone().run('capture', '--yes', ...SOURCE, ...HEAD);
    expect(output).toContain('it changed both in the source and live');
  });
});

it('does not take the revision of a failed sync for deployed', async () => {
  const argo = STAND_INS['Argo CD'];
  const project = await deployed(argo);
  project.actAs('admin');
  project.write(FILE, replaced(APP, PENDING));
  await report(project, argo, project.commit(minutesFromNow(5)));
  await project.patch('application/shop', { status: { operationState: { phase: 'Failed' } } }, '--type=merge');
  expect(await project.clone().drift(...HEAD)).toEqual([]);
});

it('leaves the objects of another stack to it', async () => {
  const project = await DriftProject.applied(APP);
  project.write('other/app.yaml', replaced(WEB, [['web:v1', 'web:v2']]));
  const other = ['-f', 'other', '--no-wait'];
  const refused = await project.run('apply', '--yes', ...other);
  expect(refused.output).toMatch(/the stack ".*k8s" manages it; give --adopt/);
  expect(await project.drift()).toEqual([]);

  await project.apply(...other, '--adopt');
  expect(await project.plan('-f', 'other')).toEqual([]);
  expect(await project.work()).toEqual(['blocked Deployment[web]@cluster (managed-elsewhere)']);
  project.write(FILE, configMap('settings'));
  await project.run('apply', '--yes', '--no-wait', ...SOURCE);
  expect(await project.exists('deployment', 'web')).toBe(true);
});
