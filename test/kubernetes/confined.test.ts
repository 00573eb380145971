import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { prepareCapture, writeCapture } from '../../src/workflows/capture.ts';
import { Tenant } from '../confinement/tenant.ts';
import { writeAll } from '../git/remote.ts';
import { bedAccess, ClusterProject } from './cluster.ts';
import { kubeconfigText } from './loopback.ts';

const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: slow\n';

it('applies and captures a confined kustomization, with a kubeconfig that is handed over', async () => {
  const project = new ClusterProject();
  const tenant = new Tenant().write({ 'app/kustomization.yaml': 'resources: [a.yaml]\n', 'app/a.yaml': CONFIG_MAP });
  tenant.allow({ kubeconfig: { file: project.kubeconfig, isTrusted: false } }).file = 'app';
  expect(await tenant.apply()).toMatch(/^create /);
  await project.kubectl('patch', 'configmap', 'settings', '--patch={"data":{"mode":"fast"}}');
  await tenant.open(async (bench) => writeCapture(bench, await prepareCapture(bench, { selectors: {} })));
  expect(readFileSync(join(tenant.root, 'app/a.yaml'), 'utf8')).toBe(CONFIG_MAP.replace('slow', 'fast'));
});

it('has no more rights than the account that a trusted kubeconfig acts as, and keeps its variables from it', async () => {
  const { namespace } = new ClusterProject();
  const { cluster, user } = bedAccess();
  const tenant = new Tenant().write({ 'a.yaml': CONFIG_MAP });
  const actAs = (as: string, group: string) =>
    writeAll(tenant.machine, {
      token: user.token,
      config: kubeconfigText(cluster, { tokenFile: 'token', as, 'as-groups': [group] }, { namespace }),
    });
  tenant.allow({ kubeconfig: { file: join(tenant.machine, 'config'), isTrusted: true } }).file = 'a.yaml';
  tenant.env = { TRUEUP_REQUEST_TIMEOUT: 'never' };
  actAs('viewer', 'viewers');
  expect(await tenant.apply()).toMatch(/^(?:failed|blocked) .*viewer/);
  actAs('alice', 'editors');
  expect(await tenant.apply()).toMatch(/^create /);
});
