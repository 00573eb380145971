import { expect, it } from 'vitest';
import { ClusterProject } from './cluster.ts';

const PASSWORD = 'Tr0ub4dor&3-horse';
const STACK = `version: 1
name: shop
params:
  port: 80
secrets:
  password: { env: PASSWORD }
targets:
  prod: { type: kubernetes }
include:
  app: { path: k8s/, target: prod }
resources:
  db:
    type: kubernetes.object
    target: prod
    spec:
      apiVersion: v1
      kind: Service
      metadata: { name: db }
      spec:
        ports:
          - port: \${{ params.port }}
  login:
    type: kubernetes.object
    target: prod
    spec:
      apiVersion: v1
      kind: Secret
      metadata: { name: login }
      stringData:
        url: "db://shop:\${{ secrets.password }}@\${{ resources.db.outputs.spec.clusterIP }}"
  settings:
    type: kubernetes.object
    target: prod
    spec:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: "\${{ resources.db.outputs.name }}-settings"
      data:
        address: \${{ resources.db.outputs.spec.clusterIP }}
outputs:
  uid: \${{ resources.db.outputs.uid }}
`;
const INCLUDED = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  text: ${{ as it is }}\n';

async function applied() {
  const project = new ClusterProject({ 'trueup.yaml': STACK, 'k8s/app.yaml': INCLUDED });
  project.env.PASSWORD = PASSWORD;
  return { project, ran: await project.apply() };
}

it('fills in params, secrets and outputs, beside included manifests', async () => {
  const { project, ran } = await applied();
  const { spec, metadata } = await project.get('service', 'db');
  expect((await project.get('configmap', 'db-settings')).data).toEqual({ address: spec.clusterIP });
  expect((await project.get('configmap', 'app')).data).toEqual({ text: '${{ as it is }}' });
  const { url } = (await project.get('secret', 'login')).data;
  expect(atob(url)).toBe(`db://shop:${PASSWORD}@${spec.clusterIP}`);
  for (const secret of [PASSWORD, url]) expect(ran.output).not.toContain(secret);
  expect((await project.must('output', 'uid')).stdout).toContain(metadata.uid);
  expect(await project.plan()).toEqual([]);
});

it('follows a changed param and a changed secret', async () => {
  const { project } = await applied();
  project.env.PASSWORD = `${PASSWORD}-2`;
  expect(await project.plan()).toEqual(['update login@prod (source-changed)']);
  const { output } = await project.apply('--param=port=81');
  expect(output).not.toContain(PASSWORD);
  expect((await project.get('service', 'db')).spec.ports).toMatchObject([{ port: 81 }]);
  expect(atob((await project.get('secret', 'login')).data.url)).toContain(`${PASSWORD}-2@`);
  expect(await project.plan('--param=port=81')).toEqual([]);
});

it('deletes an object that is declared absent', async () => {
  const { project } = await applied();
  await project.kubectl('create', 'configmap', 'legacy');
  const legacy = '{ apiVersion: v1, kind: ConfigMap, metadata: { name: legacy } }';
  project.edit(
    'trueup.yaml',
    'resources:\n',
    `resources:\n  legacy: { type: kubernetes.object, target: prod, absent: true, spec: ${legacy} }\n`,
  );
  await project.apply();
  expect(await project.exists('configmap', 'legacy')).toBe(false);
  expect(await project.plan()).toEqual([]);
});

it('needs --allow-delete for the objects of an include that has gone', async () => {
  const { project } = await applied();
  project.edit('trueup.yaml', 'include:\n  app: { path: k8s/, target: prod }\n', '');
  expect(await project.plan()).toEqual(['blocked app/ConfigMap[app]@prod (needs-allow-delete)']);
  await project.apply('--allow-delete');
  expect(await project.exists('configmap', 'app')).toBe(false);
});
