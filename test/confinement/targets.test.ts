import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { describeOnAws, templateText } from '../aws/bed.ts';
import { group } from '../claims/claims.ts';
import { gvc, startCpln, yamlOf } from '../cpln/project.ts';
import { writeAll } from '../git/remote.ts';
import { describeWithGitHub, startGitHub } from '../github/project.ts';
import { answer, kubeconfigText, serve } from '../kubernetes/loopback.ts';
import { Tenant } from './tenant.ts';

describe('a confined stack on Kubernetes', () => {
  const on = (settings: object = {}) =>
    new Tenant().declare({
      targets: { cluster: { type: 'kubernetes', ...settings } },
      resources: {
        a: {
          type: 'kubernetes.object',
          target: 'cluster',
          spec: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } },
        },
      },
    });

  it("finds neither the home folder's kubeconfig nor a pod's account", async () => {
    const { server, address, sockets } = await serve(answer(403));
    const tenant = on();
    writeAll(tenant.machine, { '.kube/config': kubeconfigText({ server }) });
    tenant.env = {
      HOME: tenant.machine,
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: address.split(':')[1],
    };
    expect(await tenant.apply()).toContain("may not use this process's own cluster or account");
    tenant.env = { KUBECONFIG: join(tenant.machine, '.kube/config') };
    expect(await tenant.apply()).toContain('leads out of its checkout');
    expect(sockets).toEqual([]);
    await tenant.trust().apply();
    expect(sockets).not.toEqual([]);
  });

  it('names no kubeconfig outside', async () => {
    expect(await on({ kubeconfig: '../private' }).apply()).toContain('leads out of its checkout');
  });

  it.each(['exec', 'tokenFile', 'client-certificate', 'client-key', 'certificate-authority'])(
    'uses no %s, in its own kubeconfig or in one that is handed over and not trusted',
    async (key) => {
      const { address, sockets } = await serve(answer(403));
      const [own, handed] = [on({ kubeconfig: 'config' }), on()];
      const textFor = ({ machine, marker }: Tenant) => {
        const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: 'touch', args: [marker] };
        const entry = { [key]: key === 'exec' ? exec : join(machine, 'private') };
        return kubeconfigText({ server: `https://${address}`, ...entry }, entry);
      };
      own.write({ config: textFor(own) }).allow({ kubeconfig: { file: join(own.machine, 'other'), isTrusted: true } });
      writeAll(handed.machine, { config: textFor(handed) });
      handed.allow({ kubeconfig: { file: join(handed.machine, 'config'), isTrusted: false } });
      for (const tenant of [own, handed]) {
        expect(await tenant.apply()).toContain(`may not use the "${key}" of`);
        expect(tenant.hasMarker).toBe(false);
      }
      expect(sockets).toEqual([]);
    },
  );
});

describeOnAws('a confined stack on AWS', (bed) => {
  function tenantWith(env: object) {
    const tenant = new Tenant().write({ 'app.json': templateText({ Queue: { Type: 'AWS::SQS::Queue' } }) });
    return Object.assign(tenant, { file: 'app.json', env: { ...bed.env, ...env } });
  }

  it("applies a template with its own keys, and never with the process's", async () => {
    for (const [name, value] of Object.entries(bed.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const keyless = tenantWith({ AWS_ACCESS_KEY_ID: undefined });
    expect(await keyless.apply()).toContain("may not use this process's AWS credentials");
    expect(await tenantWith({ AWS_PROFILE: 'default' }).apply()).toContain('may not use an AWS profile');
    expect(await tenantWith({ AWS_REGION: undefined }).apply()).toContain("may not use this process's AWS region");
    expect(bed.proxy.calls).toEqual([]);
    expect(await tenantWith({}).apply()).toMatch(/^create Queue/);
    await keyless.trust().open((bench) => bench.plan({}));
    expect((await bed.aws.sqs('ListQueues')).QueueUrls).toHaveLength(1);
  });

  it('uploads only assets that are files of its checkout', async () => {
    await bed.aws.s3('CreateBucket', {
      Bucket: 'assets',
      CreateBucketConfiguration: { LocationConstraint: 'us-west-2' },
    });
    const tenant = new Tenant().write({ 'code/a': 'a', 'linked/a': 'a' }).link('linked/b', '../../private');
    const sources = {
      inside: { path: 'code', packaging: 'zip' },
      outside: { path: '../private' },
      linked: { path: 'linked', packaging: 'zip' },
      made: { executable: ['touch', tenant.marker] },
    };
    const resources = Object.entries(sources).map(([Key, source]) => {
      const spec = { Bucket: 'assets', Key, trueup: { source: { folder: tenant.root, ...source } } };
      return [Key, { type: 'Trueup::Asset::File', target: 'aws', spec }];
    });
    tenant.declare({ targets: { aws: { type: 'aws' } }, resources: Object.fromEntries(resources) }).env = bed.env;
    const said = await tenant.apply();
    expect(said.match(/a confined stack may not/g)).toHaveLength(3);
    expect((await bed.aws.s3('ListObjectsV2', { Bucket: 'assets' })).Contents?.map(({ Key }) => Key)).toEqual([
      'inside',
    ]);
    expect(tenant.hasMarker).toBe(false);
  });
});

describe('a confined stack on Control Plane', () => {
  it('applies with its own token, and asks for no login', async () => {
    const { env } = await startCpln();
    const tenant = Object.assign(new Tenant().write({ 'app.yaml': yamlOf(gvc()) }), { file: 'app.yaml' });
    tenant.env = { ...env, CPLN_TOKEN: undefined };
    expect(await tenant.apply()).toContain('may not use a login of cpln');
    tenant.env = env;
    expect(await tenant.apply()).toMatch(/^create /);
    expect(await tenant.apply()).toMatch(/^none /);
  });
});

describeWithGitHub('confined claims', () => {
  it('apply with their own token, and read no key file', async () => {
    const { env } = await startGitHub();
    const tenant = Object.assign(new Tenant().write({ 'claims/core.yaml': yamlOf(group('core')) }), { file: 'claims' });
    tenant.env = { ...env, GITHUB_APP_ID: '1', GITHUB_APP_PEM_FILE: '../private' };
    expect(await tenant.apply()).toContain('may not read a key file');
    tenant.env = env;
    expect(await tenant.apply()).toMatch(/^create /);
    expect(await tenant.apply()).toMatch(/^none /);
  });
});
