import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { WITH_HOSTS } from '../../scripts/project.js';
import { quoteAll } from '../../src/platforms/host/command.ts';
import { scratchFolder } from '../scratch.ts';
import { bedConfig } from './bed.ts';

const pathOf = (program: string) => execFileSync('which', [program], { encoding: 'utf8' }).trim();

/**
 * A `PATH` with only shells, and an `ssh` that knows the bed, since a forjar config cannot name an ssh configuration.
 * What a config runs on this machine can therefore only print.
 */
export function pathToBed(ssh = [pathOf('ssh')]) {
  const folder = scratchFolder({ ssh: `#!/bin/sh\nexec ${quoteAll([...ssh, '-F', bedConfig()])} "$@"\n` });
  chmodSync(join(folder, 'ssh'), 0o755);
  for (const shell of ['sh', 'bash']) symlinkSync(pathOf(shell), join(folder, shell));
  return folder;
}

/** Until the test ends, `host1` and so on are new hosts that no other test sees. Gives a `PATH` that leads to them. */
export async function startOwnHosts(count: number) {
  const bed = spawn(WITH_HOSTS, [String(count), 'sh', '-c', 'echo $$; read ended || :'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(bed, 'close');
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    bed.stdin.end();
    await ended;
  });
  const [inside] = await Promise.race([once(bed.stdout, 'data'), ended]);
  if (bed.exitCode !== null) throw new Error('the hosts did not start');
  // They have the addresses and keys of the usual ones, in a network of their own.
  const path = pathToBed([
    pathOf('nsenter'),
    `--net=/proc/${String(inside).trim()}/ns/net`,
    pathOf('ssh'),
    '-o',
    'ControlPath=none',
  ]);
  vi.stubEnv('PATH', `${path}:${process.env.PATH}`);
  return path;
}
