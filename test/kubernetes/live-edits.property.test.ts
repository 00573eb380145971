import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { DriftProject, FILE, SOURCE, WEB } from './drifting.ts';

type Fields = Record<string, unknown>;
interface Container extends Fields {
  env?: Fields[];
  ports?: Fields[];
}
interface Deployment {
  metadata: { labels?: Fields };
  spec: Fields & { template: { spec: Fields & { containers: [Container]; initContainers?: Fields[] } } };
}
type Edit = (deployment: Deployment) => void;

const podOf = ({ spec }: Deployment) => spec.template.spec;
const appOf = (deployment: Deployment) => podOf(deployment).containers[0];
const named = (name: string, edit: Edit): Edit => Object.assign(edit, { [fc.toStringMethod]: () => name });

const text = fc.constantFrom('a', 'no', '010', '1e3', 'a: b', '# c', 'two\nlines\n', '${{ x }}', ' ');
const LISTS = {
  env: [appOf, fc.record({ name: fc.constantFrom('MODE', 'ZONE', 'A', 'B'), value: text })],
  args: [appOf, text],
  ports: [appOf, fc.record({ containerPort: fc.constantFrom(81, 82, 83), protocol: fc.constantFrom('TCP', 'UDP') })],
  tolerations: [podOf, fc.record({ key: fc.constantFrom('a', 'b'), operator: fc.constant('Exists') })],
  initContainers: [podOf, fc.record({ name: fc.constantFrom('a', 'b', 'c'), image: fc.constantFrom('a', 'b:1') })],
} as const;
const FIELDS: [holder: (deployment: Deployment) => Fields, key: string, values: unknown[]][] = [
  [({ spec }) => spec, 'replicas', [0, 3]],
  [({ spec }) => spec, 'minReadySeconds', [5]],
  [({ metadata }) => metadata, 'labels', [undefined, { app: 'web', 'a.b/c': '1' }]],
  [podOf, 'nodeSelector', [undefined, { disk: 'hdd', a: '' }]],
  [podOf, 'securityContext', [{ runAsUser: 0, sysctls: [{ name: 'kernel.msgmax', value: '1' }] }]],
  [appOf, 'resources', [undefined, { requests: { cpu: '500m' }, limits: { cpu: '2' } }]],
  [appOf, 'readinessProbe', [undefined, { exec: { command: ['true'] }, periodSeconds: 3 }]],
  [appOf, 'securityContext', [{ privileged: false, capabilities: { drop: ['ALL'] } }]],
  [appOf, 'imagePullPolicy', ['Always']],
];

const listEdits = Object.entries(LISTS).map(([key, [holderOf, items]]) =>
  fc
    .tuple(fc.constantFrom('insert', 'remove', 'replace', 'reverse'), fc.nat(2), items as fc.Arbitrary<unknown>)
    .map(([verb, at, item]) =>
      named(`${verb} ${key}[${at}] ${JSON.stringify(item)}`, (deployment) => {
        const holder: Fields = holderOf(deployment);
        const list = (holder[key] ?? []) as Fields[];
        const isTaken = key === 'initContainers' && list.some(({ name }) => name === (item as Fields).name);
        if (verb === 'reverse' || isTaken) holder[key] = list.toReversed();
        else
          holder[key] = list.toSpliced(at, verb === 'insert' ? 0 : 1, ...(verb === 'remove' ? [] : [item as Fields]));
      }),
    ),
);
const fieldEdits = fc.constantFrom(
  ...FIELDS.flatMap(([holderOf, key, values]) =>
    values.map((value) =>
      named(`${key} = ${JSON.stringify(value)}`, (deployment) => void (holderOf(deployment)[key] = value)),
    ),
  ),
);
const edits = fc.array(fc.oneof(...listEdits, { arbitrary: fieldEdits, weight: 3 }), { minLength: 2, maxLength: 6 });

/** The order of ports means nothing. */
function essence(deployment: Deployment) {
  appOf(deployment).ports?.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  return { labels: deployment.metadata.labels, spec: deployment.spec };
}

it('captures any live edits so that the file makes the same object, and reverts them', async () => {
  const project = new DriftProject({ [FILE]: WEB });
  const live = async () => essence(await project.get('deployment', 'web'));
  const property = fc.asyncProperty(edits, async (all) => {
    project.write(FILE, WEB);
    await project.kubectl('delete', 'deployment/web', '--ignore-not-found', '--wait=false');
    await project.deploy();
    const deployment = await project.get('deployment', 'web');
    const original = essence(structuredClone(deployment));
    for (const edit of all) edit(deployment);
    delete deployment.metadata.resourceVersion;
    delete deployment.metadata.managedFields;
    const input = JSON.stringify(deployment);
    const edited = essence(JSON.parse(await project.kubectl('replace', '-f', '-', '--output=json', { input })));

    const captured = await project.captured();
    expect(await project.work()).toEqual([]);
    const made = await project.kubectl('replace', '-f', FILE, '--dry-run=server', '--output=json');
    expect(essence(JSON.parse(made))).toEqual(edited);

    project.write(FILE, WEB.replace('spec:\n', 'spec:\n  revisionHistoryLimit: 3\n'));
    await project.deploy('--on-drift', 'report');
    expect(await live()).toEqual({ ...edited, spec: { ...edited.spec, revisionHistoryLimit: 3 } });

    project.write(FILE, WEB);
    await project.deploy();
    expect(await live()).toEqual(original);
    expect(await project.work()).toEqual([]);
    await project.run('capture', '--yes', ...SOURCE, '--from-history', await project.lastRun());
    expect(project.read(FILE)).toBe(captured);
  });
  await fc.assert(property, { seed: 1, numRuns: 15, endOnFailure: true });
});
