/** Ways of the API server that a small, quiet cluster seldom shows. */
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { create, SECRETS } from '../../src/controller/operator/objects.ts';
import { configMap, manifest, ManifestProject } from './declaring.ts';
import { apiIn, contextWith } from './loopback.ts';
import { QUOTA_CONFLICT, refuseWith, relayFor } from './relay.ts';

describe('an apply, whose body the server reads as YAML', () => {
  it.each([
    ['a next-line sign', 'one\u0085two'],
    ['separators of lines and paragraphs', 'one \u2028 two \u2029 three'],
    ['signs that YAML does not print', 'a\u007fb\u0080c\u009fd\ufffee\ufffff'],
    ['a byte order mark and an emoji', '\ufeffa\u{1f600}'],
  ])('keeps %s', async (_, text) => {
    const project = new ManifestProject();
    await project.deploy(configMap('app', { text }));
    expect((await project.get('configmap', 'app')).data).toEqual({ text });
    expect(await project.steps()).toEqual([]);
  });
});

describe('a create under a quota', () => {
  it.each([
    ['that others are using at the same moment', QUOTA_CONFLICT],
    [
      'whose use has not been counted yet',
      refuseWith(403, 'configmaps "app" is forbidden: status unknown for quota: team, resources: count/configmaps'),
    ],
  ])('%s is tried again', async (_, refuse) => {
    const project = new ManifestProject();
    const { meddlers } = await relayFor(project);
    meddlers.set(/^PATCH/, (...args) => (meddlers.clear(), refuse(...args)));
    await project.deploy(configMap('app'));
    expect([meddlers.size, await project.exists('configmap', 'app')]).toEqual([0, true]);
  });

  it("is tried again when it is the operator's own", async () => {
    const project = new ManifestProject();
    const { meddlers } = await relayFor(project);
    meddlers.set(/^POST/, (...args) => (meddlers.clear(), QUOTA_CONFLICT(...args)));
    const api = await apiIn(contextWith({ config: readFileSync(project.env.KUBECONFIG!, 'utf8') }));
    await create(
      api,
      { resource: SECRETS, namespace: project.namespace, name: 'own' },
      { metadata: { name: 'own' } },
      () => true,
    );
    expect([meddlers.size, await project.exists('secret', 'own')]).toEqual([0, true]);
  });

  it('is told from that of a quota which somebody else has made since the plan', async () => {
    const project = new ManifestProject();
    project.declare(manifest('v1', 'ResourceQuota', 'team', { spec: { hard: { pods: '1' } } }));
    const { output } = await project.applyAfter(() => project.kubectl('create', '--filename=k8s'));
    expect(output).toContain('created by somebody else since the plan');
  });
});

describe('an admission webhook', () => {
  it('that is not up yet is waited for, and changes nothing meanwhile', async () => {
    const project = new ManifestProject();
    const { namespace } = project;
    const hook = manifest('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', namespace, {
      webhooks: [
        {
          name: 'down.example.com',
          clientConfig: { service: { namespace, name: 'not-yet' } },
          rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'] }],
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
          sideEffects: 'None',
          admissionReviewVersions: ['v1'],
        },
      ],
    });
    project.write('hook.json', JSON.stringify(hook));
    await project.kubectl('create', '--filename=hook.json');
    const probe = () => project.kubectl('create', 'configmap', 'probe', '--dry-run=server').catch(String);
    await expect.poll(probe).toContain('failed calling webhook');

    const { meddlers } = await relayFor(project);
    let refusal = '';
    meddlers.set(/^PATCH/, async (response, ask) => {
      meddlers.clear();
      refusal = (await ask()).toString();
      await project.kubectl('delete', '--filename=hook.json');
      response.writeHead(JSON.parse(refusal).code).end(refusal);
    });
    await project.deploy(configMap('app'));
    expect(refusal).toContain('failed calling webhook');
    expect(await project.exists('configmap', 'app')).toBe(true);
  });

  it('that times out is not asked again', async () => {
    const project = new ManifestProject();
    const { meddlers, requests } = await relayFor(project);
    const message = 'Internal error occurred: failed calling webhook "a.example.com": context deadline exceeded';
    meddlers.set(/^PATCH/, refuseWith(500, message));
    project.declare(configMap('app'));
    expect((await project.run('apply', '--yes')).output).toContain(message);
    expect(requests.filter((line) => line.startsWith('PATCH'))).toHaveLength(1);
  });
});

describe('a list whose next page has expired', () => {
  it('is asked for in one piece by import', async () => {
    const project = new ManifestProject();
    await project.deploy(configMap('app'));
    for (const name of ['early', 'late']) await project.kubectl('create', 'configmap', name);
    const { meddlers } = await relayFor(project);
    meddlers.set(/continue=/, refuseWith(410, 'The provided continue parameter is too old'));
    meddlers.set(/configmaps\?limit=/, async (response, ask) => {
      const list = JSON.parse((await ask()).toString());
      response.end(JSON.stringify({ ...list, metadata: { continue: 'old' }, items: list.items.slice(0, 2) }));
    });
    await project.must('import', '--kind', 'configmap', '--yes');
    expect(project.read(`k8s/${project.namespace}/configmap-late.yaml`)).toContain('name: late');
  });

  it('leaves the rest to be read by name', async () => {
    const project = new ManifestProject();
    await project.deploy(...Array.from({ length: 13 }, (_, index) => configMap(`app-${index}`)));
    const { meddlers, requests } = await relayFor(project);
    meddlers.set(/continue=/, refuseWith(410, 'The provided continue parameter is too old'));
    meddlers.set(/configmaps\?limit=/, async (response, ask) => {
      const list = JSON.parse((await ask()).toString());
      response.end(JSON.stringify({ ...list, metadata: { continue: 'old' }, items: list.items.slice(0, 5) }));
    });
    expect(await project.steps()).toEqual([]);
    expect(requests.filter((line) => line.includes('/configmaps/app-'))).toHaveLength(8);
  });
});
