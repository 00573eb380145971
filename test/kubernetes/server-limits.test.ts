/** Ways of the API server that a small, quiet cluster seldom shows. */
import { describe, expect, it } from 'vitest';
import { configMap, manifest, ManifestProject } from './declaring.ts';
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

  it('is told from that of a quota which somebody else has made since the plan', async () => {
    const project = new ManifestProject();
    project.declare(manifest('v1', 'ResourceQuota', 'team', { spec: { hard: { pods: '1' } } }));
    const { output } = await project.applyAfter(() => project.kubectl('create', '--filename=k8s'));
    expect(output).toContain('created by somebody else since the plan');
  });
});

describe('a list whose next page has expired', () => {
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
