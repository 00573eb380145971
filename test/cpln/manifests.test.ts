import { describe, expect, it } from 'vitest';
import type { Json } from '../github/stand-in/description.ts';
import { CplnProject, gvc, identity, secret, yamlOf } from './project.ts';

const exported = {
  ...identity(),
  id: 'a1',
  version: 3,
  created: '2026-01-01',
  links: [{ rel: 'gvc', href: '/org/acme/gvc/prod' }],
  status: {},
};

function projectWith(file: string, text: string) {
  const project = new CplnProject({ [file]: text });
  project.file = file.split('/')[0];
  return project;
}

describe('manifests', () => {
  it.each([
    ['a.yaml', yamlOf(gvc(), exported)],
    ['a.yaml', yamlOf([gvc(), exported])],
    ['a.yaml', yamlOf({ kind: 'list', itemKind: 'gvc', items: [gvc(), exported] })],
    ['a.yaml', `\uFEFF# Ours\n---\n${yamlOf(gvc(), exported)}---\n`.replaceAll('\n', '\r\n')],
    ['a.json', JSON.stringify([gvc(), exported])],
    ['a.json', JSON.stringify({ kind: 'queryresult', items: [gvc(), exported] }, undefined, 2)],
    ['a.json', JSON.stringify([gvc(), { ...exported, tags: { apiVersion: 'v1' } }], undefined, 2)],
    ['folder/a.yaml', yamlOf(gvc(), { ...exported, description: '{"apiVersion": "v1", "kind": "Config"}\n' })],
    ['folder/deep/a.yml', yamlOf(gvc(), exported)],
  ])('are detected in %s: %j', async (file, text) => {
    const { resources } = await projectWith(file, text).json<Json>('render');
    expect(resources.map(({ address }: Json) => address)).toEqual(['gvc[prod]@org', 'identity[prod/api]@org']);
  });

  it.each([
    [{ kind: 'worklaod', name: 'a' }, 1, 'Did you mean "workload"'],
    [{ kind: 'quota', name: 'a' }, 1, 'cannot be written'],
    [{ kind: 'secret' }, 1, 'needs "name"'],
    [{ name: 'a' }, 1, 'needs "kind"'],
    [{ kind: 'gvc', name: 'a', spce: {} }, 3, 'Did you mean "spec"'],
    [{ kind: 'workload', name: 'a'.repeat(50) }, 2, 'at most 49'],
    [{ kind: 'gvc', name: '../secret' }, 2, 'no space or slash'],
    [{ kind: 'gvc', name: '**api**' }, 2, 'nor another sign'],
    [{ kind: 'gvc', name: 'a\0b' }, 2, 'nor another sign'],
    [{ kind: 'secret', name: 'a', sops: {} }, 3, 'SOPS'],
    [secret(), 1, 'declared twice'],
  ])('with %j are refused at its line', async (document, line, message) => {
    const { status, stderr } = await projectWith('a.yaml', yamlOf(secret(), document)).run('validate');
    expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(stderr).toContain(`a.yaml:${6 + line}:1: error`);
  });

  it('with a kind in capitals are told so', async () => {
    const { stderr } = await projectWith('a.json', JSON.stringify({ ...gvc(), kind: 'Gvc' })).run('validate');
    expect(stderr).toContain('Control Plane has no kind "Gvc"');
  });

  it("leave the operator's resources to Kubernetes", async () => {
    const project = projectWith(
      'a.yaml',
      yamlOf({ apiVersion: 'cpln.io/v1', kind: 'gvc', metadata: { name: 'prod' } }),
    );
    expect((await project.json<Json>('render')).resources).toMatchObject([{ type: 'kubernetes.object' }]);
  });
});
