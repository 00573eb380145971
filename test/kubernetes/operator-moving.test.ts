import { expect, it } from 'vitest';
import { createRegistry } from '../../src/workflows/registry.ts';
import { Bed, definitionOf, ENV, gitSource } from '../controller/bed.ts';
import { GIT_ENV, git } from '../git/remote.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { bedFile } from './cluster.ts';
import { configMaps, Operating } from './operating.ts';

it('the state of a served stack moves to the operator, which goes on where serve stopped', async () => {
  const source = (values: Record<string, string>, more = {}) => ({
    'web/trueup.yaml': configMaps(values, { environments: { prod: {} }, ...more }),
  });
  const bed = await Operating.open(source({ web: 'x', old: 'x' }));
  const { tenant, own, remote } = bed;
  const KUBECONFIG = `${scratchFolder({ config: await bed.kubeconfigOf(tenant) })}/config`;
  const served = new Bed({ createRegistry: () => createRegistry() });
  const request = { environment: 'prod', params: {}, defaults: {} };
  const variables = () => ({ ...ENV, KUBECONFIG });
  served.controller.set(definitionOf('shop/prod', gitSource(remote.url, 'web'), { request, variables }));
  await served.settle();
  expect(await tenant.values()).toEqual({ web: 'x', old: 'x' });

  const project = new Project();
  Object.assign(project.env, GIT_ENV, { KUBECONFIG: bedFile('kubeconfig') });
  git(project.folder, 'clone', '--quiet', remote.url, '.');
  const trueup = (...args: string[]) => project.run(...args, '-C', 'web', '--env', 'prod');
  const home = `kubernetes://${own.name}/${tenant.name}/web`;
  const exact = `${home}?stateName=default`;
  const fromServe = (name: string) =>
    trueup('state', 'migrate', 'local', home, '--served', name, '--data', served.folder);
  expect((await fromServe('shop')).stderr).toContain('serve has no stack "shop"');
  expect((await fromServe('shop/prod')).stdout).toContain('Moved 2 records');
  await served.request({ kind: 'sync' }, 'shop/prod');
  expect(served.status('shop/prod').problems[0]?.message).toContain(`but in ${home}`);

  remote.push(source({ web: 'y' }, { state: { type: 'kubernetes', namespace: 'no-such', name: 'former' } }));
  await bed.stack('web', { env: 'prod' });
  await bed.start();
  await expect.poll(() => tenant.ready('web')).toContain(`trueup state migrate ${home} '${exact}'`);
  expect((await trueup('state', 'migrate', home, exact)).stdout).toContain('A Stack of that namespace and name');
  await tenant.annotate('web', 'reconcile-at', 'now');
  // Only what the record says that trueup made is deleted.
  await expect.poll(() => tenant.values()).toEqual({ web: 'y' });
  await expect.poll(async () => (await trueup('history', '--state', exact)).stdout.match(/serve/g)).toHaveLength(2);
});
