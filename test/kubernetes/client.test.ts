import { describe, expect, it, onTestFinished } from 'vitest';
import type { Api } from '../../src/platforms/kubernetes/client/api.ts';
import { createContext } from '../../src/support/context.ts';
import { bedAccess, ClusterProject } from './cluster.ts';
import { apiFor, apiIn } from './loopback.ts';

const apiOf = ({ folder, env }: ClusterProject) => apiIn(createContext({ cwd: folder, env }));
const configMaps = ({ namespace }: Api) => `/api/v1/namespaces/${namespace}/configmaps`;

describe('requests', () => {
  it('apply an object, with exact integers and the warnings', async () => {
    const project = new ClusterProject();
    const api = await apiOf(project);
    const spec = { terminationGracePeriodSeconds: 2n ** 53n + 1n, containers: [{ name: 'a', image: 'a' }] };
    const path = `/api/v1/namespaces/${api.namespace}/podtemplates`;
    const object = { apiVersion: 'v1', kind: 'PodTemplate', metadata: { name: 'a' }, template: { spec } };
    const created = await api.request({ method: 'POST', path, body: { ...object, größe: 1 } });
    expect(created.warnings).toEqual(['unknown field "größe"']);
    const contentType = 'application/apply-patch+yaml';
    const query = { fieldManager: 'test' };
    const { body } = await api.request({ method: 'PATCH', path: `${path}/a`, query, contentType, body: object });
    expect(body).toMatchObject(object);
    expect(await project.kubectl('get', 'podtemplate', 'a', '--output=json')).toContain(': 9007199254740993');
  });

  it("throw the server's own refusal", async () => {
    const project = new ClusterProject();
    project.actAs('viewer');
    const api = await apiOf(project);
    await expect(api.request({ path: `${configMaps(api)}/a` })).rejects.toMatchObject({
      status: 404,
      message: 'configmaps "a" not found',
      body: { reason: 'NotFound' },
    });
    await expect(api.request({ method: 'POST', path: configMaps(api), body: {} })).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining('User "viewer" cannot create'),
    });
  });
});

describe('discovery', () => {
  it('describes a kind, and never its subresource', async () => {
    const { discovery } = await apiOf(new ClusterProject());
    expect(await discovery.resource('apps', 'v1', 'Deployment')).toEqual({
      group: 'apps',
      version: 'v1',
      kind: 'Deployment',
      plural: 'deployments',
      shortNames: ['deploy'],
      isNamespaced: true,
      verbs: expect.arrayContaining(['list', 'patch']),
    });
    expect(await discovery.resource('apps', 'v1', 'Scale')).toBeUndefined();
    expect(await discovery.versionsOf('', 'Namespace')).toMatchObject([{ version: 'v1', isNamespaced: false }]);
    const autoscalers = await discovery.versionsOf('autoscaling', 'HorizontalPodAutoscaler');
    expect(autoscalers.map(({ version }) => version)).toEqual(['v2', 'v1']);
  });

  it.each([
    ['policy', 'v1beta1'],
    ['extensions', 'v1beta1'],
    ['none.example.test', 'v1'],
    ['', 'v2'],
    ['', 'apps'],
  ])('knows that "%s" has no %s', async (group, version) => {
    const { cluster, user } = bedAccess('viewer');
    expect(await (await apiFor(cluster, user)).discovery.resource(group, version, 'Thing')).toBeUndefined();
  });

  it('does not take a wrong URL for a cluster that serves nothing', async () => {
    const { cluster, user } = bedAccess();
    const { discovery } = await apiFor({ ...cluster, server: `${cluster.server}/wrong` }, user);
    await expect(discovery.resource('', 'v1', 'ConfigMap')).rejects.toThrow('cannot tell');
  });

  it('sees a new kind once it has forgotten the group', async () => {
    const project = new ClusterProject();
    const { discovery } = await apiOf(project);
    const group = `${project.namespace}.example.test`;
    expect(await discovery.versionsOf(group, 'Widget')).toEqual([]);
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const spec = { group, scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions };
    const metadata = { name: `widgets.${group}` };
    const definition = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata, spec };
    await project.kubectl('create', '-f', '-', { input: JSON.stringify(definition) });
    const askAgain = () => {
      discovery.forget(group);
      return discovery.versionsOf(group, 'Widget');
    };
    await expect.poll(askAgain).toMatchObject([{ plural: 'widgets' }]);
  });

  it('fails only for the kinds of an aggregated API that is down', async () => {
    const project = new ClusterProject();
    const group = `${project.namespace}.example.test`;
    const service = { namespace: project.namespace, name: 'missing' };
    const spec = { group, version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, service };
    const metadata = { name: `v1.${group}` };
    const input = JSON.stringify({ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', metadata, spec });
    await project.kubectl('create', '-f', '-', { input });
    // While it is there, no namespace can finish being deleted.
    onTestFinished(async () => {
      await project.kubectl('delete', 'apiservice', metadata.name);
    });
    await project.kubectl('wait', '--for=condition=Available=False', 'apiservice', metadata.name);

    const { discovery } = await apiOf(project);
    await expect(discovery.resource(group, 'v1', 'Thing')).rejects.toThrow(`cannot tell what ${group}/v1 serves`);
    const { resources, failed } = await discovery.all();
    expect(failed.get(group)).toContain('503');
    expect(resources.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['ConfigMap', 'Deployment']));
  });
});
