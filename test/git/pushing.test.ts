import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { filesAtCommit } from '../../src/git/commit-files.ts';
import { readSigningKey } from '../../src/git/signing-key.ts';
import { createContext } from '../../src/support/context.ts';
import { answer, serve } from '../kubernetes/loopback.ts';
import { scratchFolder } from '../scratch.ts';
import { BareRemote, GIT_ENV } from './remote.ts';
import { openBranch, user } from './writing.ts';
import { pathWithGit } from './wrapped-git.ts';

describe('a branch', () => {
  it('is unborn in an empty repository, and starts with a root commit', async () => {
    const remote = new BareRemote();
    const { branch, files } = await openBranch(remote.url);
    expect([await branch.refresh(), branch.status().tip]).toEqual([{ exists: false, hasMoved: false }, undefined]);
    files.offer('a "b"\nc', '1');
    await branch.flush();
    expect([remote.log('%P'), remote.names(), branch.status().tip]).toEqual([
      [''],
      ['a "b"\nc'],
      remote.git('rev-parse', 'main'),
    ]);
    remote.push({ b: '' });
    expect([await branch.refresh(), await branch.refresh()]).toEqual([
      { exists: true, hasMoved: true },
      { exists: true, hasMoved: false },
    ]);
  });

  it.each([
    [undefined, 'on-main'],
    ['other', 'on-other'],
  ])('that is not there starts from the parent %s', async (parent, file) => {
    const remote = new BareRemote({ 'on-main': '' });
    remote.push({ 'on-other': '' }, { branch: 'other' });
    const { branch, files } = await openBranch(remote.url, { branch: 'live/new', parent });
    await branch.refresh();
    expect(remote.has('live/new')).toBe(false);
    files.offer('a', '1');
    await branch.flush();
    expect([remote.names('live/new'), remote.log('%s', 'live/new')]).toEqual([
      ['a', file],
      ['By a colleague', 'a=1'],
    ]);
  });

  it('does not start from nothing if its parent is mistyped', async () => {
    const { branch } = await openBranch(new BareRemote({ a: '' }).url, { branch: 'new', parent: 'mian' });
    await expect(branch.flush()).rejects.toThrow('there is no branch mian');
  });

  it.each(['../a', '.git/config', 'x/.GIT/hooks/a', 'file/below', 'folder', ''])(
    'takes no file called %j',
    async (path) => {
      const remote = new BareRemote({ file: '', 'folder/a': '' });
      const { branch, files } = await openBranch(remote.url);
      files.offer('fine', '1');
      files.offer(path, '1');
      await branch.flush();
      expect([files.refusals.length, remote.names()]).toEqual([1, ['file', 'folder/a']]);
    },
  );
});

describe('after a rejected push', () => {
  it("the writes are redone on the colleague's commit, less those that are refused or empty there", async () => {
    const remote = new BareRemote({ old: '' });
    const { branch, files } = await openBranch(remote.url);
    await branch.refresh();
    const theirs = remote.push({ stop: '', b: '1\n' });
    for (const path of ['a', 'b', 'c']) files.offer(path, '1', user(path));
    await branch.flush();

    expect(remote.log('%an %P').at(-1)).toBe(`c ${theirs}`);
    expect([remote.names(), files.refusals]).toEqual([['b', 'c', 'old', 'stop'], ['stopped']]);
    expect(branch.status()).toMatchObject({ commits: 1, pushFailures: 0, unpushedBytes: 0 });
  });

  it('a commit that somebody took off the branch stays off', async () => {
    const remote = new BareRemote({ old: '' });
    remote.push({ leaked: '' });
    const { branch, files } = await openBranch(remote.url);
    await branch.refresh();
    remote.git('update-ref', 'refs/heads/main', 'main^');
    files.offer('a', '1');
    await branch.flush();
    expect(remote.names()).toEqual(['a', 'old']);
  });

  it('there are three attempts, and no commit of another is lost', async () => {
    const remote = new BareRemote({ old: '' });
    const meddle = `G="$GIT --git-dir=${remote.url} -c user.name=C -c user.email=c@example.com"
      if [ "$1" = push ] && [ ! -e $HERE/peace ]; then $G update-ref refs/heads/main $($G commit-tree -p main -m first main^{tree}); fi`;
    const { folder, env } = pathWithGit(meddle);
    const { branch, files } = await openBranch(remote.url, {}, env);
    files.offer('a', '1');
    await expect(branch.flush()).rejects.toThrow('cannot push');
    writeFileSync(join(folder, 'peace'), '');
    await branch.flush();
    expect(remote.log('%s')).toEqual(['By a colleague', 'first', 'first', 'first', 'a=1']);
  });
});

it('makes no second commit of a push that landed without saying so', async () => {
  const remote = new BareRemote({ old: '' });
  const { env } = pathWithGit('if [ "$1" = push ] && mkdir $HERE/once 2>/dev/null; then $GIT "$@"; exit 1; fi');
  const { branch, files } = await openBranch(remote.url, { windowMs: 600_000 }, env);
  files.offer('a', '1', user('one'));
  files.offer('a', '2', user('two'));
  await branch.flush();
  expect([remote.log('%s'), branch.status().commits]).toEqual([['By a colleague', 'a=1', 'a=2'], 2]);
});

it('keeps writes within the budget while the remote is down, and pushes them in order later', async () => {
  const remote = new BareRemote();
  const { branch, files, failures } = await openBranch(remote.url, { windowMs: 0, budgetBytes: 2000 });
  await branch.refresh();
  remote.setDown(true);
  const taken: string[] = [];
  for (let index = 0; files.offer(`f${index}`, 'x'.repeat(300)); index++) {
    taken.push(`f${index}`);
    await branch.flush().catch(() => {});
  }
  const { queuedBytes, unpushedBytes, oldestUnpushed, pushFailures } = branch.status();
  expect([queuedBytes, unpushedBytes < 2400, oldestUnpushed, pushFailures > 0]).toEqual([
    1800,
    true,
    expect.any(Date),
    true,
  ]);

  remote.setDown(false);
  await branch.flush();
  await branch.whenRoomy();
  expect(remote.log('%s').map((subject) => subject.split('=')[0])).toEqual(taken);
  expect(branch.status()).toMatchObject({
    queuedBytes: 0,
    unpushedBytes: 0,
    oldestUnpushed: undefined,
    failure: undefined,
  });
  expect(failures).toEqual([expect.stringContaining('cannot fetch'), undefined]);
});

it("shows a hook's refusal, and goes on once it is lifted", async () => {
  const remote = new BareRemote();
  remote.hook('pre-receive', 'echo the branch is frozen; exit 1');
  const { branch, files } = await openBranch(remote.url);
  files.offer('a', '1');
  await expect(branch.flush()).rejects.toThrow('the branch is frozen');
  remote.hook('pre-receive', '');
  await expect.poll(() => remote.names()).toEqual(['a']);
});

it('signs every commit, replayed ones too, with a key that it can generate', async () => {
  const folder = scratchFolder();
  const context = createContext({ cwd: folder, env: GIT_ENV });
  const key = await readSigningKey(join(folder, 'key'), context, { generate: true });
  expect(await readSigningKey(join(folder, 'key'), context, { generate: true })).toEqual(key);
  const remote = new BareRemote({ old: '' });
  const { branch, files } = await openBranch(remote.url, { signing: key.privateKey.trim().replaceAll('\n', '\r\n') });
  await branch.refresh();
  remote.push({ other: '' });
  for (const name of ['a', 'b']) files.offer(name, '1', user(name));
  await branch.flush();

  writeFileSync(join(folder, 'signers'), `noreply@trueup.invalid ${key.publicKey}\n`);
  remote.git('config', 'gpg.ssh.allowedSignersFile', join(folder, 'signers'));
  remote.git('verify-commit', 'main', 'main^');
  expect(remote.log('%G? %an')).toEqual(['N Colleague', 'N Colleague', 'G a', 'G b']);
  await expect(readSigningKey(join(folder, 'key.pub'), context)).rejects.toThrow('cannot sign');
});

it('keeps its clone small however long it runs, and leaves nothing behind, not even of a killed run', async () => {
  const [remote, TMPDIR] = [new BareRemote({ kept: 'text' }), scratchFolder({ 'trueup-git-killed/lock': '' })];
  mkdirSync(join(TMPDIR, 'other'));
  const { branch, files } = await openBranch(remote.url, { windowMs: 0 }, { TMPDIR });
  for (let index = 0; index < 103; index++) {
    files.offer('a', String(index));
    await branch.flush();
  }
  const clone = join(TMPDIR, readdirSync(TMPDIR).find((name) => name !== 'other') ?? '', 'clone');
  expect(readdirSync(join(clone, 'objects/pack')).length).toBeLessThan(20);
  expect(readFileSync(join(clone, 'shallow'), 'utf8').trim()).toBe(remote.git('rev-parse', 'main~3'));
  remote.push({ theirs: '' });
  files.offer('a', 'last');
  await branch.refresh(async (tree) => expect(String(await tree.read('kept'))).toBe('text'));
  await branch.close();
  expect([remote.log().length, readdirSync(TMPDIR)]).toEqual([106, ['other']]);
});

describe("the user's Git", () => {
  const older = (version: string) => pathWithGit(`[ "$1" != --version ] || exec echo git version ${version}`).env;

  it('is refused where it is too old to take credentials or a signing key', async () => {
    const overHttp = await openBranch(`${(await serve(answer(404))).server}/site.git`, {}, older('2.30.2'));
    await expect(overHttp.branch.flush()).rejects.toThrow('needs Git 2.31, and this is 2.30');
    const { branch, files } = await openBranch(new BareRemote().url, { signing: 'a key' }, older('2.33.8'));
    files.offer('a', '1');
    await expect(branch.flush()).rejects.toThrow('needs Git 2.34');
  });

  it('may make new repositories with another hash', async () => {
    const remote = new BareRemote({ a: '' });
    const { branch, files } = await openBranch(remote.url, {}, { GIT_DEFAULT_HASH: 'sha256' });
    files.offer('b', '1');
    await branch.flush();
    expect(remote.names()).toEqual(['a', 'b']);
  });

  it('finds the top of the checkout from within a hook', async () => {
    const cwd = scratchFolder({ 'stack/file': 'committed' });
    for (const command of ['init --quiet', 'add .', '-c user.name=a -c user.email=a@example.com commit -m a'])
      execFileSync('git', command.split(' '), { cwd, env: GIT_ENV });
    const context = createContext({ cwd, env: { ...GIT_ENV, GIT_DIR: join(cwd, '.git') } });
    const files = await filesAtCommit(context, join(cwd, 'stack'), 'HEAD');
    expect(await files.kind(join(cwd, 'stack/file'))).toBe('file');
  });
});
