import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { bundle } from '../../scripts/build.js';
import { localStore } from '../../src/state/local-store.ts';
import { leaseOn, numbered } from '../conformance/store.ts';
import { scratchFolder } from '../scratch.ts';
import { expectNothingLost } from './full-disk.ts';

const storeUser = () => bundle('test/state/store-user.ts', scratchFolder());

function start(program: string, job: string, folder: string) {
  const child = spawn(process.execPath, [program, job, folder], { stdio: ['ignore', 'pipe', 'inherit', 'pipe'] });
  const toGrandchild = child.stdio[3] as Writable;
  onTestFinished(() => {
    child.kill('SIGKILL');
    toGrandchild.end();
  });
  const lines = createInterface({ input: child.stdout! })[Symbol.asyncIterator]();
  return { child, lines, toGrandchild, exited: once(child, 'exit') };
}

it('frees the lock when its holder is killed, though a child of the holder lives on', async () => {
  const folder = scratchFolder();
  const { child, lines, toGrandchild, exited } = start(await storeUser(), 'parent', folder);
  await lines.next();
  await expect(localStore(folder).lock('a test')).rejects.toThrow(`the store user (process ${child.pid},`);

  child.kill('SIGKILL');
  await exited;

  await expect(leaseOn(localStore(folder))).resolves.toBeDefined();
  toGrandchild.write('still here\n');
  expect((await lines.next()).value).toBe('still here');
});

it('loses no acknowledged entry to a kill, among appends and compactions', async () => {
  const [program, folder] = [await storeUser(), scratchFolder()];
  for (let killAfter = 1; killAfter <= 9; killAfter++) {
    const { child, lines, exited } = start(program, 'churn', folder);
    const acknowledged = [];
    for await (const line of lines) {
      if (acknowledged.push(Number(line)) === killAfter) child.kill('SIGKILL');
    }
    expect(await exited).toEqual([null, 'SIGKILL']);

    const { entries } = await localStore(folder).load();
    expect(entries).toMatchObject(numbered(Math.max(entries.length, ...acknowledged)));
  }
});

it('loses nothing when a file may grow no further', async () => {
  const folder = scratchFolder();
  const limited = ['-c', 'ulimit -f 64 && exec "$@"', 'sh', process.execPath, await storeUser(), 'fill', folder];
  await expectNothingLost(folder, execFileSync('sh', limited, { encoding: 'utf8' }), 'file too large');
});
