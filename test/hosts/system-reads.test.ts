import { expect, it, onTestFinished } from 'vitest';
import type { ObjectType } from '../../src/model/resource-type.ts';
import type { PlainMap } from '../../src/model/value.ts';
import type { Host } from '../../src/platforms/host/host.ts';
import { firewallType } from '../../src/platforms/host/system/firewall/type.ts';
import { mountType } from '../../src/platforms/host/system/mount/type.ts';
import { serviceType } from '../../src/platforms/host/system/service/type.ts';
import { sysctlType } from '../../src/platforms/host/system/sysctl/type.ts';
import { operationFor, prepared, Subject } from '../../src/conformance/type-driver.ts';
import { newBusyBoxUser, onHost } from './bed.ts';
import { afterTest, connectShared, HostStack, resource } from './system-stack.ts';

const FILE = '/etc/sysctl.d/50-trueup-test.conf';
const MOUNT = { path: '/run/lock', source: 'tmpfs', options: 'nosuid,nodev,noexec', fstab: false };
const PARAMETER = { name: 'net.ipv4.tcp_fin_timeout', value: 60, file: FILE };

it.each<[string, ObjectType<Host>, PlainMap[]]>([
  ['services', serviceType, [{ name: 'cron' }, { name: 'getty@' }, { name: 'nothing' }]],
  ['mounts', mountType, [MOUNT, { path: '/mnt/a', source: 'UUID=a' }]],
  ['rules', firewallType, [{ port: 80 }, { port: 81 }]],
  ['parameters', sysctlType, [PARAMETER, { name: 'vm.swappiness', value: 1 }]],
])('asks all that it needs to know of %s before it has any answer', async (_, type, specs) => {
  const real = await connectShared();
  onTestFinished(() => real.close());
  let answers = 0;
  const answersAtEachQuestion: number[] = [];
  function query(script: string) {
    answersAtEachQuestion.push(answers);
    return real.query(script).finally(() => answers++);
  }
  const host = { ...real, query };
  const requests = specs.map((spec) => new Subject(type, host, prepared(type, spec)).request);
  const statuses = (await type.read(host, requests, operationFor())).map(({ status }) => status);
  expect(statuses).not.toContain('not-observed');
  expect(new Set(answersAtEachQuestion)).toEqual(new Set([0]));
});

it('reads mounts and parameters with BusyBox', async () => {
  await onHost(`echo ${PARAMETER.name}=60 >${FILE}`);
  afterTest(`rm ${FILE}`);
  const stack = new HostStack();
  stack.settings = { user: await newBusyBoxUser() };
  stack.declare(
    resource('mount', 'host.mount', MOUNT),
    resource('known', 'host.sysctl', PARAMETER),
    resource('unknown', 'host.sysctl', { name: 'net.nothing', value: 1 }),
  );
  expect(await stack.plan()).toEqual([
    'adopt mount@host1 (exists)',
    'adopt known@host1 (exists)',
    'create unknown@host1 (new)',
  ]);
});
