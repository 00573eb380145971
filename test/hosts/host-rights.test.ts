import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Untouched } from '../../src/model/resource-type.ts';
import { directoryType } from '../../src/platforms/host/types/directory.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { symlinkType } from '../../src/platforms/host/types/symlink.ts';
import { change, enter, localSite, type NewSite } from '../conformance/host/site.ts';
import { newBusyBoxUser, newUser, onHost, sshSite } from './bed.ts';

const users = { sudoer: '', plain: '', busybox: '' };
beforeAll(async () => {
  Object.assign(users, {
    sudoer: await newUser({ sudo: true }),
    plain: await newUser(),
    busybox: await newBusyBoxUser(),
  });
}, 60_000);

/** Here root's own rights are what sets up and checks. */
const throughSudo: NewSite = async () => {
  const site = await sshSite({ user: users.sudoer, sudo: true });
  return { ...site, sh: (script) => onHost(`cd ${site.folder}; ${script}`) };
};

// The bed has a mount namespace of its own, so the local machine's mounts are not touched.
describe.each([
  ['locally as root', localSite],
  ['through sudo', throughSudo],
])('%s', { timeout: 60_000 }, (_, newSite) => {
  async function mounted(prepare: string, mountPoint: string) {
    const site = await enter(newSite);
    await site.sh(prepare);
    onTestFinished(async () => {
      await site.sh(`umount ${mountPoint}`);
    });
    return site;
  }

  it('sets owners by name and by id, and keeps them through a rewrite', async () => {
    const { create, declare, sh } = await enter(newSite);
    const file = await create(fileType, 'f', { owner: 'daemon', group: 4242, mode: '4750' });
    await create(directoryType, 'd', { owner: 4242, group: 'daemon' });
    await create(symlinkType, 'l', { target: 'f', owner: 'bin' });
    expect((await file.present()).value).toMatchObject({ owner: 'daemon', group: 4242 });
    await change(declare(fileType, 'f'), { content: 'new' });
    expect(await sh('stat -c "%u:%g %a" f d l')).toBe('1:4242 4750\n4242:1 755\n2:0 777\n');
    await change(file, { owner: 'bin' });
    expect(await sh('stat -c "%U %a" f')).toBe('bin 4750\n');
  });

  it('lets a new file inherit the group of a setgid folder', async () => {
    const { create, sh } = await enter(newSite);
    await create(directoryType, 'shared', { group: 'daemon', mode: '2775' });
    const files = await Promise.all(['plain/f', 'shared/below/f'].map((name) => create(fileType, name)));
    expect(await sh('stat -c %G plain/f shared/below/f')).toBe('root\ndaemon\n');
    expect(files.map(({ record }) => record?.value.group)).toEqual(['root', 'daemon']);
  });

  it('writes into a bind-mounted file, with a notice', async () => {
    const { declare, sh, tree } = await mounted('echo old >source; : >f; mount --bind source f', 'f');
    const file = declare(fileType, 'f');
    await change(file, { content: 'the new' });
    expect(file.operation.notices).toEqual([expect.stringContaining('written in place')]);
    expect([await sh('cat source'), await tree()]).toEqual(['the new', ['f', 'source']]);
  });

  it.each([
    ['a small file', 50_000, ':'],
    ['a large file', 20_000_000, ':'],
    ['a file written in place', 50_000, 'mount --bind disk/f f'],
  ])('leaves %s whole on a full disk', async (_, size, bind) => {
    const path = bind === ':' ? 'disk/f' : 'f';
    const prepare = `mkdir disk; mount -t tmpfs -o size=16k tmpfs disk; printf old >disk/f; : >f; ${bind}`;
    const { declare, sh, tree } = await mounted(prepare, bind === ':' ? 'disk' : 'f disk');
    const failure = await change(declare(fileType, path), { content: 'x'.repeat(size) }).catch((error) => error);
    expect(failure).toBeInstanceOf(Untouched);
    expect(failure.message).toContain('no space left on device');
    expect([await sh('cat disk/f'), await tree()]).toEqual(['old', ['disk', 'disk/f', 'f']]);
  });

  it('says that a file system is read-only', async () => {
    const prepare = 'mkdir disk; mount -t tmpfs tmpfs disk; : >disk/f; mount -o remount,bind,ro disk';
    const { create, declare } = await mounted(prepare, 'disk');
    await expect(create(fileType, 'disk/new')).rejects.toThrow('read-only file system');
    await expect(change(declare(fileType, 'disk/f'), { content: 'x' })).rejects.toThrow('read-only file system');
  });
});

describe.each(['plain', 'busybox'] as const)('as the %s user', { timeout: 60_000 }, (name) => {
  async function preparedByRoot(script: string) {
    const site = await enter(() => sshSite({ user: users[name] }));
    await onHost(`cd ${site.folder}; ${script}`);
    return site;
  }

  it('never takes "forbidden" for "absent"', async () => {
    const { declare, probe } = await preparedByRoot('mkdir -m 700 closed; echo x >secret; chmod 600 secret');
    const forbidden = { status: 'not-observed', detail: expect.stringContaining('permission denied') };
    const found = await Promise.all([
      ...['closed/f', 'closed/a/f', 'secret'].map((path) => declare(fileType, path, { content: 'x' }).read()),
      ...['secret', 'closed', 'closed/*.c'].map((input) => probe({ command: 'true', inputs: [input] })),
    ]);
    expect(found).toMatchObject(found.map(() => forbidden));
    expect(await declare(fileType, 'secret', { mode: '0600' }).read()).toMatchObject({ status: 'present' });
  });

  it('writes in place where only the file is writable', async () => {
    const { declare, sh } = await preparedByRoot('mkdir roots; echo old >roots/f; chmod 666 roots/f');
    const file = declare(fileType, 'roots/f');
    await change(file, { content: 'new', validate: 'grep -q new %s' });
    expect(file.operation.notices).toEqual([expect.stringMatching(/in place.*permission denied/)]);
    expect(await sh('stat -c %U roots/f; cat roots/f')).toBe('root\nnew');
  });

  it('changes nothing where it may not', async () => {
    const { create, declare, tree } = await preparedByRoot('mkdir roots; echo old >roots/f');
    const file = declare(fileType, 'roots/f');
    const writes = [
      create(fileType, 'roots/a/f'),
      change(file, { content: 'x' }),
      change(file, { mode: '0600' }),
      file.delete(),
    ];
    const refusal = {
      reason: expect.toSatisfy((error) => error instanceof Untouched && /denied|not permitted/.test(error.message)),
    };
    expect(await Promise.allSettled(writes)).toMatchObject(writes.map(() => refusal));
    expect(await tree()).toEqual(['roots', 'roots/f']);
  });
});
