import { describe, expect, it } from 'vitest';
import { packageType } from '../../src/platforms/host/packages/package.ts';
import { operationFor, Subject } from '../../src/conformance/type-driver.ts';
import { AptRepository } from './apt-repository.ts';
import { onHost } from './bed.ts';
import { ABSENT, afterwards, aptGet, connected, debs, PackageStack, versions } from './package-stack.ts';

describe('names', () => {
  it('takes each name literally', async () => {
    await AptRepository.offering(['pk-g', 'pk-g++', 'pk-foo', 'pk-xay', 'pk-bar', 'pk-bar-'].map((name) => ({ name })));
    await aptGet('install pk-foo pk-bar');
    const stack = new PackageStack({
      plus: { name: 'pk-g++' },
      removal: { name: 'pk-foo-' },
      install: { name: 'pk-g+' },
      regex: { name: 'pk-x.y' },
      'pk-bar': ABSENT,
    });
    const output = await stack.failedApply();
    for (const name of ['pk-foo-', 'pk-g+', 'pk-x.y']) expect(output).toContain(`apt has no package ${name} in`);
    expect(await debs("'pk-*'")).toEqual(['pk-foo 1.0', 'pk-g++ 1.0']);
  });

  it('tells architectures apart, and knows two names for one package', async () => {
    const native = (await onHost('dpkg --add-architecture s390x; dpkg --print-architecture')).trim();
    afterwards('dpkg --remove-architecture s390x');
    const library = (Architecture: string) => ({ name: 'pk-lib', control: { Architecture, 'Multi-Arch': 'same' } });
    await AptRepository.offering([library(native), library('s390x')]);
    const [own, foreign] = [{ name: `pk-lib:${native}` }, { name: 'pk-lib:s390x' }];
    const stack = new PackageStack({ foreign });
    await stack.apply();
    stack.declare({ foreign, own: { name: 'pk-lib' } });
    expect(await stack.plan()).toEqual(['create own@host1 (new)']);
    stack.declare({ foreign: { ...foreign, ...ABSENT }, own });
    await stack.apply();
    expect(await debs('pk-lib')).toEqual([`pk-lib:${native} 1.0`]);
    expect(await stack.plan()).toEqual([]);

    stack.declare({ own, bare: { name: 'pk-lib', ...ABSENT } });
    await stack.failedApply();
    expect(await debs('pk-lib')).toHaveLength(1);
  });

  it('installs the only provider of a virtual package, and leaves a choice to the user', async () => {
    await AptRepository.offering([
      { name: 'pk-a', control: { Provides: 'pk-mailer, pk-only (= 3), pk-real' } },
      { name: 'pk-b', control: { Provides: 'pk-mailer' } },
      { name: 'pk-real' },
    ]);
    const stack = new PackageStack({ 'pk-mailer': {} });
    expect(await stack.failedApply()).toContain('pk-mailer is a virtual package: declare one of pk-a, pk-b');
    stack.declare({ 'pk-only': { with: { onRemove: 'delete' } } });
    await stack.apply();
    stack.declare({ 'pk-only': {}, 'pk-mailer': {}, 'pk-real': {} });
    expect((await stack.plan()).toSorted()).toEqual(['adopt pk-mailer@host1 (exists)', 'create pk-real@host1 (new)']);

    stack.declare({ 'pk-mailer': ABSENT });
    expect((await stack.apply()).output).toContain('pk-a, which provides it, stays');
    expect(await debs("'pk-*'")).toEqual(['pk-a 1.0']);
    expect(await stack.plan()).toEqual([]);
  });
});

describe('states', () => {
  it('never overrides a hold', async () => {
    await AptRepository.offering([...versions('pk-a', '1.0', '2.0'), { name: 'pk-b' }, { name: 'pk-c' }]);
    await aptGet('install pk-a=1.0');
    await onHost('apt-mark hold pk-a pk-b');
    afterwards('apt-mark unhold pk-a pk-b');
    const stack = new PackageStack({ 'pk-a': { version: '1.0' } });
    await stack.apply();
    for (const change of [{ version: '2.0' }, { version: 'latest' }, ABSENT]) {
      stack.declare({ 'pk-a': change });
      expect(await stack.plan()).toEqual(['blocked pk-a@host1 (refused)']);
      expect(await stack.failedApply()).toContain('it is held');
    }
    stack.declare({ 'pk-b': {}, 'pk-c': {} });
    expect(await stack.failedApply()).toContain('Held packages were changed');
    expect(await debs("'pk-*'")).toEqual(['pk-a 1.0', 'pk-c 1.0']);
  });

  it('removes without purging, and takes what remains for absent', async () => {
    await AptRepository.offering([
      { name: 'pk-a', conffiles: { '/etc/pk-a.conf': 'x' }, control: { Depends: 'pk-b' } },
      { name: 'pk-b' },
    ]);
    const settings = '/etc/apt/apt.conf.d/pk-eager';
    await onHost(`echo 'APT::Get { Purge "true"; AutomaticRemove "true"; };' >${settings}`);
    afterwards(`rm ${settings}`);
    await aptGet('install pk-a');
    const stack = new PackageStack({ 'pk-a': ABSENT });
    await stack.apply();
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 1.0 config-files', 'pk-b 1.0']);
    expect(await stack.plan()).toEqual([]);
    stack.declare({ 'pk-a': {} });
    await stack.apply();
    expect(await debs('pk-a')).toEqual(['pk-a 1.0']);
  });

  it.each([
    ['preinst', 'half-installed'],
    ['postinst', 'half-configured'],
  ])('finishes an install whose dpkg was killed in %s', async (script, state) => {
    const dieOnce = '! rm /run/pk-die 2>/dev/null || kill -KILL $PPID';
    await AptRepository.offering([
      { name: 'pk-a', scripts: { [script]: dieOnce }, control: { Depends: 'pk-b' } },
      { name: 'pk-b' },
    ]);
    await onHost('touch /run/pk-die');
    await expect(aptGet('install pk-a')).rejects.toThrow('exited unexpectedly');
    expect(await debs('pk-a')).toEqual([expect.stringContaining(state)]);
    const stack = new PackageStack({ 'pk-a': {} });
    expect((await stack.must('plan')).stdout).toContain(`it is ${state}`);
    await stack.apply();
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 1.0', 'pk-b 1.0']);
    expect(await stack.plan()).toEqual([]);
  });

  it('finishes a package that was unpacked before what it depends on', async () => {
    await AptRepository.offering([{ name: 'pk-a', control: { Depends: 'pk-b' } }, { name: 'pk-b' }]);
    await aptGet('install --download-only pk-a');
    await onHost('dpkg --unpack /var/cache/apt/archives/pk-a_*');
    await new PackageStack({ 'pk-a': {} }).apply();
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 1.0', 'pk-b 1.0']);
  });
});

describe('other packages', () => {
  const application = [{ name: 'pk-lib' }, { name: 'pk-app', control: { Depends: 'pk-lib' } }];

  it('go with a removed one only if the plan names them and that is allowed', async () => {
    await AptRepository.offering(application);
    await aptGet('install pk-app');
    const stack = new PackageStack({ 'pk-lib': ABSENT, app: { name: 'pk-app:all' } });
    expect(await stack.failedApply('--allow-delete')).toContain('app@host1 is declared');
    stack.declare({ 'pk-lib': ABSENT });
    expect(await stack.failedApply()).toContain('it takes along the package pk-app; give --allow-delete');
    expect(await debs("'pk-*'")).toHaveLength(2);
    await stack.apply('--allow-delete');
    expect(await debs("'pk-*'")).toEqual([]);
  });

  it('need no leave if they are declared absent too, but stay if that is not carried out', async () => {
    await AptRepository.offering(application);
    await aptGet('install pk-app');
    const stack = new PackageStack({ 'pk-lib': ABSENT, 'pk-app': { with: { absent: true, policy: 'apply' } } });
    expect(await stack.failedApply()).toContain('it would remove the package pk-app');
    expect(await debs("'pk-*'")).toHaveLength(2);
    stack.declare({ 'pk-lib': ABSENT, 'pk-app': ABSENT });
    await stack.apply();
    expect(await debs("'pk-*'")).toEqual([]);
  });

  it('stay if they arrived after the plan', async () => {
    await AptRepository.offering(application);
    const library = new Subject(packageType, await connected(), { name: 'pk-lib' });
    await library.create();
    const planned = await library.present();
    await planned.losses?.();
    await aptGet('install pk-app');
    await expect(library.delete(planned)).rejects.toThrow('it would remove the package pk-app');
    expect(await debs("'pk-*'")).toHaveLength(2);
  });

  it('are not displaced by one that conflicts with them, unless they are declared absent', async () => {
    await AptRepository.offering([{ name: 'pk-a' }, { name: 'pk-b', control: { Conflicts: 'pk-a' } }]);
    const stack = new PackageStack({ 'pk-a': {}, 'pk-b': {} });
    expect(await stack.failedApply()).toContain('it would remove the package pk-a');
    expect(await debs("'pk-*'")).toEqual(['pk-a 1.0']);
    stack.declare({ 'pk-b': {}, 'pk-a': ABSENT });
    await stack.apply();
    expect(await debs("'pk-*'")).toEqual(['pk-b 1.0']);
  });
});

describe('lists', () => {
  const refreshedAt = async () => Number(await onHost('stat -c %Y /var/lib/apt/lists'));
  const age = (hours: number) => onHost(`touch -d '${hours} hours ago' /var/lib/apt/lists`);

  it('are refreshed when they are old, and not otherwise', async () => {
    const repository = await AptRepository.offering([{ name: 'pk-a' }, { name: 'pk-b' }]);
    await onHost('apt-get -qq update');
    await repository.add([...versions('pk-a', '2.0'), ...versions('pk-b', '2.0')]);
    await age(23);
    const before = await refreshedAt();
    await new PackageStack({ 'pk-a': {} }).apply();
    expect(await refreshedAt()).toBe(before);
    await age(25);
    await new PackageStack({ 'pk-b': {} }).apply();
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 1.0', 'pk-b 2.0']);
  });

  it('are refreshed when they lack a version, or name a file that is gone', async () => {
    const repository = await AptRepository.offering([{ name: 'pk-a' }, { name: 'pk-b' }]);
    await onHost('apt-get -qq update');
    await repository.add(versions('pk-a', '2.0'));
    await new PackageStack({ 'pk-a': { version: '2.0' } }).apply();
    await onHost(`rm ${repository.folder}/*`);
    await repository.add(versions('pk-b', '2.0'));
    await new PackageStack({ 'pk-b': {} }).apply();
    expect(await debs('pk-a', 'pk-b')).toEqual(['pk-a 2.0', 'pk-b 2.0']);
  });

  it('serve though another source is broken', async () => {
    const broken = await AptRepository.offering([]);
    await onHost(`rm ${broken.folder}/Packages`);
    await AptRepository.offering([{ name: 'pk-a' }]);
    expect((await new PackageStack({ 'pk-a': {} }).apply()).output).toContain('Failed to fetch');
    expect(await debs('pk-a')).toEqual(['pk-a 1.0']);
  });
});

describe.each(['/var/lib/dpkg/lock-frontend', '/var/lib/apt/lists/lock', '/var/cache/apt/archives/lock'])(
  '%s',
  (path) => {
    it('is waited for, with a notice, until the time is up', async () => {
      await AptRepository.offering([{ name: 'pk-a' }]);
      const hold = `import fcntl, signal; lock = open("${path}", "w"); fcntl.lockf(lock, fcntl.LOCK_EX); \
        open("/run/pk-held", "w"); signal.pause()`;
      await onHost(`systemd-run -q --collect --unit pk-holder python3 -c '${hold}'
      until rm /run/pk-held 2>/dev/null; do sleep 0.05; done`);
      afterwards('systemctl stop pk-holder || true');

      const [host, request] = [await connected(), { spec: { name: 'pk-a' }, token: '' }];
      const impatient = packageType.create(host, request, { ...operationFor(), timeoutMs: 1 });
      await expect(impatient).rejects.toThrow(/^gave up waiting for another program: .*lock/);
      const operation = operationFor();
      const patient = packageType.create(host, request, operation);
      await expect.poll(() => operation.notices).toEqual([expect.stringContaining('waiting for another program')]);
      await onHost('systemctl stop pk-holder');
      expect((await patient).outputs).toEqual({ version: '1.0' });
    });
  },
);
