import { expect, it } from 'vitest';
import type { Host } from '../../host.ts';
import { isMountOf } from './sources.ts';

const DEVICES = new Map([
  ['UUID=a', '8:1'],
  ['/dev/vg/data', '253:0'],
]);

it.each([
  ['UUID=a auto', '8:1 /dev/sda1 ext4', true],
  ['UUID=a auto', '8:17 /dev/sdb1 ext4', false],
  ['UUID=a auto', '0:40 tmpfs tmpfs', false],
  ['UUID=a auto', '0:40 /dev/sda1 btrfs', undefined],
  ['UUID=a auto', '0:40 systemd-1 autofs', undefined],
  ['UUID=unlisted auto', '8:1 /dev/sda1 ext4', undefined],
  ['/dev/vg/data xfs', '253:0 /dev/mapper/vg-data xfs', true],
  ['files:/export/ nfs', '0:50 files:/export nfs4', true],
  ['files:/export nfs', '0:50 files:/other nfs4', false],
  ['files:/export nfs', '8:1 /dev/sda1 ext4', false],
  ['fs-1:/ efs', '0:50 127.0.0.1:/ nfs4', undefined],
  ['/srv/disk.img auto', '7:0 /dev/loop0 ext4', undefined],
])('tells whether %s is what the kernel shows as %s', async (declared, shown, expected) => {
  const [source, fstype] = declared.split(' ') as [string, string];
  const [device, from, type] = shown.split(' ') as [string, string, string];
  const mount = { device, source: from, fstype: type, root: '/', path: '/mnt', flags: [], settings: [] };
  const around = { mounts: [mount], deviceOf: async (name: string) => DEVICES.get(name) };
  expect(await isMountOf({} as Host, { source, fstype, options: 'defaults' }, mount, around)).toBe(expected);
});
