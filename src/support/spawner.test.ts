import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { createContext } from './context.ts';
import { closeSpawner, DIRECT_STARTS, startDetached } from './spawner.ts';

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

it('gives each of many programs its own streams and its own ending, most of them through another parent', async () => {
  const context = createContext({ cwd: '/', env: process.env });
  const run = async (index: number) => {
    const started = await startDetached(context, 'sh', ['-c', `cat; echo $PPID >&2; exit ${index}`]);
    started.stdin?.end(`input ${index}`);
    const [stdout, stderr] = await Promise.all([text(started.stdout!), text(started.stderr!), once(started, 'close')]);
    return { stdout, status: started.exitCode, isChild: Number(stderr) === process.pid };
  };
  const indexes = Array.from({ length: DIRECT_STARTS + 40 }, (_, index) => index);

  expect(await Promise.all(indexes.map(run))).toEqual(
    indexes.map((index) => ({ stdout: `input ${index}`, status: index, isChild: index < DIRECT_STARTS })),
  );
  const [error] = await once(await startDetached(context, 'no such program', []), 'error');
  expect(error.message).toContain('ENOENT');

  const parent = Number(await text((await startDetached(context, 'sh', ['-c', 'echo $PPID'])).stdout!));
  expect(isRunning(parent)).toBe(true);
  await closeSpawner(context);
  await expect.poll(() => isRunning(parent)).toBe(false);
});
