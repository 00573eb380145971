import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { lacks } from '../needs.ts';
import { scratchFolder } from '../scratch.ts';
import { onTerminal, withBinary } from './binary.ts';
import { file, stackOf, task } from './stacks.ts';

const env = withBinary();

it('finishes an apply whose reader has gone away', async () => {
  const project = stackOf([file('conf', 'x')]);
  const child = spawn('trueup', ['apply', '--yes'], { cwd: project.folder, env });
  child.stdout.destroy();

  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);

  expect([status, stderr.trim(), project.read('conf')]).toEqual([0, 'created   conf', 'x']);
});

it.runIf(existsSync('/dev/full'))('fails when its result cannot be written', () => {
  const { status, stderr } = spawnSync('sh', ['-c', 'trueup schema > /dev/full'], { env, encoding: 'utf8' });

  expect(status).toBe(1);
  expect(stderr).toMatch(/^error: cannot write the result: .*no space.*\n$/);
});

it('takes no "y" from a pipe for an answer', () => {
  const project = stackOf([file('conf', 'x')]);

  const { status } = spawnSync('trueup', ['apply'], { cwd: project.folder, env, input: 'y\n' });

  expect([status, project.has('conf')]).toEqual([1, false]);
});

describe.skipIf(lacks('tmux'))('on a terminal', () => {
  const slow = task('slow', 'until test -e go; do sleep 0.05; done');

  it.each([
    [['y', 'Enter'], 0],
    [['n', 'Enter'], 1],
    [['C-d'], 1],
    [['C-c'], 130],
  ])('takes %j for an answer, and exits with %i', async (keys, status) => {
    const project = stackOf([file('conf', 'x')]);
    const screen = onTerminal('trueup apply', project.folder, env);
    await expect.poll(() => screen.text()).toContain('Go ahead? [y/N]');

    screen.press(...keys);

    await expect.poll(() => screen.text()).toContain(`status ${status}\n`);
    expect(project.has('conf')).toBe(status === 0);
  });

  it('shows what is at work on a line that it takes away afterwards', async () => {
    const project = stackOf([file('conf', 'x'), slow]);
    const screen = onTerminal('trueup apply --yes', project.folder, env);
    await expect.poll(() => screen.text()).toMatch(/^created {3}conf\n1 of 2 done; at work on slow \(\d+s\)$/m);

    project.write('go', '');

    await expect
      .poll(() => screen.text())
      .toMatch(/^created {3}conf\nran {7}slow.*\n\nDone: 1 created, 1 ran.\nstatus 0$/m);
  });

  it('finishes the step under way after one Ctrl-C, and starts no other', async () => {
    const project = stackOf([slow, file('later', 'x', 'dependsOn: [slow],')]);
    const screen = onTerminal('trueup apply --yes', project.folder, env);
    await expect.poll(() => screen.text()).toContain('at work on slow');

    screen.press('C-c');
    await expect.poll(() => screen.text()).toContain('Stopping:');
    project.write('go', '');

    await expect.poll(() => screen.text()).toContain('Stopped: 1 ran, 1 not started.\nstatus 1');
    expect(await project.plan()).toEqual(['create later (new)']);
  });

  const SHELLS = [
    ['bash', 'bash --norc', 'source <(trueup completion bash)'],
    ['zsh', 'zsh -f', 'source <(trueup completion zsh)'],
    ['fish', "fish --no-config -C 'set fish_autosuggestion_enabled 0'", 'trueup completion fish | source'],
  ] as const;

  const COMPLETIONS = [
    ['vali', 'validate'],
    ['state rek', 'state rekey'],
    ['-C . plan --detai', '-C . plan --detailed-exitcode'],
    ['state list --exc', 'state list --exclude'],
    ['apply --prefer so', 'apply --prefer source'],
    ['plan -f sta', 'plan -f stack.yaml'],
    ['apply ne', 'apply next.plan'],
    ['completion fi', 'completion fish'],
    ['help dri', 'help drift'],
  ] as const;

  for (const [shell, start, load] of SHELLS) {
    it.skipIf(lacks(shell))(`completes commands, flags, choices and files in ${shell}`, async () => {
      const screen = onTerminal(start, scratchFolder({ 'stack.yaml': '', 'next.plan': '' }), env);
      screen.press(`${load}; echo ready | tr a-z A-Z`, 'Enter');
      await expect.poll(() => screen.text()).toContain('READY');

      for (const [typed, completed] of COMPLETIONS) {
        screen.press('C-u', `trueup ${typed}`, 'Tab');
        await expect.poll(() => screen.text()).toContain(`trueup ${completed}`);
      }
    });
  }
});
