import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { withBinary } from '../cli/binary.ts';
import { bedAccess, ClusterProject } from './cluster.ts';
import { kubeconfigText } from './loopback.ts';

describe('a stack with its state in Kubernetes', () => {
  const binary = withBinary();

  it('needs five verbs on Secrets, and says so', async () => {
    const project = new ClusterProject({ large: 'a line\n'.repeat(10_000) });
    const state = `{ type: kubernetes, namespace: ${project.namespace}, name: shop, kubeconfig: least }`;
    project.write(
      'trueup.yaml',
      `version: 1\nstate: ${state}\nresources:\n  a: { type: host.file, spec: { path: a, contentFile: large } }\n`,
    );
    await project.kubectl('create', 'serviceaccount', 'least');
    const token = (await project.kubectl('create', 'token', 'least')).trim();
    writeFileSync(project.path('least'), kubeconfigText(bedAccess().cluster, { token }));
    expect((await project.run('plan')).stderr).toContain('needs get, list, create, patch and delete on Secrets');

    await project.kubectl('create', 'role', 'state', '--verb=get,list,create,patch,delete', '--resource=secrets');
    await project.kubectl(
      'create',
      'rolebinding',
      'state',
      '--role=state',
      `--serviceaccount=${project.namespace}:least`,
    );
    await expect.poll(async () => (await project.run('plan')).status).toBe(0);
    await project.apply();
    project.write('a', 'a hotfix\n'.repeat(10_000));
    await project.apply();
    await project.must('state', 'migrate', `kubernetes://${project.namespace}/shop?kubeconfig=least`, 'local');
    await project.capture('--from-history', '2', '--state', 'local');
    expect(project.read('large')).toBe('a hotfix\n'.repeat(10_000));
    expect((await project.kubectl('get', 'secrets', '--output=name')).trim().split('\n')).toHaveLength(1);
  });

  it('has a lock that runs out also when it was held in a backup', async () => {
    const project = new ClusterProject();
    const backUp = `kubectl get secrets --namespace ${project.namespace} --output json > backup`;
    project.write(
      'trueup.yaml',
      `version: 1
state: { type: kubernetes, namespace: ${project.namespace}, name: shop, lockSeconds: 3 }
resources:
  backup: { type: host.task, spec: { command: '${backUp}' } }
`,
    );
    await project.apply();
    await project.kubectl('delete', 'secrets', '--all');
    await project.kubectl('create', '--filename', project.path('backup'));
    const hold = ['hold', 'backup', '--for', '1h'];
    // Each command is new, so none has seen the lock before.
    const env = { ...project.env, PATH: binary.PATH };
    const status = async () => (await once(spawn('trueup', hold, { cwd: project.folder, env }), 'close'))[0];
    await expect.poll(status, { interval: 1000 }).toBe(0);
  });

  it('is taken over from a process that is stopped, which writes nothing once it goes on', async () => {
    const project = new ClusterProject();
    project.write(
      'trueup.yaml',
      `version: 1
state: { type: kubernetes, namespace: ${project.namespace}, name: shop, lockSeconds: 4 }
resources:
  first: { type: host.task, spec: { command: 'test -e started || { kill -STOP $HOLDER; touch started; }' } }
  second: { type: host.task, dependsOn: first, spec: { command: echo ran >> log } }
`,
    );
    const env = { ...project.env, PATH: binary.PATH };
    const holder = spawn('sh', ['-c', 'HOLDER=$$ exec trueup apply --yes'], { cwd: project.folder, env });
    onTestFinished(() => void holder.kill('SIGKILL'));
    let stderr = '';
    holder.stderr.on('data', (text: Buffer) => (stderr += String(text)));
    await expect.poll(() => project.has('started') || stderr, { interval: 200 }).toBe(true);

    await expect.poll(async () => (await project.run('apply', '--yes')).status, { interval: 500 }).toBe(0);
    holder.kill('SIGCONT');
    expect([(await once(holder, 'close'))[0], stderr]).toEqual([1, expect.stringMatching(/the lock on .* is lost/)]);
    expect([project.read('log'), await project.plan()]).toEqual(['ran\n', []]);
  });
});
