import { beforeEach, describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { findParameters } from '../../src/platforms/host/system/sysctl/find.ts';
import { sysctlType } from '../../src/platforms/host/system/sysctl/type.ts';
import { describeObjectType } from '../conformance/type.ts';
import { newUser, onHost, unique } from './bed.ts';
import { afterTest, connectShared, expectCapture, findAndPlan, HostStack, resource } from './system-stack.ts';

const OWN_FILE = '/etc/sysctl.d/99-trueup.conf';
const TIMEOUT = 'net.ipv4.tcp_fin_timeout';
const PORTS = 'net.ipv4.ip_local_port_range';

const parameter = (spec: PlainMap, keys?: PlainMap) => resource('it', 'host.sysctl', spec, keys);
const running = async (name: string) => (await onHost(`sysctl -n ${name}`)).trim();
const stored = (file = OWN_FILE) => onHost(`cat ${file} 2>/dev/null || echo none`);

beforeEach(() => afterTest(`rm -f /etc/sysctl.d/*trueup*; sysctl -w ${TIMEOUT}=60 ${PORTS}='32768 60999'`));

describeObjectType('host.sysctl', sysctlType, () => ({
  connect: connectShared,
  spec: { name: TIMEOUT, value: 31 },
  changedSpec: { name: TIMEOUT, value: '32' },
  otherSpec: { name: PORTS, value: '20000   50000' },
  tamper: () => onHost(`sysctl -w ${TIMEOUT}=33`),
  blind: (host) => host.close(),
}));

describe('a kernel parameter', () => {
  it('is set and stored, and on deletion gets back the value from before', async () => {
    const stack = new HostStack(
      parameter({ name: TIMEOUT, value: 31 }),
      resource('ports', 'host.sysctl', { name: PORTS, value: ' 20000 \t 50000\n' }),
    );
    await stack.settle();
    stack.edit('trueup.yaml', 'value: 31', 'value: "32"');
    await stack.settle();
    expect([await running(TIMEOUT), await running(PORTS)]).toEqual(['32', '20000\t50000']);
    expect((await stored()).split('\n').toSorted()).toEqual(['', `${PORTS} = 20000 50000`, `${TIMEOUT} = 32`]);

    await onHost(`sysctl -w ${PORTS}='21000 50000'`);
    await stack.must('destroy', '--yes');
    expect([await running(TIMEOUT), await running(PORTS), await stored()]).toEqual(['60', '21000\t50000', 'none\n']);
  });

  it.each([
    ['is set live', `sysctl -w ${TIMEOUT}=45`],
    ['is edited in its file', `sed -i s/31/45/ ${OWN_FILE}`],
  ])('that %s is captured, and the next apply brings the other side along', async (_, edit) => {
    const stack = new HostStack(parameter({ name: TIMEOUT, value: 31 }));
    await stack.apply();
    await onHost(edit);
    await expectCapture(stack, 'value: 31', 'value: 45');
    expect((await stack.run('drift')).status).toBe(0);
    expect(await stack.plan()).toEqual(['update it@host1 (outdated)']);
    await stack.settle();
    expect([await running(TIMEOUT), await stored()]).toEqual(['45', `${TIMEOUT} = 45\n`]);
  });

  it('that is changed on both sides leaves nothing to do once it is captured', async () => {
    const stack = new HostStack(parameter({ name: TIMEOUT, value: 31 }));
    await stack.apply();
    await onHost(`sed -i s/31/45/ ${OWN_FILE}; sysctl -p ${OWN_FILE}`);
    await expectCapture(stack, 'value: 31', 'value: 45');
    expect(await stack.plan()).toEqual([]);
  });

  it('shares a file, of which it changes only its own line, and moves to another', async () => {
    const file = '/etc/sysctl.d/50-trueup-test.conf';
    const text = (line: string) => `# ${TIMEOUT} = 1\r\n${line}; note\r\n${TIMEOUT}_x=2`;
    await onHost(`cat >${file}`, { input: Buffer.from(text('-net/ipv4/tcp_fin_timeout\t=  7\r\n')) });
    const stack = new HostStack(parameter({ name: TIMEOUT, value: 31, file }));
    await stack.settle();
    expect(await stored(file)).toBe(text('-net/ipv4/tcp_fin_timeout\t=  31\r\n'));
    await stack.declare(parameter({ name: TIMEOUT, value: 31 })).settle();
    expect([await stored(file), await stored()]).toEqual([text(''), `${TIMEOUT} = 31\n`]);
  });

  it('that is declared absent loses its line, again if need be', async () => {
    const file = '/etc/sysctl.d/50-trueup-test.conf';
    const stack = new HostStack(parameter({ name: TIMEOUT, file }, { absent: true }));
    for (const value of [7, 8]) {
      await onHost(`echo ${TIMEOUT}=${value} >${file}`);
      await stack.settle();
      expect([await stored(file), await running(TIMEOUT)]).toEqual(['', '60']);
    }
  });

  it('may be of an interface with a dot in its name, through sudo', async () => {
    const link = `${unique('v').slice(0, 8)}.100`;
    await onHost(`ip link add ${link} type veth peer ${link}p`);
    afterTest(`ip link delete ${link}`);
    const stack = new HostStack();
    stack.settings = { user: await newUser({ sudo: true }), sudo: true };
    await stack.declare(parameter({ name: `net/ipv4/conf/${link}/rp_filter`, value: 2 })).settle();
    await onHost(`echo 0 >/proc/sys/net/ipv4/conf/${link}/rp_filter; /lib/systemd/systemd-sysctl ${OWN_FILE}`);
    expect(await onHost(`cat /proc/sys/net/ipv4/conf/${link}/rp_filter`)).toBe('2\n');
  });

  it.each([
    ['net.ipv4.nothing', 1, 'the kernel has no parameter net.ipv4.nothing'],
    ['net.ipv4.tcp_available_congestion_control', 'x', 'Permission denied'],
    ['vm.swappiness', 7, 'Read-only file system'],
    ['net.ipv4', 1, 'Is a directory'],
    [TIMEOUT, "it's $(much)", 'Invalid argument'],
    [TIMEOUT, '0x10', 'reads "0x10" back as "16"'],
    ['net/../../etc/passwd', 1, "must be a kernel parameter's name"],
  ])('%s = %s fails clearly and changes nothing', async (name, value, message) => {
    expect(await new HostStack(parameter({ name, value })).failure()).toContain(message);
    expect([await stored(), await running(TIMEOUT)]).toEqual(['none\n', '60']);
  });

  it('is not left running when it cannot be stored', async () => {
    const output = await new HostStack(parameter({ name: TIMEOUT, value: 31, file: '/sys/a.conf' })).failure();
    expect(output).toMatch(/read-only file system/i);
    expect(await running(TIMEOUT)).toBe('60');
  });
});

it('finds parameters in the files that store them', async () => {
  const file = '/etc/sysctl.d/50-trueup-test.conf';
  await onHost(`echo ${TIMEOUT}=60 >${OWN_FILE}; echo '${PORTS} = 32768  60999' >${file}`);
  const { specs, leftOut, unread } = await findAndPlan(findParameters, [TIMEOUT, PORTS, 'vm.swappiness', 'no.such']);
  expect(specs).toEqual([
    { name: TIMEOUT, value: 60 },
    { name: PORTS, value: '32768 60999', file },
  ]);
  expect([...leftOut, ...unread].map(({ what }) => what)).toEqual(['sysctl vm.swappiness', 'no.such']);
});
