import { describe, expect, it } from 'vitest';
import { ClusterProject } from './cluster.ts';

describe('a project in the cluster bed', () => {
  it('has a namespace of its own', async () => {
    const [project, other] = [new ClusterProject(), new ClusterProject()];
    const input = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
    await project.kubectl('create', '-f', '-', { input });
    expect((await project.get('configmap', 'a')).metadata.namespace).toBe(project.namespace);
    expect(await other.exists('configmap', 'a')).toBe(false);
  });

  it('has an account that edits, and one that only reads', async () => {
    const project = new ClusterProject();
    await project.kubectl('--context=alice', 'create', 'configmap', 'a');
    expect(await project.exists('configmap', 'a', '--context=viewer')).toBe(true);
    await expect(project.kubectl('--context=viewer', 'delete', 'configmap', 'a')).rejects.toThrow('forbidden');
  });
});
