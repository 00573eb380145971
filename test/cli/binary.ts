import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { beforeAll, onTestFinished } from 'vitest';
import { bundle } from '../../scripts/build.js';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

/** Builds the program for the suite that calls this. Returns an environment in which it is `trueup`. */
export function withBinary(): NodeJS.ProcessEnv {
  const env = { PATH: process.env.PATH, TRUEUP_STATE_KEY: TEST_KEY, LANG: 'C.UTF-8' };
  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'trueup-binary-'));
    symlinkSync(await bundle('src/cli/trueup.ts', folder), join(folder, 'trueup'));
    env.PATH = folder + delimiter + env.PATH;
    return () => rmSync(folder, { recursive: true });
  });
  return env;
}

export interface Screen {
  /** Takes text, and tmux's names of keys. */
  press(...keys: string[]): void;
  text(): string;
}

/** Runs a shell command on a terminal of its own, which lasts until the test ends. */
export function onTerminal(command: string, cwd: string, env: NodeJS.ProcessEnv): Screen {
  const home = scratchFolder();
  const options = { cwd, env: { ...env, HOME: home, SHELL: '/bin/sh' }, encoding: 'utf8' } as const;
  const tmux = (...args: string[]): string => execFileSync('tmux', ['-S', join(home, 'socket'), ...args], options);
  tmux(
    '-f',
    '/dev/null',
    'new-session',
    '-d',
    '-x',
    '120',
    '-y',
    '50',
    `trap : INT; ${command}; echo "status $?"; cat`,
  );
  onTestFinished(() => void tmux('kill-session'));
  return { press: (...keys) => void tmux('send-keys', ...keys), text: () => tmux('capture-pane', '-p') };
}
