import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { findRules } from '../../src/platforms/host/system/firewall/find.ts';
import { firewallType } from '../../src/platforms/host/system/firewall/type.ts';
import { describeObjectType } from '../conformance/type.ts';
import { prepared, Subject } from '../../src/conformance/type-driver.ts';
import { bedConfig, connectTo, newUser, onHost, unique } from './bed.ts';
import { afterTest, connectShared, expectCapture, findAndPlan, HostStack, resource } from './system-stack.ts';

const CLIENT = '10.77.1.1';
const GUARD = "comment 'added by trueup to keep SSH open'";

const rule = (id: string, spec: PlainMap, keys?: PlainMap) => resource(id, 'host.firewall', spec, keys);
const rules = (...specs: PlainMap[]) => specs.map((spec, index) => rule(`r${index}`, spec));
const isActive = async () => (await onHost('ufw status')).startsWith('Status: active');

/** As ufw itself lists them. */
async function added() {
  return Array.from((await onHost('ufw show added')).matchAll(/^ufw (.*)/gm), ([, words]) => words);
}

async function expectNewLogin(port = 22) {
  const { stdout } = await promisify(execFile)('ssh', ['-F', bedConfig(), '-p', String(port), 'host1', 'echo in']);
  expect(stdout).toBe('in\n');
}

beforeEach(async () => {
  await onHost('tar -cPf /run/ufw.tar /etc/ufw /etc/default/ufw');
  afterTest('if grep -q ^ENABLED=yes /etc/ufw/ufw.conf; then ufw disable; fi; tar -xPf /run/ufw.tar');
});

describeObjectType('host.firewall', firewallType, () => ({
  connect: connectShared,
  spec: { port: 80, comment: 'web', enable: false },
  changedSpec: { port: 80, action: 'deny', comment: '-ü "$x"', enable: false },
  otherSpec: { port: '6000-6010', protocol: 'udp', from: '10.1.2.3/255.255.0.0', enable: false },
  tamper: () => onHost('ufw reject 80/tcp'),
  blind: (host) => host.close(),
}));

describe('rules', () => {
  it('land in the order of their declaration, spelt as ufw spells them', async () => {
    const stack = new HostStack(
      ...rules(
        { port: '22', action: 'limit' },
        { port: 53, protocol: 'any', action: 'reject', from: '10.9.8.7/8' },
        { port: 443, from: '0.0.0.0/0' },
        { port: 444, from: '2001:DB8:0::1/128' },
      ),
    );
    await stack.settle();
    expect(await added()).toEqual([
      'limit 22/tcp',
      'reject from 10.0.0.0/8 to any port 53',
      'allow 443/tcp',
      'allow from 2001:db8::1 to any port 444 proto tcp',
    ]);
    expect(await onHost('ip6tables -S ufw6-user-input')).not.toContain('443');
    expect(await isActive()).toBe(true);

    const { output } = await stack.must('destroy', '--yes');
    expect(output).toContain(`the rule stays, as deleting it would shut out SSH from ${CLIENT} to port 22`);
    expect(await added()).toEqual(['limit 22/tcp']);
    await expectNewLogin();
  });

  it('stay before a later declared one that would hide them, when their source changes', async () => {
    const declared = (from: string) =>
      rules({ port: 5432, from, enable: false }, { port: 5432, action: 'deny', enable: false });
    const stack = new HostStack(...declared('10.9.0.1'));
    await stack.settle();
    stack.declare(...declared('10.9.0.2'));
    await stack.settle();
    expect(await added()).toEqual(['allow from 10.9.0.2 to any port 5432 proto tcp', 'deny 5432/tcp']);
  });

  it('say so when an earlier one overrules them', async () => {
    const specs = [{ port: 80 }, { port: 80, action: 'deny', from: '10.1.0.0/16' }];
    const { output } = await new HostStack(...rules(...specs.map((spec) => ({ ...spec, enable: false })))).settle();
    expect(output).toContain('"allow 80/tcp" comes before this rule');
    expect(await isActive()).toBe(false);
  });

  it('gain a missing twin, and lose it when they are narrowed to IPv4', async () => {
    await onHost('ufw allow log proto tcp from 0.0.0.0/0 to any port 80 comment kept');
    const stack = new HostStack(rule('web', { port: 80, enable: false }, { onRemove: 'delete' }));
    await stack.settle();
    const twins = () => onHost('grep -c "tuple.*allow_log.*comment=6b657074" /etc/ufw/user*.rules -h || :');
    expect(await twins()).toBe('1\n1\n');
    await stack.declare(rule('web', { port: 80, from: '0.0.0.0/0', enable: false }, { onRemove: 'delete' })).settle();
    expect((await twins()).split('\n').toSorted()).toEqual(['', '0', '1']);
  });

  it.each([
    ['ufw limit 22/tcp', 'action: "allow"', 'action: "limit"'],
    ['ufw disable', 'action: "allow"\n', 'action: "allow"\n      enable: false\n'],
  ])('are captured after "%s"', async (edit, from, to) => {
    const stack = new HostStack(rule('ssh', { port: 22, action: 'allow' }));
    await stack.apply();
    await onHost(edit);
    await expectCapture(stack, from, to);
    expect(await stack.plan()).toEqual([]);
  });

  it.each([
    'nft flush ruleset',
    'for tool in iptables ip6tables; do $tool -P INPUT ACCEPT; $tool -F; done',
    'ufw disable; iptables -F',
    'sed -i s/^ENABLED=yes/ENABLED=no/ /etc/ufw/ufw.conf',
  ])('are put in force again after "%s"', async (edit) => {
    const stack = new HostStack(...rules({ port: 22 }, { port: 80 }));
    await stack.apply();
    await onHost(edit);
    expect(await stack.plan()).toEqual(['update r0@host1 (drift)', 'update r1@host1 (drift)']);
    await stack.settle();
    expect(await onHost('iptables -S')).toMatch(/-P INPUT DROP.*--dport 80 -j ACCEPT/s);
    expect(await onHost('ip6tables -S INPUT | grep -c "j ufw6-before-input"')).toBe('1\n');
    await expectNewLogin();
  });

  it.each([
    [{ port: 0 }, 'must be a port'],
    [{ port: '90:80' }, 'must be a port'],
    [{ port: '80:90', protocol: 'any' }, 'only for one protocol'],
    [{ port: 80, from: '10.0.0.0/33' }, 'an IP address or a network'],
    [{ port: 80, comment: "it's" }, 'no apostrophe'],
  ])('such as %j are refused', async (spec, message) => {
    expect(await new HostStack(rule('it', spec)).failure()).toContain(message);
  });

  it('need ufw, and root', async () => {
    const stack = new HostStack();
    stack.settings = { user: await newUser() };
    expect(await stack.declare(rule('it', { port: 80 })).failure()).toContain('only root can read the firewall');
    await onHost('mv /usr/sbin/ufw /usr/sbin/ufw.aside');
    afterTest('mv /usr/sbin/ufw.aside /usr/sbin/ufw');
    expect(await stack.failure()).toContain('this host has no "ufw"');
  });
});

describe('the login', () => {
  it('on another port and through sudo is allowed before ufw is turned on', async () => {
    const unit = unique('sshd-');
    await onHost(`systemd-run -q -u ${unit} -p Type=notify /usr/sbin/sshd -D -p 2222 -o PidFile=none`);
    afterTest(`systemctl stop ${unit}`);
    const stack = new HostStack();
    stack.settings = { sshConfig: bedConfig(), port: 2222, user: await newUser({ sudo: true }) };
    const { output } = await stack.declare(rule('ssh', { port: 22, sudo: true })).settle();
    expect(output).toContain('port 2222/tcp was allowed before ufw was turned on');
    expect(await added()).toEqual(['allow 22/tcp', `allow 2222/tcp ${GUARD}`]);
    await expectNewLogin(2222);
  });

  it('is found in the environment, even beyond sudo, where the connection has no route', async () => {
    const host = await connectTo({ user: await newUser({ sudo: true }), sudo: true });
    onTestFinished(() => host.close());
    await new Subject(firewallType, { ...host, route: undefined }, prepared(firewallType, { port: 80 })).create();
    expect(await added()).toEqual(['allow 80/tcp', `allow 22/tcp ${GUARD}`]);
  });

  it("hands trueup's own rule over to a declared one, which still comes after the denials before it", async () => {
    await onHost('ufw allow from 10.5.0.0/16 app OpenSSH');
    const denials = ['10.1.0.0/16', '2001:db8::/32'].map((from) => ({ port: 22, action: 'deny', from }));
    await new HostStack(...rules({ port: 80 }, ...denials, { port: 22 })).settle();
    const verdicts = (tool: string, chain: string) => onHost(`${tool} -S ${chain} | awk '/--dport 22 / { print $NF }'`);
    expect(await verdicts('iptables', 'ufw-user-input')).toBe('DROP\nACCEPT\n');
    expect(await verdicts('ip6tables', 'ufw6-user-input')).toBe('DROP\nACCEPT\n');
    expect(await added()).toContain('allow 22/tcp');
  });

  it("loses trueup's own rule to a narrower one, after which all others can be denied", async () => {
    await new HostStack(...rules({ port: 80 }, { port: 22, from: CLIENT }, { port: 22, action: 'deny' })).settle();
    expect(await added()).toEqual(['allow 80/tcp', `allow from ${CLIENT} to any port 22 proto tcp`, 'deny 22/tcp']);
    await expectNewLogin();
  });

  it.each([
    ['a denial', 'true', { port: '1:1024', action: 'deny', from: '10.77.0.0/16' }, 'this rule would shut out SSH'],
    ['a changed action', 'ufw allow 22/tcp; ufw --force enable', { port: 22, action: 'reject' }, 'would shut out SSH'],
    ['an old denial', 'ufw deny in on host0', { port: 80 }, 'turning ufw on would shut out SSH'],
  ])('is not shut out by %s', async (_, setup, spec, message) => {
    await onHost(setup);
    const before = [await added(), await isActive()];
    expect(await new HostStack(rule('it', spec)).failure()).toContain(message);
    expect([await added(), await isActive()]).toEqual(before);
  });

  it('keeps its last rule from being deleted, until another lets it in', async () => {
    await onHost('ufw allow 22/tcp; ufw allow in on other0; ufw --force enable');
    const stack = new HostStack(rule('ssh', { port: 22 }, { absent: true }));
    expect(await stack.failure()).toContain('deleting this rule would shut out SSH');
    await onHost('ufw allow in on host0 to any app OpenSSH');
    await stack.settle();
    expect(await added()).not.toContain('allow 22/tcp');
    await expectNewLogin();
  });
});

it('finds rules as they would be declared', async () => {
  await onHost(`ufw allow 80/tcp comment web; ufw deny from 10.0.0.0/8 to any port 80; ufw allow in on host0 to any port 80
    ufw allow proto udp from 0.0.0.0/0 to any port 60:70`);
  const { specs, leftOut, unread } = await findAndPlan(findRules, ['80', '60:70/udp', '81']);
  expect(specs).toEqual([
    { port: 80, comment: 'web', enable: false },
    { port: 80, protocol: 'any', action: 'deny', from: '10.0.0.0/8', enable: false },
    { port: '60:70', protocol: 'udp', from: '0.0.0.0/0', enable: false },
  ]);
  expect([leftOut.length, unread.length]).toEqual([1, 1]);
});
