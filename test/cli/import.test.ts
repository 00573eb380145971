import { execFileSync } from 'node:child_process';
import { chmodSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';

const STACK = `# The shop's server.
version: 1
resources:
  motd:   # stays as it is
    type: host.file
    spec: { path: motd, content: hello }
`;

async function projectWith(files: Record<string, string | Uint8Array>, stack = STACK) {
  const project = new Project({ 'trueup.yaml': stack, ...files });
  for (const name of Object.keys(files)) chmodSync(project.path(name), 0o644);
  await project.apply();
  return project;
}

const importing = (project: Project, ...args: string[]) => project.run('import', '--yes', ...args);

describe('import of paths', () => {
  it('appends a folder with all in it, after which the plan is empty and nothing is ever deleted', async () => {
    const project = await projectWith({ 'etc/app.conf': 'port = 80\n', 'etc/deep/é x.txt': '' });
    symlinkSync('app.conf', project.path('etc/current'));

    await project.must('import', '--yes', '--path', 'etc');

    expect(project.read().startsWith(STACK)).toBe(true);
    const { resources } = await project.json<{ resources: { address: string; type: string }[] }>('render');
    expect(resources.map(({ address, type }) => `${type} ${address}`).toSorted()).toEqual([
      'host.directory etc',
      'host.directory etc-deep',
      'host.file etc-app-conf',
      'host.file etc-deep-e-x-txt',
      'host.file motd',
      'host.symlink etc-current',
    ]);
    expect(await project.plan()).toEqual([]);
    await project.must('destroy', '--yes');
    expect([project.has('motd'), project.read('etc/current')]).toEqual([false, 'port = 80\n']);
  });

  it.each<[string, string | Uint8Array, boolean]>([
    ['an expression', 'a = ${{ params.x }} $${{ y }}\n', false],
    ['odd spacing', '  lead\n\ttab \n\n\n', false],
    ['no last line break', 'yes', false],
    ['CRLF', 'a\r\nb\r\n', true],
    ['a byte order mark', '\uFEFFa\n', true],
    ['bytes that are no text', Uint8Array.of(0, 255, 254, 10), true],
    ['much text', 'a line\n'.repeat(5000), true],
  ])('can make a file with %s again, byte for byte', async (_, content, isApart) => {
    const project = await projectWith({ 'data.txt': content });
    const sum = () => execFileSync('cksum', [project.path('data.txt')]).toString();
    const before = sum();

    await project.must('import', '--yes', '--path', 'data.txt');
    project.remove('data.txt');
    await project.apply();

    expect([sum(), project.has('files/data.txt')]).toEqual([before, isApart]);
  });

  it.each([
    ['no resources', 'version: 1\n'],
    ['an empty map', 'version: 1\nresources: {}\noutputs: { a: 1 }\n'],
    ['an empty key', 'version: 1\nresources:\n'],
    ['CRLF and no last line break', STACK.trimEnd().replaceAll('\n', '\r\n')],
    ['a resource of the same id', STACK.replace('motd: ', 'a: ')],
  ])('adds to a stack file with %s', async (_, stack) => {
    const project = await projectWith({ a: 'one\ntwo\n' }, stack);

    await project.must('import', '--yes', '--path', 'a');

    expect(await project.plan()).toEqual([]);
    project.remove('a');
    await project.apply();
    expect(project.read('a')).toBe('one\ntwo\n');
  });

  it('keeps an imported object whatever the defaults say', async () => {
    const project = await projectWith({ a: 'x' }, `${STACK}defaults: { onRemove: delete }\n`);
    await project.must('import', '--yes', '--path', 'a');
    await project.must('destroy', '--yes');
    expect(project.has('a')).toBe(true);
  });

  it('leaves out what is declared, so that a second import changes nothing', async () => {
    const project = await projectWith({ a: 'x' });
    await project.must('import', '--yes', '--path', 'a', '--path', './a', '--path', 'motd');
    const once = project.read();

    const again = await project.json('import', '--yes', '--path', 'a');

    expect(again).toMatchObject({ status: 'nothing', leftOut: [{ what: './a', reason: 'declared already' }] });
    expect([project.read(), once.match(/type:/g)?.length]).toEqual([once, 2]);
  });

  it('writes nothing in a dry run, or without leave', async () => {
    const project = await projectWith({ a: Uint8Array.of(0) });
    const statuses = [
      (await project.run('import', '--dry-run', '--path', 'a')).status,
      (await project.run('import', '--path', 'a')).status,
    ];
    expect([statuses, project.read(), project.has('files')]).toEqual([[0, 1], STACK, false]);
  });

  it('imports the rest when one is missing, and exits with 1', async () => {
    const project = await projectWith({ a: 'x' });
    const { status, output } = await importing(project, '--path', 'a', '--path', 'nothing');
    expect([status, output]).toEqual([1, expect.stringContaining('it does not exist')]);
    expect(project.read()).toContain('path: ./a');
  });

  it('never declares the stack file or the state, though they lie in the folder', async () => {
    const project = await projectWith({ a: 'x' });
    const { output } = await importing(project, '--path', '.');
    expect(output).toContain('it is the stack file itself');
    expect(project.read()).not.toMatch(/\.trueup|trueup\.yaml/);
    expect(await project.plan()).toEqual([]);
  });

  it('refuses a folder of too many entries', async () => {
    const project = await projectWith(Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`many/${n}`, ''])));
    const { status, output } = await importing(project, '--path', 'many');
    expect([status, output, project.read()]).toEqual([1, expect.stringContaining('more than 1000 entries'), STACK]);
  });

  it('refuses a folder that is one byte past 256 MiB', async () => {
    const project = await projectWith({ 'big/a': '', 'big/b': 'x' });
    truncateSync(project.path('big/a'), 256 * 2 ** 20);
    const { status, output } = await importing(project, '--path', 'big');
    expect([status, output, project.read()]).toEqual([1, expect.stringContaining('more than 256 MiB'), STACK]);
  });

  it.each([
    [['--target', 'local'], 'needs to be told which objects'],
    [['--kind', 'pakage', '--name', 'a'], 'package'],
    [['--kind', 'group'], '--kind and --name go together'],
    [['--path', 'a', '--target', 'lokal'], 'local'],
    [['--path', 'a', '--namespace', 'a'], 'a host has no namespaces'],
    [['--path', ''], 'cannot be empty'],
  ])('explains %j', async (args, explanation) => {
    const { status, stderr } = await importing(await projectWith({ a: 'x' }), ...args);
    expect([status, stderr]).toEqual([1, expect.stringContaining(explanation)]);
  });
});

describe('import of what may be secret', () => {
  const PASSWORD = 'k9Qz7-Lw2x-Tt41';

  it.each([
    ['text that looks like a credential', 'db.conf', `password = ${PASSWORD}\n`, 0o644],
    ['a command with a password', 'job.sh', `mysqldump -u root -p${PASSWORD} shop\n`, 0o644],
    ["a credentials file's name", 'site.key', PASSWORD, 0o644],
    ['a file that only its owner may read', 'token', PASSWORD, 0o600],
  ])('needs --allow-sensitive for %s', async (_, name, content, mode) => {
    const project = await projectWith({ [name]: content });
    chmodSync(project.path(name), mode);

    const { status, output } = await importing(project, '--path', name);

    expect([status, output, project.read()]).toEqual([1, expect.stringContaining('--allow-sensitive'), STACK]);
    expect(output).not.toContain(PASSWORD);
    await project.must('import', '--yes', '--allow-sensitive', '--path', name);
    expect(await project.plan()).toEqual([]);
  });

  it('keeps a private file out of the stack file, in a copy that is as private', async () => {
    const project = await projectWith({ token: PASSWORD });
    chmodSync(project.path('token'), 0o600);
    await project.must('import', '--yes', '--allow-sensitive', '--path', 'token');
    expect(project.read()).not.toContain(PASSWORD);
    expect([project.read('files/token'), statSync(project.path('files/token')).mode & 0o777]).toEqual([
      PASSWORD,
      0o600,
    ]);
  });

  it("never writes one of the stack's secrets", async () => {
    const stack = `${STACK}secrets: { db: { env: DB } }\n`;
    const project = new Project({ 'trueup.yaml': stack, a: `use ${PASSWORD}\n` });
    project.env.DB = PASSWORD;

    const { status, output } = await importing(project, '--allow-sensitive', '--path', 'a');

    expect([status, output, project.read()]).toEqual([1, expect.stringContaining('holds a secret'), stack]);
    expect(output).not.toContain(PASSWORD);
  });
});
