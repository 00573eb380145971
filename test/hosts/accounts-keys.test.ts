import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { authorizedKeyType } from '../../src/platforms/host/accounts/authorized-key.ts';
import { authorizedKeysType } from '../../src/platforms/host/accounts/authorized-keys.ts';
import { describeObjectType } from '../conformance/type.ts';
import { accountName, adopting, connect, existingUser, find, HostStack, hide, newKey } from './accounts-bed.ts';
import { bedConfig, newBusyBoxUser, newUser, onHost } from './bed.ts';

const key = (user: string, line: string, more = '') =>
  `type: host.authorizedKey, spec: { user: ${user}, key: '${line}' }${more}`;
const keys = (user: string, lines: string[]) =>
  `type: host.authorizedKeys, spec: { user: ${user}, keys: ${JSON.stringify(lines).replaceAll('","', '", "')} }`;
const fileOf = (user: string) => `/home/${user}/.ssh/authorized_keys`;

async function userWithKeys(text: string) {
  const user = await existingUser();
  const script = `mkdir /home/${user}/.ssh; cat >${fileOf(user)}; chown -R ${user}: /home/${user}`;
  await onHost(script, { input: Buffer.from(text, 'latin1') });
  return user;
}

describeObjectType('host.authorizedKey', authorizedKeyType, async () => {
  const [user, line] = [await existingUser(), newKey('first')];
  return {
    connect,
    spec: { user, key: `${line}\n` },
    changedSpec: { user, key: `command="echo \\"a  b\\" '%s'",no-pty ${line}` },
    otherSpec: { user, key: newKey() },
    tamper: () => onHost(`sed -i s/first/edited/ ${fileOf(user)}`),
    blind: (host) => host.close(),
  };
});

describeObjectType('host.authorizedKeys', authorizedKeysType, async () => {
  const [user, kept] = [await existingUser(), newKey('kept')];
  return {
    connect,
    spec: { user, keys: [newKey(), kept] },
    changedSpec: { user, keys: [kept, newKey()] },
    otherSpec: { user: await existingUser(), keys: [kept] },
    tamper: () => onHost(`echo ${newKey()} >>${fileOf(user)}`),
    blind: (host) => host.close(),
  };
});

describe('a key', () => {
  it('lets in a user that the same run makes, and is captured', async () => {
    const [user, daemon, other] = [accountName(), accountName(), newKey('other')];
    const own = (await onHost('cat /root/.ssh/authorized_keys')).trim();
    const stack = new HostStack({
      key: key(user, own),
      list: keys(user, [other]),
      homeless: keys(daemon, [other]),
      user: `type: host.user, spec: { name: ${user} }`,
      daemon: `type: host.user, spec: { name: ${daemon}, system: true }`,
    });
    await stack.converge();
    const script = 'stat -c "%U %a" .ssh .ssh/*; ls -A .ssh';
    expect(execFileSync('ssh', ['-F', bedConfig(), '-l', user, 'host1', script], { encoding: 'utf8' })).toBe(
      `${user} 700\n${user} 600\nauthorized_keys\n`,
    );

    const added = newKey('added');
    await onHost(`sed -i '/ other$/!s/^/no-pty /' ${fileOf(user)}; echo ${added} >>${fileOf(user)}`);
    await stack.captures([own, `no-pty ${own}`], [`"${other}"`, `"${other}", "${added}"`]);
  });

  it('leaves all other bytes, and loses a second line that would lift its limits', async () => {
    const [ours, theirs] = [newKey('ours'), newKey('caf\xe9')];
    const before = `# keys\r\n${theirs}\r\n#${ours}\r\nnot a key\r\n`;
    const user = await userWithKeys(before);
    const text = async () => Buffer.from(await onHost(`base64 ${fileOf(user)}`), 'base64').toString('latin1');
    const stack = new HostStack({ it: key(user, `restrict ${ours}`) });
    await stack.converge();
    await onHost(`echo ${ours} >>${fileOf(user)}`);
    expect(await stack.plan()).toEqual(['update it@web (drift)']);
    await stack.converge();
    expect(await text()).toBe(`${before}restrict ${ours}\r\n`);
    await stack.must('destroy', '--yes');
    expect(await text()).toBe(before);
  });

  it('is removed by its fingerprint, and an exact list removes all that it lacks', async () => {
    const [gone, kept] = [newKey(), newKey()];
    const user = await userWithKeys(`no-pty ${gone} old\n# a note\n${kept}\n${newKey()}\nnot a key`);
    const stack = new HostStack({ it: key(user, gone, ', absent: true'), list: keys(user, [kept]) });
    await stack.converge();
    expect(await onHost(`cat ${fileOf(user)}`)).toBe(`# a note\n${kept}\n`);
    stack.declare({ list: keys(user, []) });
    await stack.converge();
    expect(await onHost(`cat ${fileOf(user)}`)).toBe('# a note\n');
  });

  it('fails clearly for a user that is still missing', async () => {
    const user = accountName();
    expect(await new HostStack({ it: key(user, newKey()) }).complaint()).toContain(`there is no user ${user}`);
  });

  it('is added by the user itself with BusyBox, and by root without setpriv', async () => {
    const [own, other] = [await newBusyBoxUser(), await existingUser()];
    await onHost(`chown -R ${own} /home/${own}/.ssh`);
    await hide('/usr/bin/setpriv');
    await new HostStack({ it: key(own, newKey()) }, { user: own }).converge();
    await new HostStack({ it: key(other, newKey()) }).converge();
    expect(await new HostStack({ it: key(other, newKey()) }, { user: own }).complaint()).toContain('permission denied');
    expect(await onHost(`stat -c %U ${fileOf(own)} ${fileOf(other)}`)).toBe(`${own}\n${other}\n`);
  });
});

describe('the login in use', () => {
  it('can trade its only key for another in one run', async () => {
    const [user, old, next] = [await newUser(), newKey(), newKey()];
    // The login that is open outlasts the key that it came in with.
    await onHost('true', { user });
    await onHost(`chown -R ${user} /home/${user}/.ssh; rm ${fileOf(user)}`);
    const stack = new HostStack({ it: key(user, old) }, { user });
    await stack.converge();
    stack.declare({ it: key(user, next) });
    await stack.converge();
    expect(await onHost(`cat ${fileOf(user)}`)).toBe(`${next}\n`);
  });

  it('keeps its last key, and a file of root stays so', async () => {
    const user = await newUser({ sudo: true });
    const own = (await onHost(`cat ${fileOf(user)}`)).trim();
    const stack = new HostStack({ it: keys(user, []) }, { user, sudo: true });
    expect(await stack.complaint()).toContain('without any key it could be locked out');
    stack.declare({ it: keys(user, [own, newKey()]) });
    await stack.converge();
    expect(await onHost(`stat -c '%U %a' ${fileOf(user)}; wc -l <${fileOf(user)}`)).toBe('root 644\n2\n');
  });
});

describe("a user's symlink", () => {
  it.each([
    ['the file', 'mkdir .ssh; ln -s /home/OTHER/.ssh/authorized_keys .ssh/'],
    ['the folder', 'ln -s /home/OTHER/.ssh .'],
    ['a file that is not there', 'mkdir .ssh; ln -s /home/OTHER/.ssh/new .ssh/authorized_keys'],
  ])("in place of %s is not followed to another's", async (_, script) => {
    const theirs = newKey('private');
    const [user, other] = [await existingUser(), await userWithKeys(`${theirs}\n`)];
    await onHost(`cd /home/${user}; ${script.replace('OTHER', other)}; chown -hR ${user} .`);
    const { status, output } = await new HostStack({ it: keys(user, [newKey()]) }).run('apply', '--yes');
    expect([status, output.includes('is not followed'), output.includes('private')]).toEqual([1, true, false]);
    expect(await onHost(`cat /home/${other}/.ssh/*`)).toBe(`${theirs}\n`);
  });

  it("is followed to the user's own file", async () => {
    const [user, line] = [await existingUser(), newKey()];
    await onHost(`cd /home/${user}; mkdir .ssh dots; ln -s ../dots/keys .ssh/authorized_keys; chown -hR ${user} .`);
    await new HostStack({ it: key(user, line) }).converge();
    expect(await onHost(`cat /home/${user}/dots/keys; test -L ${fileOf(user)}`)).toBe(`${line}\n`);
  });
});

describe('the finder', () => {
  it('gives each whole key, under the fingerprint that ssh-keygen gives it', async () => {
    const lines = [`from="10.0.0.1, ssh-rsa x" ${newKey('a  b')}`, newKey()];
    const user = await userWithKeys(`${lines.join('\n')}\nssh-rsa AAAA cut\n`);
    const { found, leftOut } = await find('key', [user]);
    const prints = (await onHost(`ssh-keygen -lf ${fileOf(user)} | cut -d' ' -f2`)).trim().split('\n');
    expect(found.map(({ identity }) => identity)).toEqual(prints.map((print) => `key ${print} of ${user}`));
    expect(found.map(({ spec }) => spec.key)).toEqual(lines);
    expect(leftOut).toEqual([{ what: `line 3 of ${fileOf(user)}`, reason: 'it is no whole key' }]);
    await adopting(found);
  });
});
