import { beforeAll } from 'vitest';
import { describeHostTypes } from '../conformance/host/suite.ts';
import { newUser, onHost, sshSite } from './bed.ts';

const PROFILE =
  'printf "Welcome\\n\\377no newline"; echo a warning >&2; umask 077; export LC_ALL=C.UTF-8 PATH=$HOME/bin';

let user: string;
beforeAll(async () => {
  user = await newUser({ login: PROFILE });
  await onHost(`cd /home/${user}; mkdir bin; ln -s /usr/bin/* bin; rm bin/setsid; ln -sf /bin/bash bin/sh`);
}, 60_000);

describeHostTypes('over SSH, with bash as sh, a noisy profile and no setsid', () => sshSite({ user }));
