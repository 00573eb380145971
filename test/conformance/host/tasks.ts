import { describe, expect, it, vi } from 'vitest';
import type { Probe } from '../../../src/model/resource-type.ts';
import { fileType } from '../../../src/platforms/host/types/file.ts';
import { enter, type NewSite, type Site } from './site.ts';

const PATIENTLY = { timeout: 30_000, interval: 100 };

/** Waits for a shell condition to come true. */
export function expectSoon({ sh }: Pick<Site, 'sh'>, condition: string) {
  return vi.waitFor(() => sh(condition), PATIENTLY);
}

/** A zombie has ended too: not every container has an init that reaps. */
export function hasEnded(pidFile: string) {
  return `test -s ${pidFile} && ! ps -o stat= -p "$(cat ${pidFile})" | grep -qv Z`;
}

export function describeTasks(newSite: NewSite) {
  describe('host.task', () => {
    it('gets its folder and variables as text, and nothing to read', async () => {
      const { folder, run, sh } = await enter(newSite);
      await sh('mkdir "a \\$b"');
      const env = { TEXT: '-\'"$(false)`false`\n\\n é\u0001', PORT: 80 };
      const { outputs } = await run({ command: 'cat; pwd; printf %s "$TEXT$PORT"', cwd: `${folder}/a $b`, env });
      expect(outputs.stdout).toBe(`${folder}/a $b\n${env.TEXT}80`);
    });

    it('stops at the first command that fails, and shows the last lines', async () => {
      const { run, tree } = await enter(newSite);
      const failing = run({ command: 'echo out\necho err >&2\n(exit 7)\ntouch later' });
      await expect(failing).rejects.toThrow('the command exited with status 7:\nout\nerr');
      expect(await tree()).toEqual([]);
    });

    it.each(['if then "', 'kill -KILL 0', 'kill -TERM $$'])('survives `%s`', async (command) => {
      const { run } = await enter(newSite);
      await expect(run({ command })).rejects.toThrow('exited with status');
      expect((await run({ command: 'echo next' })).outputs.stdout).toBe('next');
    });

    it('does not run elsewhere when its folder is missing', async () => {
      const { folder, run, tree } = await enter(newSite);
      await expect(run({ command: `touch ${folder}/ran`, cwd: `${folder}/missing` })).rejects.toThrow('missing');
      expect(await tree()).toEqual([]);
    });

    it('fails if an output is missing or the check still fails', async () => {
      const { run } = await enter(newSite);
      await expect(run({ command: 'touch a', outputs: ['a', 'b'] })).rejects.toThrow('did not make b');
      await expect(run({ command: 'true', check: 'echo why; false' })).rejects.toThrow(/its check exited.*\nwhy/);
    });

    it('keeps the end of a long output, apart from that of other tasks', async () => {
      const { run } = await enter(newSite);
      const ran = await Promise.all(
        ['a', 'b', 'c'].map((letter) => run({ command: `yes ${letter} | head -n 200000` })),
      );
      expect(ran.map(({ outputs }) => outputs.stdout)).toEqual(
        ['a', 'b', 'c'].map((c) => `${c}\n`.repeat(32_768).trim()),
      );
    });

    it('lets other work go on while it runs', async () => {
      const { create, run } = await enter(newSite);
      const waiting = run({ command: 'until test -f go; do sleep 0.05; done; echo went' });
      await run({ command: 'touch other', outputs: ['other'] });
      await create(fileType, 'go');
      expect((await waiting).outputs.stdout).toBe('went');
    });

    it('is stopped at its timeout with all that it started, even what ignores SIGTERM', async () => {
      const site = await enter(newSite);
      const command = '(trap "" TERM; exec sleep 600) & echo $! >pid; wait';
      await expect(site.run({ command, timeout: 2 })).rejects.toThrow('was stopped after 2 s');
      await expectSoon(site, hasEnded('pid'));
    });

    it('can start a daemon, which outlives the connection and may go on printing', async () => {
      const site = await enter(newSite);
      const daemon = 'until test -f go; do test -f started; sleep 0.05; done; echo late; touch alive';
      await site.run({ command: `touch started; (${daemon}) &` });
      await site.host.close();
      await site.sh('touch go');
      await expectSoon(site, 'test -f alive');
    });

    it('is not observed when its check hangs', async () => {
      const { probe } = await enter(newSite);
      expect(await probe({ command: 'true', check: 'sleep 600', timeout: 0.2 })).toMatchObject({
        status: 'not-observed',
      });
    });

    it.each([
      ['src/**/*.c', 'echo 2 >src/deep/b.c', true],
      ['src/**/*.c', 'mv src/a.c src/renamed.c', true],
      ['src/**/*.c', 'echo 2 >src/notes.txt', false],
      ['src/**/*.c', 'touch -t 200101010000 src/a.c', false],
      ['src/*.c', 'echo 2 >src/deep/b.c', false],
      ['src', 'echo 2 >"src/deep/new\nfile"', true],
      ['src', 'echo 2 >outside', true],
      ['src', 'echo 2 >src/built', false],
      ['src/[id].c', 'echo 2 >"src/[id].c"', true],
      ['later', ': >later', true],
    ])('with the input %s, after %j, is stale: %s', async (input, edit, isStale) => {
      const { probe, sh } = await enter(newSite);
      await sh('mkdir -p src/deep; echo 1 | tee src/a.c src/deep/b.c "src/[id].c" >outside; ln -s ../outside src/link');
      const inputs = async () =>
        ((await probe({ command: 'true', inputs: [input], outputs: ['src/built'] })) as Probe).inputs;
      const before = await inputs();
      await sh(edit);
      expect(Object.keys(before)).toEqual([input]);
      expect((await inputs())[input] !== before[input]).toBe(isStale);
    });
  });
}
