import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { examined } from '../cli/needs.ts';
import { bedAccess, ClusterProject } from './cluster.ts';
import { answer, kubeconfigText, serve } from './loopback.ts';

const objectOf = (kind: string, apiVersion = 'v1') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: app }\n`;

describe('doctor, on a cluster', () => {
  it('tells which rights the account lacks, and which kinds the cluster', async () => {
    const project = new ClusterProject({
      'k8s/map.yaml': objectOf('ConfigMap'),
      'k8s/secret.yaml': objectOf('Secret'),
    });
    const examine = () => examined(project, '-f', 'k8s');
    const rightsTo = (plural: string) => `credential rights to ${plural} in ${project.namespace}`;
    expect(await examine()).toMatchObject({ status: 0, lacks: [] });

    project.actAs('viewer');
    expect((await examine()).lacks).toEqual([`warning ${rightsTo('configmaps')}`, `missing ${rightsTo('secrets')}`]);

    project.remove('k8s/secret.yaml');
    expect((await examine()).status).toBe(0);
    project.write('k8s/gadget.yaml', objectOf('Gadget', 'doctor.example.com/v1'));
    expect((await examine()).lacks).toContain('missing target Gadget.doctor.example.com');
  });

  it('warns of a server that is too old', async () => {
    const project = new ClusterProject({ 'map.yaml': objectOf('ConfigMap') });
    const { server } = await serve(answer(200, { major: '1', minor: '23+' }));
    writeFileSync(project.kubeconfig, kubeconfigText({ server }));
    expect((await examined(project, '-f', 'map.yaml')).lacks).toContain('warning target Kubernetes 1.27');
  });

  it.each([{ token: 'expired' }, {}])('tells that %j is no account', async (user) => {
    const project = new ClusterProject({ 'map.yaml': objectOf('ConfigMap') });
    writeFileSync(project.kubeconfig, kubeconfigText(bedAccess().cluster, user));

    const { lacks } = await examined(project, '-f', 'map.yaml');

    expect(lacks).toEqual(['missing credential Kubernetes account', 'unchecked target cluster']);
  });
});
