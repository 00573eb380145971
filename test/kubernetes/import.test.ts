import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ClusterProject } from './cluster.ts';

async function withLiveApp(files: Record<string, string> = {}) {
  const project = new ClusterProject(files);
  await project.kubectl('create', 'deployment', 'web', '--image=nginx:1.27', '--replicas=2', '--port=80');
  await project.kubectl('expose', 'deployment', 'web');
  await project.kubectl('create', 'configmap', 'settings', '--from-literal=on=yes', '--from-literal=mode=0644');
  return project;
}

const filesOf = (project: ClusterProject) => readdirSync(project.path(`k8s/${project.namespace}`));

it('writes what people made as they would have written it, and then the plan is empty', async () => {
  const project = await withLiveApp();
  await expect.poll(() => project.kubectl('get', 'replicasets', '--output=name')).toContain('web-');
  const { stdout } = await project.must('import', '-f', 'k8s', '--yes');

  expect(stdout).toMatch(/Left out \(made by a controller\): .*ReplicaSet/);
  expect(filesOf(project)).toEqual(['configmap-settings.yaml', 'deployment-web.yaml', 'service-web.yaml']);
  expect(project.read(`k8s/${project.namespace}/deployment-web.yaml`)).toBe(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: ${project.namespace}
  labels:
    app: web
spec:
  replicas: 2
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          ports:
            - containerPort: 80
`);
  expect(project.read(`k8s/${project.namespace}/configmap-settings.yaml`)).toContain('  mode: "0644"\n  "on": "yes"\n');
  expect(await project.plan('-f', 'k8s')).toEqual([]);
  expect((await project.kubectl('diff', '--recursive', '--server-side', '-f', 'k8s')).trim()).toBe('');
  expect((await project.must('import', '-f', 'k8s', '--yes')).stdout).toContain('Nothing to import.');
});

it('adopts, so that an object outlives its manifest', async () => {
  const project = await withLiveApp();
  await project.must('import', '-f', 'k8s', '--kind', 'cm', '--yes');
  project.remove(`k8s/${project.namespace}`);
  expect(await project.plan('-f', 'k8s')).toEqual([`forget ConfigMap[${project.namespace}/settings]@cluster (kept)`]);
});

it.each([
  [
    ['--kind', 'deploy,svc'],
    ['deployment-web.yaml', 'service-web.yaml'],
  ],
  [['--kind', 'Deployment.apps', '--kind', 'configmaps', '--name', 'settings'], ['configmap-settings.yaml']],
  [
    ['--label', 'app=web'],
    ['deployment-web.yaml', 'service-web.yaml'],
  ],
])('chooses by %j', async (flags, expected) => {
  const project = await withLiveApp();
  await project.must('import', '-f', 'k8s', '--yes', ...flags);
  expect(filesOf(project)).toEqual(expected);
});

it('takes another namespace, and a kind that has none', async () => {
  const [project, other] = [new ClusterProject(), await withLiveApp()];
  const flags = ['-n', other.namespace, '--kind', 'ns,cm', '--name', other.namespace, '--name', 'settings'];
  await project.must('import', '-f', 'k8s', '--yes', ...flags);
  expect(project.read(`k8s/_cluster/namespace-${other.namespace}.yaml`)).toBe(
    `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: ${other.namespace}\n`,
  );
  expect(project.has(`k8s/${other.namespace}/configmap-settings.yaml`)).toBe(true);
});

it('adds to a file in its own line ends, and passes over what that declares', async () => {
  const declared = 'apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: { name: settings } # mine';
  const project = await withLiveApp({ 'app.yaml': declared });
  await project.must('import', '-f', 'app.yaml', '--kind', 'cm,svc', '--yes');
  const text = project.read('app.yaml');
  expect(text.startsWith(`${declared}\r\n---\r\napiVersion: v1\r\nkind: Service\r\n`)).toBe(true);
  expect([text.split('---').length, /[^\r]\n/.test(text)]).toEqual([2, false]);
});

it('lists new files in a kustomization, unless that would alter the object', async () => {
  const project = await withLiveApp({
    'k8s/kustomization.yaml': 'resources: []\nreplicas: []\nimages:\n- name: nginx\n  newTag: "9"\n',
  });
  const { status, stderr } = await project.run('import', '-f', 'k8s', '--kind', 'cm,deploy', '--yes');
  expect([status, filesOf(project)]).toEqual([1, ['configmap-settings.yaml']]);
  expect(stderr).toMatch(/refused: Deployment.*image would differ/);
  expect(await project.plan('-f', 'k8s')).toEqual([]);
  expect(project.read('k8s/kustomization.yaml')).toContain('configmap-settings.yaml');
});

it("writes no Secret and no Secret's value, and a credential only when allowed", async () => {
  const project = new ClusterProject();
  await project.kubectl('create', 'secret', 'generic', 'login', '--from-literal=word=m4rked-value');
  await project.kubectl('create', 'configmap', 'copy', '--from-literal=word=m4rked-value');
  await project.kubectl('create', 'configmap', 'loose', '--from-literal=password=an0ther-value');

  const { status, output } = await project.run('import', '-f', 'k8s', '--yes');
  expect([status, /m4rked|an0ther/.test(output), project.has('k8s')]).toEqual([1, false, false]);
  expect(output).toContain(`never written to a file): Secret/${project.namespace}/login`);
  await project.run('import', '-f', 'k8s', '--yes', '--allow-sensitive');
  expect(filesOf(project)).toEqual(['configmap-loose.yaml']);
});

it('says which kinds a read-only account could not list, and imports the rest', async () => {
  const project = await withLiveApp();
  project.actAs('viewer');
  const { status, stderr } = await project.run('import', '-f', 'k8s', '--yes');
  expect([status, filesOf(project).length]).toEqual([1, 3]);
  expect(stderr).toMatch(/refused: Role\.rbac.* is forbidden/);
});

it.each([
  [['--dry-run'], 0, 'Dry run: would import 3 objects.'],
  [[], 1, '--yes'],
  [['--yes', '--kind', 'deploymnt'], 1, 'Did you mean "deployment"?'],
  [['--yes', '--name', 'nobody'], 1, 'no live object matches'],
  [['--yes', '--label', 'a b'], 1, '--label is not valid'],
])('leaves nothing behind with %j', async (flags, status, words) => {
  const project = await withLiveApp();
  const ran = await project.run('import', '-f', 'deep/k8s', ...flags);
  expect(ran.output).toContain(words);
  expect([ran.status, project.has('deep')]).toEqual([status, false]);
});

it('does not add to a stack file that has no cluster', async () => {
  const project = new ClusterProject({ 'trueup.yaml': 'version: 1\n' });
  const { status, stderr } = await project.run('import', '-f', '.', '-n', project.namespace, '--yes');
  expect([status, stderr]).toEqual([1, expect.stringContaining('has no cluster to import from')]);
  expect(project.read('trueup.yaml')).toBe('version: 1\n');
});

it('adds to a stack file that has one', async () => {
  const project = new ClusterProject({ 'trueup.yaml': 'version: 1\ntargets:\n  prod: { type: kubernetes }\n' });
  await project.kubectl('create', 'configmap', 'settings', '--from-literal=colour=red');
  await project.must('import', '-f', '.', '--target', 'prod', '--kind', 'configmap', '--yes');
  expect(project.read('trueup.yaml')).toContain('colour: red');
  expect(await project.plan('-f', '.')).toEqual([]);
});
