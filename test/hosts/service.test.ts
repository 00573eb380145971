import { beforeEach, describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { findServices, serviceType } from '../../src/platforms/host/system/service/type.ts';
import { describeObjectType } from '../conformance/type.ts';
import { bedConfig, newUser, onHost } from './bed.ts';
import { eventsOf, INSTALL, installUnit, notingUnit, removeUnit, SLEEPER, stateOf, unitName } from './service-units.ts';
import { afterTest, connectShared, expectCapture, findAndPlan, HostStack, resource } from './system-stack.ts';

const service = (spec: PlainMap, keys?: PlainMap) => resource('app', 'host.service', spec, keys);
const file = (id: string, path: string, content: string) => resource(id, 'host.file', { path, content });
const ON = { running: true, enabled: true };

async function installed(text = SLEEPER + INSTALL) {
  const name = unitName();
  await installUnit(`${name}.service`, text);
  return name;
}

describe('with its unit file brought before a create and taken away after a delete', () => {
  beforeEach(({ task, skip }) =>
    skip(task.name.includes('has appeared'), 'a create always finds that its unit has appeared'),
  );
  const fileOf = (identity = '') => identity.replace('service ', '');
  const type: typeof serviceType = {
    ...serviceType,
    create: (host, request, operation) =>
      installUnit(fileOf(request.identity), SLEEPER + INSTALL).then(() => serviceType.create(host, request, operation)),
    async delete(host, request, operation) {
      await serviceType.delete(host, request, operation);
      await removeUnit(fileOf(request.identity));
    },
  };
  describeObjectType('host.service', type, () => {
    const name = unitName();
    return {
      connect: connectShared,
      spec: { name, running: false, enabled: true },
      changedSpec: { name, running: false, enabled: false },
      otherSpec: { name: `${name}b`, enabled: true },
      tamper: () => onHost(`systemctl start ${name}`),
      blind: (host) => host.close(),
    };
  });
});

describe('a service', () => {
  it('comes and goes with its unit file, and is restarted once for all its triggers', async () => {
    const name = unitName();
    const stack = new HostStack(
      file('unit', `/etc/systemd/system/${name}.service`, notingUnit(name)),
      file('a', `/run/${name}.a`, 'a1'),
      file('b', `/run/${name}.b`, 'b1'),
      service({ name, ...ON }, { triggers: ['unit', 'a', 'b'] }),
    );
    await stack.settle();
    expect([await stateOf(name), await eventsOf(name)]).toEqual(['active enabled', 'start']);

    stack.edit('trueup.yaml', '"a1"', '"a2"');
    stack.edit('trueup.yaml', '"b1"', '"b2"');
    stack.edit('trueup.yaml', 'sleep infinity', 'sleep 9999');
    await stack.settle();
    expect(await eventsOf(name)).toBe('start start');
    expect(await onHost(`ps -o args= $(systemctl show --value -p MainPID ${name})`)).toBe('/bin/sleep 9999\n');

    await stack.must('destroy', '--yes');
    expect(await stateOf(name)).toBe('inactive');
    expect(await onHost(`find /etc/systemd -name '${name}*'`)).toBe('');
  });

  it.each([
    ['reloads if asked to', { reloads: true }, { running: true, onTrigger: 'reload' }, 'start', 'start reload'],
    ['restarts if it cannot reload', {}, { onTrigger: 'reload' }, 'start', 'start start'],
    ['is only started if it was stopped', {}, { running: true }, 'stop', 'start'],
    ['stays stopped if it is declared so', {}, { running: false }, 'stop', ''],
    ['stays stopped if it is left so', {}, { enabled: true }, 'stop', ''],
  ])('that is triggered %s', async (_, unit, spec, verb, events) => {
    const name = unitName();
    await installUnit(`${name}.service`, notingUnit(name, unit));
    await onHost(`systemctl ${verb} ${name}`);
    await new HostStack(file('a', `/run/${name}.a`, ''), service({ name, ...spec }, { triggers: ['a'] })).settle();
    expect(await eventsOf(name)).toBe(events);
  });

  it('that the same run has brought and started gets its configuration', async () => {
    const name = unitName();
    await installUnit(`${name}.service`, notingUnit(name), '/run');
    const command = `cp /run/${name}.service /usr/lib/systemd/system; systemctl enable --now ${name}`;
    await new HostStack(
      resource('install', 'host.task', { command }),
      resource('a', 'host.file', { path: `/run/${name}.a` }, { dependsOn: ['install'] }),
      service({ name, ...ON }, { triggers: ['a'] }),
    ).settle();
    expect(await eventsOf(name)).toBe('start start');
  });

  it('gets the restart that a dropped connection left due, and no other', async () => {
    const name = unitName();
    await installUnit(`${name}.service`, notingUnit(name));
    const drop = `if rm /run/${name}.drop; then p=$$; until [ "$(cat /proc/$p/comm)" = sshd ]; do p=$(ps -o ppid= $p | tr -d ' '); done; kill $p; sleep 5; fi`;
    const stack = new HostStack();
    stack.settings = { sshConfig: bedConfig() };
    stack.declare(
      file('a', `/run/${name}.a`, 'a1'),
      resource('drop', 'host.task', { command: drop }, { triggers: ['a'] }),
      service({ name, ...ON }, { triggers: ['a'], dependsOn: ['drop'] }),
    );
    await stack.apply();
    await onHost(`touch /run/${name}.drop`);
    stack.edit('trueup.yaml', '"a1"', '"a2"');
    await stack.failure();
    expect([await onHost(`cat /run/${name}.a`), await eventsOf(name)]).toEqual(['a2', 'start']);
    await stack.settle();
    expect(await eventsOf(name)).toBe('start start');
  });

  it('is captured when somebody stops it', async () => {
    const name = await installed();
    const stack = new HostStack(service({ name, ...ON }));
    await stack.apply();
    await onHost(`systemctl stop ${name}`);
    await expectCapture(stack, 'running: true', 'running: false');
    expect(await stack.plan()).toEqual([]);
  });

  it('that is declared absent is stopped and disabled, again if need be', async () => {
    const name = await installed();
    const stack = new HostStack(service({ name }, { absent: true }));
    for (const reason of ['declared-absent', 'drift']) {
      await onHost(`systemctl enable --now ${name}`);
      expect(await stack.plan()).toEqual([`delete app@host1 (${reason})`]);
      await stack.settle();
      expect(await stateOf(name)).toBe('inactive disabled');
    }
  });

  it('has the daemon reloaded after an edit by hand, or to a drop-in, without a restart', async () => {
    const name = unitName();
    await installUnit(`${name}.service`, notingUnit(name));
    const stack = new HostStack(service({ name, ...ON }));
    await stack.apply();
    await onHost(`printf '[Unit]\\nDescription=by hand\\n' >>/usr/lib/systemd/system/${name}.service`);
    expect(await stack.plan()).toEqual([expect.stringMatching(/^update app/)]);
    expect((await stack.run('drift')).status).toBe(0);
    await stack.settle();
    const description = () => onHost(`systemctl show --value -p Description ${name}`);
    expect(await description()).toBe('by hand\n');

    const dropIn = new HostStack(
      file('a', `/etc/systemd/system/${name}.service.d/a.conf`, '[Unit]\nDescription=new\n'),
    );
    await dropIn.apply();
    expect(await description()).toBe('new\n');
    await dropIn.must('destroy', '--yes');
    expect([await description(), await eventsOf(name)]).toEqual(['by hand\n', 'start']);
  });

  it('is managed through sudo under a German locale', async () => {
    const name = await installed();
    const stack = new HostStack();
    stack.settings = { user: await newUser({ sudo: true, login: 'export LANG=de_DE.UTF-8 LANGUAGE=de' }) };
    await stack.declare(service({ name, ...ON, sudo: true })).settle();
    expect(await stateOf(name)).toBe('active enabled');
  });
});

describe('a unit', () => {
  it('is masked, refused a start while it is, and unmasked', async () => {
    const name = await installed();
    await onHost(`systemctl enable --now ${name}`);
    const stack = new HostStack(service({ name, running: false, enabled: false, masked: true }));
    await stack.settle();
    expect(await stateOf(name)).toBe('inactive masked');
    expect(await stack.declare(service({ name, ...ON })).failure()).toContain('declare "masked: false"');
    await stack.declare(service({ name, ...ON, masked: false })).settle();
    expect(await stateOf(name)).toBe('active enabled');
  });

  it.each([
    ['static', SLEEPER, { enabled: false }, 'it is static'],
    ['indirect', `${SLEEPER}[Install]\nAlso=cron.service\n`, { enabled: true }, 'it is indirect'],
    ['oneshot', '[Service]\nType=oneshot\nExecStart=/bin/true\n', { running: true }, 'RemainAfterExit=yes'],
    ['in /etc', SLEEPER, { masked: true }, 'its own file is where the mask would go'],
  ])('that is %s is refused what it cannot be, by the plan', async (_, text, spec, message) => {
    const name = unitName();
    await installUnit(`${name}.service`, text, '/etc/systemd/system');
    const change = await new HostStack(service({ name, ...spec })).change('app@host1');
    expect(change).toMatchObject({ action: 'blocked', detail: expect.stringContaining(message) });
  });

  it.each([
    ['static', '.service', SLEEPER, '', 'active static'],
    [
      'a lasting oneshot',
      '.service',
      `[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n${INSTALL}`,
      '',
      'active enabled',
    ],
    ['an instance', '@.service', SLEEPER + INSTALL, String.raw`@a\x2db`, 'active enabled'],
    ['a timer', '.timer', `[Timer]\nOnCalendar=yearly\nUnit=cron.service\n${INSTALL}`, '.timer', 'active enabled'],
  ])('that is %s is turned on and off', async (_, ending, text, suffix, state) => {
    const base = unitName();
    await installUnit(base + ending, text);
    const name = base + suffix;
    const stack = new HostStack(service({ name, ...ON }));
    await stack.settle();
    expect(await stateOf(`'${name}'`)).toBe(state);
    await stack.declare(service({ name }, { absent: true })).settle();
    expect(await stateOf(`'${name}'`)).toMatch(/^inactive (disabled|static)$/);
  });

  it('that is generated cannot be disabled', async () => {
    const name = unitName();
    const generator = `#!/bin/sh\nprintf '${SLEEPER}' >$1/${name}.service\nmkdir -p $1/multi-user.target.wants\nln -s ../${name}.service $1/multi-user.target.wants\n`;
    await installUnit(name, generator, '/usr/lib/systemd/system-generators');
    afterTest(`rm /usr/lib/systemd/system-generators/${name}; systemctl daemon-reload`);
    await onHost(`chmod +x /usr/lib/systemd/system-generators/${name}; systemctl daemon-reload`);
    const stack = new HostStack(service({ name, ...ON }));
    await stack.settle();
    expect(await stack.declare(service({ name, enabled: false })).failure()).toContain('it is generated');
  });

  it('that is generated from an init script can be enabled and disabled', async () => {
    const name = unitName();
    const header = `### BEGIN INIT INFO\n# Provides: ${name}\n# Default-Start: 2 3 4 5\n# Default-Stop: 0\n### END INIT INFO`;
    await installUnit(name, `#!/bin/sh\n${header}\n`, '/etc/init.d');
    afterTest(`rm -f /etc/init.d/${name} /etc/rc?.d/*${name}`);
    await onHost(`chmod +x /etc/init.d/${name}`);
    const stack = new HostStack(service({ name, ...ON }));
    await stack.settle();
    expect(await stateOf(name)).toBe('active enabled');
    await stack.declare(service({ name }, { absent: true })).settle();
    expect(await stateOf(name)).toBe('inactive disabled');
  });

  it('that is static is enabled by the run that gives it an [Install] section', async () => {
    const name = unitName();
    const resources = (text: string) => [
      file('unit', `/etc/systemd/system/${name}.service`, text),
      service({ name, ...ON }, { triggers: ['unit'] }),
    ];
    const stack = new HostStack(...resources(SLEEPER));
    await stack.settle();
    await stack.declare(...resources(SLEEPER + INSTALL)).settle();
    expect(await stateOf(name)).toBe('active enabled');
  });

  it('that is a template can be enabled and not run', async () => {
    const name = `${unitName()}@`;
    const stack = new HostStack(service({ name, enabled: true }));
    expect(await stack.plan()).toEqual(['create app@host1 (new)']);
    await installUnit(`${name}.service`, `${SLEEPER}${INSTALL}DefaultInstance=main\n`);
    await stack.settle();
    expect(await stateOf(`${name}main`)).toBe('inactive enabled');
    expect(await stack.declare(service({ name, running: true })).failure()).toContain(
      'is a template, which cannot run',
    );
  });

  it('that is linked from another folder stays known when it is disabled', async () => {
    const name = unitName();
    await installUnit(`${name}.service`, SLEEPER + INSTALL, '/run');
    await onHost(`systemctl enable /run/${name}.service`);
    await new HostStack(service({ name, enabled: false })).settle();
    expect(await stateOf(name)).toBe('inactive linked');
  });

  it('is one object under its alias and its own name', async () => {
    const stack = new HostStack(service({ name: 'sshd', ...ON }));
    expect(await stack.plan()).toEqual(['adopt app@host1 (exists)']);
    const disabling = await stack.declare(service({ name: 'sshd', enabled: false })).change('app@host1');
    expect(disabling).toMatchObject({ action: 'blocked', detail: expect.stringContaining('use the name ssh.service') });
    stack.declare(service({ name: 'sshd' }), resource('same', 'host.service', { name: 'ssh' }));
    expect(await stack.failure()).toMatch(/same@host1.*app@host1|app@host1.*same@host1/s);
  });

  it.each([
    ['fails to start', 'Type=oneshot\nRemainAfterExit=yes'],
    ['dies at once', ''],
    ['keeps dying', 'Restart=always\nRestartSec=1h'],
  ])('that %s shows its journal, and can be declared stopped', async (_, settings) => {
    const name = await installed(
      `[Service]\nExecStart=/bin/sh -c 'echo bad configuration; sleep 0.1; exit 3'\n${settings}\n`,
    );
    const stack = new HostStack(service({ name, running: true }));
    expect(await stack.failure()).toContain('bad configuration');
    await stack.declare(service({ name, running: false })).settle();
    expect(await stateOf(name)).toMatch(/^(failed|inactive) /);
  });

  it('that nothing brings fails by name', async () => {
    const name = unitName();
    expect(await new HostStack(service({ name, ...ON })).failure()).toContain(`there is no unit ${name}.service`);
  });

  it.each(['ng*', 'a b', '@x', '../x', ''])('cannot be called "%s"', async (name) => {
    expect(await new HostStack(service({ name })).failure()).toContain("must be a unit's name");
  });
});

it('says so on a host that was not booted with systemd, where unit files can still be written', async () => {
  const name = unitName();
  await onHost('mv /run/systemd/system /run/systemd/aside');
  afterTest('mv /run/systemd/aside /run/systemd/system');
  await new HostStack(file('unit', `/etc/systemd/system/${name}.service`, SLEEPER)).settle();
  expect(await new HostStack(service({ name, ...ON })).failure()).toContain('was not booted with systemd');
});

it('says so on a host with no systemctl', async () => {
  await onHost('mv /usr/bin/systemctl /usr/bin/systemctl.aside');
  afterTest('mv /usr/bin/systemctl.aside /usr/bin/systemctl');
  expect(await new HostStack(service({ name: 'cron' })).failure()).toContain('this host has no systemd');
});

it('finds services as they would be declared', async () => {
  const names = ['sshd', 'systemd-journald', 'fstrim.timer', 'getty@', 'cron', 'nothing-of-the-kind'];
  const { specs, leftOut, unread } = await findAndPlan(findServices, names, ['service cron.service']);
  expect(specs).toEqual([
    { name: 'ssh', ...ON },
    { name: 'systemd-journald', running: true },
    { name: 'fstrim.timer', running: false, masked: true },
    { name: 'getty@', enabled: true },
  ]);
  expect([...leftOut, ...unread].map(({ what }) => what)).toEqual(['service cron.service', 'nothing-of-the-kind']);
});

it.each([
  service({ name: 'ssh', running: false }),
  service({ name: 'sshd', running: false }),
  service({ name: 'ssh', masked: true }),
  service({ name: 'ssh' }, { absent: true }),
  resource('app', 'host.package', { name: 'openssh-server' }, { absent: true }),
])('leaves the SSH server by which it comes in (%#)', async (declared) => {
  const { status, output } = await new HostStack(declared).run('apply', '--yes', '--allow-delete');
  expect([status, output]).toEqual([1, expect.stringContaining('it is the SSH server')]);
  expect(await onHost('systemctl is-active ssh')).toBe('active\n');
});
