import { beforeAll } from 'vitest';
import { describeHostTypes } from '../conformance/host/suite.ts';
import { newBusyBoxUser, sshSite } from './bed.ts';

let user: string;
beforeAll(async () => {
  user = await newBusyBoxUser();
}, 60_000);

describeHostTypes('over SSH, as a plain user, with BusyBox', () => sshSite({ user }));
