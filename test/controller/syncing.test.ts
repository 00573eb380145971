import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createController } from '../../src/controller/controller.ts';
import { DataPaths } from '../../src/controller/data-folder.ts';
import { localStore } from '../../src/state/local-store.ts';
import { BareRemote, git, writeAll } from '../git/remote.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { file, machine, note } from '../toy/project.ts';
import { Bed, definitionOf, ENV, folderSource, gitSource, stackFile } from './bed.ts';
import { DAY, HOUR, MINUTE, SECOND } from './clock.ts';

describe('a stack from Git', () => {
  it('is applied at the start, and again at each commit', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }), b: note('b') });
    expect(bed.status()).toMatchObject({ health: 'healthy', isDriftKnown: true, counts: { healthy: 2 } });
    const commit = await bed.push({ a: note('a', { text: 'two' }) });
    expect(bed.cloud.writes.toSorted()).toEqual(['delete note b', 'update note a']);
    expect(bed.status()).toMatchObject({ commit, appliedCommit: commit, counts: { healthy: 1 } });
    expect(bed.runs.at(-1)).toMatchObject({ operation: 'change', summary: '1 updated, 1 deleted', runs: [2] });
    expect(bed.resource('a').last).toMatchObject({ action: 'update', result: 'done' });
    expect((await bed.controller.history('shop')).map(({ id }) => id)).toEqual([2, 1]);
    expect((await bed.controller.runDetails('shop', 2)).changes).toHaveLength(2);
  });

  it('finds a commit by polling, on the default branch', async () => {
    const bed = new Bed();
    bed.remote.push({ 'trueup.yaml': stackFile({ a: note('a') }) });
    const source = { ...gitSource(bed.remote.url), branch: undefined, pollMs: MINUTE };
    bed.controller.set(definitionOf('shop', source, { timing: { periodSeconds: 86_400 } }));
    await bed.settle();
    const commit = bed.remote.push({ 'trueup.yaml': stackFile({ a: note('a', { text: 'new' }) }) });
    await bed.advance(MINUTE);
    await expect.poll(() => bed.status()).toMatchObject({ branch: 'main', appliedCommit: commit });
  });

  it.each([
    ['does not parse', { 'trueup.yaml': 'version: 1\nresources: [' }, 'trueup.yaml'],
    ['is empty', { 'trueup.yaml': '' }, 'trueup.yaml'],
    ['has a wrong resource', { 'trueup.yaml': stackFile({ b: { type: 'toy.nothing', spec: {} } }) }, 'trueup.yaml'],
    ['has lost its stack file', { 'trueup.yaml': null, README: '' }, undefined],
  ])('stays as it was at a commit that %s, and shows why', async (_, files, named) => {
    const bed = await Bed.serving({ a: note('a') });
    const good = bed.status().commit;
    bed.remote.push(files);
    await bed.controller.poll();
    await bed.settle();
    await bed.advance(10 * MINUTE);
    expect(bed.cloud.writes).toEqual([]);
    expect(bed.status()).toMatchObject({ health: 'failing', appliedCommit: good, isDriftKnown: false });
    expect(bed.status().problems[0]?.origin?.file).toBe(named);
    expect(JSON.stringify(bed.status().problems)).not.toContain(bed.folder);
    expect(bed.controller.resources('shop')).toHaveLength(1);

    await bed.push({ a: note('a', { text: 'mended' }) });
    expect(bed.status()).toMatchObject({ health: 'healthy', problems: [], retryCount: 0, nextRetryAt: undefined });
  });

  it('deletes nothing when its branch goes, and goes on when it is back', async () => {
    const bed = await Bed.serving({ a: note('a') });
    bed.remote.git('branch', '-m', 'main', 'aside');
    await bed.controller.poll();
    await bed.advance(MINUTE);
    expect(bed.status().problems[0]?.message).toMatch(/has no branch main/);
    bed.remote.git('branch', '-m', 'aside', 'main');
    await bed.controller.poll();
    await bed.advance(MINUTE);
    expect([bed.status().health, bed.cloud.writes]).toEqual(['healthy', []]);
  });

  it('refuses a submodule, whose files it would not see', async () => {
    const bed = await Bed.serving({ a: note('a') });
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', bed.remote.url, '.');
    git(clone, 'update-index', '--add', '--cacheinfo', `160000,${git(clone, 'rev-parse', 'HEAD')},k8s`);
    git(clone, 'commit', '--quiet', '-m', 'Add a submodule');
    git(clone, 'push', '--quiet');
    await bed.controller.poll();
    await bed.settle();
    expect(bed.status().problems[0]?.message).toBe('k8s is a submodule, and those are not checked out');
  });

  it('shares a clone and a checkout with the other stacks of its branch, and has a state of its own', async () => {
    const bed = new Bed({ slots: 4 });
    const names = ['a', 'b', 'c', 'd', 'e'];
    const filesOf = (text: string) =>
      Object.fromEntries(names.map((name) => [`${name}/trueup.yaml`, stackFile({ n: note(name, { text }) })]));
    bed.remote.push(filesOf('one'));
    for (const name of names) bed.controller.set(definitionOf(`team/${name}`, gitSource(bed.remote.url, name)));
    await bed.settle();
    bed.remote.push(filesOf('two'));
    await bed.controller.poll();
    await bed.settle();
    expect(names.map((name) => bed.value(name)?.text)).toEqual(names.map(() => 'two'));
    const [clone, ...others] = readdirSync(join(bed.folder, 'clones'));
    expect([others, readdirSync(join(bed.folder, 'clones', clone!))]).toEqual([[], ['0', 'objects.git']]);
    for (const name of names) await bed.controller.drop(`team/${name}`, { forget: true });
    expect(readdirSync(join(bed.folder, 'clones'))).toEqual([]);
    expect([bed.cloud.main.items.size, bed.clock.timers]).toEqual([5, 0]);
  });

  it('takes a new definition as fresh work', async () => {
    const bed = new Bed();
    const text = '${{ params.text }}';
    bed.remote.push({ 'trueup.yaml': stackFile({ a: note('a', { text }) }, { params: { text: 'one' } }) });
    const definition = definitionOf('shop', gitSource(bed.remote.url), { syncPolicy: 'observe' });
    bed.controller.set(definition);
    await bed.settle();
    bed.controller.set({ ...definition, version: '2', request: { params: { text: 'two' }, defaults: {} } });
    await bed.settle();
    expect([bed.value('a')?.text, bed.status().observedVersion]).toEqual(['two', '2']);
  });

  it('does no work again after a restart, but looks', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) }, { timing: { periodSeconds: 86_400 } });
    bed.edit('a', { text: 'live' });
    await bed.restart();
    expect([bed.status().health, bed.cloud.writes]).toEqual(['drifted', []]);
    await bed.advance(DAY);
    expect(bed.value('a')?.text).toBe('one');
  });

  it('publishes its outputs, and shows no secret', async () => {
    const published: unknown[] = [];
    const bed = new Bed();
    const top = { secrets: { p: { env: 'PASSWORD' } }, outputs: { password: '${{ secrets.p }}' } };
    const resources = {
      m: machine({ password: '${{ secrets.p }}' }),
      a: note('a', { text: 'one' }, { onDrift: 'report' }),
    };
    bed.remote.push({ 'trueup.yaml': stackFile(resources, top) });
    bed.cloud.intercept = (call) => (call === 'create machine' ? Promise.reject(new Error('no: hunter2-marker')) : 0);
    bed.controller.set(
      definitionOf('shop', gitSource(bed.remote.url), {
        variables: () => ({ ...ENV, PASSWORD: 'hunter2-marker' }),
        publish: async (outputs) => void published.push(outputs),
      }),
    );
    await bed.settle();
    bed.edit('a', { text: 'it is hunter2-marker' });
    await bed.advance(MINUTE);
    expect(published[0]).toEqual({ password: 'hunter2-marker' });
    expect(bed.resource('m').last?.detail).toMatch(/^no: /);
    expect(bed.resource('a').change?.fields).toHaveLength(1);
    const said = [bed.events, bed.controller.resources('shop'), await bed.controller.previewCapture('shop')];
    expect(JSON.stringify(said)).not.toContain('hunter2');
  });
});

describe('a folder', () => {
  async function serveFolder(more = {}) {
    const project = new Project({ 'trueup.yaml': stackFile({ a: file('live/a', 'one') }) });
    const bed = new Bed();
    bed.controller.set(definitionOf('shop', folderSource(project.folder), more));
    await bed.settle();
    return { project, bed };
  }

  it('shares its state with the command line, and reverts drift at the next sync', async () => {
    const { project, bed } = await serveFolder();
    expect(project.has('.trueup/default/journal.jsonl')).toBe(true);
    project.write('live/a', 'edited');
    await bed.advance(MINUTE - 1);
    expect(project.read('live/a')).toBe('edited');
    await bed.advance(1);
    expect(project.read('live/a')).toBe('one');
    expect((await bed.controller.runDetails('shop', 2)).overwritten).toMatchObject([{ value: 'edited' }]);
  });

  it('takes an edit of its files as a change, even where syncs only observe', async () => {
    const { project, bed } = await serveFolder({ syncPolicy: 'observe' });
    project.edit('trueup.yaml', 'one', 'two');
    await bed.advance(MINUTE);
    expect(project.read('live/a')).toBe('two');
    expect(bed.runs.at(-1)).toMatchObject({ operation: 'change', cause: 'a change of its source' });
  });

  it('takes no lock for a sync with nothing to do, and waits for one that somebody has', async () => {
    const { project, bed } = await serveFolder();
    const lease = await localStore(project.path('.trueup/default')).lock('somebody');
    await bed.advance(MINUTE);
    expect(bed.status()).toMatchObject({ health: 'healthy', problems: [] });
    project.write('live/a', 'edited');
    await bed.advance(MINUTE);
    expect(bed.status()).toMatchObject({
      retryCount: 0,
      problems: [{ severity: 'warning', message: expect.stringMatching(/somebody/) }],
    });
    await lease.release();
    await bed.advance(SECOND);
    expect(project.read('live/a')).toBe('one');
  });

  it('is not read while Git is halfway between two commits', async () => {
    const folder = scratchFolder({ 'trueup.yaml': stackFile({ a: note('a') }) });
    git(folder, 'init', '--quiet');
    const bed = new Bed();
    bed.controller.set(definitionOf('shop', folderSource(folder)));
    await bed.settle();
    writeAll(folder, { '.git/MERGE_HEAD': '', 'trueup.yaml': stackFile({}) });
    await bed.advance(MINUTE + SECOND);
    expect(bed.cloud.writes).toEqual(['create note a']);
  });
});

describe('schedules', () => {
  const routineTimes = (bed: Bed) =>
    bed.runs.filter(({ operation }) => operation === 'routine').map(({ startedAt }) => startedAt.slice(5, 16));

  it('waits out a period of 30 days, over a restart too', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) }, { timing: { periodSeconds: 30 * 86_400 } });
    bed.edit('a', { text: 'live' });
    await bed.advance(29 * DAY);
    await bed.restart();
    expect([bed.status().nextSyncAt, bed.cloud.writes]).toEqual(['2027-02-03T12:00:00.000Z', []]);
    await bed.advance(DAY);
    expect(bed.cloud.writes).toEqual(['update note a']);
  });

  it.each([
    ['starts', '2027-03-26T12:00:00Z', ['03-27T01:30', '03-28T01:00', '03-29T00:30']],
    ['ends', '2027-10-29T12:00:00Z', ['10-30T00:30', '10-31T00:30', '11-01T01:30']],
  ])('runs once a day when daylight saving %s at that very hour', async (_, start, times) => {
    const timing = { schedule: '30 2 * * *', timezone: 'Europe/Madrid' };
    const bed = await Bed.serving({ a: note('a') }, { timing }, { start });
    await bed.advance(3 * DAY);
    expect(routineTimes(bed)).toEqual(times);
  });

  it('starts an overdue sync at once, and only once', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) }, { timing: { periodSeconds: 3600 } });
    const definitions = bed.controller.definitions();
    await bed.controller.drop('shop');
    bed.edit('a', { text: 'live' });
    await bed.advance(5 * HOUR);
    bed.controller.set(definitions[0]!);
    await expect.poll(() => routineTimes(bed)).toEqual(['01-04T17:00']);
    expect([bed.value('a')?.text, bed.status().nextSyncAt]).toEqual(['one', '2027-01-04T18:00:00.000Z']);
  });

  it("gives a resource its own timing and policy, which neither a commit nor the stack's sync passes over", async () => {
    const resources = {
      plain: note('plain', { text: 'one' }),
      nightly: note('nightly', { text: 'one' }, { sync: { schedule: '0 13 * * *' } }),
      watched: note('watched', { text: 'one' }, { sync: { period: '30m', policy: 'observe' } }),
      never: note('never', { text: 'one' }, { sync: { enabled: false } }),
    };
    const bed = await Bed.serving(resources, { timing: { periodSeconds: 1200 } });
    for (const name of Object.keys(resources)) bed.edit(name, { text: 'live' });
    await bed.advance(20 * MINUTE);
    expect([bed.cloud.writes, bed.status().health]).toEqual([['update note plain'], 'healthy']);
    await bed.advance(10 * MINUTE);
    expect(bed.resource('watched')).toMatchObject({
      health: 'drifted',
      change: { detail: expect.stringMatching(/may not update it$/) },
    });
    await bed.push({ ...resources, more: note('more') });
    await bed.advance(30 * MINUTE);
    expect(bed.cloud.writes).toEqual(['update note plain', 'create note more', 'update note nightly']);
  });

  it.each([
    ['observe', []],
    ['create-only', ['create note gone']],
    ['apply', ['create note gone', 'update note a']],
  ] as const)('under the sync policy %s makes only such changes', async (syncPolicy, writes) => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }), gone: note('gone') }, { syncPolicy });
    bed.edit('a', { text: 'live' });
    bed.cloud.main.items.delete(bed.cloud.main.named('gone')!.id);
    await bed.advance(10 * MINUTE);
    expect(bed.cloud.writes.toSorted()).toEqual(writes);
    expect(bed.status().nextRetryAt).toBeUndefined();
    await bed.request({ kind: 'sync' });
    expect(bed.status().health).toBe('healthy');
  });
});

describe('the controller', () => {
  it('keeps a second one out of its folder', () => {
    const { folder } = new Bed();
    expect(() => createController({ folder, env: {}, slots: 1 })).toThrow(/another trueup is running/);
  });

  it('suspends a stack, over a restart too, and catches up on resuming', async () => {
    const bed = await Bed.serving({ a: note('a') });
    await bed.controller.suspend('shop', true);
    await bed.restart();
    await bed.push({ a: note('a'), b: note('b') });
    await bed.advance(HOUR);
    expect([bed.status().health, bed.cloud.calls]).toEqual(['suspended', []]);
    await expect(bed.request({ kind: 'sync' })).rejects.toThrow('shop is suspended');
    await bed.controller.suspend('shop', false);
    await bed.settle();
    expect(bed.cloud.writes).toEqual(['create note b']);
  });

  it('finishes and records the write that is under way when it stops, and does the rest at its next start', async () => {
    const bed = await Bed.serving({ a: note('a') }, { syncPolicy: 'observe' });
    let stopping: Promise<void> | undefined;
    const definitions = bed.controller.definitions();
    bed.cloud.intercept = (call) => call === 'create note b' && (stopping = bed.controller.stop()) && undefined;
    await bed.push({ a: note('a'), b: note('b'), c: note('c', {}, { dependsOn: ['b'] }) });
    await stopping;
    expect([bed.cloud.writes, bed.runs.at(-1)?.outcome, bed.clock.timers]).toEqual([
      ['create note b'],
      'interrupted',
      0,
    ]);
    await bed.restart(definitions);
    expect(bed.cloud.writes).toEqual(['create note b', 'create note c']);
  });

  it('passes each run of a gated stack through its gate, and fetches after that', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) });
    const left: (string | undefined)[] = [];
    let commit: string | undefined;
    bed.controller.gate('shop', {
      enter: async () =>
        void (commit ??= bed.remote.push({ 'trueup.yaml': stackFile({ a: note('a', { text: 'live' }) }) })),
      leave: (run) => left.push(run.commit),
    });
    bed.edit('a', { text: 'live' });
    await bed.advance(MINUTE);
    expect([bed.cloud.writes, left]).toEqual([[], [commit]]);
  });

  it('leaves what its gate objects to, and applies the rest', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }), b: note('b', { text: 'one' }), c: note('c', {}) });
    bed.controller.gate('shop', {
      enter: async () => {},
      review: async ({ writes }) => writes.map(({ address }) => address).filter((address) => !address.startsWith('b')),
      leave: () => {},
    });
    bed.edit('a', { text: 'live' });
    await bed.push({ a: note('a', { text: 'one' }), b: note('b', { text: 'two' }) });
    expect(['a', 'b', 'c'].map((name) => bed.value(name))).toMatchObject([{ text: 'live' }, { text: 'two' }, {}]);
    expect(bed.status().lastRun?.outcome).toBe('succeeded');
    bed.controller.gate('shop', undefined);
    await bed.request({ kind: 'sync' });
    expect([bed.value('a'), bed.value('c')]).toMatchObject([{ text: 'one' }, undefined]);
  });

  it('names a memory that is damaged, and goes on once that is removed', async () => {
    const bed = await Bed.serving({ a: note('a') });
    const path = new DataPaths(bed.folder).memoryOf('shop');
    writeFileSync(path, '\0\0\0');
    await bed.restart();
    expect(bed.status()).toMatchObject({ health: 'failing', problems: [{ message: expect.stringContaining(path) }] });
    rmSync(path);
    await bed.advance(SECOND);
    await expect.poll(() => bed.status().health).toBe('healthy');
  });

  it('polls less often once a new definition says so', async () => {
    const bed = new Bed();
    let polls = 0;
    const source = { ...gitSource(bed.remote.url), credentials: () => (++polls, {}) };
    await bed.serve({ a: note('a') }, { source: { ...source, pollMs: MINUTE } });
    bed.controller.set(definitionOf('shop', source, { version: '2', suspend: true }));
    await bed.controller.poll();
    polls = 0;
    await bed.advance(2 * MINUTE);
    await bed.controller.poll();
    expect(polls).toBe(1);
  });

  it('shows a memory that it cannot read, and leaves the stack alone', async () => {
    const memories = { load: async () => '{"formatVersion":99}', save: async () => {}, forget: async () => {} };
    const bed = new Bed({ memories });
    bed.controller.set(definitionOf('shop', gitSource(new BareRemote({ 'trueup.yaml': stackFile({}) }).url)));
    await bed.settle();
    expect(bed.status().problems[0]?.message).toMatch(/format version 99 is newer/);
    expect(existsSync(join(bed.folder, 'stacks'))).toBe(false);
  });
});
