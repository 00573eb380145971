import type { ChildProcess } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import type { Context } from '../../src/model/context.ts';
import { Untouched } from '../../src/model/resource-type.ts';
import { directoryType } from '../../src/platforms/host/types/directory.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { symlinkType } from '../../src/platforms/host/types/symlink.ts';
import { createContext } from '../../src/support/context.ts';
import { change, enter } from '../conformance/host/site.ts';
import { expectSoon, hasEnded } from '../conformance/host/tasks.ts';
import { connectTo, newUser, newWatchedUser, sshSite } from './bed.ts';

/** A site with a login of its own, and the processes that trueup started for it. */
async function watched() {
  const base = createContext({ cwd: '/', env: process.env });
  const children: ChildProcess[] = [];
  const context: Context = { ...base, spawn: (...args) => children[children.push(base.spawn(...args)) - 1]! };
  return { children, ...(await enter(async () => ({ ...(await sshSite()), connect: () => connectTo({}, context) }))) };
}

describe('a connection', { timeout: 60_000 }, () => {
  it('is one ssh, and sends all the reads of a tick before any answer', async () => {
    const { children, create, declare, sh } = await watched();
    await sh('mkdir d; ln -s d l');
    const files = await Promise.all(Array.from({ length: 300 }, (_, n) => create(fileType, `f${n}`, { content: 'x' })));
    const { stdin, stdout } = children[0]!;
    const sent = () => (stdin as unknown as { bytesWritten: number }).bytesWritten;
    const sentAtFirstAnswer = new Promise((resolve) => stdout?.prependOnceListener('data', () => resolve(sent())));

    const subjects = [...files, declare(directoryType, 'd'), declare(symlinkType, 'l', { target: 'd' })];
    await Promise.all(subjects.map((subject) => subject.present()));
    expect(await sentAtFirstAnswer).toBe(sent());
    expect(children).toHaveLength(1);
  });

  it('fails all that is in flight when it drops, stops the task, and leaves the old file and no draft', async () => {
    const site = await watched();
    const file = await site.create(fileType, 'f', { content: 'old' });
    const work = Promise.allSettled([
      site.run({ command: 'echo $$ >pid; sleep 600' }),
      change(file, { content: 'new', validate: `touch ${site.folder}/validating; sleep 600 # %s` }),
    ]);
    await expectSoon(site, 'test -s pid -a -f validating');
    site.children[0]?.kill('SIGKILL');

    const failures = (await work).map((result) => (result.status === 'rejected' ? result.reason : undefined));
    expect(failures.map(String)).toEqual(Array(2).fill(expect.stringContaining('the connection was lost')));
    expect(failures[0]).not.toBeInstanceOf(Untouched);
    expect(await file.read()).toMatchObject({ status: 'not-observed' });
    await expect(site.run({ command: 'true' })).rejects.toThrow('the connection was lost');
    await expectSoon(site, hasEnded('pid'));
    await expectSoon(site, '! ls -A | grep -q trueup');
    expect(await site.sh('cat f')).toBe('old');
  });

  it('fails a task when the host ends the session', async () => {
    const site = await watched();
    const endSession = 'p=$$; until [ "$(ps -o comm= -p $p)" = sshd ]; do p=$(($(ps -o ppid= -p $p))); done; kill $p';
    await expect(site.run({ command: `echo $$ >pid; ${endSession}; sleep 600` })).rejects.toThrow(
      'connection was lost',
    );
    await expectSoon(site, hasEnded('pid'));
  });

  it("leaves a task its login's locale and umask, and every signal", async () => {
    const user = await newUser({ login: 'umask 027; export LC_ALL=C.UTF-8' });
    const { run } = await enter(() => sshSite({ user }));
    const { outputs } = await run({ command: 'umask; echo "$LC_ALL"; grep SigIgn /proc/$$/status' });
    expect(outputs.stdout).toMatch(/^0027\nC.UTF-8\nSigIgn:\s0+$/);
  });

  it('starts five programs for each further folder that it writes to, and none to remove from one', async () => {
    const user = await newWatchedUser();
    const { create, sh } = await enter(() => sshSite({ user }));
    const started = async () => Number(await sh(`cd /home/${user}; wc -l <arguments; : >arguments`));
    async function programsFor(count: number) {
      await started();
      const files = await Promise.all(Array.from({ length: count }, (_, n) => create(fileType, `${n}/f`)));
      const planned = await Promise.all(files.map((file) => file.present()));
      const writing = await started();
      await Promise.all(files.map((file, n) => file.delete(planned[n])));
      return { writing, removing: await started() };
    }
    const few = await programsFor(2);
    expect(await programsFor(12)).toEqual({ writing: few.writing + 50, removing: few.removing });
  });

  it('gives content, commands and variables to no program as an argument', async () => {
    const user = await newWatchedUser();
    const { create, run, sh } = await enter(() => sshSite({ user }));

    const file = await create(fileType, 'small', { content: 'MARK' });
    await create(fileType, 'large', { content: 'MARK'.repeat(100_000), validate: ': MARK %s' });
    await sh('ln small twin');
    await change(file, { content: 'MARK again' });
    await run({ command: 'echo MARK "$KEY"', check: ': MARK', env: { KEY: 'MARK' } });

    const seen = await sh(`cat /home/${user}/arguments`);
    expect(seen).toContain('/bin/mv ');
    expect(seen).not.toContain('MARK');
  });
});
