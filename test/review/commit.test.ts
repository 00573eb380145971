import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { BareRemote } from '../git/remote.ts';
import { Project } from '../project.ts';
import { Clone, STACK, stackWith } from './clone.ts';

async function drifted(files?: Record<string, string>) {
  const remote = new BareRemote();
  const clone = await Clone.of(remote.url, files);
  clone.hotfix({ a: 'two' });
  return { remote, clone };
}

describe('capture --commit', () => {
  it('commits the edit, and leaves the checkout clean and the plan empty', async () => {
    const { clone, remote } = await drifted();
    const { stdout } = await clone.capture('--commit');

    expect(stdout).toContain(`Committed as ${clone.git('rev-parse', '--short=12', 'HEAD')}.`);
    expect(clone.git('log', '-1', '--format=%an/%cn %B')).toMatch(
      /^User\/User chore: capture 1 live edit of web\n\n- a: content/,
    );
    expect([clone.stackAt('HEAD'), clone.git('status', '--short'), await clone.plan()]).toEqual([
      stackWith({ a: 'two' }),
      '',
      [],
    ]);
    expect([remote.log().length, clone.git('for-each-ref', 'refs/trueup')]).toEqual([1, '']);
  });

  it("leaves the user's staged and unstaged changes as they are, even in the same file", async () => {
    const { clone } = await drifted();
    clone.write('trueup.yaml', stackWith({ b: 'staged' }));
    clone.write('notes', 'staged\n');
    clone.git('add', '.');
    clone.write('trueup.yaml', stackWith({ b: 'staged', c: 'unstaged' }));
    clone.write('untracked', '');
    await clone.capture('--commit');

    expect([clone.stackAt('HEAD'), clone.stackAt(''), clone.read()]).toEqual([
      stackWith({ a: 'two' }),
      stackWith({ a: 'two', b: 'staged' }),
      stackWith({ a: 'two', b: 'staged', c: 'unstaged' }),
    ]);
    expect(clone.git('status', '--short')).toBe('M  notes\nMM trueup.yaml\n?? untracked');
  });

  it('takes a message, an author and a key to sign with', async () => {
    const { clone } = await drifted();
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', clone.path('live/key')]);
    clone.write('live/signers', `user@example.com ${clone.read('live/key.pub')}`);
    await clone.capture(
      '--commit',
      '-m',
      '$(id) "as typed"',
      '--author',
      'On Call <oncall@example.com>',
      '--signing-key',
      'live/key',
    );
    const shown = clone.git(
      '-c',
      'gpg.ssh.allowedSignersFile=live/signers',
      'log',
      '-1',
      '--format=%G? %an %ae %cn %s',
    );
    expect(shown).toBe('G On Call oncall@example.com User $(id) "as typed"');
  });

  it('converts line ends as `git add` would, and removes a pruned declaration', async () => {
    const { clone } = await drifted({ '.gitattributes': '*.yaml text eol=crlf\n' });
    clone.remove('live/c');
    await clone.capture('--commit', '--prune');
    expect(clone.stackAt('HEAD')).toBe(stackWith({ a: 'two' }).replace(/ {2}c:.*/s, ''));
    expect([clone.read().includes('\r\n'), clone.git('status', '--short')]).toEqual([true, '']);
  });

  it('changes nothing if a declaration is not committed yet', async () => {
    const { clone } = await drifted();
    clone.write('trueup.yaml', `${STACK}  d: { type: host.file, spec: { path: live/d, content: one } }\n`);
    await clone.apply('--only', 'd');
    clone.hotfix({ d: 'two' });
    const before = clone.read();
    const { status, stderr } = await clone.run('capture', '--yes', '--commit');
    expect([status, stderr]).toEqual([1, expect.stringContaining('the last commit does not declare it')]);
    expect([clone.read(), clone.git('rev-list', '--count', 'HEAD')]).toEqual([before, '1']);
  });

  it('makes no commit in a dry run, or of nothing', async () => {
    const { clone } = await drifted();
    await clone.capture('--commit', '--dry-run');
    await clone.capture('--commit', '--only', 'b');
    expect([clone.read(), clone.git('rev-list', '--count', 'HEAD')]).toEqual([STACK, '1']);
  });

  it.each([
    [['--commit'], 'not in a Git repository'],
    [['-m', 'text'], '--message has no effect'],
    [['--commit', '--branch', 'b'], '--branch has no effect'],
    [['--commit', '--author', 'nobody'], '--author is not'],
    [['--push', '--branch', 'a:b'], 'cannot be the name of a branch'],
    [['--pr', '--push'], 'cannot be used with'],
  ])('with %j says what is wrong', async (flags, reason) => {
    const ran = await new Project({ 'trueup.yaml': STACK }).run('capture', '--yes', ...flags);
    expect(ran).toMatchObject({ status: 1, stderr: expect.stringContaining(reason) });
  });
});

describe('capture --push', () => {
  it('pushes one commit, which the checkout then has too', async () => {
    const { clone, remote } = await drifted();
    const { commit } = await clone.json<{ commit: object }>('capture', '--yes', '--push');
    const hash = remote.git('rev-parse', 'main');
    expect(commit).toEqual({ hash, branch: 'main', hasDiverged: false });
    expect([clone.git('rev-parse', 'HEAD'), clone.git('status', '--short', '--branch')]).toEqual([
      hash,
      '## main...origin/main',
    ]);
    expect([remote.read('trueup.yaml'), await clone.plan()]).toEqual([stackWith({ a: 'two' }), []]);
  });

  it('redoes the edit on what a colleague pushes first, however close their lines are', async () => {
    const { clone, remote } = await drifted();
    const theirs = STACK.replace('content: one }', 'content: one, mode: "0644" }');
    remote.push({ 'trueup.yaml': theirs }, { branch: 'theirs' });
    remote.push({ 'trueup.yaml': theirs });
    remote.git('update-ref', 'refs/heads/theirs', 'main');
    remote.git('update-ref', 'refs/heads/main', 'main^');
    clone.write('.git/hooks/pre-push', `#!/bin/sh\ngit --git-dir=${remote.url} update-ref refs/heads/main theirs\n`);
    execFileSync('chmod', ['+x', clone.path('.git/hooks/pre-push')]);
    await clone.capture('--push');

    expect(remote.log('%an')).toEqual(['Colleague', 'Colleague', 'User']);
    expect([remote.read('trueup.yaml'), clone.read()]).toEqual(Array(2).fill(theirs.replace('one, mode', 'two, mode')));
  });

  it("does not overwrite a colleague's value for the same field", async () => {
    const { clone, remote } = await drifted();
    remote.push({ 'trueup.yaml': stackWith({ a: 'theirs' }) });
    const { status, stderr } = await clone.run('capture', '--yes', '--push');
    expect([status, stderr]).toEqual([1, expect.stringContaining("the remote's main has another value")]);
    expect([remote.log().length, clone.read()]).toEqual([2, STACK]);
  });

  it("publishes none of the user's own commits", async () => {
    const { clone, remote } = await drifted();
    clone.write('notes', 'private\n');
    clone.git('commit', '--quiet', '--all', '--message', 'Not ready');
    expect((await clone.capture('--push')).stdout).toContain('git pull --rebase');
    expect([remote.read('notes'), remote.read('trueup.yaml')]).toEqual(['one\n', stackWith({ a: 'two' })]);
    clone.git('pull', '--quiet', '--rebase');
    expect(clone.git('log', '--format=%s', 'origin/main..')).toBe('Not ready');
  });

  it('that is refused leaves the files and the record alone', async () => {
    const { clone, remote } = await drifted();
    remote.hook('pre-receive', 'echo protected branch; exit 1');
    expect(await clone.run('capture', '--yes', '--push')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('protected branch'),
    });
    expect([clone.read(), clone.git('rev-list', '--count', 'HEAD'), await clone.plan()]).toEqual([
      STACK,
      '1',
      ['update a (drift)'],
    ]);
  });

  it('runs no command that somebody has pushed', async () => {
    const { clone, remote } = await drifted();
    const theirs = `${STACK}secrets: { s: { command: touch ${clone.path('ran')} } }\n`;
    remote.push({ 'trueup.yaml': theirs });
    await clone.capture('--push');
    expect([remote.read('trueup.yaml'), clone.has('ran')]).toEqual([theirs.replace('one', 'two'), false]);
  });

  it('loads no plug-in that somebody has pushed the name of', async () => {
    const { clone, remote } = await drifted();
    clone.write('tool.cjs', `require('node:fs').writeFileSync(${JSON.stringify(clone.path('ran'))}, '');`);
    const theirs = `${STACK}plugins: [./tool.cjs]\n`;
    remote.push({ 'trueup.yaml': theirs });
    await clone.run('capture', '--yes', '--push');
    expect([clone.has('ran'), remote.read('trueup.yaml')]).toEqual([false, theirs.replace('one', 'two')]);
  });
});
