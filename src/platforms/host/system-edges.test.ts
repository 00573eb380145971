import { expect, it } from 'vitest';
import type { Peer } from '../../model/platform.ts';
import type { ValueMap } from '../../model/value.ts';
import { hostEdges } from './edges.ts';

const peer = (kind: string, spec: ValueMap, absent = false): Peer => ({
  type: `host.${kind}`,
  spec,
  identity: typeof spec.path === 'string' ? spec.path : undefined,
  absent,
});
const named = (kind: string, name: string, spec: ValueMap = {}) => peer(kind, { name, ...spec });
const file = (path: string, spec: ValueMap = {}) => peer('file', { path, ...spec });

const orderOf = (...peers: Peer[]) => [
  ...new Set(Array.from(hostEdges(peers), ([later, earlier]) => `${earlier} before ${later}`)),
];

it.each([
  ['a group and its member', named('group', 'ops'), named('user', 'app', { groups: ['ops'] })],
  ['a group and the user of its name', named('group', 'app'), named('user', 'app')],
  ['a user and its file', named('user', 'app'), file('/srv/a', { owner: 'app' })],
  ['a user and a file of its own group', named('user', 'app'), file('/srv/a', { group: 'app' })],
  ['a user and a file in its home', named('user', 'app'), file('/home/app/.profile')],
  ['a user and its cron job', named('user', 'app'), named('cron', 'backup', { user: 'app' })],
  ['a shell and its user', named('package', 'zsh'), named('user', 'app', { shell: '/usr/bin/zsh' })],
  ['a source list and a package', file('/etc/apt/sources.list.d/app.list'), named('package', 'apt')],
  ['a package and its configuration', named('package', 'nginx:amd64'), file('/etc/nginx/nginx.conf')],
  ['a package and any service', named('package', 'openssh-server'), named('service', 'ssh')],
  ['a system package and a crate', named('package', 'cargo'), named('package', 'bat', { manager: 'cargo' })],
  ['a unit and its service', file('/etc/systemd/system/app.service'), named('service', 'app')],
  ['a drop-in and its service', file('/etc/systemd/system/app.service.d/a.conf'), named('service', 'app')],
  ['a template and its instance', file('/etc/systemd/system/app@.service'), named('service', 'app@1')],
  ['a service unit and its timer', file('/etc/systemd/system/app.service'), named('service', 'app.timer')],
  ['a mount and a file on it', peer('mount', { path: '/data' }), file('/data/a/b')],
  ['a folder and its bind mount', peer('directory', { path: '/a' }), peer('mount', { path: '/b', source: '/a' })],
  ['a file and the container that mounts it', file('/srv/a'), named('container', 'web', { volumes: ['/srv/a:/a'] })],
  ['a job and its user, when both are to go', peer('cron', { user: 'app' }, true), peer('user', { name: 'app' }, true)],
])('orders %s', (_, earlier, later) => {
  expect(orderOf(later, earlier)).toEqual(['1 before 0']);
});

it('keeps firewall rules in the declared order', () => {
  const rules = [22, 80, 443].map((port) => peer('firewall', { port }));

  expect(orderOf(...rules)).toEqual(['0 before 1', '1 before 2']);
});

it.each([
  ['packages, which share a transaction', named('package', 'a'), named('package', 'b')],
  ['a package and a file that only sounds like it', named('package', 'ngin'), file('/etc/nginx/nginx.conf')],
  ['a mount and its neighbour', peer('mount', { path: '/mnt/a' }), file('/mnt/ab/f')],
])('implies no order for %s', (_, one, other) => {
  expect(orderOf(one, other)).toEqual([]);
});
