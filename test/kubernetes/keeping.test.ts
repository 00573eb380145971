import { expect, it } from 'vitest';
import { ClusterProject } from './cluster.ts';
import { SOURCE, uniqueName, WEB } from './drifting.ts';

const named = (kind: string, name: string, rest = '') =>
  `apiVersion: v1\nkind: ${kind}\nmetadata: { name: ${name} }\n${rest}`;
const configMap = (name: string) => named('ConfigMap', name, 'data: { a: b }\n');

async function applied(files: Record<string, string>, ...flags: string[]) {
  const project = new ClusterProject({ 'k8s/keep.yaml': configMap('keep'), ...files });
  await project.apply(...SOURCE, '--no-wait', ...flags);
  return project;
}

it('lets another stack take over an object that is as declared, and take it back', async () => {
  const project = await applied({ 'k8s/x.yaml': configMap('x'), 'other/x.yaml': configMap('x') });
  const ownership = async (path: string) =>
    (await project.json<{ resources: { ownership: string }[] }>('status', '-f', path, '--only', 'ConfigMap[x]'))
      .resources[0]?.ownership;
  expect((await project.must('plan', '-f', 'other')).stdout).toContain('may delete it, until --adopt is given');

  await project.apply('-f', 'other', '--adopt');
  expect([await ownership('k8s'), await ownership('other')]).toEqual(['the stack "other"', 'adopted']);
  await project.apply(...SOURCE, '--adopt');
  expect([await ownership('k8s'), await ownership('other')]).toEqual(['created', 'the stack "k8s"']);

  await project.apply('-f', 'other', '--adopt');
  project.remove('k8s/x.yaml');
  await project.apply(...SOURCE);
  expect([await project.exists('configmap', 'x'), await project.plan('-f', 'other', '--adopt')]).toEqual([true, []]);
});

it('does not prune a hotfixed object under --on-drift report', async () => {
  const project = await applied({ 'k8s/x.yaml': configMap('x') });
  await project.kubectl('patch', 'configmap', 'x', '--patch', '{"data":{"a":"hot"}}');
  project.remove('k8s/x.yaml');
  expect(await project.plan(...SOURCE, '--on-drift', 'report')).toEqual(['blocked ConfigMap[x]@cluster (conflict)']);
});

it('keeps the old object when its new name is rejected', async () => {
  const project = await applied({ 'k8s/x.yaml': configMap('old') });
  project.write('k8s/x.yaml', configMap('New_'));
  expect((await project.run('apply', '--yes', ...SOURCE)).status).toBe(1);
  expect(await project.exists('configmap', 'old')).toBe(true);
  project.write('k8s/x.yaml', configMap('new'));
  await project.apply(...SOURCE);
  expect([await project.exists('configmap', 'old'), await project.plan(...SOURCE)]).toEqual([false, []]);
});

it.each(['Namespace', 'ServiceAccount'])(
  'finds no drift in a %s with only a name, once it is undeclared',
  async (kind) => {
    const project = await applied({ 'k8s/x.yaml': named(kind, uniqueName()) }, '--on-drift', 'report');
    project.remove('k8s/x.yaml');
    expect((await project.must('drift', ...SOURCE)).stdout).toBe('No drift.\n');
    expect(await project.plan(...SOURCE, '--allow-delete')).toEqual([expect.stringMatching(/^delete /)]);
  },
);

it('does not capture the value of a Secret that the object uses and the stack does not declare', async () => {
  const web = WEB.replace('          env:\n', '          envFrom: [{ secretRef: { name: outside } }]\n$&');
  const project = await applied({ 'k8s/web.yaml': web });
  await project.kubectl('create', 'secret', 'generic', 'outside', '--from-literal=word=M4rked-value');
  await project.kubectl('set', 'env', 'deployment/web', '--containers=app', 'DB=M4rked-value');
  const outputs = [await project.run('drift', ...SOURCE), await project.run('capture', '--yes', ...SOURCE)];
  expect(outputs.map(({ status, output }) => [status, output.includes('M4rked')])).toEqual([
    [2, false],
    [1, false],
  ]);
  expect(project.read('k8s/web.yaml')).toBe(web);
});
