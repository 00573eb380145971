import { expect, it } from 'vitest';
import { configMap, deployment, job, ManifestProject, service } from './declaring.ts';

/** Stands in for the controller, as soon as the object is there. */
async function report(project: ManifestProject, kind: string, name: string, status: object) {
  await expect.poll(() => project.exists(kind, name)).toBe(true);
  await project.patch(kind, name, { status }, '--subresource=status');
}

it('names what is not ready when the time is up, and records it all the same', async () => {
  const project = new ManifestProject();
  project.declare(deployment('web'), job('migrate'), configMap('app'));
  const { status, output } = await project.run('apply', '--yes', '--timeout=1s');
  expect(status).toBe(1);
  expect(output).toMatch(/Deployment\[web\].*it is applied, but not ready after 1s: /);
  expect(output).toMatch(/Job\[migrate\].*it is applied, but not ready after 1s: it is not Complete/);
  expect(await project.steps()).toEqual([]);
  expect(await project.steps('--destroy')).toHaveLength(3);
});

it('ends once the object is ready', async () => {
  const project = new ManifestProject();
  project.declare(service('web', { type: 'LoadBalancer' }));
  const address = { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } };
  const [ran] = await Promise.all([project.run('apply', '--yes'), report(project, 'service', 'web', address)]);
  expect(ran).toMatchObject({ status: 0 });
});

it('stops waiting for a Job that has failed', async () => {
  const project = new ManifestProject();
  project.declare(job('migrate'));
  const conditions = ['FailureTarget', 'Failed'].map((type) => ({ type, status: 'True', message: 'too many tries' }));
  const failure = { startTime: '2025-01-01T00:00:00Z', conditions };
  const [ran] = await Promise.all([project.run('apply', '--yes'), report(project, 'job', 'migrate', failure)]);
  expect(ran).toMatchObject({ status: 1, output: expect.stringContaining('too many tries') });
});

it('waits for nothing under --no-wait', async () => {
  const project = new ManifestProject();
  project.declare(deployment('web'));
  expect(await project.run('apply', '--yes', '--no-wait')).toMatchObject({ status: 0 });
  expect((await project.get('deployment', 'web')).status.availableReplicas).toBeUndefined();
});
