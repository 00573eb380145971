import { describe, expect, it } from 'vitest';
import { NOT_ATTEMPTED, UNRESOLVED } from '../../src/git/identity.ts';
import { BareRemote } from './remote.ts';
import { Files, openBranch, user } from './writing.ts';

const [alice, bob] = [user('alice'), user('bob')];

describe('a window', () => {
  it('holds one author and one target, with each object once, in first-seen order', async () => {
    const remote = new BareRemote();
    const { branch, files } = await openBranch(remote.url);
    files.offer('b', '1', alice);
    files.offer('a', '1', alice);
    files.offer('b', '2', alice);
    files.offer('a', '2', bob);
    new Files(branch).offer('c', '1', bob);
    files.offer('a', '3', UNRESOLVED);
    files.offer('a', '4', NOT_ATTEMPTED);
    await branch.close();

    expect(remote.log('%an/%cn: %s')).toEqual([
      'alice/Bot: b=2,a=1',
      'bob/Bot: a=2',
      'bob/Bot: c=1',
      'unknown (attribution unresolved)/Bot: a=3',
      'Bot/Bot: a=4',
    ]);
  });

  it('closes by itself after its quiet, and pushes no sooner than the interval allows', async () => {
    const remote = new BareRemote();
    const { branch, files } = await openBranch(remote.url, { windowMs: 20, pushIntervalMs: 600_000 });
    await branch.refresh();
    expect(await files.resync('none', '').then(() => files.resync('none', ''))).toEqual({ result: 'unchanged' });
    await expect.poll(() => remote.log()).toHaveLength(1);
    files.offer('a', '1');
    await expect.poll(() => branch.status().oldestUnpushed).toBeDefined();
    await branch.refresh();
    expect(remote.log()).toHaveLength(1);
  });

  it('of no length makes a commit of each change, and lifts the interval', async () => {
    const remote = new BareRemote();
    const { files } = await openBranch(remote.url, { windowMs: 0, pushIntervalMs: 600_000 });
    for (const text of ['1', '2']) files.offer('a', text);
    await expect.poll(() => remote.log('%s')).toEqual(['a=1', 'a=2']);
    files.offer('a', '3');
    await expect.poll(() => remote.log('%s')).toEqual(['a=1', 'a=2', 'a=3']);
  });

  it('closes at the byte cap, and before a resync', async () => {
    const remote = new BareRemote();
    const { branch, files } = await openBranch(remote.url, { budgetBytes: 1000 });
    files.offer('a', 'x'.repeat(500));
    files.offer('b', '1');
    await files.resync('c', '1');
    await branch.flush();
    expect(remote.log('%<(8,trunc)%s')).toEqual(['a=xxxx..', 'b=1     ', 'resync 1']);
  });

  it('that changes no file makes no commit, and a resync that does not starts no interval', async () => {
    const remote = new BareRemote({ a: '1\n' });
    const { branch, files } = await openBranch(remote.url, { windowMs: 1, pushIntervalMs: 600_000 });
    files.offer('a', '1');
    expect(await files.resync('a', '1')).toEqual({ result: 'unchanged' });
    expect(branch.status()).toMatchObject({ unpushedBytes: 0, oldestUnpushed: undefined });
    files.offer('a', '2');
    await expect.poll(() => remote.log('%s')).toEqual(['By a colleague', 'a=2']);
  });
});

describe('a commit request', () => {
  it("names and closes its submitter's window, and answers with the hash that was pushed", async () => {
    const remote = new BareRemote({ old: '' });
    const { branch, files } = await openBranch(remote.url);
    files.offer('a', '1', alice);
    await branch.refresh();
    remote.push({ other: '' });
    const message = '# as typed\n\nauthor x <x> 0 +0000\ndone';
    const outcome = await files.request(message, alice);

    expect(outcome).toEqual({ result: 'Committed', hash: remote.git('rev-parse', 'main') });
    expect(remote.log('%an %B').slice(1)).toEqual(['Colleague By a colleague\n', `alice ${message}\n`]);
  });

  it.each([
    [alice, bob, 'NoOpenWindow'],
    [alice, NOT_ATTEMPTED, 'NoOpenWindow'],
    [UNRESOLVED, alice, 'NoOpenWindow'],
    [NOT_ATTEMPTED, alice, 'NoOpenWindow'],
    [UNRESOLVED, NOT_ATTEMPTED, 'Committed'],
    [NOT_ATTEMPTED, NOT_ATTEMPTED, 'Committed'],
  ])('for a window of %j, by %j, is %s', async (author, submitter, result) => {
    const { files } = await openBranch(new BareRemote().url);
    files.offer('a', '1', author);
    expect(await files.request('mine', submitter)).toMatchObject({ result });
  });

  it('waits for changes that are still on their way, even where each would be a commit', async () => {
    const remote = new BareRemote();
    const { files } = await openBranch(remote.url, { windowMs: 0 });
    const answer = files.request('mine', alice, { delayMs: 600_000 });
    files.offer('a', '1', alice);
    files.offer('b', '1', alice);
    files.offer('c', '1', bob);
    expect((await answer).hash).toBe(remote.log('%H')[0]);
    expect(remote.git('show', '--format=%s', '--name-only', `${(await answer).hash}`)).toBe('mine\n\na\nb');
  });

  it('says why there is no commit, or makes an empty one that holds the message', async () => {
    const remote = new BareRemote({ a: '1\n' });
    const { files } = await openBranch(remote.url);
    files.offer('a', '1', alice);
    expect(await files.request('one', alice)).toEqual({ result: 'AlreadyPresent' });
    files.offer('a', '1', alice);
    const outcomes = [
      await files.request('two', alice, { commitEmpty: true }),
      await files.request('three', bob, { commitEmpty: true }),
    ];

    const [, second, third] = remote.log('%H');
    expect(outcomes).toEqual([
      { result: 'AlreadyPresent', hash: second },
      { result: 'NoOpenWindow', hash: third },
    ]);
    expect(remote.log().slice(1)).toEqual(['alice: two', 'bob: three']);
  });

  it('that was empty may change files once the remote has moved', async () => {
    const remote = new BareRemote({ a: '1\n' });
    const { branch, files } = await openBranch(remote.url);
    await branch.refresh();
    remote.push({ a: '2\n' });
    files.offer('a', '1', alice);
    expect(await files.request('mine', alice)).toMatchObject({ result: 'Committed' });
    expect(remote.read('a')).toBe('1\n');
  });

  it('can be withdrawn until it has been acted on', async () => {
    const remote = new BareRemote();
    const { branch, files } = await openBranch(remote.url);
    const [early, late] = [new AbortController(), new AbortController()];
    files.offer('a', '1', alice);
    const withdrawn = files.request('withdrawn', alice, { delayMs: 600_000, signal: early.signal });
    early.abort();
    expect(await withdrawn).toEqual({ result: 'Withdrawn' });
    const taken = files.request('taken', alice, { delayMs: 600_000, signal: late.signal });
    files.offer('b', '1', bob);
    late.abort();
    expect(await taken).toMatchObject({ result: 'Committed' });
    await branch.flush();
    expect(remote.log()).toEqual(['alice: taken', 'bob: b=1']);
  });
});

it('replaces a queued resync in place, unless a change for its scope has come since', async () => {
  const remote = new BareRemote();
  remote.setDown(true);
  const { branch, files } = await openBranch(remote.url, { windowMs: 0 });
  const answers = [files.resync('a', 'a large one')];
  files.offer('b', '1');
  answers.push(files.resync('a', '2'));
  expect(branch.status().queuedBytes).toBe(2);
  files.offer('a', '3');
  answers.push(files.resync('a', '4'));
  remote.setDown(false);

  expect((await Promise.all(answers)).map(({ result }) => result)).toEqual(['superseded', 'committed', 'committed']);
  await branch.flush();
  expect([remote.log('%s'), branch.status().queuedBytes]).toEqual([['resync 2', 'b=1', 'a=3', 'resync 4'], 0]);
});
