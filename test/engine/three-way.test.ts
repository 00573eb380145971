import { describe, expect, it } from 'vitest';
import { file, machine, note, ToyProject } from '../toy/project.ts';

describe('the three versions of a field', () => {
  it.each([
    // onDrift, source, live, flags: action, side, live afterwards
    ['revert', 'old', 'old', [], 'none', undefined, 'old'],
    ['revert', 'new', 'old', [], 'update', 'source', 'new'],
    ['revert', 'old', 'hot', [], 'update', 'live', 'old'],
    ['revert', 'new', 'new', [], 'none', undefined, 'new'],
    ['revert', 'new', 'hot', [], 'update', 'both', 'new'],
    ['revert', 'new', 'hot', ['--prefer', 'live'], 'none', 'both', 'hot'],
    ...['capture', 'report'].flatMap((onDrift) => [
      [onDrift, 'new', 'old', [], 'update', 'source', 'new'],
      [onDrift, 'old', 'hot', [], 'none', 'live', 'hot'],
      [onDrift, 'new', 'new', [], 'none', undefined, 'new'],
      [onDrift, 'new', 'hot', [], 'blocked', 'both', 'hot'],
      [onDrift, 'new', 'hot', ['--prefer', 'source'], 'update', 'both', 'new'],
      [onDrift, 'new', 'hot', ['--prefer', 'live'], 'none', 'both', 'hot'],
    ]),
  ] as [string, string, string, string[], string, string | undefined, string][])(
    'onDrift %s, source %s, live %s, %j: %s',
    async (onDrift, source, live, flags, action, side, after) => {
      const project = await ToyProject.applied({ a: file('a', 'old', { onDrift }) });
      project.declare({ a: file('a', source, { onDrift }) });
      project.write('a', live);

      const change = await project.change('a', ...flags);
      expect(change.action).toBe(action);
      expect(change.fields).toMatchObject(
        side ? [{ path: 'content', side, declared: source, recorded: 'old', live }] : [],
      );
      expect((await project.run('apply', '--yes', ...flags)).status).toBe(action === 'blocked' ? 1 : 0);
      expect(project.read('a')).toBe(after);
    },
  );

  it('records a change that both sides made, so that the next one has a side', async () => {
    const project = await ToyProject.applied({ a: file('a', 'old') });
    project.declare({ a: file('a', 'new') });
    project.write('a', 'new');
    await project.apply();
    project.write('a', 'old');
    expect((await project.change('a')).fields).toMatchObject([{ side: 'live', recorded: 'new' }]);
  });

  it('advances the record field by field, and leaves the drift of one while it writes another', async () => {
    const declared = (colour: string) => ({ a: note('a', { text: 'old', colour }, { onDrift: 'report' }) });
    const project = await ToyProject.applied(declared('red'));
    project.editNote('a', { text: 'hot' });
    project.declare(declared('blue'));
    await project.apply();
    expect(project.noteValue('a')).toEqual({ name: 'a', text: 'hot', colour: 'blue' });
    expect(await project.change('a@cloud')).toMatchObject({
      action: 'none',
      fields: [{ path: 'text', side: 'live', recorded: 'old' }],
    });
  });

  it('makes again what was deleted live, unless its drift is to be left', async () => {
    const project = await ToyProject.applied({ a: file('a', 'x'), b: file('b', 'x', { onDrift: 'report' }) });
    project.remove('a');
    project.remove('b');
    expect(await project.plan()).toEqual(['create a (drift)']);
    expect((await project.json('drift')).changes).toMatchObject([{ drift: 'deleted' }, { drift: 'deleted' }]);
    await project.apply();
    expect([project.has('a'), project.has('b')]).toEqual([true, false]);
  });

  it('never counts an ignored field as drift, and keeps it through an update', async () => {
    const declared = (text: string) => ({ a: note('a', { text, replicas: 1 }, { ignore: ['replicas'] }) });
    const project = await ToyProject.applied(declared('old'));
    project.editNote('a', { replicas: 5 });
    expect((await project.run('drift')).status).toBe(0);
    project.declare(declared('new'));
    await project.apply();
    expect(project.noteValue('a')).toMatchObject({ text: 'new', replicas: 5 });
    expect(await project.plan()).toEqual([]);
  });

  it('compares with the record alone when offline', async () => {
    const project = await ToyProject.applied({ a: note('a', { text: 'old' }), b: note('b'), c: note('c') });
    project.editNote('b', { text: 'hot' });
    project.declare({ a: note('a', { text: 'new' }), b: note('b'), d: note('d') });
    expect(await project.plan('--offline')).toEqual([
      'update a@cloud (source-changed)',
      'create d@cloud (new)',
      'delete c@cloud (undeclared)',
    ]);
    expect(project.cloud.calls).toEqual([]);
  });
});

describe('with no record', () => {
  it('adopts what matches, and forgets rather than deletes it later', async () => {
    const project = new ToyProject({ a: file('a', 'same') });
    project.write('a', 'same');
    expect(await project.plan()).toEqual(['adopt a (exists)']);
    await project.apply();
    expect(await project.plan()).toEqual([]);
    project.declare({});
    expect(await project.plan()).toEqual(['forget a (kept)']);
    await project.apply();
    expect(project.read('a')).toBe('same');
  });

  it('takes a difference for a conflict, and adopts once that is settled', async () => {
    const project = new ToyProject({ a: file('a', 'mine', { onDrift: 'report' }) });
    project.write('a', 'theirs');
    expect(await project.plan()).toEqual(['blocked a (conflict)']);
    await project.apply('--prefer', 'source');
    expect(await project.json('history', '1')).toMatchObject({
      overwritten: [{ address: 'a', path: 'content', value: 'theirs' }],
    });
    await project.must('destroy', '--yes');
    expect(project.read('a')).toBe('mine');
  });

  it('turns a conflict that live wins into plain drift', async () => {
    const project = new ToyProject({ a: file('a', 'mine', { onDrift: 'capture' }) });
    project.write('a', 'theirs');
    await project.apply('--prefer', 'live');
    expect(await project.change('a')).toMatchObject({ action: 'none', fields: [{ side: 'live' }] });
  });
});

describe("a type's traits", () => {
  it('compares normalised values and unordered lists by meaning', async () => {
    const project = await ToyProject.applied({ m: machine({ size: 'Small' }), a: note('a', { readers: ['x', 'y'] }) });
    project.cloud.main.edit(project.machines[0], { size: 'SMALL' });
    project.editNote('a', { readers: ['y', 'x'] });
    expect((await project.run('drift')).status).toBe(0);
  });

  it('compares the items of a keyed list one by one', async () => {
    const rules = [
      { name: 'ssh', port: 22 },
      { name: 'web', port: 80 },
    ];
    const project = await ToyProject.applied({ a: note('a', { rules }) });
    project.editNote('a', {
      rules: [
        { name: 'web', port: 8080 },
        { name: 'ssh', port: 22 },
      ],
    });
    expect((await project.change('a@cloud')).fields).toMatchObject([
      { path: 'rules[name=web].port', side: 'live', live: 8080 },
    ]);
  });

  it('writes a write-only field when the source changes, and never shows or stores it', async () => {
    const project = await ToyProject.applied({ m: machine({ password: 'first-password' }) });
    expect(await project.plan()).toEqual([]);
    project.declare({ m: machine({ password: 'second-password' }) });
    const { output } = await project.apply();
    expect(project.machines[0]?.password).toBe('second-password');
    expect(output + project.read('.trueup/default/journal.jsonl')).not.toMatch(/(?:first|second)-password/);
    expect(await project.plan()).toEqual([]);
  });

  it("counts a field that a person added to a document, and never one that is a controller's", async () => {
    const project = await ToyProject.applied({ a: note('a', { replicas: 1 }) });
    project.cloud.main.named('a')!.controlled = ['replicas'];
    project.editNote('a', { replicas: 9, colour: 'red' });
    expect((await project.change('a@cloud')).fields).toMatchObject([{ path: 'colour', side: 'live', declared: null }]);
    await project.apply();
    expect(project.noteValue('a')).toEqual({ name: 'a', replicas: 9 });
  });

  it('removes from a document the field that left its source', async () => {
    const project = await ToyProject.applied({ a: note('a', { text: 'x', colour: 'red' }) });
    project.declare({ a: note('a', { text: 'x' }) });
    expect((await project.change('a@cloud')).fields).toMatchObject([{ path: 'colour', side: 'source' }]);
    await project.apply();
    expect(project.noteValue('a')).toEqual({ name: 'a', text: 'x' });
    expect(await project.plan()).toEqual([]);
  });

  it('captures added, changed and removed fields of a document', async () => {
    const rules = [
      { name: 'ssh', port: 22 },
      { name: 'web', port: 80 },
    ];
    const project = await ToyProject.applied({ a: note('a', { text: 'x', rules }) });
    project.cloud.main.named('a')!.value = { name: 'a', colour: 'red', rules: [{ name: 'web', port: 81 }] };
    await project.capture();
    expect((await project.json<{ resources: { spec: object }[] }>('render')).resources[0]?.spec).toEqual(
      project.noteValue('a'),
    );
    expect(await project.plan()).toEqual([]);
  });
});

it('leaves no trace in the journal of a value that has become a secret', async () => {
  const project = await ToyProject.applied({ a: file('a', 'open sesame') });
  project.env.WORD = 'open sesame';
  project.declare({ a: file('a', '${{ secrets.word }}') }, { secrets: { word: { env: 'WORD' } } });
  expect(await project.plan()).toEqual([]);
  await project.apply();
  expect(project.read('.trueup/default/journal.jsonl')).not.toContain('sesame');
});

it('keeps in history what a field held before it was first declared', async () => {
  const project = await ToyProject.applied({ a: file('a') });
  project.write('a', 'written by the app');
  project.declare({ a: file('a', 'declared') });
  await project.apply();
  expect(await project.json('history', '2')).toMatchObject({ overwritten: [{ value: 'written by the app' }] });
});
