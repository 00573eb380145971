import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { lacks } from '../needs.ts';
import { scratchFolder } from '../scratch.ts';
import { onHost } from './bed.ts';
import { ABSENT, afterwards, PackageStack } from './package-stack.ts';

/** A name, a version, and more lines for the head of its spec file. */
type Rpm = readonly [string, string, string?];

const REST_OF_SPEC = 'Summary: s\nLicense: MIT\nBuildArch: noarch\n%description\n%files\n';

/** Builds them on this machine, and offers them to dnf on host1 until the test ends. */
async function offer(...all: Rpm[]) {
  const specs = all.map(([name, version, head = ''], index) => [
    `${index}.spec`,
    `Name: ${name}\nVersion: ${version}\nRelease: 1\n${head}\n${REST_OF_SPEC}`,
  ]);
  const cwd = scratchFolder(Object.fromEntries(specs));
  const build = 'rpmbuild -bb --define "_topdir $PWD" *.spec >&2; createrepo_c RPMS >&2; tar -c RPMS';
  const input = execFileSync('sh', ['-ec', build], { cwd, env: { ...process.env, HOME: cwd }, stdio: 'pipe' });
  await onHost(
    `mkdir -p /etc/yum.repos.d; rm -rf /srv/RPMS; tar -x -C /srv; echo 1 >/etc/dnf/vars/releasever
    printf '[test]\\nname=test\\nbaseurl=file:///srv/RPMS\\ngpgcheck=0\\n' >/etc/yum.repos.d/test.repo`,
    { input },
  );
  afterwards(`rm -rf /srv/RPMS /etc/yum.repos.d /etc/dnf/vars/releasever /root/.rpmdb \\
      /var/cache/dnf/* /var/lib/dnf/*`);
}

const rpms = async () => (await onHost("rpm -qa --qf '%{name} %{evr}\\n' | sort")).split('\n').filter(Boolean);

function withDnf(packages: Record<string, PlainMap>) {
  return Object.fromEntries(Object.entries(packages).map(([id, spec]) => [id, { manager: 'dnf', ...spec }]));
}

describe.skipIf(lacks('rpmbuild', 'createrepo_c'))('dnf', () => {
  it('installs together, downgrades, captures, and follows latest', async () => {
    const all: Rpm[] = [
      ['a', '1.9'],
      ['a', '1.10', 'Epoch: 2'],
      ['b', '1.0', 'Provides: mailer'],
    ];
    await offer(...all);
    const stack = new PackageStack(withDnf({ a: { name: 'a.noarch', version: '1.10' }, mailer: {} }));
    await stack.apply();
    expect(await rpms()).toEqual(['a 2:1.10-1', 'b 1.0-1']);
    expect(await onHost('dnf -q history list')).toMatch(/^ +1 \| .*Install +\| +2/m);
    expect(await stack.plan()).toEqual([]);

    stack.declare(withDnf({ a: { version: '1.9' } }));
    await stack.apply();
    expect(await rpms()).toContain('a 1.9-1');
    await onHost('dnf -qy upgrade a');
    await stack.capture();
    expect(stack.read()).toContain('"version":"2:1.10-1"');

    stack.declare(withDnf({ a: { version: 'latest' } }));
    expect(await stack.plan()).toEqual([]);
    await offer(...all, ['a', '3.0', 'Epoch: 2']);
    expect((await stack.must('plan')).stdout).toContain('2:1.10-1 is installed, and 2:3.0-1 is on offer');
    await stack.apply();
    expect(await rpms()).toContain('a 2:3.0-1');
  });

  it('fails only what cannot be had, and takes no name for a name with a version', async () => {
    await offer(['a', '1.0'], ['b', '1.0'], ['c', '1.0'], ['needy', '1.0', 'Requires: nowhere']);
    const packages = { a: {}, needy: {}, b: { version: '2.0' }, c: { name: 'c-1.0' } };
    const output = await new PackageStack(withDnf(packages)).failedApply();
    expect(output).toContain('nothing provides nowhere');
    expect(output).toContain('version 2.0 of b is not on offer; dnf has 1.0-1');
    expect(output).toContain('dnf has no package c-1.0');
    expect(await rpms()).toEqual(['a 1.0-1']);
  });

  it('removes no other package unasked, be it a dependant, a dependency or an obsolete one', async () => {
    const library = `library-with-${'a-long-name-'.repeat(6)}x`;
    await offer(
      ['base', '1.0'],
      [library, '1.0', 'Requires: base'],
      [`${library}-app`, '1.0', `Requires: ${library}`],
      ['old', '1.0'],
      ['new', '1.0', 'Obsoletes: old'],
    );
    await onHost(`dnf -qy --setopt=obsoletes=0 install ${library}-app old`);
    const stack = new PackageStack(withDnf({ [library]: ABSENT, new: {} }));
    const output = await stack.failedApply();
    expect(output).toContain(`it takes along the package ${library}-app; give --allow-delete`);
    expect(output).toContain('it would remove the package old');
    expect(await rpms()).toHaveLength(4);
    stack.declare(withDnf({ [library]: ABSENT, new: {}, old: ABSENT }));
    await stack.apply('--allow-delete');
    expect(await rpms()).toEqual(['base 1.0-1', 'new 1.0-1']);
    expect(await stack.plan()).toEqual([]);
  });
});
