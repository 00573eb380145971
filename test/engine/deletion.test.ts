import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { Project } from '../project.ts';
import { Account } from '../toy/cloud.ts';
import { bundle, file, machine, note, output, task, ToyProject } from '../toy/project.ts';

const directory = (path: string, keys = {}) => ({ type: 'host.directory', spec: { path }, ...keys });

describe('a declaration that disappears', () => {
  it.each([
    ['created', undefined, false],
    ['created', 'keep', true],
    ['adopted', undefined, true],
    ['adopted', 'delete', false],
  ])('%s, onRemove %s: stays %s', async (standing, onRemove, stays) => {
    const project = new ToyProject({ a: file('a', 'x', { onRemove }) });
    if (standing === 'adopted') project.write('a', 'x');
    await project.apply();
    project.declare({});
    await project.apply();
    expect([project.has('a'), await project.plan()]).toEqual([stays, []]);
  });

  it('goes before what it depended on', async () => {
    const project = await ToyProject.applied({
      a: note('a'),
      b: note('b', { text: output('a', 'id') }),
      c: note('c', {}, { dependsOn: ['b'] }),
    });
    project.declare({});
    await project.apply();
    expect(project.cloud.writes).toEqual(['delete note c', 'delete note b', 'delete note a']);
  });

  it('goes only after what used it has moved on', async () => {
    const project = await ToyProject.applied({ a: note('a'), b: note('b', { text: output('a', 'id') }) });
    project.declare({ b: note('b', { text: 'alone' }) });
    project.cloud.intercept = (call) => call === 'update note b' && Promise.reject(new Error('refused'));
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect(await project.plan('--only', 'a')).toEqual(['blocked a@cloud (dependency)']);
    project.cloud.intercept = () => {};
    await project.apply();
    expect(project.cloud.writes).toEqual(['update note b', 'delete note a']);
  });

  it('leaves a directory that holds files which trueup did not make', async () => {
    const project = await ToyProject.applied({ d: directory('d'), a: file('d/a', 'x'), b: file('made/for/b', 'x') });
    project.write('d/theirs', 'x');
    expect((await project.must('destroy', '--yes')).stderr).toContain('is not empty, so it stays');
    expect(['d/theirs', 'd/a', 'made'].map((name) => project.has(name))).toEqual([true, false, false]);
  });

  it('is a conflict if the object has drifted', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x', { onDrift: 'report' }), b: file('b', 'x') });
    project.write('a', 'hot a');
    project.write('b', 'hot b');
    project.declare({});
    expect(await project.plan()).toEqual(['blocked a (conflict)', 'delete b (undeclared)']);
    await project.run('apply', '--yes');
    expect(await project.json('history', '2')).toMatchObject({ overwritten: [{ address: 'b', value: 'hot b' }] });
    await project.apply('--prefer', 'live');
    expect([project.read('a'), await project.plan()]).toEqual(['hot a', []]);
  });

  it('is not deleted, or forgotten, while it cannot be read', async () => {
    const project = await ToyProject.applied({ a: note('a') });
    project.declare({});
    project.cloud.intercept = () => Promise.reject(new Unreachable('no-credentials', 'the token has expired'));
    expect((await project.run('apply', '--yes')).status).toBe(1);
    project.cloud.intercept = () => {};
    expect(await project.plan()).toEqual(['delete a@cloud (undeclared)']);
  });

  it('is not deleted while the source has an error', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x') });
    project.declare({}, { include: { part: { path: 'missing.yaml' } } });
    expect((await project.run('apply', '--yes', '--allow-delete')).status).toBe(1);
    expect(project.has('a')).toBe(true);
  });

  it('is not deleted if a declaration that is left out of the plan names it', async () => {
    const project = await ToyProject.applied({ a: file('real/a', 'x') });
    symlinkSync('real', project.path('link'));
    project.declare({ b: file('link/a', 'x') });
    await project.apply('--exclude', 'b');
    expect(project.read('real/a')).toBe('x');
  });

  it('waits for a declaration whose name is not known yet', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x') });
    project.declare({ name: task({ command: 'echo a' }), b: file(output('name', 'stdout'), 'x') });
    expect(await project.plan()).toEqual(['run name (new)', 'blocked b (waiting)', 'blocked a (waiting)']);
    expect((await project.apply()).stderr).toMatch(/moved +b/);
    expect([project.read('a'), await project.plan()]).toEqual(['x', []]);
  });
});

describe('--allow-delete', () => {
  const two = { targets: { cloud: { type: 'toy', account: 'main' }, sky: { type: 'toy', account: 'sky' } } };

  it.each([
    ['its target is gone', { a: note('a') }, {}, {}, { targets: {} }],
    ['its condition is false', { a: note('a') }, {}, { a: note('a', {}, { when: false }) }, {}],
    [
      'its target is no longer listed',
      { a: note('a', {}, { target: ['cloud', 'sky'] }) },
      two,
      { a: note('a', {}, { target: 'sky' }) },
      two,
    ],
    ['its include is gone', {}, { include: { part: { path: 'part.toy', target: 'cloud' } } }, {}, {}],
  ])('is needed when %s', async (_, before, topBefore, after, topAfter) => {
    const project = new ToyProject(before, topBefore);
    project.cloud.accounts.set('sky', new Account('account-sky'));
    project.write('part.toy', 'note a = "x"\n');
    await project.apply();
    project.declare(after, topAfter);
    expect(await project.plan()).toEqual([expect.stringMatching(/^blocked .*a@cloud \(needs-allow-delete\)$/)]);
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect(project.noteValue('a')).toBeDefined();
    await project.apply('--allow-delete');
    expect(project.noteValue('a')).toBeUndefined();
  });
});

describe('absent: true', () => {
  it('deletes what trueup never saw, and takes its return for drift', async () => {
    const project = new ToyProject({ a: file('a', undefined, { absent: true }) });
    project.write('a', 'theirs');
    expect(await project.plan()).toEqual(['delete a (declared-absent)']);
    await project.apply();
    expect([project.has('a'), await project.plan()]).toEqual([false, []]);

    project.write('a', 'back');
    expect((await project.json('drift')).changes).toMatchObject([{ drift: 'appeared' }]);
    await project.apply();
    expect(await project.json('history', '2')).toMatchObject({
      overwritten: expect.arrayContaining([{ address: 'a', path: 'content', value: 'back' }]),
    });
  });

  it('leaves no claim on the path once the declaration goes', async () => {
    const project = await ToyProject.applied({ a: file('a', undefined, { absent: true }) });
    project.declare({});
    project.write('a', 'theirs');
    await project.apply();
    expect([project.read('a'), await project.plan()]).toEqual(['theirs', []]);
  });

  it('empties a directory of what left the source before it removes it', async () => {
    const project = await ToyProject.applied({ d: directory('d'), a: file('d/a', 'x') });
    project.declare({ d: directory('d', { absent: true }) });
    await project.apply();
    expect(project.has('d')).toBe(false);
  });
});

describe('protect and policy', () => {
  it('refuses every way of deleting a protected object, also after its declaration has gone', async () => {
    const project = await ToyProject.applied({ a: note('a', { shape: 'round' }, { protect: true }) });
    expect((await project.run('destroy', '--yes')).status).toBe(1);
    for (const resources of [
      { a: note('a', { shape: 'square' }, { protect: true }) },
      { a: note('a', {}, { protect: true, absent: true }) },
      { a: note('other', { shape: 'round' }) },
      {},
    ]) {
      project.declare(resources);
      expect(await project.plan()).toEqual(['blocked a@cloud (protected)']);
      expect((await project.run('apply', '--yes', '--allow-delete')).status).toBe(1);
    }
    expect(project.cloud.writes).toEqual([]);
  });

  it.each([
    [
      'full-control',
      [
        'create note fresh',
        'update note edited',
        'delete note reshaped',
        'create note reshaped',
        'delete note removed',
      ],
    ],
    ['apply', ['create note fresh', 'update note edited']],
    ['create-only', ['create note fresh']],
    ['observe', []],
  ])('policy %s', async (policy, writes) => {
    const before = {
      edited: note('edited', { text: 'old' }),
      reshaped: note('reshaped', { shape: 'round' }),
      removed: note('removed'),
    };
    const project = await ToyProject.applied(before);
    project.declare(before, { defaults: { policy } });
    await project.apply();
    project.declare(
      {
        fresh: note('fresh'),
        edited: note('edited', { text: 'new' }),
        reshaped: note('reshaped', { shape: 'square' }),
      },
      { defaults: { policy } },
    );
    await project.run('apply', '--yes');
    expect(project.cloud.writes.toSorted()).toEqual(writes.toSorted());
  });

  it("checks them against each change of a type's own plan", async () => {
    const project = await ToyProject.applied({ b: bundle('b', ['one', 'two']) });
    project.declare({ b: bundle('b', ['one', 'three']) });
    expect(await project.change('b@cloud')).toMatchObject({
      action: 'update',
      irreversible: true,
      nested: [
        { address: 'three', action: 'create' },
        { address: 'two', action: 'delete' },
      ],
    });
    project.declare({ b: bundle('b', ['one', 'three'], { policy: 'apply' }) });
    expect(await project.plan()).toEqual(['blocked b@cloud (policy)']);
    project.declare({ b: bundle('b', ['one', 'three'], { protect: true }) });
    expect(await project.plan()).toEqual(['blocked b@cloud (protected)']);
    project.declare({ b: bundle('b', ['one', 'two', 'three'], { protect: true }) });
    await project.apply();
    expect(await project.plan()).toEqual([]);
  });
});

describe('replacement', () => {
  it('makes a server-named object anew, moves its dependants over, and only then deletes the old one', async () => {
    const declared = (zone: string) => ({ m: machine({ zone }), where: note('where', { text: output('m', 'id') }) });
    const project = await ToyProject.applied(declared('a'));
    project.declare(declared('b'));
    expect(await project.plan()).toEqual(['replace m@cloud (source-changed)', 'update where@cloud (source-changed)']);
    await project.apply();
    expect(project.cloud.writes).toEqual([
      'create machine',
      'boot machine machine-3',
      'update note where',
      'delete machine machine-1',
    ]);
    expect([project.noteValue('where')?.text, await project.plan()]).toEqual(['machine-3', []]);
  });

  it('keeps the old object for as long as a dependant has not moved over', async () => {
    const declared = (zone: string) => ({ m: machine({ zone }), where: note('where', { text: output('m', 'id') }) });
    const project = await ToyProject.applied(declared('a'));
    project.declare(declared('b'));
    project.cloud.intercept = (call) => call === 'update note where' && Promise.reject(new Error('refused'));
    await project.run('apply', '--yes');
    expect(project.machines).toHaveLength(2);
    project.cloud.intercept = () => {};
    await project.apply();
    expect([project.machines.map(({ id }) => id), await project.plan()]).toEqual([['machine-3'], []]);
  });

  it('deletes a named object first, and never one that trueup did not create', async () => {
    const project = new ToyProject({
      ours: note('ours', { shape: 'round' }),
      theirs: note('theirs', { shape: 'round' }),
    });
    project.cloud.add(project.cloud.main, 'note', { name: 'theirs', shape: 'round' });
    await project.apply();
    project.declare({ ours: note('ours', { shape: 'square' }), theirs: note('theirs', { shape: 'square' }) });
    expect(await project.plan()).toEqual(['replace ours@cloud (source-changed)', 'blocked theirs@cloud (protected)']);
    await project.run('apply', '--yes');
    expect(project.cloud.writes.slice(1)).toEqual(['delete note ours', 'create note ours']);
  });

  it('is a conflict for an object that has drifted', async () => {
    const declared = (zone: string) => ({ m: machine({ zone }, { onDrift: 'capture' }) });
    const project = await ToyProject.applied(declared('a'));
    project.cloud.main.edit(project.machines[0], { size: 'huge' });
    project.declare(declared('b'));
    expect(await project.plan()).toEqual(['blocked m@cloud (conflict)']);
  });

  it('shows a new path as one replacement, and removes the old file after making the new', async () => {
    const project = await ToyProject.applied({ a: file('old', 'x') });
    project.declare({ a: file('new', 'x') });
    expect(await project.change('a')).toMatchObject({ action: 'replace', detail: 'it was ./old', irreversible: true });
    expect((await project.apply()).stderr).toMatch(/created +a\ndeleted +a \(.\/old\)/);
    expect([project.has('old'), project.read('new'), await project.plan()]).toEqual([false, 'x', []]);
  });

  it('turns a directory that it made into a file, and back', async () => {
    const asDirectory = { a: directory('a'), inner: file('a/inner', 'x') };
    const project = await ToyProject.applied(asDirectory);
    project.declare({ a: file('a', 'x') });
    expect(await project.plan()).toEqual(['delete inner (undeclared)', 'replace a (source-changed)']);
    await project.apply();
    expect([project.read('a'), await project.plan()]).toEqual(['x', []]);
    project.declare(asDirectory);
    await project.apply();
    expect([project.read('a/inner'), await project.plan()]).toEqual(['x', []]);
  });
});

it('never deletes what somebody put in the place of a pruned object', async () => {
  const project = await ToyProject.applied({ a: file('a', 'x'), b: file('b', 'x') });
  project.remove('a');
  await project.capture('--prune');
  project.write('a', 'x');
  await project.apply();
  expect([project.read('a'), await project.plan()]).toEqual(['x', []]);
});

describe('what the source still says of an object that it no longer declares', () => {
  const stack = (rest: string) => `version: 1\n${rest}\n`;
  const entry = (keys = '') => stack(`resources:\n  p: { type: host.file, ${keys} spec: { path: p, content: x } }`);

  it.each([
    ['defaults', stack('defaults: { policy: apply }'), [], ['blocked p (policy)']],
    ['--policy', stack(''), ['--policy', 'apply'], ['blocked p (policy)']],
    ['protect', entry('when: false, protect: true,'), ['--allow-delete'], ['blocked p (protected)']],
    ['onRemove', entry('when: false, onRemove: keep,'), ['--allow-delete'], ['forget p (kept)']],
    [
      '--policy over defaults',
      stack('defaults: { policy: apply }'),
      ['--policy', 'full-control'],
      ['delete p (undeclared)'],
    ],
  ])('holds: %s', async (_case, text, flags, expected) => {
    const project = new Project({ 'trueup.yaml': entry() });
    await project.apply();
    project.write('trueup.yaml', text);
    expect(await project.plan(...flags)).toEqual(expected);
  });

  it('keeps the object and its record under --policy observe', async () => {
    const project = new Project({ 'trueup.yaml': entry() });
    await project.apply();
    project.write('trueup.yaml', stack(''));
    await project.apply('--policy', 'observe');
    expect(await project.plan()).toEqual(['delete p (undeclared)']);
  });

  it('records protection while the resource is blocked', async () => {
    const project = new Project({ 'trueup.yaml': entry('onDrift: report,') });
    await project.apply();
    project.write('p', 'live');
    project.write('trueup.yaml', entry('onDrift: report, protect: true,').replace('content: x', 'content: y'));
    expect((await project.run('apply', '--yes')).status).toBe(1);
    project.write('trueup.yaml', stack(''));
    expect(await project.plan('--prefer', 'source')).toEqual(['blocked p (protected)']);
  });
});

describe('a resource that has been renamed since the last apply', () => {
  async function renamed() {
    const project = await ToyProject.applied({ old: file('a', 'x'), other: file('b', 'x') });
    await project.must('hold', 'old');
    project.declare({ new: file('a', 'y'), other: file('b', 'x') });
    return project;
  }

  it.each(['old', 'new'])('is left out of a destroy by --exclude %s', async (name) => {
    expect(await (await renamed()).plan('--destroy', '--exclude', name)).toEqual(['delete other (destroyed)']);
  });

  it.each(['old', 'new'])('is released as %s', async (name) => {
    const project = await renamed();
    await project.must('hold', name, '--release');
    expect(await project.plan()).toEqual(['update new (source-changed)']);
  });
});
