import { execFileSync } from 'node:child_process';
import { it } from 'vitest';
import { bundle } from '../../scripts/build.js';
import { scratchFolder } from '../scratch.ts';
import { expectNothingLost } from '../state/full-disk.ts';

// This needs no host, but it does need the bed's right to mount.
it('loses nothing on a full disk', async () => {
  const [disk, copy] = [scratchFolder(), scratchFolder()];
  const env = { ...process.env, DISK: disk, COPY: copy };
  const script = 'mount -t tmpfs -o size=64k tmpfs "$DISK" && "$@" fill "$DISK" && cp -a "$DISK/." "$COPY"';
  const user = [process.execPath, await bundle('test/state/store-user.ts', scratchFolder())];

  const output = execFileSync('unshare', ['--mount', 'sh', '-c', script, 'sh', ...user], { env, encoding: 'utf8' });

  await expectNothingLost(copy, output, 'no space left on device');
});
