import { expect, it } from 'vitest';
import {
  claim,
  configMap,
  deployment,
  edited,
  ManifestProject,
  namespaceNamed,
  widget,
  widgetCrd,
  widgets,
  workload,
} from './declaring.ts';

const STAYS = configMap('stays');

async function expectRefusal(project: ManifestProject, loss: string) {
  const { status, output } = await project.run('apply', '--yes', '--no-wait');
  expect(output).toContain(`it takes along ${loss}; give --allow-delete`);
  expect(status).toBe(1);
}

it('deletes what it made, and forgets what it adopted', async () => {
  const project = new ManifestProject();
  await project.kubectl('create', 'configmap', 'found', '--from-literal=colour=red');
  await project.deploy(STAYS, configMap('found'), deployment('made'));
  project.declare(STAYS);
  expect(await project.steps()).toEqual(['forget ConfigMap[found] (kept)', 'delete Deployment[made] (undeclared)']);
  await project.apply();
  expect([await project.exists('configmap', 'found'), await project.exists('deployment', 'made')]).toEqual([
    true,
    false,
  ]);
  await expect.poll(() => project.kubectl('get', 'replicasets', '--output=name')).toBe('');
  expect(await project.steps()).toEqual([]);
});

it('keeps an object whose manifest only gains or loses the default namespace', async () => {
  const project = new ManifestProject();
  await project.deploy(configMap('app'));
  const uid = await project.uid('configmap', 'app');
  for (const name of [`${project.namespace}/app`, 'app']) {
    await project.deploy(configMap(name));
    expect(await project.uid('configmap', 'app')).toBe(uid);
    expect(await project.steps()).toEqual([]);
  }
});

it('says what a namespace takes along, and deletes it only with --allow-delete', async () => {
  const project = new ManifestProject();
  const space = `${project.namespace}-own`;
  await project.deploy(STAYS, namespaceNamed(space), configMap(`${space}/app`));
  await project.kubectl('create', 'secret', 'generic', 'theirs', '-n', space);

  project.declare(STAYS, configMap(`${space}/app`));
  expect(await project.steps('--allow-delete')).toEqual([`blocked Namespace[${space}] (dependency)`]);
  project.declare(STAYS);
  await expectRefusal(project, 'ConfigMap app; Secret theirs');
  expect(await project.exists('secret', 'theirs', '-n', space)).toBe(true);
  await project.apply('--allow-delete');
  expect(await project.exists('namespace', space)).toBe(false);
  expect(await project.steps()).toEqual([]);
});

it('says what a CRD takes along, and deletes it only with --allow-delete', async () => {
  const project = new ManifestProject();
  await project.deploy(STAYS, widgetCrd(project), widget(project, 'ours'));
  await project.kubectl('create', '--validate=false', '-f', '-', { input: JSON.stringify(widget(project, 'theirs')) });
  project.declare(STAYS, widget(project, 'ours'));
  expect(await project.steps('--allow-delete')).toEqual([
    `blocked CustomResourceDefinition[${widgets(project)}] (dependency)`,
  ]);
  project.declare(STAYS);
  await expectRefusal(project, `Widget ${project.namespace}/ours, ${project.namespace}/theirs`);
  await project.apply('--allow-delete');
  expect(await project.exists('crd', widgets(project))).toBe(false);
  expect(await project.steps()).toEqual([]);
});

it('prunes or replaces a volume claim only with --allow-delete', async () => {
  const project = new ManifestProject();
  await project.deploy(STAYS, claim('data', { volumeName: 'disk' }));
  project.declare(STAYS, claim('data', { volumeName: 'disk', volumeMode: 'Block' }));
  await expectRefusal(project, 'the volume disk and its data');
  project.declare(STAYS);
  await expectRefusal(project, 'the volume disk and its data');
  await project.apply('--allow-delete');
  expect(await project.exists('pvc', 'data')).toBe(false);
});

it('asks leave to replace a StatefulSet whose claims go with it', async () => {
  const project = new ManifestProject();
  const db = edited(workload('StatefulSet', 'db'), {
    'spec.persistentVolumeClaimRetentionPolicy': { whenDeleted: 'Delete' },
    'spec.volumeClaimTemplates': [{ metadata: { name: 'data' }, spec: claim('').spec! }],
  });
  await project.deploy(db);
  project.declare(edited(db, { 'spec.serviceName': 'db' }));
  await expectRefusal(project, 'the volume claims of its pods (whenDeleted: Delete)');
});

it('destroys all that it made with no more leave, unless something else would go too', async () => {
  const project = new ManifestProject();
  const space = `${project.namespace}-own`;
  await project.deploy(
    namespaceNamed(space),
    widgetCrd(project),
    widget(project, `${space}/one`),
    edited(deployment('web'), { 'metadata.namespace': space }),
    STAYS,
  );
  await project.kubectl('create', 'configmap', 'theirs', '-n', space);
  expect(await project.steps('--destroy')).toContain(`blocked Namespace[${space}] (needs-allow-delete)`);
  await project.kubectl('delete', 'configmap', 'theirs', '-n', space);
  await project.must('destroy', '--yes');
  expect(await project.exists('namespace', space)).toBe(false);
  expect(await project.exists('crd', widgets(project))).toBe(false);
  expect(await project.steps('--destroy')).toEqual([]);
});

it('says that a destroy takes the data of a claim along', async () => {
  const project = new ManifestProject();
  await project.deploy(claim('data', { volumeName: 'disk' }));
  expect((await project.must('destroy', '--yes')).output).toContain('it takes along the volume disk and its data');
});
