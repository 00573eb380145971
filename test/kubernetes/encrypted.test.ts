import { describe, expect, it } from 'vitest';
import { GIT_ENV, git } from '../git/remote.ts';
import { AgeKey, lacksSops } from '../sops/sops.ts';
import { ClusterProject } from './cluster.ts';

const key = await AgeKey.generate();
const [OLD, NEW] = ['old-password-1234', 'new-password-5678'];
const base64 = (text: string) => Buffer.from(text).toString('base64');
const secret = (name: string, body: string) => `apiVersion: v1\nkind: Secret\nmetadata:\n    name: ${name}\n${body}\n`;
const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { a: b }\n';

function projectWith(files: Record<string, string>) {
  const project = new ClusterProject(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`k8s/${name}`, text])),
  );
  project.env.SOPS_AGE_KEY = key.identity;
  return project;
}

const setLive = (project: ClusterProject, data: object) =>
  project.kubectl('patch', 'secret', 'db', '--patch', JSON.stringify({ data }));

describe.skipIf(lacksSops())('an encrypted manifest', () => {
  it.each([
    ['stringData', {}, (value: string) => value],
    ['data', {}, base64],
    ['stringData', { 'kustomization.yaml': 'resources: [db.sops.yaml]\n' }, (value: string) => value],
  ])('with %s beside %j is applied, and captured without a clear value', async (field, others, spell) => {
    const text = (password: string, more = '') =>
      secret('db', `${field}:\n    user: ${spell('admin')}\n    password: ${spell(password)}${more}`);
    const project = projectWith({ 'db.sops.yaml': key.encryptManifest(text(OLD)), ...others });
    const applied = await project.apply('-f', 'k8s');
    expect((await project.get('secret', 'db')).data).toEqual({ user: base64('admin'), password: base64(OLD) });
    expect(await project.plan('-f', 'k8s')).toEqual([]);

    const userLine = /^ +user: .*/m.exec(project.read('k8s/db.sops.yaml'))?.[0] ?? '?';
    await setLive(project, { password: base64(NEW), added: base64('third-value-90') });
    const captured = await project.capture('-f', 'k8s');
    const file = project.read('k8s/db.sops.yaml');
    expect(key.decrypt(file)).toBe(text(NEW, `\n    added: ${spell('third-value-90')}`));
    expect(file).toContain(userLine);
    expect(await project.plan('-f', 'k8s')).toEqual([]);
    const seen = applied.output + captured.output + file;
    expect([OLD, NEW, base64(OLD), base64(NEW)].filter((value) => seen.includes(value))).toEqual([]);
  });

  it('is committed with the very bytes that the checkout gets', async () => {
    const project = projectWith({ 'db.yaml': key.encryptManifest(secret('db', `stringData: { p: ${OLD} }`)) });
    Object.assign(project.env, GIT_ENV);
    await project.apply('-f', 'k8s');
    for (const args of [
      ['init', '-q'],
      ['add', 'k8s'],
      ['commit', '-qm', 'Start'],
    ])
      git(project.folder, ...args);
    await setLive(project, { p: base64(NEW) });
    await project.capture('-f', 'k8s', '--commit');
    expect(key.decrypt(git(project.folder, 'show', 'HEAD:k8s/db.yaml'))).toContain(NEW);
    expect(git(project.folder, 'status', '--short', 'k8s')).toBe('');
  });

  it('that is encrypted whole keeps its values secret, whatever its kind', async () => {
    const project = projectWith({ 'all.yaml': key.encrypt(SETTINGS.replace('a: b', `a: ${OLD}`)) });
    const { output } = await project.apply('-f', 'k8s');
    await project.kubectl('patch', 'configmap', 'settings', '--patch', JSON.stringify({ data: { a: NEW } }));
    const shown =
      output + (await project.run('plan', '-f', 'k8s')).output + (await project.capture('-f', 'k8s')).output;
    expect(shown).not.toMatch(/password-/);
    expect(key.decrypt(project.read('k8s/all.yaml'))).toContain(NEW);
  });

  it('keeps a valid MAC when a label is captured, and when another document is pruned', async () => {
    const both = `${secret('gone', 'stringData: { a: b }')}---\n${secret('db', `stringData: { password: ${OLD} }`)}`;
    const project = projectWith({ 'db.sops.yaml': key.encryptManifest(both) });
    await project.apply('-f', 'k8s');
    await project.kubectl('label', 'secret', 'db', 'team=web');
    await project.kubectl('delete', 'secret', 'gone');
    await project.capture('-f', 'k8s', '--prune');
    expect(key.decrypt(project.read('k8s/db.sops.yaml'))).toBe(
      secret('db', `    labels:\n        team: web\nstringData:\n    password: ${OLD}`),
    );
  });

  it('without its key blocks only its own object, which is left alone', async () => {
    const project = projectWith({ 'db.sops.yaml': key.encryptManifest(secret('db', `stringData: { p: ${OLD} }`)) });
    await project.apply('-f', 'k8s');
    project.write('k8s/settings.yaml', SETTINGS);
    delete project.env.SOPS_AGE_KEY;
    await project.must('validate', '-f', 'k8s');
    const { status, output } = await project.run('apply', '--yes', '-f', 'k8s');
    expect([status, output]).toEqual([1, expect.stringContaining('there is no age key')]);
    expect(await project.exists('configmap', 'settings')).toBe(true);
    expect((await project.get('secret', 'db')).data).toEqual({ p: base64(OLD) });
  });

  it.each([
    [
      () => ({ 'db.yaml': key.encryptManifest(secret('a', 'stringData: { p: q }')).replace('name: a', 'name: db') }),
      'MAC',
    ],
    [
      () => ({ 'kustomization.yaml': 'secretGenerator: [{ name: db, files: [v] }]\n', v: key.encrypt('a: b\n') }),
      'a secretGenerator reads it',
    ],
  ])('is refused where it would apply the wrong values (%#)', async (files, reason) => {
    const { status, output } = await projectWith(files()).run('apply', '--yes', '-f', 'k8s');
    expect([status, output]).toEqual([1, expect.stringContaining(reason)]);
  });
});
