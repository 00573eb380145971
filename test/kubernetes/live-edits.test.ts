import { describe, expect, it } from 'vitest';
import { DriftProject, FILE, type Replacements, replaced, WEB } from './drifting.ts';

const IT = 'deployment/web';
const POD = '/spec/template/spec';
const APP = `${POD}/containers/0`;
const ENV = 'containers[name=app].env';
const item = (name: string, value: string): string => `            - name: ${name}\n              value: ${value}\n`;
const [MODE, LEVEL, ZONE] = [item('MODE', 'live'), item('LEVEL', 'info # debug is noisy'), item('ZONE', 'a')];
const MIGRATE = '        - name: migrate\n          image: shop/migrate:v1\n';
const WARM = '        - name: warm\n          image: shop/warm:v1\n';
const PROBE = '          readinessProbe:\n            httpGet:\n              port: 80\n';

type Edit = (project: DriftProject) => Promise<unknown>;
const kubectl =
  (...args: string[]): Edit =>
  (project) =>
    project.kubectl(...args);
const patch =
  (...operations: object[]): Edit =>
  (project) =>
    project.patch(IT, operations);
const add = (path: string, value: unknown): Edit => patch({ op: 'add', path, value });
const remove = (path: string): Edit => patch({ op: 'remove', path });

interface Case {
  readonly manifest?: string;
  readonly edit: Edit;
  readonly drift: readonly string[];
  readonly lines: Replacements;
}

const CASES: Record<string, Case> = {
  'kubectl edit': {
    edit: (project) => project.kubectl('edit', IT, { env: { KUBE_EDITOR: 'sed -i s/info$/debug/' } }),
    drift: [`${ENV}[name=LEVEL].value by kubectl-edit`],
    lines: [['value: info', 'value: debug']],
  },
  'kubectl scale': {
    edit: kubectl('scale', IT, '--replicas=5'),
    drift: ['spec.replicas by kubectl'],
    lines: [['replicas: 2', 'replicas: 5']],
  },
  'kubectl scale of replicas that are not declared': {
    manifest: replaced(WEB, [['  replicas: 2 # one a zone\n', '']]),
    edit: kubectl('scale', IT, '--replicas=5'),
    drift: ['spec.replicas'],
    lines: [[PROBE, `${PROBE}  replicas: 5\n`]],
  },
  'kubectl set env': {
    edit: kubectl('set', 'env', IT, '--containers=app', 'MODE-', 'LEVEL=debug', 'PORT=80'),
    drift: [
      `${ENV}[name=MODE].value`,
      `${ENV}[name=LEVEL].value by kubectl-set`,
      `${ENV}[name=PORT].value by kubectl-set`,
    ],
    lines: [
      [MODE, ''],
      ['value: info', 'value: debug'],
      [ZONE, ZONE + item('PORT', '"80"')],
    ],
  },
  'kubectl set image': {
    edit: kubectl('set', 'image', IT, 'app=shop/web:v2'),
    drift: ['containers[name=app].image by kubectl-set'],
    lines: [['"shop/web:v1"', '"shop/web:v2"']],
  },
  'kubectl set image to a tag with another default pull policy': {
    edit: kubectl('set', 'image', IT, 'app=shop/web:latest'),
    drift: ['containers[name=app].image by kubectl-set'],
    lines: [['"shop/web:v1"', '"shop/web:latest"']],
  },
  'kubectl set resources': {
    edit: kubectl('set', 'resources', IT, '--containers=app', '--requests=cpu=750m', '--limits=memory=2Gi'),
    drift: ['requests.cpu', 'limits.memory'].map((path) => `containers[name=app].resources.${path} by kubectl-set`),
    lines: [
      ['cpu: 0.5', 'cpu: 750m'],
      ['1024Mi\n', '1024Mi\n            limits:\n              memory: 2Gi\n'],
    ],
  },
  'kubectl set serviceaccount': {
    edit: kubectl('set', 'serviceaccount', IT, 'shop'),
    drift: ['serviceAccountName by kubectl-set'],
    lines: [[PROBE, `${PROBE}      serviceAccountName: shop\n`]],
  },
  'kubectl label': {
    edit: kubectl('label', IT, 'tier-', 'example.com/team=red'),
    drift: ['metadata.labels.tier', 'metadata.labels["example.com/team"] by kubectl-label'],
    lines: [['    tier: front\n', '    example.com/team: red\n']],
  },
  'kubectl annotate': {
    edit: kubectl('annotate', IT, 'paged=yes'),
    drift: ['metadata.annotations.paged by kubectl-annotate'],
    lines: [['    tier: front\n', '    tier: front\n  annotations:\n    paged: "yes"\n']],
  },
  'kubectl replace': {
    edit: (project) =>
      project.kubectl('replace', '-f', '-', {
        input: replaced(project.read(FILE), [
          ['web:v1', 'web:v3'],
          [ZONE, ''],
        ]),
      }),
    drift: ['containers[name=app].image by kubectl-replace', `${ENV}[name=ZONE].value`],
    lines: [
      ['web:v1', 'web:v3'],
      [ZONE, ''],
    ],
  },
  'kubectl apply of an edited copy': {
    edit: (project) =>
      project.kubectl('apply', '-f', '-', { input: replaced(project.read(FILE), [[ZONE, ZONE + item('HOT', 'fix')]]) }),
    drift: [`${ENV}[name=HOT].value by kubectl-client-side-apply`],
    lines: [[ZONE, ZONE + item('HOT', 'fix')]],
  },
  'kubectl rollout pause': {
    edit: kubectl('rollout', 'pause', IT),
    drift: ['spec.paused by kubectl-rollout'],
    lines: [[PROBE, `${PROBE}  paused: true\n`]],
  },
  'a default that is changed': {
    edit: add(`${APP}/readinessProbe/timeoutSeconds`, 9),
    drift: ['containers[name=app].readinessProbe.timeoutSeconds by kubectl-patch'],
    lines: [[PROBE, `${PROBE}            timeoutSeconds: 9\n`]],
  },
  'another strategy': {
    edit: add('/spec/strategy', { type: 'Recreate' }),
    drift: ['spec.strategy.type by kubectl-patch'],
    lines: [[PROBE, `${PROBE}  strategy:\n    type: Recreate\n`]],
  },
  'a map that is removed': {
    edit: remove(`${APP}/readinessProbe`),
    drift: ['containers[name=app].readinessProbe.httpGet.port'],
    lines: [[PROBE, '']],
  },
  'a probe of another sort': {
    edit: add(`${APP}/readinessProbe`, { tcpSocket: { port: 80 } }),
    drift: ['httpGet.port', 'tcpSocket.port by kubectl-patch'].map(
      (end) => `containers[name=app].readinessProbe.${end}`,
    ),
    lines: [['httpGet', 'tcpSocket']],
  },
  'a container that is added': {
    edit: add(`${POD}/containers/-`, { name: 'proxy', image: 'envoy:v1' }),
    drift: ['containers[name=proxy].image by kubectl-patch'],
    lines: [[PROBE, `${PROBE}        - name: proxy\n          image: envoy:v1\n`]],
  },
  'a volume that is added': {
    edit: add(`${POD}/volumes`, [{ name: 'tmp', emptyDir: {} }]),
    drift: ['volumes[name=tmp].emptyDir by kubectl-patch'],
    lines: [[PROBE, `${PROBE}      volumes:\n        - name: tmp\n          emptyDir: {}\n`]],
  },
  'a list that is removed': {
    edit: remove(`${POD}/initContainers`),
    drift: ['initContainers[name=migrate].image', 'initContainers[name=warm].image'],
    lines: [[`      initContainers:\n${MIGRATE}${WARM}`, '']],
  },
  'an item that is put in the middle': {
    edit: add(`${APP}/env/1`, { name: 'HOT', value: 'fix' }),
    drift: [`${ENV}[name=HOT].value by kubectl-patch`],
    lines: [[MODE, MODE + item('HOT', 'fix')]],
  },
  'items that are reordered': {
    edit: patch({ op: 'move', from: `${APP}/env/2`, path: `${APP}/env/0` }),
    drift: [ENV],
    lines: [[MODE + LEVEL + ZONE, ZONE + MODE + LEVEL]],
  },
  'an item that is renamed': {
    edit: add(`${APP}/env/1/name`, 'VERBOSITY'),
    drift: [`${ENV}[name=LEVEL].value`, `${ENV}[name=VERBOSITY].value by kubectl-patch`],
    lines: [['name: LEVEL', 'name: VERBOSITY']],
  },
  'an item whose key is there already': {
    edit: add(`${APP}/env/-`, { name: 'MODE', value: 'test' }),
    drift: [`${ENV} by kubectl-patch`],
    lines: [[ZONE, ZONE + item('MODE', 'test')]],
  },
  'a port under another number': {
    edit: add(`${APP}/ports/0/containerPort`, 8080),
    drift: ['80].containerPort', '8080].containerPort by kubectl-patch'].map(
      (end) => `containers[name=app].ports[containerPort=${end}`,
    ),
    lines: [['containerPort: 80', 'containerPort: 8080']],
  },
  'a port with a second protocol': {
    edit: add(`${APP}/ports/-`, { containerPort: 80, protocol: 'UDP' }),
    drift: ['containers[name=app].ports by kubectl-patch'],
    lines: [
      ['containerPort: 80\n', 'containerPort: 80\n            - containerPort: 80\n              protocol: UDP\n'],
    ],
  },
  'an atomic list of texts': {
    edit: add(`${APP}/args/1`, '--trace'),
    drift: ['containers[name=app].args by kubectl-patch'],
    lines: [['--port=80\n', '--port=80\n            - --trace\n']],
  },
  'an atomic list of maps': {
    edit: add(`${POD}/tolerations/0/effect`, 'NoSchedule'),
    drift: ['tolerations by kubectl-patch'],
    lines: [['Exists\n', 'Exists\n          effect: NoSchedule\n']],
  },
  'an atomic map': {
    edit: add(`${POD}/nodeSelector`, { zone: 'a' }),
    drift: ['nodeSelector.disk by kubectl-patch', 'nodeSelector.zone by kubectl-patch'],
    lines: [['disk: ssd', 'zone: a']],
  },
};

/** What the server holds, less its bookkeeping. */
async function stored(project: DriftProject) {
  const { metadata, spec } = await project.get('deployment', 'web');
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.includes('kubernetes.io/'));
  return { labels: metadata.labels, annotations, spec };
}

describe.each(Object.entries(CASES))('%s', (_, { manifest = WEB, edit, drift, lines }) => {
  it('is reported, left, captured, reverted and brought back', async () => {
    const project = await DriftProject.applied(manifest);
    const original = await stored(project);
    await edit(project);
    expect((await project.drift()).toSorted()).toEqual(drift.toSorted());

    const source = replaced(manifest, [['    app: web\n', '    app: shop\n']]);
    const [before, wanted] = [await stored(project), replaced(source, lines)];
    project.write(FILE, source);
    await project.deploy('--on-drift', 'report');
    const edited = await stored(project);
    expect(edited).toEqual({ ...before, labels: { ...before.labels, app: 'shop' } });
    const paths = async () => (await project.drift()).map((line) => line.split(' ')[0] ?? '').toSorted();
    const drifted = drift.map((line) => line.split(' ')[0] ?? '').toSorted();
    expect(await paths()).toEqual(drifted);

    expect(await project.captured()).toBe(wanted);
    expect(await project.work()).toEqual([]);
    project.write(FILE, source);
    expect(await paths()).toEqual(drifted);

    await project.deploy();
    expect(await project.work()).toEqual([]);
    expect(await stored(project)).toEqual({ ...original, labels: { ...original.labels, app: 'shop' } });

    expect(await project.captured('--from-history', await project.lastRun())).toBe(wanted);
    await project.deploy();
    expect(await project.work()).toEqual([]);
  });

  it('belongs to the source once it is captured', async () => {
    const project = await DriftProject.applied(manifest);
    const original = await stored(project);
    await edit(project);
    const edited = await stored(project);
    expect(await project.captured()).toBe(replaced(manifest, lines));
    await project.deploy();
    expect(await project.work()).toEqual([]);
    expect(await stored(project)).toEqual(edited);

    project.write(FILE, manifest);
    expect(await project.drift()).toEqual([]);
    await project.deploy();
    expect(await project.work()).toEqual([]);
    expect(await stored(project)).toEqual(original);
  });
});
