import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { KUBERNETES_PROVIDER, offlineTofu } from '../../scripts/tofu-bed.js';
import { ClaimsProject, providerConfig, secrets, workspace } from '../claims/claims.ts';
import type { Json } from '../github/stand-in/description.ts';
import { scratchFolder } from '../scratch.ts';
import { describeWithTofu, WRITER } from '../terraform/bed.ts';
import { bedAccess, ClusterProject } from './cluster.ts';

/** Stand-ins for the operators' definitions: they take any spec, and nothing acts on it. */
const DEFINITIONS = [
  ['external-secrets.io', 'v1', 'ExternalSecret'],
  ['external-secrets.io', 'v1alpha1', 'PushSecret'],
  ['argoproj.io', 'v1alpha1', 'Application'],
].map(([group, version, kind = '']) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        name: version,
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
}));

async function onCluster() {
  const [cluster, project] = [new ClusterProject(), new ClaimsProject()];
  Object.assign(project.env, cluster.env, offlineTofu(scratchFolder(), KUBERNETES_PROVIDER));
  await cluster.kubectl('apply', '--server-side', '-f', '-', {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: DEFINITIONS }),
  });
  await cluster.kubectl(
    'wait',
    '--for=condition=Established',
    ...DEFINITIONS.map(({ metadata }) => `crd/${metadata.name}`),
  );
  return { cluster, project };
}

const patch = (cluster: ClusterProject, kind: string, name: string, change: object) =>
  cluster.kubectl('patch', kind, name, '--type=merge', `--patch=${JSON.stringify(change)}`);

it('makes objects of Secrets and Argo claims, and captures their edits', async () => {
  const { cluster, project } = await onCluster();
  const vault: Json = secrets('my_vault', 'key');
  vault.providers.external_secrets.pushSecrets = [
    { secretName: 'db', refreshInterval: '90d', generator: { name: 'random' } },
  ];
  const argocd = {
    name: 'redis',
    chart: { name: 'redis', source: 'charts.example.com', version: '1.0.0' },
    values: [{ source: 'https://example.com/values', paths: ['/redis.yaml'], revision: 'main' }],
    destination: { name: 'here' },
  };
  const namespace = ['--param', `argocdNamespace=${cluster.namespace}`];
  await project.declare(vault, { kind: 'ArgoDeployClaim', name: 'redis', providers: { argocd } }).apply(...namespace);
  expect((await cluster.get('externalsecret', 'my-vault')).spec).toMatchObject({
    target: { name: 'my-vault' },
    data: [{ secretKey: 'key', remoteRef: { key: 'key' } }],
  });
  expect((await cluster.get('pushsecret', 'db-my-vault')).spec).toMatchObject({
    refreshInterval: '2160h',
    selector: { generatorRef: { name: 'random' } },
  });

  const { sources } = (await cluster.get('application', 'redis')).spec;
  expect([sources[0].helm.valueFiles, sources[1].ref]).toEqual([['$valuesa/redis.yaml'], 'valuesa']);
  await patch(cluster, 'application', 'redis', {
    spec: { sources: sources.with(0, { ...sources[0], targetRevision: '2.0.0' }) },
  });
  const before = project.read('claims/redis.yaml');
  await project.capture(...namespace);
  expect([project.read('claims/redis.yaml'), await project.plan(...namespace)]).toEqual([
    before.replace('1.0.0', '2.0.0'),
    [],
  ]);
});

describeWithTofu('workspace claims beside a cluster', () => {
  it('wait for a Secret, follow it, and never show it', async () => {
    const { cluster, project } = await onCluster();
    const values = { path: project.path('out.txt'), text: 'ref:secretsclaim:vault:key' };
    project.declare(secrets('vault', 'key'), workspace('a', { module: WRITER, policy: 'full-control', values }));
    const applying = project.apply();
    await expect.poll(() => cluster.exists('externalsecret', 'vault')).toBe(true);
    await cluster.kubectl('create', 'secret', 'generic', 'vault', '--from-literal=key=first-secret');
    const { output } = await applying;
    expect(project.read('out.txt')).toBe('first-secret');
    await patch(cluster, 'secret', 'vault', { stringData: { key: 'second-secret' } });
    expect(output + (await project.settle()).output).not.toMatch(/(?:first|second)-secret|content_md5/);
    expect(project.read('out.txt')).toBe('second-secret');
    await project.must('destroy', '--yes');
    expect([project.has('out.txt'), await cluster.exists('secret', 'vault')]).toEqual([false, true]);
  });

  it("capture drift into the value that feeds it, and a variant's into its overrides alone", async () => {
    const { cluster, project } = await onCluster();
    const module = `variable "name" {}
variable "size" { type = number }
variable "decoy" {}
resource "kubernetes_config_map_v1" "it" {
  metadata {
    name      = var.name
    namespace = "${cluster.namespace}"
  }
  data = { limit = "\${var.size}Gi", fixed = "constant" }
}`;
    const { cluster: access, user } = bedAccess();
    await cluster.kubectl('create', 'secret', 'generic', 'login', `--from-literal=token=${user.token}`);
    const config = JSON.stringify({
      host: access.server,
      cluster_ca_certificate: atob(access['certificate-authority-data']),
      token: '${{ secrets.token }}',
    });
    const variants = [{ name: 'dr', overrides: { values: { name: 'spare' } } }];
    project.declare(
      providerConfig('bed', {
        type: 'kubernetes',
        source: 'hashicorp/kubernetes',
        config,
        secrets: { token: { secretRef: { name: 'login', key: 'token' } } },
      }),
      workspace('app', {
        module,
        policy: 'apply',
        values: { name: 'main', decoy: '1', size: 1 },
        context: { providers: [{ name: 'bed' }] },
        variants,
      }),
    );
    await project.apply();
    const terraform = () => (load(project.read('claims/app.yaml')) as Json).providers.terraform;

    await patch(cluster, 'configmap', 'main', { data: { limit: '4Gi' } });
    await project.capture();
    expect([terraform().values, terraform().variants[0].overrides.values]).toEqual([
      { name: 'main', decoy: '1', size: 4 },
      { name: 'spare', size: 1 },
    ]);
    await patch(cluster, 'configmap', 'spare', { data: { limit: '8Gi' } });
    await project.capture();
    expect([terraform().values.size, terraform().variants[0].overrides.values.size]).toEqual([4, 8]);
    await project.settle();

    await patch(cluster, 'configmap', 'main', { data: { fixed: 'edited' } });
    expect((await project.run('capture', '--yes')).status).toBe(1);
    await project.apply();
    expect((await cluster.get('configmap', 'main')).data).toEqual({ limit: '4Gi', fixed: 'constant' });
  });
});
