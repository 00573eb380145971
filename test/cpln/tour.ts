import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { connectOrg } from '../../src/platforms/cpln/org.ts';
import { createContext } from '../../src/support/context.ts';
import { CplnProject, gvc, identity, secret, workload } from './project.ts';

/** Makes, changes and deletes objects with names of its own. */
export async function tour(env: Record<string, string | undefined>) {
  const name = `trueup-${randomBytes(4).toString('hex')}`;
  const project = new CplnProject();
  Object.assign(project.env, env);
  const policy = {
    kind: 'policy',
    name,
    targetKind: 'secret',
    targetLinks: [`//secret/${name}`],
    bindings: [{ permissions: ['reveal'], principalLinks: [`//gvc/${name}/identity/api`] }],
  };
  const declare = (...variables: object[]) =>
    project.declare(
      gvc(name),
      secret(name),
      identity('api', { gvc: name }),
      policy,
      workload(
        'api',
        { identityLink: '//identity/api' },
        { image: 'nginx:1.27', ports: [{ number: 80 }], env: variables },
        { gvc: name },
      ),
    );
  const target = { name: 'org', settings: {}, folder: '/', root: '/', stack: '' };
  const { api } = await connectOrg(target, createContext({ cwd: '/', env }));
  const path = `/org/${env.CPLN_ORG}/gvc/${name}/workload/api`;
  try {
    await declare({ name: 'DB', value: `cpln://secret/${name}.password` }).settle();
    policy.bindings = [{ ...policy.bindings[0]!, permissions: ['use'] }];
    expect((await declare().settle()).output).not.toContain('has not taken');
    const { id = null, version = null } = await api.get(path);
    await api.send('PATCH', path, { id, version, spec: { defaultOptions: { timeoutSeconds: 42 } } });
    expect((await project.json('drift')).changes).toMatchObject([
      { changedBy: expect.any(String), fields: [{ live: 42 }] },
    ]);
    await project.capture();
    expect([project.read('app.yaml'), await project.plan()]).toEqual([
      expect.stringContaining('timeoutSeconds: 42'),
      [],
    ]);
  } finally {
    await project.must('destroy', '--yes');
  }
}
