import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { it, onTestFinished } from 'vitest';
import { expectAsShown, guide } from '../guides/follow.ts';
import { scratchFolder } from '../scratch.ts';
import { bedConfig, newUser, onHost } from './bed.ts';

it('the guide to hosts works as it shows', async () => {
  const user = await newUser({ sudo: true });
  // sudo complains on a host that cannot resolve its own name.
  await onHost('echo "127.0.1.1 $(uname -n) # guide" >>/etc/hosts');
  onTestFinished(async () => {
    await onHost(`sed -i '/# guide$/d' /etc/hosts; rm -f /etc/shop.conf`);
  });
  const ssh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim();
  // ssh finds ~/.ssh/config by the account and not by HOME, so it has to be told of the reader's.
  const bin = scratchFolder({
    ssh: `#!/bin/sh\nexec ${ssh} -F "$0.config" "$@"\n`,
    'ssh.config': `User ${user}\n${readFileSync(bedConfig(), 'utf8').replace('Host host1\n', 'Host web1\n')}`,
  });
  chmodSync(join(bin, 'ssh'), 0o755);

  await expectAsShown(guide('hosts'), { env: { PATH: bin + delimiter + process.env.PATH } });
});
