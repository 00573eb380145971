import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { type Gitea, lacksGitea, startGitea } from '../git/gitea.ts';
import { git, pushAsColleague } from '../git/remote.ts';
import { Project } from '../project.ts';
import { file, job, note } from '../toy/project.ts';
import { Bed, definitionOf, folderSource, gitSource, stackFile } from './bed.ts';
import { HOUR, MINUTE } from './clock.ts';

const source = (bed: Bed) => `${bed.remote.git('show', 'main:trueup.yaml')}\n`;
const noteA = (onDrift: string, text = 'one', title = 'one') => ({ a: note('a', { text, title }, { onDrift }) });

describe('drift', () => {
  it('is reported as source, record and live, with the diff that capture would make', async () => {
    const bed = await Bed.serving(noteA('report'));
    bed.edit('a', { text: 'live' });
    await bed.advance(MINUTE);
    const { edition } = bed.status();
    await bed.advance(MINUTE);
    expect(bed.status()).toMatchObject({ health: 'drifted', edition });
    expect(bed.resource('a').change?.fields).toMatchObject([
      { path: 'text', declared: 'one', recorded: 'one', live: 'live' },
    ]);
    const { files } = await bed.controller.previewCapture('shop');
    expect(files).toMatchObject([
      { file: 'trueup.yaml', hunks: [{ lines: expect.arrayContaining(['+      text: live']) }] },
    ]);
    expect([bed.cloud.writes, bed.remote.log().length]).toEqual([[], 1]);
  });

  it('is captured as one pushed commit, after which nothing is written', async () => {
    const bed = await Bed.serving(noteA('capture'));
    bed.edit('a', { text: 'live' });
    await bed.advance(5 * MINUTE);
    expect([source(bed), bed.remote.log().length]).toEqual([stackFile(noteA('capture', 'live')), 2]);
    expect(bed.cloud.writes).toEqual([]);
    expect(bed.status()).toMatchObject({ health: 'healthy', appliedCommit: bed.remote.git('rev-parse', 'main') });
  });

  it('that never rests is captured by each sync, and not by the run that each capture starts', async () => {
    const bed = await Bed.serving(noteA('capture'));
    let reads = 0;
    bed.cloud.intercept = (call) => call === 'read note' && ++reads < 20 && bed.edit('a', { text: `read ${reads}` });
    await bed.advance(2 * MINUTE);
    expect(bed.remote.log()).toHaveLength(3);
  });

  it('that cannot be captured says why, and is not proven again by each sync', async () => {
    const bed = await Bed.serving(noteA('capture'));
    bed.cloud.main.items.clear();
    await bed.advance(MINUTE);
    expect(bed.resource('a')).toMatchObject({ health: 'drifted', refusal: 'it was deleted live' });
    bed.cloud.calls.length = 0;
    await bed.advance(MINUTE);
    expect(bed.cloud.calls).toEqual(['connect main', 'read note']);
  });

  it('is captured later if the push fails', async () => {
    const bed = await Bed.serving(noteA('capture'));
    bed.remote.git('config', 'receive.hideRefs', 'refs/heads');
    bed.edit('a', { text: 'live' });
    await bed.advance(MINUTE);
    expect(bed.status()).toMatchObject({
      health: 'failing',
      isDriftKnown: true,
      problems: [{ message: expect.stringMatching(/cannot push/) }],
    });
    bed.remote.git('config', '--unset', 'receive.hideRefs');
    await bed.advance(MINUTE);
    expect([source(bed), bed.status().health]).toEqual([stackFile(noteA('capture', 'live')), 'healthy']);
  });

  it.each([
    ['outside Git, into its files', false],
    ['in Git, as a commit', true],
  ])('of a folder is captured %s', async (_, isInGit) => {
    const stack = (content: string) => stackFile({ a: file('live/a', content, { onDrift: 'capture' }) });
    const project = new Project({ 'trueup.yaml': stack('one'), '.gitignore': 'live\n' });
    for (const args of isInGit
      ? [
          ['init', '-q'],
          ['add', '.'],
          ['commit', '-qm', 'Start'],
        ]
      : [])
      git(project.folder, ...args);
    const bed = new Bed();
    bed.controller.set(definitionOf('shop', folderSource(project.folder)));
    await bed.settle();
    project.write('live/a', 'live');
    await bed.advance(MINUTE);
    expect([project.read(), bed.status().health]).toEqual([stack('live'), 'healthy']);
    expect(isInGit && git(project.folder, 'status', '--short')).toBeFalsy();
  });
});

describe.each(['capture', 'report'])('a live edit and a commit that race, under onDrift: %s', (onDrift) => {
  it.each(['before the poll', 'during the read', 'during the write'])(
    'are both kept: the edit comes %s',
    async (moment) => {
      const bed = await Bed.serving(noteA(onDrift));
      const call = { 'during the read': 'read note', 'during the write': 'update note a' }[moment];
      const edit = () => {
        bed.cloud.intercept = () => {};
        bed.edit('a', { text: 'live' });
      };
      if (call) bed.cloud.intercept = (each) => each === call && edit();
      else edit();
      await bed.push(noteA(onDrift, 'one', 'committed'));
      await bed.advance(6 * MINUTE);
      expect(bed.value('a')).toMatchObject({ text: 'live', title: 'committed' });
      expect(source(bed)).toBe(stackFile(noteA(onDrift, onDrift === 'capture' ? 'live' : 'one', 'committed')));
    },
  );

  it('are both kept: the commit comes before it is polled', async () => {
    const bed = await Bed.serving(noteA(onDrift));
    bed.edit('a', { text: 'live' });
    bed.remote.push({ 'trueup.yaml': stackFile(noteA(onDrift, 'one', 'committed')) });
    await bed.advance(MINUTE);
    await bed.controller.poll();
    await bed.settle();
    expect(bed.value('a')).toMatchObject({ text: 'live', title: 'committed' });
    expect(source(bed)).toBe(stackFile(noteA(onDrift, onDrift === 'capture' ? 'live' : 'one', 'committed')));
  });

  it('are both kept, as a conflict, if they are of one field', async () => {
    const bed = await Bed.serving(noteA(onDrift));
    bed.edit('a', { text: 'live' });
    bed.remote.push({ 'trueup.yaml': stackFile(noteA(onDrift, 'committed')) });
    await bed.advance(MINUTE);
    await bed.controller.poll();
    await bed.advance(6 * MINUTE);
    expect([bed.value('a')?.text, source(bed)]).toEqual(['live', stackFile(noteA(onDrift, 'committed'))]);
    expect(bed.resource('a')).toMatchObject({ health: 'blocked', change: { reason: 'conflict' } });
  });
});

describe('a request', () => {
  async function drifted() {
    const b = note('b', { text: 'one' }, { onDrift: 'report' });
    const bed = await Bed.serving({ ...noteA('report'), b, restart: job('restart', { triggers: ['a'] }) });
    for (const name of ['a', 'b']) bed.edit(name, { text: 'live' });
    await bed.advance(MINUTE);
    return { bed, seen: { 'a@cloud': bed.resource('a').seen! } };
  }

  it('reverts one resource, runs what that triggers, and leaves its onDrift as it was', async () => {
    const { bed, seen } = await drifted();
    expect(await bed.request({ kind: 'revert', seen })).toMatchObject({
      outcome: 'succeeded',
      cause: 'revert by test',
    });
    expect([bed.cloud.writes, bed.resource('a').health]).toEqual([['update note a', 'run job restart'], 'healthy']);
    bed.edit('a', { text: 'again' });
    await bed.advance(MINUTE);
    expect(bed.value('a')?.text).toBe('again');
  });

  it('reverts no edit that its sender has not seen', async () => {
    const { bed, seen } = await drifted();
    bed.edit('a', { text: 'newer' });
    expect(await bed.request({ kind: 'revert', seen })).toMatchObject({
      outcome: 'refused',
      summary: expect.stringMatching(/has changed since/),
    });
    expect([bed.cloud.writes, bed.status().health]).toEqual([[], 'drifted']);
    expect(bed.resource('a').change?.fields[0]?.live).toBe('newer');
  });

  it('captures no edit that its sender has not seen', async () => {
    const { bed, seen } = await drifted();
    bed.edit('a', { text: 'newer' });
    expect([(await bed.request({ kind: 'capture', seen })).outcome, bed.remote.log().length]).toEqual(['refused', 1]);
    await bed.request({ kind: 'capture', seen: { 'a@cloud': bed.resource('a').seen! } });
    expect([source(bed).includes('text: newer'), bed.resource('b').health]).toEqual([true, 'drifted']);
  });

  it('captures one resource', async () => {
    const { bed } = await drifted();
    expect((await bed.request({ kind: 'capture', addresses: ['b@cloud'] })).summary).toBe('1 edit captured');
    expect([bed.resource('a').health, bed.resource('b').health]).toEqual(['drifted', 'healthy']);
  });

  it('holds a resource against syncs, commits and reverts, until it ends or is released', async () => {
    const bed = await Bed.serving(noteA('revert'));
    await bed.request({ kind: 'hold', addresses: ['a@cloud'], forMs: HOUR, reason: 'an incident' });
    bed.edit('a', { text: 'live' });
    await bed.push(noteA('revert', 'one', 'two'));
    await bed.advance(2 * MINUTE);
    expect(bed.resource('a')).toMatchObject({ health: 'held', hold: { by: 'test', reason: 'an incident' } });
    expect((await bed.request({ kind: 'revert', seen: { 'a@cloud': bed.resource('a').seen! } })).outcome).toBe(
      'failed',
    );
    expect((await bed.request({ kind: 'hold', addresses: ['nothing'], forMs: HOUR })).summary).toMatch(/matches no/);
    expect(bed.cloud.writes).toEqual([]);
    await bed.request({ kind: 'release', addresses: ['a@cloud'] });
    await bed.advance(MINUTE);
    expect(bed.value('a')).toMatchObject({ text: 'one', title: 'two' });
  });
});

describe.skipIf(lacksGitea())('with Gitea', () => {
  let gitea: Gitea;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea.stop());

  async function serving(resources: Parameters<typeof stackFile>[0]) {
    const { path, url, withToken } = await gitea.newRepository();
    pushAsColleague(withToken, { 'trueup.yaml': stackFile(resources) });
    await vi.waitUntil(async () => !(await gitea.api('GET', `/repos/${path}`)).empty, { timeout: 60_000 });
    const bed = new Bed();
    const credentials = () => ({ user: 'owner', password: gitea.token });
    bed.controller.set(definitionOf('shop', { ...gitSource(url), credentials }, { forge: { forge: 'gitea' } }));
    await bed.settle();
    const merge = async () => {
      const ask = () => gitea.api('POST', `/repos/${path}/pulls/1/merge`, { Do: 'squash' });
      await vi.waitFor(ask, { timeout: 60_000, interval: 300 });
      await bed.controller.poll();
      await bed.settle();
    };
    return { bed, path, merge };
  }

  it.each([
    ['alone', {}],
    ['beside resources that are captured unasked', { b: note('b', {}, { onDrift: 'capture' }) }],
  ])('a capture that is asked for %s stays in its pull request until that is merged', async (_, others) => {
    const { bed, merge } = await serving({ ...noteA('report'), ...others });
    bed.edit('a', { text: 'live' });
    await bed.advance(MINUTE);
    await bed.request({ kind: 'capture', addresses: ['a@cloud'] });
    await bed.advance(MINUTE);
    expect(bed.status().pullRequest).toMatch(/pulls\/1$/);
    await merge();
    expect(bed.status()).toMatchObject({ health: 'healthy', pullRequest: undefined });
  });

  it('drift goes out as one pull request, and is agreed once that is merged', async () => {
    const { bed, path, merge } = await serving(noteA('capture'));
    for (const change of [{ text: 'live' }, { title: 'live too' }]) {
      bed.edit('a', change);
      await bed.advance(2 * MINUTE);
    }
    const pulls = await gitea.api('GET', `/repos/${path}/pulls?state=all`);
    expect(pulls).toHaveLength(1);
    expect(bed.status()).toMatchObject({ health: 'drifted', pullRequest: pulls[0].html_url });

    await merge();
    expect(bed.status()).toMatchObject({ health: 'healthy', pullRequest: undefined });
    expect(bed.cloud.writes).toEqual(['create note a']);
    expect(JSON.stringify(bed.events)).not.toContain(gitea.token);
  });
});
