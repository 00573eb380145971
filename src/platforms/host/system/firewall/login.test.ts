import { expect, it } from 'vitest';
import { admits } from './login.ts';
import { Revision } from './revision.ts';
import { parseRule } from './rules.ts';
import type { Ufw } from './ufw.ts';

const UFW: Ufw = {
  families: ['ipv4', 'ipv6'],
  rules: [],
  admitsByDefault: false,
  startsAtBoot: false,
  isStarted: false,
  isLoaded: false,
};
const OVER_IPV4 = { clientAddress: '192.0.2.7', serverAddress: '192.0.2.1', serverPort: 22, device: undefined };
const OVER_IPV6 = { clientAddress: '2001:db8::7', serverAddress: '2001:db8::1', serverPort: 22, device: 'eth0' };

it.each([
  ['allow tcp 22 0.0.0.0/0 any 0.0.0.0/0 in', OVER_IPV6, false],
  ['allow tcp 22 ::/0 any 2001:db8::1/64 in', OVER_IPV6, true],
  ['allow any any ::/0 any ::/0 in_eth+', OVER_IPV6, true],
  ['limit_log tcp 21:23,80 192.0.2.1 any 192.0.2.0/24', OVER_IPV4, true],
  ['allow tcp 22 192.0.2.2 any 0.0.0.0/0 in', OVER_IPV4, false],
  ['allow udp 22 0.0.0.0/0 any 0.0.0.0/0 in', OVER_IPV4, false],
  ['allow tcp 22 0.0.0.0/0 any 0.0.0.0/0 out', OVER_IPV4, false],
  ['route:allow tcp 22 0.0.0.0/0 any 0.0.0.0/0 in', OVER_IPV4, false],
])('"%s" lets %j in: %s', (tuple, login, expected) => {
  expect(admits(UFW, [parseRule(`### tuple ### ${tuple}`)], login)).toBe(expected);
});

it.each([
  'tcp 22 0.0.0.0/0 any 0.0.0.0/0 in_eth0',
  'tcp 22 0.0.0.0/0 1024:40000 0.0.0.0/0 in',
  'tcp 22 0.0.0.0/0 any 192.0.2.0/255.0.255.0 in',
])('takes the worse case of "%s", which may or may not apply', (tuple) => {
  const [allow, deny] = [parseRule(`### tuple ### allow ${tuple}`), parseRule(`### tuple ### deny ${tuple}`)];
  expect(admits(UFW, [allow], OVER_IPV4)).toBe(false);
  expect(admits({ ...UFW, admitsByDefault: true }, [deny], OVER_IPV4)).toBe(false);
});

it('adds no rule of its own where the default lets all in, and refuses where no rule could help', () => {
  const turnOn = (ufw: Partial<Ufw>) => {
    const revision = new Revision({ ...UFW, ...ufw }, OVER_IPV6);
    revision.declare({ port: '80', protocol: 'tcp', from: 'any' }, { action: 'deny' }, true);
    return revision.calls.map((words) => words.join(' '));
  };
  expect(turnOn({ admitsByDefault: true })).toEqual(['deny proto tcp from any to any port 80', '--force enable']);
  expect(() => turnOn({ families: ['ipv4'] })).toThrow('IPV6=no');
});
