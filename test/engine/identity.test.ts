import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Account } from '../toy/cloud.ts';
import { file, job, machine, note, ToyProject } from '../toy/project.ts';

describe('matching records to declarations', () => {
  it('takes a new id for a move, and keeps that trueup created it', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x') });
    project.declare({ b: file('a', 'x') });
    expect(await project.plan()).toEqual(['move b (renamed)']);
    await project.apply();
    project.declare({});
    expect(await project.plan()).toEqual(['delete b (undeclared)']);
  });

  it('follows two ids that swap, without a write', async () => {
    const project = await ToyProject.applied({ a: note('one'), b: note('two') });
    project.declare({ a: note('two'), b: note('one') });
    expect(await project.plan()).toEqual(['move a@cloud (renamed)', 'move b@cloud (renamed)']);
    await project.apply();
    expect([project.cloud.writes, await project.plan()]).toEqual([[], []]);
  });

  it('follows a declaration into an include', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x') });
    project.write(
      'part/trueup.yaml',
      'version: 1\nresources:\n  a: { type: host.file, spec: { path: ../a, content: x } }\n',
    );
    project.declare({}, { include: { part: { path: 'part/trueup.yaml' } } });
    expect(await project.plan()).toEqual(['move part/a (renamed)']);
  });

  it('needs "moved" where the source states no identity', async () => {
    const project = await ToyProject.applied({ old: machine(), once: job('once') });
    const renamed = { fresh: machine(), first: job('once') };
    project.declare(renamed);
    expect(await project.plan()).toContain('delete old@cloud (undeclared)');
    project.declare(renamed, {
      moved: [
        { from: 'old', to: 'fresh' },
        { from: 'once', to: 'first' },
      ],
    });
    expect(await project.plan()).toEqual(['move fresh@cloud (renamed)', 'move first@cloud (renamed)']);
    await project.apply();
    expect([project.cloud.writes, await project.plan()]).toEqual([[], []]);
  });

  it('knows an object under another spelling of its path', async () => {
    const project = await ToyProject.applied({ a: file('real/a', 'x') });
    symlinkSync('real', project.path('link'));
    project.declare({ a: file('link/a', 'x') });
    await project.apply();
    expect([project.read('real/a'), await project.plan()]).toEqual(['x', []]);
    project.declare({ b: file(project.path('real/a'), 'x') });
    expect(await project.plan()).toEqual(['move b (renamed)']);
  });

  it('knows an object under another name for its target', async () => {
    const project = await ToyProject.applied({ a: note('a') });
    project.declare({ a: note('a', {}, { target: 'sky' }) }, { targets: { sky: { type: 'toy', account: 'main' } } });
    expect(await project.plan('--allow-delete')).toEqual(['move a@sky (renamed)']);
    await project.apply();
    expect([project.cloud.writes, await project.plan()]).toEqual([[], []]);
  });

  it('refuses two declarations of one object, however they spell it', async () => {
    const project = new ToyProject({ a: file('real/a', 'x'), b: file('./real/../real/a', 'y') });
    expect((await project.run('validate')).stderr).toMatch(/b and a \(line \d+\) both declare/);
    project.write('real/keep', '');
    symlinkSync('real', project.path('link'));
    project.declare({ a: file('real/a', 'x'), b: file('link/a', 'y') });
    expect(await project.run('apply', '--yes')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('both declare'),
    });
    expect(project.has('real/a')).toBe(false);
  });

  it('takes a hold along with a rename', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x') });
    await project.must('hold', 'a');
    project.declare({ b: file('a', 'x') });
    await project.apply();
    project.write('a', 'hot');
    expect(await project.plan()).toEqual(['blocked b (held)']);
  });
});

describe('a name that leads elsewhere', () => {
  it('blocks a target that has become another one, until --retarget', async () => {
    const project = await ToyProject.applied({ a: note('a'), gone: note('gone'), local: file('a', 'x') });
    const other = new Account('account-other');
    project.cloud.add(other, 'note', { name: 'gone' });
    project.cloud.accounts.set('main', other);
    project.declare({ a: note('a'), local: file('a', 'y') });

    expect(await project.plan()).toEqual([
      'blocked a@cloud (retargeted)',
      'update local (source-changed)',
      'blocked gone@cloud (retargeted)',
    ]);
    await project.apply('--retarget');
    expect([project.cloud.writes, await project.plan()]).toEqual([['create note a'], []]);
  });

  it('blocks an object that was made anew by somebody else, and then only adopts it', async () => {
    const project = await ToyProject.applied({ a: note('a') });
    project.cloud.main.items.clear();
    project.cloud.add(project.cloud.main, 'note', { name: 'a' });
    expect(await project.plan()).toEqual(['blocked a@cloud (retargeted)']);
    await project.apply('--retarget');
    await project.must('destroy', '--yes');
    expect(project.noteValue('a')).toBeDefined();
  });

  it("reads another tool's object freely, and writes to it only with --adopt", async () => {
    const project = await ToyProject.applied({ a: note('a', { text: 'old' }) });
    project.cloud.main.named('a')!.manager = 'Flux';
    project.editNote('a', { text: 'hot' });
    expect(await project.plan()).toEqual(['blocked a@cloud (managed-elsewhere)']);
    expect(await project.plan('--adopt')).toEqual(['update a@cloud (drift)']);
    expect((await project.run('drift')).status).toBe(2);
    await project.capture();
    expect([project.cloud.writes, await project.plan()]).toEqual([[], []]);
  });
});

describe('moved', () => {
  it.each([
    ['an item', { from: 'm', to: 'm[a]' }, { m: machine({}, { forEach: ['a'] }) }, 'move m[a]@cloud (renamed)'],
    [
      'two steps',
      [
        { from: 'n', to: 'o' },
        { from: 'm', to: 'n' },
      ],
      { o: machine() },
      'move o@cloud (renamed)',
    ],
  ])('follows %s', async (_, moved, resources, expected) => {
    const project = await ToyProject.applied({ m: machine() });
    project.declare(resources, { moved: [moved].flat() });
    expect(await project.plan()).toEqual([expected]);
  });

  it.each([
    [[{ from: 'old', to: 'servre' }], /which is not declared\n +Did you mean "server"/],
    [[{ from: 'server', to: 'other' }], /is still declared/],
    [
      [
        { from: 'old', to: 'server' },
        { from: 'old', to: 'other' },
      ],
      /moved twice/,
    ],
  ])('refuses %j', async (moved, message) => {
    const project = new ToyProject({ server: machine(), other: machine() }, { moved });
    expect((await project.run('validate')).stderr).toMatch(message);
  });
});
