import { describe, expect, it } from 'vitest';
import { findPackages } from '../../src/platforms/host/packages/find.ts';
import { packageType } from '../../src/platforms/host/packages/package.ts';
import type { Host } from '../../src/platforms/host/host.ts';
import { describeObjectType } from '../conformance/type.ts';
import { operationFor, prepared, Subject } from '../../src/conformance/type-driver.ts';
import { AptRepository } from './apt-repository.ts';
import { connectTo, newUser, onHost, sharingConfig } from './bed.ts';
import { ABSENT, afterwards, aptGet, connected, debs, PackageStack, versions } from './package-stack.ts';

const aptRuns = async () => Number(await onHost('cat /var/log/apt/history.log | grep -c ^Commandline || true'));

describeObjectType('an apt package', packageType, async () => {
  await AptRepository.offering([...versions('pk-a', '1.0', '2.0', '3.0'), { name: 'pk-b' }]);
  return {
    connect: () => connectTo({ sshConfig: sharingConfig() }),
    spec: { name: 'pk-a', version: '1.0' },
    changedSpec: { name: 'pk-a', version: '2.0' },
    otherSpec: { name: 'pk-b' },
    tamper: () => aptGet('install pk-a=3.0'),
    blind: (host) => host.close(),
  };
});

describe('transactions', () => {
  it('installs, changes and removes 20 packages in one run of apt', async () => {
    const names = Array.from({ length: 18 }, (_, index) => `pk-n${index}`);
    const others = [...versions('pk-a', '1.0', '2.0'), { name: 'pk-b' }];
    await AptRepository.offering([...names.map((name) => ({ name })), ...others]);
    await aptGet('install pk-a=1.0 pk-b');
    const fresh = Object.fromEntries(names.map((name) => [name, {}]));
    const stack = new PackageStack({ ...fresh, 'pk-a': { version: '2.0' }, 'pk-b': ABSENT });
    const before = await aptRuns();
    await stack.apply();
    expect(await aptRuns()).toBe(before + 1);
    expect(await debs(...names)).toHaveLength(18);
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 2.0']);
    expect(await stack.plan()).toEqual([]);
  });

  it('still makes one run of packages that wait for a task, and are read again after it', async () => {
    const names = Array.from({ length: 20 }, (_, index) => `pk-n${index}`);
    await AptRepository.offering(names.map((name) => ({ name })));
    const stack = new PackageStack(Object.fromEntries(names.map((name) => [name, { with: { dependsOn: ['first'] } }])));
    stack.write('trueup.yaml', `${stack.read()}  first: { type: host.task, target: host1, spec: { command: ":" } }\n`);
    const before = await aptRuns();
    await stack.apply();
    expect([await aptRuns(), (await debs(...names)).length]).toEqual([before + 1, 20]);
  });

  it('leaves a package whose declaration is removed, unless told to delete it', async () => {
    await AptRepository.offering([{ name: 'pk-a' }, { name: 'pk-b' }]);
    const stack = new PackageStack({ 'pk-a': {}, 'pk-b': { version: 'latest', with: { onRemove: 'delete' } } });
    await stack.apply();
    stack.declare({});
    await stack.apply('--allow-delete');
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 1.0']);
  });

  it('fails only the packages that are unknown, uninstallable or broken, each with its own reason', async () => {
    await AptRepository.offering([
      { name: 'pk-a' },
      { name: 'pk-needy', control: { Depends: 'pk-nowhere' } },
      { name: 'pk-bad', scripts: { postinst: '[ -e /run/pk-mended ] || { echo no licence key >&2; exit 3; }' } },
      { name: 'pk-b' },
    ]);
    afterwards('rm -f /run/pk-mended');
    const stack = new PackageStack({ 'pk-bad': {}, 'pk-a': {}, 'pk-needy': {}, 'pk-typo': {}, 'pk-b': {} });
    const output = await stack.failedApply();
    expect(output).toContain("apt has no package pk-typo in the host's sources");
    expect(output).toContain('pk-needy : Depends: pk-nowhere but it is not installable');
    expect(output).toContain('no licence key');
    expect(await debs('pk-a', 'pk-b', 'pk-bad')).toEqual(['pk-a 1.0', 'pk-b 1.0', 'pk-bad 1.0 half-configured']);

    stack.declare({ 'pk-bad': {}, 'pk-a': {}, 'pk-b': {} });
    expect((await stack.change('pk-bad@host1')).action).toBe('update');
    await onHost('touch /run/pk-mended');
    await stack.apply();
    expect(await debs('pk-bad')).toEqual(['pk-bad 1.0']);
    expect(await stack.plan()).toEqual([]);
  });

  it('takes over a package that an earlier transaction of the run brought along', async () => {
    await AptRepository.offering([{ name: 'pk-a', control: { Depends: 'pk-b' } }, ...versions('pk-b', '1.0', '2.0')]);
    const host = await connected();
    const [first, second] = [{ name: 'pk-a' }, { name: 'pk-b', version: '1.0' }];
    for (const spec of [first, second]) await packageType.create(host, { spec, token: '' }, operationFor());
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 1.0', 'pk-b 1.0']);
  });

  it('reads real, virtual and latest packages without waiting for one answer to ask the next', async () => {
    await AptRepository.offering([{ name: 'pk-a' }, { name: 'pk-b', control: { Provides: 'pk-virtual' } }]);
    const host = await connected();
    const specs = [{ name: 'pk-a', version: 'latest' }, { name: 'pk-virtual' }];
    const subjects = specs.map((spec) => new Subject(packageType, host, prepared(packageType, spec)));
    await Promise.all(subjects.map((subject) => subject.create()));
    const events: string[] = [];
    const query: Host['query'] = (script) => {
      events.push('asked');
      return host.query(script).finally(() => events.push('answered'));
    };
    const requests = subjects.map(({ request }) => request);
    const seen = await packageType.read({ ...host, query }, requests, operationFor());
    expect(seen.map(({ status }) => status)).toEqual(['present', 'present']);
    expect(events).toEqual(['asked', 'asked', 'answered', 'answered']);
  });
});

describe('versions', () => {
  it('moves up and down, spelled with or without epoch and revision, and keeps an edited conffile', async () => {
    const conffile = (version: string) => ({ name: 'pk-a', version, conffiles: { '/etc/pk-a.conf': version } });
    await AptRepository.offering(['1.0-1', '1:2.0-1', '1:2.0-2'].map(conffile));
    const stack = new PackageStack({});
    for (const [version, installed] of [
      ['1.0', '1.0-1'],
      ['2.0-1', '1:2.0-1'],
      ['1.0-1', '1.0-1'],
      [2, '1:2.0-2'],
    ] as const) {
      stack.declare({ 'pk-a': { version, with: { onDrift: 'report' } } });
      await stack.apply();
      expect(await debs('pk-a')).toEqual([`pk-a ${installed}`]);
      expect(await stack.plan()).toEqual([]);
      if (version === '1.0') await onHost('echo mine >/etc/pk-a.conf');
    }
    expect(await onHost('cat /etc/pk-a.conf')).toBe('mine\n');
    stack.declare({ 'pk-a': { version: '2.1' } });
    expect(await stack.failedApply()).toContain('version 2.1 of pk-a is not on offer; apt has 1:2.0-2, 1:2.0-1, 1.0-1');
  });

  it('follows latest with a plan that changes nothing, and neither reports nor captures that as drift', async () => {
    const repository = await AptRepository.offering([{ name: 'pk-a' }]);
    const stack = new PackageStack({ 'pk-a': { version: 'latest' } });
    await stack.apply();
    expect(await stack.plan()).toEqual([]);

    await repository.add(versions('pk-a', '2.0'));
    const hook = '/etc/apt/apt.conf.d/pk-hook';
    await onHost(`echo 'APT::Update::Post-Invoke { "touch /var/lib/apt/lists/lock"; };' >${hook}`);
    afterwards(`rm ${hook}`);
    const snapshot = () => onHost("find /var/lib/apt /var/cache/apt /var/log/apt -printf '%p %T@\\n'; ls /tmp");
    const [before, source] = [await snapshot(), stack.read()];
    expect((await stack.must('plan')).stdout).toContain('1.0 is installed, and 2.0 is on offer');
    await stack.must('drift');
    expect(await snapshot()).toBe(before);

    await stack.apply();
    expect(await debs('pk-a')).toEqual(['pk-a 2.0']);
    await aptGet('install pk-a=1.0');
    await stack.capture();
    expect(stack.read()).toBe(source);
  });

  it('captures a version that was changed by hand, and a removal', async () => {
    await AptRepository.offering([...versions('pk-a', '1.0', '1.10'), { name: 'pk-b' }]);
    const stack = new PackageStack({ 'pk-a': { version: '1.0' }, 'pk-b': {} });
    await stack.apply();
    await aptGet('install pk-a=1.10 pk-b-');
    const source = stack.read();
    expect((await stack.run('drift')).status).toBe(2);
    await stack.capture('--prune');
    expect(stack.read()).toBe(source.replace('"1.0"', '"1.10"').replace(/ {2}pk-b.*\n/, ''));
    expect(await stack.plan()).toEqual([]);
  });

  it('gives the whole version as an output', async () => {
    await AptRepository.offering(versions('pk-a', '1:2.0-1'));
    const stack = new PackageStack({ a: { name: 'pk-a' } });
    stack.write('trueup.yaml', `${stack.read()}outputs:\n  version: \${{ resources.a.outputs.version }}\n`);
    await stack.apply();
    expect((await stack.must('output', 'version')).stdout).toContain('1:2.0-1');
  });
});

describe('rights and locale', () => {
  it('needs root, and works through sudo for a user who speaks German', async () => {
    await AptRepository.offering(versions('pk-a', '1.0', '2.0'));
    const user = await newUser({ sudo: true, login: 'export LC_ALL=de_DE.UTF-8 LANGUAGE=de' });
    const stack = new PackageStack({ 'pk-a': { version: '1.0' } }, { user });
    expect(await stack.failedApply()).toContain('apt needs root: set "sudo: true"');
    stack.declare({ 'pk-a': { version: '1.0', sudo: true } });
    await stack.apply();
    expect(await stack.plan()).toEqual([]);
    stack.declare({ 'pk-a': { version: 'latest' } });
    expect((await stack.must('plan')).stdout).toContain('2.0 is on offer');
    stack.declare({ 'pk-a': { version: 'latest', sudo: true } });
    await stack.apply();
    expect(await debs('pk-a')).toEqual(['pk-a 2.0']);
  });

  it('says which tool a host lacks', async () => {
    const { output, status } = await new PackageStack({ ripgrep: { manager: 'cargo' } }).run('plan');
    expect([status, output]).toEqual([1, expect.stringContaining('the host has no "cargo"')]);
  });
});

it('finds installed packages as specs that plan no change', async () => {
  await AptRepository.offering([{ name: 'pk-a', control: { Provides: 'pk-virtual' } }, { name: 'pk-b' }]);
  await aptGet('install pk-a pk-b');
  const names = ['pk-a', 'pk-a:all', 'pk-b', 'pk-virtual', 'pk-none', 'uv:ruff'];
  const { found, leftOut, unread } = await findPackages(await connected(), names, operationFor(['package pk-b:all']));
  expect(found).toEqual([{ type: 'host.package', identity: 'package pk-a', spec: { name: 'pk-a' } }]);
  expect(leftOut).toEqual([{ what: 'package pk-b', reason: 'the stack already declares it' }]);
  expect(unread).toEqual([
    { what: 'package pk-virtual', reason: 'it is not installed, though pk-a provides it' },
    { what: 'package pk-none', reason: 'it is not installed' },
    { what: 'uv package ruff', reason: 'the host has no "uv"' },
  ]);
  expect(await new PackageStack({ a: found[0]!.spec }).plan()).toEqual(['adopt a@host1 (exists)']);
});
