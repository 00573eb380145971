import { beforeEach, describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { quote } from '../../src/platforms/host/command.ts';
import { findMounts } from '../../src/platforms/host/system/mount/find.ts';
import { mountType } from '../../src/platforms/host/system/mount/type.ts';
import { describeObjectType } from '../conformance/type.ts';
import { newUser, onHost, unique } from './bed.ts';
import { afterTest, connectShared, expectCapture, findAndPlan, HostStack, resource } from './system-stack.ts';

const TMPFS = { source: 'tmpfs', fstype: 'tmpfs' };
let base: string;
let path: string;

const mount = (spec: PlainMap, keys?: PlainMap) => resource('it', 'host.mount', { path, ...spec }, keys);
const fstab = () => onHost('cat /etc/fstab');
const shown = async (column: string, at = path) => (await onHost(`findmnt -no ${column} -M ${quote(at)} || :`)).trim();

beforeEach(async () => {
  base = unique('/mnt/t');
  path = `${base}/a`;
  await onHost(
    `mkdir -p ${base}/one ${base}/two; touch ${base}/one/1 ${base}/two/2; mv /etc/fstab ${base}.fstab; : >/etc/fstab`,
  );
  afterTest(
    `LC_ALL=C.UTF-8 findmnt -lno TARGET | grep ^${base} | tac | xargs -r -d '\\n' umount -l; mv ${base}.fstab /etc/fstab; rm -r ${base}`,
  );
});

describeObjectType('host.mount', mountType, () => ({
  connect: connectShared,
  spec: { path, ...TMPFS, options: 'size=1m' },
  changedSpec: { path, ...TMPFS, options: 'size=2m,noexec' },
  otherSpec: { path: `${path}b`, source: `${base}/one`, options: 'bind' },
  tamper: () => onHost(`mount -o remount,ro ${path}`),
  blind: (host) => host.close(),
}));

describe('a mount', () => {
  it('changes only its own line of fstab, and is remounted with its files when its options change', async () => {
    const others = (own: string) =>
      `# tmpfs ${path} tmpfs\r\nx ${path}b tmpfs noauto 0 0\r\n${own}/swap none swap noauto`;
    await onHost('cat >/etc/fstab', { input: Buffer.from(others(`tmpfs\t${path}/\ttmpfs   ro,noexec\t0 2\r\n`)) });
    const stack = new HostStack(mount({ ...TMPFS, options: 'noexec,noatime,size=1m' }));
    await stack.settle();
    await onHost(`touch ${path}/kept`);
    await stack.declare(mount({ ...TMPFS, options: 'size=2m' })).settle();
    expect(await shown('OPTIONS')).toMatch(/^rw,relatime,size=2048k/);
    expect(await onHost(`ls ${path}`)).toBe('kept\n');
    expect(await fstab()).toBe(others(`tmpfs\t${path}/\ttmpfs   size=2m\t0 2\r\n`));

    await stack.declare(mount({}, { absent: true })).settle();
    expect([await shown('FSTYPE'), await fstab()]).toEqual(['', others('')]);
  });

  it('may have any characters in its path, and stays when its declaration goes', async () => {
    path = `${base}/it's a $dir\\ #ü`;
    const stack = new HostStack();
    stack.settings = { user: await newUser({ sudo: true, login: 'export LANG=de_DE.UTF-8' }), sudo: true };
    await stack.declare(mount({ path: `${path}/`, source: '-x', fstype: 'tmpfs' })).settle();
    await onHost(`umount ${quote(path)}; mount -a`);
    await stack.declare().settle();
    expect(await shown('SOURCE,FSTYPE')).toMatch(/^-x +tmpfs$/);
  });

  it('is unmounted and mounted when its source changes, and put back if the new one fails', async () => {
    const bound = (name: string) => mount({ source: `${base}/${name}`, options: 'bind,ro' });
    const stack = new HostStack(bound('one'));
    await stack.settle();
    await stack.declare(bound('two')).settle();
    expect(await stack.declare(bound('three')).failure()).toContain('does not exist');
    expect(await onHost(`ls ${path}`)).toBe('2\n');
    expect(await fstab()).toBe(`${base}/two ${path} auto bind,ro 0 0\n`);
  });

  it('of a file, or through a symlink, is bound and then agreed', async () => {
    await onHost(`ln -s one ${base}/link`);
    await new HostStack(mount({ source: `${base}/link/1`, options: 'bind' })).settle();
    expect(await onHost(`stat -c %i ${path} ${base}/one/1 | uniq | wc -l`)).toBe('1\n');
  });

  it('with no line notices a change of source or options in the stack', async () => {
    const stack = new HostStack(mount({ ...TMPFS, fstab: false }));
    await stack.settle();
    await stack.declare(mount({ ...TMPFS, source: 'other', fstab: false })).settle();
    await stack.declare(mount({ ...TMPFS, source: 'other', options: 'noatime', fstab: false })).settle();
    expect([await shown('SOURCE,VFS-OPTIONS'), await fstab()]).toEqual([
      expect.stringMatching(/^other +rw,noatime$/),
      '',
    ]);
  });

  it('that is adopted under another label keeps its files', async () => {
    await onHost(`mkdir ${path}; mount -t tmpfs none ${path}; touch ${path}/kept`);
    await new HostStack(mount(TMPFS)).settle();
    expect([await onHost(`ls ${path}`), await fstab()]).toEqual(['kept\n', `tmpfs ${path} tmpfs defaults 0 0\n`]);
  });

  it.each([
    [true, 'tmpfs'],
    ['keep', 'old'],
    [false, ''],
  ])('that is declared unmounted with fstab: %s', async (line, source) => {
    await onHost(`echo old ${path} tmpfs >/etc/fstab; mkdir ${path}; mount ${path}`);
    await new HostStack(mount({ ...TMPFS, mounted: false, fstab: line })).settle();
    expect([await shown('FSTYPE'), (await fstab()).split(' ')[0]]).toEqual(['', source]);
  });

  it.each([
    ['fails', { source: '/dev/nothing' }, 'does not exist'],
    ['fails in silence', { source: '/nothing', options: 'bind,nofail' }, 'nothing is mounted'],
    ['holds a password', { source: '//server/share', options: 'user=a,password=hunter2' }, 'holds a password'],
    ['has no source', {}, 'a mount needs "source"'],
    ['is the root, unmounted', { path: '//', mounted: false, fstab: 'keep' }, 'never unmounts /'],
  ])('that %s leaves no line', async (_, spec, message) => {
    expect(await new HostStack(mount(spec)).failure()).toContain(message);
    expect(await fstab()).toBe('');
  });

  it('that is taken over gets no line for a device that does not exist', async () => {
    await onHost(`mkdir ${path}; mount -t tmpfs /dev/other ${path}`);
    expect(await new HostStack(mount({ source: 'UUID=mistyped' })).failure()).toContain('there is no device');
    expect([await shown('SOURCE'), await fstab()]).toEqual(['/dev/other', '']);
  });

  it('behind a symlink is refused with the path to declare', async () => {
    await onHost(`ln -s one ${path}`);
    expect(await new HostStack(mount(TMPFS)).failure()).toContain(`to ${base}/one`);
    expect(await shown('FSTYPE', `${base}/one`)).toBe('');
  });

  it('that is busy stays, with its line', async () => {
    const stack = new HostStack(mount(TMPFS));
    await stack.apply();
    const unit = unique('t');
    await onHost(`systemd-run -q -u ${unit} -p Type=exec --working-directory ${path} sleep infinity`);
    afterTest(`systemctl stop ${unit}`);
    expect(await stack.declare(mount({}, { absent: true })).failure()).toContain('target is busy');
    expect([await shown('FSTYPE'), await fstab()]).toEqual(['tmpfs', expect.stringContaining(path)]);
  });

  it('does not show a password that somebody put into its line', async () => {
    const stack = new HostStack(mount({ ...TMPFS, options: 'noauto', mounted: false }));
    await stack.apply();
    await onHost(`sed -i s/noauto/noauto,password=hunter2hunter2/ /etc/fstab`);
    const outputs = [await stack.run('plan'), await stack.run('drift', '--json'), await stack.run('capture', '--yes')];
    expect(outputs.map(({ status }) => status)).toEqual([0, 2, 1]);
    expect(outputs.map(({ output }) => output).join() + stack.read()).not.toContain('hunter2');
  });
});

describe('a live edit', () => {
  it.each([
    [
      'of both the line and the mount',
      'sed -i s/size=1m/size=1m,ro/ /etc/fstab; mount -o remount,ro PATH',
      '"size=1m"',
      '"size=1m,ro"',
    ],
    ['that unmounts it', 'umount PATH', '"size=1m"\n', '"size=1m"\n      mounted: false\n'],
    ['that removes the line', ': >/etc/fstab', '"size=1m"\n', '"size=1m"\n      fstab: false\n'],
  ])('%s is captured', async (_, edit, from, to) => {
    const stack = new HostStack(mount({ ...TMPFS, options: 'size=1m' }));
    await stack.apply();
    await onHost(edit.replace('PATH', path));
    await expectCapture(stack, from, to);
    expect(await stack.plan()).toEqual([]);
  });

  it('of the mount alone is captured, and the next apply stores it', async () => {
    const stack = new HostStack(mount({ ...TMPFS, options: 'size=1m' }));
    await stack.apply();
    await onHost(`mount -o remount,ro,size=8m ${path}`);
    await expectCapture(stack, 'size=1m', 'size=8m,ro');
    expect(await stack.plan()).toEqual(['update it@host1 (outdated)']);
    await stack.settle();
    expect(await fstab()).toContain(' size=8m,ro ');
  });

  it('that binds another folder is reverted', async () => {
    const stack = new HostStack(mount({ source: `${base}/one`, options: 'bind' }));
    await stack.apply();
    await onHost(`umount ${path}; mount --bind ${base}/two ${path}`);
    expect((await stack.change('it@host1')).fields).toMatchObject([{ path: 'source', live: `${base}/two` }]);
    await stack.settle();
    expect(await onHost(`ls ${path}`)).toBe('1\n');
  });

  it('is not seen in the flags that a bind mount inherits', async () => {
    await onHost(`mount -t tmpfs -o ro,noexec,nosuid tmpfs ${base}/one`);
    await new HostStack(mount({ source: `${base}/one`, options: 'bind' })).settle();
    expect(await shown('VFS-OPTIONS')).toContain('ro,nosuid,noexec');
  });
});

it('finds mounts as they would be declared', async () => {
  await onHost(`cd ${base}; mkdir a b c; echo "tmpfs $PWD/a tmpfs size=1m\nLABEL=x $PWD/d auto noauto" >/etc/fstab
    mount a; mount -t tmpfs -o size=2m,nodev tmpfs b; mount --bind one c`);
  const { specs, unread } = await findAndPlan(
    findMounts,
    ['a/', 'b', 'c', 'd', 'e'].map((name) => `${base}/${name}`),
  );
  expect(specs).toEqual([
    { path, ...TMPFS, options: 'size=1m' },
    { path: `${base}/b`, ...TMPFS, options: 'size=2048k,nodev', fstab: false },
    { path: `${base}/c`, source: `${base}/one`, fstype: 'none', options: 'bind', fstab: false },
    { path: `${base}/d`, source: 'LABEL=x', options: 'noauto', mounted: false },
  ]);
  expect(unread).toMatchObject([{ what: `${base}/e` }]);
});
