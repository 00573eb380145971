import { describe, expect, it, onTestFinished } from 'vitest';
import { groupType } from '../../src/platforms/host/accounts/group.ts';
import { userType } from '../../src/platforms/host/accounts/user.ts';
import { describeObjectType } from '../conformance/type.ts';
import { prepared, Subject } from '../../src/conformance/type-driver.ts';
import { accountName, adopting, afterTest, connect, existingUser, find, HostStack, hide } from './accounts-bed.ts';
import { newBusyBoxUser, newUser, onHost } from './bed.ts';

const user = (fields: string, more = '') => `type: host.user, spec: { ${fields} }${more}`;
const group = (fields: string, more = '') => `type: host.group, spec: { ${fields} }${more}`;
const ABSENT = ', absent: true';

describeObjectType('host.user', userType, () => {
  const name = accountName();
  const spec = { name, shell: '/bin/bash', groups: ['users', 'adm'], comment: "O'Hara, $(x)" };
  return {
    connect,
    spec,
    changedSpec: { ...spec, groups: [], uid: '41001' },
    otherSpec: { name: accountName(), system: true },
    tamper: () => onHost(`usermod -aG mail ${name}`),
    blind: (host) => host.close(),
  };
});

describeObjectType('host.group', groupType, () => {
  const name = accountName();
  return {
    connect,
    spec: { name, gid: 41002 },
    changedSpec: { name, gid: 41003 },
    otherSpec: { name: accountName(), system: true },
    tamper: () => onHost(`groupmod -g 41004 ${name}`),
    blind: (host) => host.close(),
  };
});

describe('a user', () => {
  it('is made with its groups in one run through sudo, is captured, and outlives its declaration', async () => {
    const [app, team, made, daemon] = [accountName(), accountName(), accountName(), accountName()];
    const stack = new HostStack(
      {
        app: user(`name: ${app}, groups: [${team}, ${made}], createGroups: true, shell: /bin/sh, comment: Zoë`),
        daemon: user(`name: ${daemon}, system: true, group: 41011`),
        own: group(`name: ${app}, gid: 41010`),
        team: group(`name: ${team}, gid: 41011`),
      },
      { user: await newUser({ sudo: true, login: 'export LANG=de_DE.UTF-8' }), sudo: true },
    );
    await stack.converge();
    expect(await onHost(`id -g ${app}; id -Gn ${app}; stat -c %U /home/${app}`)).toBe(
      `41010\n${app} ${team} ${made}\n${app}\n`,
    );
    expect(await onHost(`test ! -e /home/${daemon}; test $(id -u ${daemon}) -lt 1000; id -gn ${daemon}`)).toBe(
      `${team}\n`,
    );

    await onHost(`usermod -s /bin/bash -aG adm ${app}; groupmod -g 41009 ${app}`);
    await stack.captures(['/bin/sh', '/bin/bash'], [`${made}]`, `${made}, adm]`], ['41010', '41009']);

    stack.declare({});
    expect((await stack.converge()).output).toContain(`is still in group ${team}, so it stays`);
    expect(await onHost(`id -gn ${app}`)).toBe(`${app}\n`);
  });

  it('gets a home that it declares, and leaves its files in the old one', async () => {
    const name = accountName();
    const stack = new HostStack({ it: user(`name: ${name}, system: true, home: /srv/${name}/old`) });
    await stack.converge();
    await onHost(`touch /srv/${name}/old/data`);
    stack.edit('trueup.yaml', '/old', '/new/home');
    await stack.converge();
    expect(await onHost(`cd /srv/${name}; stat -c %U old/data new/home new/home/.profile`)).toBe(
      `root\n${name}\n${name}\n`,
    );
  });

  it('changes in the same run as the gid of its group', async () => {
    const name = accountName();
    const stack = new HostStack({ it: user(`name: ${name}, shell: /bin/sh`), own: group(`name: ${name}, gid: 41020`) });
    await stack.converge();
    stack.edit('trueup.yaml', '/bin/sh', '/bin/bash');
    stack.edit('trueup.yaml', '41020', '41021');
    await stack.converge();

    stack.declare({ it: user(`name: ${name}`, ABSENT), own: group(`name: ${name}, gid: 41021`) });
    await stack.converge();
    expect(await onHost(`getent group ${name}; ls -d /home/${name}`)).toBe(`${name}:x:41021:\n/home/${name}\n`);
  });

  it('gets its home from the next run if its create was cut short', async () => {
    const host = await connect();
    onTestFinished(() => host.close());
    const name = accountName();
    const subject = new Subject(userType, host, prepared(userType, { name }));
    await subject.create();
    await onHost(`rm -r /home/${name}`);
    const pending = { token: subject.token, checkpoint: subject.operation.checkpoints.at(-1) };
    expect(await subject.read({ pending })).toMatchObject({ attempt: 'unfinished' });
    await userType.create(host, { ...subject.handle, ...pending, spec: subject.spec }, subject.operation);
    expect(await onHost(`stat -c %U /home/${name}`)).toBe(`${name}\n`);
  });

  it('says what is missing: a group, root, or the tools', async () => {
    const name = accountName();
    expect(await new HostStack({ it: user(`name: ${name}, groups: [no-such]`) }).complaint()).toContain(
      'there is no group no-such',
    );
    expect(await new HostStack({ it: user(`name: ${name}`) }, { user: await newBusyBoxUser() }).complaint()).toContain(
      '"sudo: true"',
    );
    await hide('/usr/sbin/useradd');
    expect(await new HostStack({ it: user(`name: ${name}`) }).complaint()).toContain('this host has no "useradd"');
  });
});

describe('"removeHome"', () => {
  const leaving = (name: string) => new HostStack({ it: user(`name: ${name}, removeHome: true`, ABSENT) });

  it('takes the home along, also of a user that has come back, or that has none', async () => {
    const name = await existingUser();
    const stack = leaving(name);
    await stack.converge();
    expect(await onHost('ls /home')).not.toContain(name);
    for (const flags of ['-m', '-M', '-d /nonexistent']) {
      await onHost(`useradd ${flags} ${name}`);
      await stack.converge();
      expect(await onHost('ls /home; cat /etc/passwd')).not.toContain(name);
    }
  });

  it.each([
    ['is a folder of the system', 'usermod -d /var/lib NAME'],
    ['is a folder of the system', 'usermod -d /home/NAME/../.. NAME'],
    ['holds that of', 'usermod -d /home/NAME/inner OTHER'],
    ['belongs to another user', 'chown root /home/NAME'],
    ['is a symlink', 'mv /home/NAME /srv/NAME; ln -s /srv/NAME /home/NAME'],
    ['has a file system mounted in it', 'mkdir "/home/NAME/a b"; mount -t tmpfs none "/home/NAME/a b"'],
  ])('refuses a home that %s', async (complaint, script) => {
    const [name, other] = [await existingUser(), await existingUser('-M')];
    afterTest(`umount "/home/${name}/a b" 2>/dev/null || true`);
    await onHost(script.replaceAll('NAME', name).replace('OTHER', other));
    expect(await leaving(name).complaint()).toContain(complaint);
    await onHost(`id ${name}; test -e /home/${name}/.profile`);
  });
});

describe('what would lock trueup out', () => {
  it('is refused in the plan', async () => {
    const login = await newUser({ sudo: true });
    await onHost(`usermod -aG sudo ${login}`);
    const stack = new HostStack({}, { user: login, sudo: true });
    for (const resource of [
      user('name: root', ABSENT),
      user('name: root, shell: /usr/sbin/nologin'),
      user(`name: ${login}`, ABSENT),
      user(`name: ${login}, groups: []`),
      user(`name: ${login}, uid: 41030`),
      user(`name: ${login}, home: /srv/elsewhere`),
      group('name: sudo', ABSENT),
      group('name: root, gid: 41031'),
    ]) {
      stack.declare({ it: resource });
      expect(await stack.plan(), resource).toEqual(['blocked it@web (refused)']);
    }
    stack.declare({ it: user(`name: ${login}, shell: /bin/mistyped`) });
    expect(await stack.complaint()).toContain('its new shell is no program on this host');
    await onHost(`gpasswd -d ${login} sudo`);
  });
});

describe('an account from a directory', () => {
  it('is read and never edited', async () => {
    // A stand-in for LDAP: a getent that knows one more user.
    const name = accountName();
    const getent = `#!/bin/sh\ncase "$*" in passwd*${name}*) echo '${name}:*:41040:100::/home/${name}:/bin/sh' ;; esac\nexec /usr/bin/getent "$@"\n`;
    await onHost('cat >/usr/local/bin/getent; chmod 755 /usr/local/bin/getent', { input: Buffer.from(getent) });
    afterTest('rm /usr/local/bin/getent');

    const stack = new HostStack({ it: user(`name: ${name}, shell: /bin/sh`) });
    expect(await stack.plan()).toEqual(['adopt it@web (exists)']);
    stack.edit('trueup.yaml', '/bin/sh', '/bin/bash');
    expect(await stack.complaint()).toContain('comes from a directory such as LDAP');
  });
});

describe('the finders', () => {
  it('give users and groups as they are', async () => {
    const name = await existingUser('-m -u 41050 -G adm -s /bin/bash');
    const users = await find('user', [name, 'daemon', 'root', 'no-such', '-x'], ['user root']);
    const groups = await find('group', [name]);
    expect(users.found[0]?.spec).toEqual({ name, uid: 41050, groups: ['adm'], shell: '/bin/bash' });
    expect(users.leftOut.map(({ what }) => what)).toEqual(['user root']);
    expect(users.unread.map(({ what }) => what).toSorted()).toEqual(['user -x', 'user no-such']);
    await adopting([...users.found, ...groups.found]);
  });
});
