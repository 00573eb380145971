import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { bundle } from '../../scripts/build.js';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { enter, localSite, type NewSite } from '../conformance/host/site.ts';
import { expectSoon, hasEnded } from '../conformance/host/tasks.ts';
import { scratchFolder } from '../scratch.ts';
import { sshSite } from './bed.ts';

const TARGETS: [string, NewSite][] = [
  ['local', localSite],
  ['host1', () => sshSite()],
];

describe.each(TARGETS)('a run on %s, with a command under way', { timeout: 60_000 }, (target, newSite) => {
  async function started() {
    const site = await enter(newSite);
    const program = await bundle('test/hosts/host-worker.ts', scratchFolder());
    // It leads a process group, as it would at a terminal.
    const worker = spawn(process.execPath, [program, target, site.folder], { detached: true });
    onTestFinished(() => void worker.kill('SIGKILL'));
    await expectSoon(site, 'test -s pid');
    return { site, worker };
  }

  it('finishes after a Ctrl-C', async () => {
    const { site, worker } = await started();
    process.kill(-worker.pid!, 'SIGINT');
    expect(String(await once(worker.stdout, 'data'))).toBe('interrupted\n');
    const rest = Promise.all([once(worker.stdout, 'data'), once(worker, 'exit')]);
    await site.sh('touch go');
    expect((await rest).map(([first]) => String(first))).toEqual(['status 0\n', '0']);
    expect(await site.sh('cat f')).toBe('written');
  });

  it('takes everything along when it is killed, and the next run clears what is left', async () => {
    const { site, worker } = await started();
    const children = execFileSync('pgrep', ['-d,', '-P', String(worker.pid)], { encoding: 'utf8' }).trim();
    worker.kill('SIGKILL');

    await expectSoon(site, hasEnded('pid'));
    const states = () => spawnSync('ps', ['-o', 'stat=', '-p', children], { encoding: 'utf8' }).stdout;
    await vi.waitFor(() => expect(states()).not.toMatch(/^[^Z]/m), { timeout: 30_000 });
    expect(await site.tree()).not.toContain('f');
    await site.create(fileType, 'f', { content: 'again' });
    expect(await site.tree()).toEqual(['f', 'pid']);
  });
});
