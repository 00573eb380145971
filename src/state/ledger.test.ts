import { expect, it } from 'vitest';
import { scratchFolder } from '../../test/scratch.ts';
import { Bytes, contentOf } from '../model/bytes.ts';
import type { Entry, ResourceRecord } from './entries.ts';
import { beginRun, readRun } from './history.ts';
import { Ledger } from './ledger.ts';
import { localStore } from './local-store.ts';

const env = { TRUEUP_STATE_KEY: 'a key that is long enough to be taken as it is' };
const header = { command: 'apply', by: 'test', startedAt: '2030-01-01T00:00:00.000Z' };
const record = (key: string, text: string): ResourceRecord => ({
  key,
  address: key,
  type: 'host.file',
  target: 'local',
  standing: 'created',
  fields: { content: { declared: text } },
});

it('compacts a long journal into one that gives the same state', async () => {
  const store = localStore(scratchFolder());
  const ledger = await Ledger.open(store, env, 'test');
  await ledger.record([
    ...Array.from({ length: 500 }, (_, index): Entry => ({ op: 'result', put: record('a', `version ${index}`) })),
    { op: 'target', name: 'local', target: { platform: 'host', folder: '', settings: 'sealed' } },
    { op: 'intent', intent: { action: 'create', record: record('b', 'new'), effects: { fire: ['reload'] } } },
    { op: 'checkpoint', key: 'b', checkpoint: 'sealed' },
    { op: 'result', fire: ['owed'] },
    { op: 'hold', address: 'a', hold: { until: header.startedAt, by: 'test' } },
    { op: 'outputs', outputs: 'sealed' },
  ]);
  await (await beginRun(ledger, header, [], [])).finish('succeeded', []);
  await ledger.close();
  expect((await store.load()).entries).toHaveLength(8);
  expect((await Ledger.open(store, env)).state).toEqual(ledger.state);
});

it('refuses an entry that a newer release wrote, and lets go of the lock', async () => {
  const store = localStore(scratchFolder());
  const lease = await store.lock('test');
  await lease.append([{ op: 'from the future' }]);
  await lease.release();
  for (const holder of ['first', 'second'])
    await expect(Ledger.open(store, env, holder)).rejects.toThrow('does not know');
});

it('drops old runs, but never one that kept a live value', async () => {
  const ledger = await Ledger.open(localStore(scratchFolder()), env, 'test');
  const large = contentOf(Buffer.alloc(9 * 2 ** 20, 7));
  await beginRun(ledger, header, [], [{ address: 'a', path: 'content', value: large }]);
  await (await beginRun(ledger, header, [], [])).finish('succeeded', []);
  await ledger.record([{ op: 'run', run: { ...header, id: 101, outcome: 'succeeded', counts: {}, overwritten: 0 } }]);
  await (await beginRun(ledger, header, [], [])).finish('succeeded', []);
  expect([...ledger.state.runs.keys()]).toEqual([1, 101, 102]);
  expect(await ledger.readBlob('run-2')).toBeUndefined();

  const kept = (await readRun(ledger, '1')).overwritten[0]?.value;
  let size = 0;
  // Reading to the end checks the digest.
  for await (const chunk of kept instanceof Bytes ? kept.chunks() : []) size += chunk.length;
  expect(size).toBe(9 * 2 ** 20);
  await ledger.close();
});
