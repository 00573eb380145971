import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../test/scratch.ts';
import { localStore } from '../state/local-store.ts';
import { createContext } from '../support/context.ts';
import { locate } from './locate.ts';
import { createRegistry } from './registry.ts';

it.each([
  ['', 'deploy/k8s/'],
  ['deploy', 'k8s/kustomization.yaml'],
  ['deploy/k8s', '.'],
])('takes a kustomization and its folder for one stack, from "%s" as %s', async (cwd, file) => {
  const root = scratchFolder({ '.git/HEAD': '', 'deploy/k8s/kustomization.yaml': 'resources: []\n' });
  const context = createContext({ cwd: join(root, cwd), env: {} });
  const request = { context, registry: createRegistry(), openStore: localStore, file, params: {}, defaults: {} };
  expect(await locate(request)).toMatchObject({
    path: join(root, 'deploy/k8s'),
    format: { name: 'manifests' },
    stateFolder: join(root, '.trueup/manifests-deploy%2Fk8s'),
  });
});

it("points from a CDK app's code to its folder", async () => {
  const context = createContext({ cwd: scratchFolder({ 'cdk.json': '{}', 'app.ts': 'new App();' }), env: {} });
  const request = { context, registry: createRegistry(), openStore: localStore, params: {}, defaults: {} };
  await expect(locate({ ...request, file: 'app.ts' })).rejects.toMatchObject({
    diagnostics: [{ hint: 'For a CDK app, give the folder that holds its cdk.json.' }],
  });
});
