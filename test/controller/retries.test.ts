import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { Untouched } from '../../src/model/resource-type.ts';
import { note, output, task } from '../toy/project.ts';
import { Bed, definitionOf, ENV, gitSource, stackFile } from './bed.ts';
import { DAY, HOUR, MINUTE } from './clock.ts';

const DAILY = { timing: { periodSeconds: 86_400 } };

/** Gives the minutes at which the call was tried. */
function refuse(bed: Bed, refused: string, error: Error = new Untouched('it is refused')) {
  const [start, tries] = [bed.clock.now(), [] as number[]];
  bed.cloud.intercept = (call) => {
    if (!call.startsWith(refused)) return;
    tries.push((bed.clock.now() - start) / MINUTE);
    throw error;
  };
  return tries;
}
const mend = (bed: Bed) => (bed.cloud.intercept = () => {});
const silence = (bed: Bed) => refuse(bed, 'connect', new Unreachable('no-credentials', 'the token has expired'));

describe('a write that fails', () => {
  it('is retried after 5, 10, 20, 40 and 80 minutes, whatever syncs and restarts come between', async () => {
    const bed = await Bed.serving({}, { timing: { periodSeconds: 420 } });
    const tries = refuse(bed, 'create note a');
    await bed.push({ a: note('a') });
    await bed.advance(20 * MINUTE);
    await bed.restart();
    expect(bed.status()).toMatchObject({ health: 'failing', retryCount: 2, nextRetryAt: '2027-01-04T12:35:00.000Z' });
    expect(bed.controller.diagnostics().retries).toMatchObject([{ address: 'a@cloud', count: 2, limit: 5 }]);
    await bed.advance(6 * HOUR);
    expect(tries).toEqual([0, 5, 15, 35, 75, 155]);
    expect(bed.resource('a')).toMatchObject({
      health: 'failing',
      retry: { operation: 'retry', count: 5, nextAt: undefined },
      last: { result: 'failed', detail: 'it is refused' },
    });
  });

  it('is retried with its dependants, and nothing else', async () => {
    const bed = await Bed.serving({ other: note('other', { text: 'one' }) }, DAILY);
    refuse(bed, 'create note a');
    const commit = await bed.push({
      other: note('other', { text: 'one' }),
      a: note('a'),
      b: note('b', {}, { dependsOn: ['a'] }),
      c: note('c'),
    });
    expect([bed.cloud.writes, bed.status().appliedCommit === commit]).toEqual([['create note c'], false]);
    mend(bed);
    bed.edit('other', { text: 'live' });
    await bed.advance(5 * MINUTE);
    expect(bed.cloud.writes).toEqual(['create note c', 'create note a', 'create note b']);
    expect(bed.status()).toMatchObject({
      health: 'healthy',
      retryCount: 0,
      nextRetryAt: undefined,
      appliedCommit: commit,
    });
  });

  it('runs at once at a new commit, and counts from the start', async () => {
    const bed = await Bed.serving({}, { ...DAILY, retryDelayMs: MINUTE, retryLimit: 2 });
    const tries = refuse(bed, 'create note a');
    await bed.push({ a: note('a') });
    await bed.advance(HOUR);
    await bed.push({ a: note('a', { text: 'other' }) });
    await bed.advance(HOUR);
    expect(tries).toEqual([0, 1, 3, 60, 61, 63]);
  });

  it('is no longer failing once somebody has done it by hand', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) });
    refuse(bed, 'update note a');
    await bed.push({ a: note('a', { text: 'two' }) });
    bed.edit('a', { text: 'two' });
    await bed.advance(MINUTE);
    expect(bed.status()).toMatchObject({ health: 'healthy', nextRetryAt: undefined });
  });
});

describe('the rights of a retry', () => {
  it('repeat a read-only sync as a read-only sync, and drift is unknown meanwhile', async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) }, { ...DAILY, syncPolicy: 'observe' });
    silence(bed);
    await bed.advance(DAY);
    expect(bed.status()).toMatchObject({ health: 'failing', isDriftKnown: false });
    expect(bed.resource('a').retry?.operation).toBe('retry-sync');
    mend(bed);
    bed.edit('a', { text: 'live' });
    await bed.restart();
    await bed.advance(HOUR);
    expect(bed.cloud.writes).toEqual([]);
    expect(bed.status()).toMatchObject({ health: 'drifted', isDriftKnown: true, nextRetryAt: undefined });
  });

  it('repeat a sync that failed as a whole with no more', async () => {
    let isDown = false;
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) }, { ...DAILY, syncPolicy: 'observe' });
    const [definition] = bed.controller.definitions();
    bed.controller.set({
      ...definition!,
      variables: () => (isDown ? Promise.reject(new Error('down')) : definition!.variables()),
    });
    isDown = true;
    await bed.advance(DAY);
    isDown = false;
    bed.edit('a', { text: 'live' });
    await bed.advance(5 * MINUTE);
    expect(bed.runs.slice(-2)).toMatchObject([
      { outcome: 'failed' },
      { operation: 'retry-sync', outcome: 'succeeded' },
    ]);
    expect([bed.cloud.writes, bed.status().health]).toEqual([[], 'drifted']);
  });

  it("keep a commit's, and use them as soon as a sync finds the target back", async () => {
    const bed = await Bed.serving({ a: note('a', { text: 'one' }) }, { syncPolicy: 'observe', retryLimit: 1 });
    silence(bed);
    await bed.push({ a: note('a', { text: 'two' }), b: note('b', {}, { dependsOn: ['a'] }) });
    await bed.advance(10 * MINUTE);
    expect(bed.status().nextRetryAt).toBeUndefined();
    mend(bed);
    await bed.advance(MINUTE);
    expect([bed.cloud.writes, bed.status().health]).toEqual([['update note a', 'create note b'], 'healthy']);
  });

  it('are not asked for after a refusal', async () => {
    const bed = await Bed.serving({
      a: note('a', { text: 'one' }, { policy: 'create-only' }),
      b: note('b', {}, { protect: true }),
    });
    await bed.push({ a: note('a', { text: 'two' }, { policy: 'create-only' }) });
    await bed.advance(10 * MINUTE);
    expect(bed.cloud.writes).toEqual([]);
    expect(bed.status()).toMatchObject({
      health: 'blocked',
      nextRetryAt: undefined,
      counts: { blocked: 1, 'out-of-sync': 1 },
    });
  });
});

describe('outputs', () => {
  const resources = { a: note('a', {}, { onDrift: 'report' }) };
  async function publishing() {
    const published = { id: undefined as unknown, isDown: false };
    const bed = await Bed.serving(resources, {
      async publish({ id }) {
        if (published.isDown) throw new Error('down');
        published.id = id;
      },
    });
    return { bed, published, commit: () => bed.push(resources, { outputs: { id: output('a', 'id') } }) };
  }

  it('that could not be published are published later, though nothing else is left to do', async () => {
    const { bed, published, commit } = await publishing();
    published.isDown = true;
    await commit();
    await bed.advance(2 * MINUTE);
    expect(bed.status().health).toBe('failing');
    published.isDown = false;
    await bed.advance(MINUTE);
    expect([bed.status().health, published.id]).toEqual(['healthy', bed.cloud.main.named('a')!.id]);
  });

  it('are published after a revert', async () => {
    const { bed, published, commit } = await publishing();
    await commit();
    bed.cloud.main.items.clear();
    await bed.advance(MINUTE);
    await bed.request({ kind: 'revert', seen: { 'a@cloud': bed.resource('a').seen! } });
    expect(published.id).toBe(bed.cloud.main.named('a')!.id);
  });
});

describe('a run', () => {
  it('that lacked a secret is repeated as soon as a restart brings it', async () => {
    const bed = await Bed.serving({ a: note('a') });
    await bed.push({ a: note('a', { text: '${{ secrets.p }}' }) }, { secrets: { p: { env: 'PASSWORD' } } });
    expect(bed.status().health).toBe('failing');
    await bed.restart([{ ...bed.controller.definitions()[0]!, variables: () => ({ ...ENV, PASSWORD: 'a-password' }) }]);
    expect([bed.status().health, bed.cloud.writes]).toEqual(['healthy', ['update note a']]);
  });

  it('whose gate throws as it leaves ends with a warning', async () => {
    const bed = await Bed.serving({ a: note('a') });
    bed.controller.gate('shop', { enter: async () => {}, leave: () => JSON.parse('{') });
    expect((await bed.request({ kind: 'sync' })).outcome).toBe('succeeded');
    expect(bed.status().problems).toMatchObject([{ severity: 'warning' }]);
  });

  it('that waits for a silent remote does not hold up a stop', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const bed = new Bed();
    const { port } = server.address() as AddressInfo;
    bed.controller.set(definitionOf('shop', gitSource(`git://127.0.0.1:${port}/infra.git`)));
    const [socket] = (await once(server, 'connection')) as [Socket];
    await Promise.all([bed.controller.stop(), once(socket.resume(), 'close')]);
    expect([bed.runs.at(-1)?.outcome, bed.clock.timers]).toEqual(['interrupted', 0]);
  });

  it('that is told to stop while its memory is saved leaves no timer behind', async () => {
    let stopping: Promise<void> | undefined;
    const save = async () => void (stopping ??= bed.controller.stop());
    const bed: Bed = new Bed({ memories: { load: async () => undefined, save, forget: async () => {} } });
    await bed.serve({ a: note('a') });
    await stopping;
    expect(bed.clock.timers).toBe(0);
  });

  it("that ends long after its stack was dropped takes neither its successor's turn nor its memory", async () => {
    const saved: string[] = [];
    const save = async (stack: string) => void saved.push(stack);
    const memories = { load: async () => undefined, save, forget: async () => {} };
    const bed = new Bed({ slots: 1, graceMs: MINUTE, memories });
    bed.remote.push({ 'a/trueup.yaml': stackFile({ n: note('a') }), 'b/trueup.yaml': stackFile({ n: note('b') }) });
    const stuck = new Map<string, () => void>();
    bed.cloud.intercept = (call) => call.startsWith('create') && new Promise<void>((end) => stuck.set(call, end));
    const set = (name: string) => bed.controller.set(definitionOf(name, gitSource(bed.remote.url, name)));
    set('a');
    await expect.poll(() => stuck.size).toBe(1);
    set('b');
    await Promise.all([bed.controller.drop('a'), bed.clock.advance(MINUTE)]);
    await expect.poll(() => stuck.size).toBe(2);
    set('a');
    await expect.poll(() => bed.status('a').activity).toBe('queued');
    stuck.get('create note a')!();
    await expect.poll(() => bed.runs.length).toBe(1);
    const [queued, savedLate] = [bed.controller.diagnostics().queued, [...saved]];
    stuck.get('create note b')!();
    expect([queued, savedLate]).toMatchObject([[{ stack: 'a' }], []]);
  });

  it('that throws stops no other stack', async () => {
    const bed = new Bed({ slots: 1 });
    bed.remote.push({ 'trueup.yaml': stackFile({ a: note('a') }) });
    const source = gitSource(bed.remote.url);
    bed.controller.subscribe(() => JSON.parse('{'));
    bed.controller.set(definitionOf('broken', source, { adapt: () => JSON.parse('{') }));
    bed.controller.set(definitionOf('sound', source));
    await bed.settle();
    expect(bed.controller.statuses().map(({ health }) => health)).toEqual(['failing', 'healthy']);
    expect(bed.controller.diagnostics().totals).toEqual({ runs: 2, failures: 1, faults: 1 });
  });

  it('is stopped at its timeout, and its programs are killed after the grace', async () => {
    const bed = new Bed({ graceMs: MINUTE });
    bed.remote.push({ 'trueup.yaml': stackFile({ slow: task({ command: 'exec sleep 1000' }) }) });
    bed.controller.set(definitionOf('shop', gitSource(bed.remote.url), { ...DAILY, timeoutMs: HOUR, retryLimit: 0 }));
    await expect.poll(() => bed.events.some(({ type }) => type === 'step')).toBe(true);
    await expect
      .poll(async () => {
        await bed.clock.advance(HOUR / 4);
        return bed.runs;
      })
      .toMatchObject([{ outcome: 'failed', summary: 'the run took longer than its timeout of 3600 s' }]);
  });

  it('that hangs gives up its slot, but its stack gets no second run', async () => {
    const bed = new Bed({ slots: 1, graceMs: MINUTE });
    bed.remote.push({ 'a/trueup.yaml': stackFile({ n: note('a') }), 'b/trueup.yaml': stackFile({ n: note('b') }) });
    let release: (() => void) | undefined;
    bed.cloud.intercept = (call) => call === 'create note a' && new Promise<void>((end) => (release = end));
    bed.controller.set(definitionOf('a', gitSource(bed.remote.url, 'a'), { timeoutMs: MINUTE }));
    await expect.poll(() => release).toBeDefined();
    bed.controller.set(definitionOf('b', gitSource(bed.remote.url, 'b'), DAILY));
    await bed.clock.advance(HOUR);
    await expect.poll(() => bed.status('b').health).toBe('healthy');
    expect(bed.status('a').activity).toBe('running');
    release?.();
    await bed.settle();
    expect(bed.cloud.writes).toEqual(['create note b', 'create note a']);
  });
});
