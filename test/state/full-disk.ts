import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { localStore } from '../../src/state/local-store.ts';
import { leaseOn, numbered } from '../conformance/store.ts';

/** Checks a state on which `store-user fill` ran out of space, given what it printed. */
export async function expectNothingLost(folder: string, output: string, reason: string) {
  const { acknowledged, refusals } = JSON.parse(output);
  const refusal = { message: expect.stringContaining(reason), hint: expect.stringContaining('Make room') };
  expect(refusals).toMatchObject([refusal, refusal, refusal]);
  expect(acknowledged).toBeGreaterThan(0);

  const store = localStore(folder);
  expect(await store.load()).toMatchObject({ entries: numbered(acknowledged), damage: undefined });
  expect(String(await store.readBlob('kept'))).toBe('small');
  expect(readdirSync(join(folder, 'drafts'))).toEqual([]);

  await (await leaseOn(store)).append(numbered(1, acknowledged));
  expect((await store.load()).entries).toMatchObject(numbered(acknowledged + 1));
}
