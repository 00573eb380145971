import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { lacks } from '../needs.ts';
import { Project } from '../project.ts';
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

it('says that its working directory is gone', () => {
  const line = 'mkdir gone && cd gone && rmdir ../gone && trueup plan';

  expect(spawnSync('sh', ['-c', line], { cwd: scratchFolder(), env, encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('error: cannot find the working directory: no such file or directory\n'),
  });
});

const isRoot = process.getuid?.() === 0;

describe.skipIf(isRoot && lacks('setpriv'))('a folder that may not be entered', () => {
  // Without these two capabilities, modes bind root too.
  const bound = isRoot ? 'setpriv --inh-caps=-all --bounding-set=-dac_override,-dac_read_search' : '';
  const manifest = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n`;

  it.each([
    ['-f k8s', 'k8s/apps/web'],
    ['-f linked', 'linked/web'],
    ['-f k8s/apps/web', 'k8s/apps/web'],
    ['-C k8s/apps', 'k8s/apps'],
    ['-C k8s/apps/web', 'k8s/apps/web'],
  ])('is not taken for empty or absent by %s', (flags, hidden) => {
    const project = new Project({
      'k8s/top.yaml': manifest('top'),
      'k8s/apps/web/deep.yaml': manifest('deep'),
      'linked/top.yaml': manifest('top'),
    });
    symlinkSync('../k8s/apps/web', project.path('linked/web'));
    chmodSync(project.path('k8s/apps'), 0o644);
    onTestFinished(() => chmodSync(project.path('k8s/apps'), 0o755));

    const options = { cwd: project.folder, env, encoding: 'utf8' } as const;
    expect(spawnSync('sh', ['-c', `${bound} trueup validate ${flags}`], options)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`cannot read ${project.path(hidden)}: permission denied`),
    });
  });

  it('is not looked at if an ignore file names the link to it', () => {
    const project = new Project({ 'k8s/top.yaml': manifest('top'), 'k8s/.trueupignore': '/web\n', 'apps/web/a': '' });
    symlinkSync('../apps/web', project.path('k8s/web'));
    chmodSync(project.path('apps'), 0o644);
    onTestFinished(() => chmodSync(project.path('apps'), 0o755));
    const options = { cwd: project.folder, env, encoding: 'utf8' } as const;
    expect(spawnSync('sh', ['-c', `${bound} trueup validate -f k8s`], options).stdout).toBe('Valid: 1 resource.\n');
  });

  it("is among doctor's warnings if the stack writes there", () => {
    const file = (path: string) => `{ type: host.file, spec: { path: "${path}", content: a } }`;
    const paths = ["etc/it's new", 'etc/deep/er', 'etc/open', 'free/file', 'plain/below', 'dead/below'];
    const link = '  link: { type: host.symlink, spec: { path: etc/link, target: other } }\n';
    const project = new Project({
      'trueup.yaml': `version: 1\nresources:\n${link}${paths.map((path, index) => `  f${index}: ${file(path)}\n`).join('')}`,
      'etc/open': '',
      plain: '',
    });
    symlinkSync('open', project.path('etc/link'));
    symlinkSync('gone', project.path('dead'));
    chmodSync(project.path('etc'), 0o555);
    onTestFinished(() => chmodSync(project.path('etc'), 0o755));
    const options = { cwd: project.folder, env, encoding: 'utf8' } as const;
    expect(spawnSync('sh', ['-c', `${bound} trueup doctor`], options).stdout).toMatch(
      /warning +rights to write.*: cannot write \S+\/etc\/(?:link|it's new) and 4 more\n/,
    );
  });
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
