import { describe, expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { Transient } from '../../src/model/resource-type.ts';
import { bundle, file, job, machine, note, output, task, ToyProject } from '../toy/project.ts';

function gate() {
  let open = () => {};
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

describe('reading', () => {
  it('connects once to a target, and reads each type in one call', async () => {
    const project = await ToyProject.applied({
      a: note('a'),
      b: note('b', { text: output('m', 'id') }),
      m: machine(),
      n: machine(),
    });
    await project.plan();
    expect(project.cloud.calls.toSorted()).toEqual(['connect main', 'read machine', 'read note']);
  });

  it('blocks what was not observed and its dependants, and goes on with the rest', async () => {
    const project = new ToyProject({
      a: note('a'),
      after: file('after', 'x', { dependsOn: ['a'] }),
      apart: file('apart', 'x'),
    });
    project.cloud.intercept = (call) =>
      call === 'read note' && Promise.reject(new Unreachable('no-credentials', 'the token has expired'));
    expect(await project.plan()).toEqual([
      'blocked a@cloud (no-credentials)',
      'blocked after (dependency)',
      'create apart (new)',
    ]);
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect([project.has('after'), project.has('apart'), project.cloud.writes]).toEqual([false, true, []]);
    project.write('apart', 'hot');
    expect((await project.run('drift')).status).toBe(3);
  });

  it('never prunes a declaration because its read failed', async () => {
    const project = await ToyProject.applied({ a: note('a') });
    const source = project.read();
    project.cloud.intercept = (call) => call === 'read note' && Promise.reject(new Error('500'));
    expect((await project.run('capture', '--yes', '--prune')).status).toBe(1);
    expect(project.read()).toBe(source);
  });

  it('counts an object as absent if this same plan creates its kind', async () => {
    const project = new ToyProject({ kind: machine(), a: note('a', {}, { dependsOn: ['kind'] }), b: note('b') });
    project.cloud.intercept = (call) =>
      call === 'read note' && Promise.reject(new Unreachable('unsupported-kind', 'no such kind'));
    expect(await project.plan()).toEqual([
      'create kind@cloud (new)',
      'create a@cloud (new)',
      'blocked b@cloud (unsupported-kind)',
    ]);
  });

  it('tries again after a failure that passes', async () => {
    const project = new ToyProject({ a: note('a') });
    const throttled = new Set<string>();
    project.cloud.intercept = (call) =>
      !throttled.has(call) && throttled.add(call) && Promise.reject(new Transient('slow down', 1));
    await project.apply();
    expect([...throttled]).toEqual(['connect main', 'read note', 'create note a']);
    expect(project.cloud.writes).toEqual(['create note a']);
  });
});

describe('the scheduler', () => {
  it('starts a change when its own inputs are done, whatever else is slow', async () => {
    const project = new ToyProject({
      slow: note('slow'),
      first: note('first'),
      second: note('second', {}, { dependsOn: ['first'] }),
    });
    const second = gate();
    project.cloud.intercept = (call) =>
      call === 'create note slow' ? second.opened : call === 'create note second' && setImmediate(second.open);
    await project.apply();
    expect(project.cloud.writes).toEqual(['create note first', 'create note second', 'create note slow']);
  });

  it.each([
    ['a lock', { lock: 'one' }, 1],
    ["a type's parallelism", {}, 10],
  ])('keeps within %s', async (_, spec, most) => {
    const project = new ToyProject(
      Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`n${index}`, note(`n${index}`, spec)])),
    );
    let [running, peak] = [0, 0];
    const full = gate();
    project.cloud.intercept = async (call) => {
      if (!call.startsWith('create')) return;
      peak = Math.max(peak, ++running);
      if (running === most) setTimeout(full.open, 20);
      await full.opened;
      running--;
    };
    await project.apply();
    expect(peak).toBe(most);
  });

  it('skips what depends on a failure, and does the rest', async () => {
    const project = await ToyProject.applied({ middle: note('middle') });
    project.declare({
      bad: note('bad'),
      middle: note('middle', {}, { dependsOn: ['bad'] }),
      last: note('last', {}, { dependsOn: ['middle'] }),
      apart: note('apart'),
    });
    project.cloud.intercept = (call) => call === 'create note bad' && Promise.reject(new Error('quota'));
    expect(await project.json('apply', '--yes')).toMatchObject({
      status: 'failed',
      changes: [{ result: 'failed', error: 'quota' }, { action: 'none' }, { result: 'skipped' }, { result: 'done' }],
    });
    project.cloud.intercept = () => {};
    await project.apply();
    expect(await project.plan()).toEqual([]);
  });

  it('on one Ctrl-C finishes and records what is in flight, and starts nothing more', async () => {
    const project = new ToyProject({ a: note('a'), b: note('b', {}, { dependsOn: ['a'] }) });
    let interrupt = () => {};
    project.world.onInterrupt = (listener) => {
      interrupt = listener;
      return () => {};
    };
    project.cloud.intercept = (call) => call === 'create note a' && interrupt();
    expect(await project.run('apply', '--yes')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('1 created, 1 not started'),
    });
    expect(await project.plan('--offline')).toEqual(['create b@cloud (new)']);
    expect(await project.json('history')).toMatchObject({ runs: [{ outcome: 'interrupted' }] });
  });

  it.each([
    ['an update', { a: file('a', 'new') }],
    ['a delete', {}],
    ['a create', { a: file('a', 'old'), b: file('b', 'new') }],
  ])('fails %s whose object moved after the plan, and overwrites nothing', async (_, resources) => {
    const project = await ToyProject.applied({ a: file('a', 'old') });
    project.declare(resources);
    project.world.ask = async () => {
      for (const name of ['a', 'b']) project.write(name, 'hot');
      return 'y';
    };
    expect((await project.run('apply')).status).toBe(1);
    expect([project.read('a'), project.read('b')]).toEqual(['hot', 'hot']);
  });
});

describe('unknown values', () => {
  it('flow from outputs, and are shown as unknown until then', async () => {
    const project = new ToyProject(
      { m: machine(), conf: file('conf', `at ${output('m', 'address')}`) },
      { outputs: { id: output('m', 'id') } },
    );
    expect((await project.change('conf')).fields).toMatchObject([{ declared: '(known after apply)' }]);
    await project.apply();
    expect([project.read('conf'), (await project.must('output', 'id')).stdout]).toEqual([
      'at machine-1.small.toy',
      'machine-1\n',
    ]);
    expect(await project.plan()).toEqual([]);
  });

  it('may shrink an action to nothing', async () => {
    const declared = (peer: string) => ({
      m: machine({ peer }),
      n: machine({ zone: output('m', 'address') }),
      id: file('id', output('m', 'id')),
    });
    const project = await ToyProject.applied(declared('old'));
    project.declare(declared('new'));
    expect((await project.json('plan')).changes).toMatchObject([
      { action: 'update' },
      { action: 'replace', conditional: true },
      { action: 'none' },
    ]);
    await project.apply();
    expect([project.cloud.writes, await project.plan()]).toEqual([['update machine machine-1'], []]);
  });

  it('keep a secret output secret wherever it flows', async () => {
    const project = new ToyProject(
      { m: machine(), conf: file('conf', `key=${output('m', 'adminKey')}`) },
      { outputs: { key: output('m', 'adminKey') } },
    );
    const printed = [await project.apply()];
    project.write('conf', `${project.read('conf')}\nmore`);
    for (const command of ['plan', 'drift', 'output', 'status'])
      printed.push(await project.run(command), await project.run(command, '--json'));
    printed.push(await project.apply(), await project.run('history', '2'));
    expect(project.read('conf')).toBe('key=admin-key-of-machine-1');
    expect(JSON.stringify(printed) + project.read('.trueup/default/journal.jsonl')).not.toContain('admin-key-of');
  });

  it('block a resource whose value turns out not to fit', async () => {
    const project = new ToyProject({
      say: task({ command: 'echo wide-open' }),
      a: { type: 'host.file', spec: { path: 'a', mode: output('say', 'stdout') } },
    });
    expect((await project.run('apply', '--yes')).stderr).toMatch(/failed +a: "mode" must/);
    expect(await project.change('a')).toMatchObject({
      action: 'blocked',
      reason: 'invalid',
      origin: { line: expect.any(Number) },
    });
  });
});

describe('rounds', () => {
  const targets = { cloud: { type: 'toy', account: 'main' }, inner: { type: 'toy', account: output('m', 'account') } };
  const nested = { m: machine(), a: note('a', {}, { target: 'inner' }), after: file('after', output('a', 'id')) };

  it('plans and asks again once a target is known', async () => {
    const project = new ToyProject(nested, { targets });
    expect(await project.plan()).toEqual([
      'create m@cloud (new)',
      'blocked a@inner (waiting)',
      'blocked after (waiting)',
    ]);
    const questions: string[] = [];
    project.world.ask = async (question) => String(questions.push(question) && 'y');
    expect((await project.must('apply')).stdout).toContain('Done: 3 created.');
    expect([questions.length, project.read('after'), await project.plan()]).toEqual([2, 'note-2', []]);

    await project.must('destroy', '--yes');
    expect(project.cloud.writes.slice(-2)).toEqual(['delete note a', 'delete machine machine-1']);
  });

  it('does no more once a round is declined', async () => {
    const project = new ToyProject(nested, { targets });
    const answers = ['y', 'n'];
    project.world.ask = async () => answers.shift()!;
    expect((await project.run('apply')).status).toBe(1);
    expect(await project.plan()).toEqual(['create a@inner (new)', 'create after (new)']);
  });

  it('does not try again in a later round what failed in an earlier one', async () => {
    const project = new ToyProject(
      { ...nested, bad: job('bad'), both: note('both', {}, { target: 'inner', dependsOn: ['bad'] }) },
      { targets },
    );
    let tries = 0;
    project.cloud.intercept = (call) => call === 'run job bad' && ++tries && Promise.reject(new Error('no'));
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect([tries, project.has('after'), project.cloud.writes.includes('create note both')]).toEqual([1, true, false]);
  });

  it("waits with a type's own plan until its spec is known", async () => {
    const project = new ToyProject({ m: machine(), b: bundle('b', [output('m', 'id')]) });
    expect(await project.plan()).toEqual(['create m@cloud (new)', 'blocked b@cloud (waiting)']);
    await project.apply();
    expect(project.noteValue('b')?.parts).toEqual(['machine-1']);
  });

  it('lets a saved plan cover one', async () => {
    const project = new ToyProject(nested, { targets });
    await project.run('plan', '--out', 'saved');
    expect((await project.run('apply', 'saved', '--yes')).status).toBe(1);
    expect(await project.plan()).toEqual(['create a@inner (new)', 'create after (new)']);
  });
});

describe('holds', () => {
  it('stop all writes to a resource, and to what has work after it, until they run out', async () => {
    const declared = (text: string) => ({
      a: file('a', 'x'),
      idle: file('idle', 'x', { dependsOn: ['a'] }),
      busy: file('busy', text, { dependsOn: ['idle'] }),
    });
    const project = await ToyProject.applied(declared('old'));
    project.write('a', 'hot');
    await project.must('hold', 'a', '--for', '2h');
    project.declare(declared('new'));
    expect(await project.plan()).toEqual(['blocked a (held)', 'blocked busy (dependency)']);
    await project.run('destroy', '--yes');
    expect(project.read('a')).toBe('hot');
    project.world.now = () => new Date(Date.now() + 3 * 3_600_000);
    expect(await project.plan()).toContain('update a (drift)');
  });
});

describe('selection', () => {
  it('brings along what the chosen resources depend on, and leaves the rest unread', async () => {
    const project = new ToyProject({
      a: file('a', 'x'),
      b: file('b', 'x', { dependsOn: ['a'], tags: ['web'] }),
      c: note('c'),
    });
    expect(await project.plan('--tag', 'web')).toEqual(['create a (new)', 'create b (new)']);
    expect(await project.plan('--only', 'b', '--exclude', 'a')).toEqual(['create b (new)']);
    expect(project.cloud.calls).toEqual([]);
  });

  it('takes the outputs of what is left out from the record, and keeps its trigger for later', async () => {
    const declared = (text: string) => ({
      m: machine({}, { triggers: ['conf'] }),
      conf: file('conf', text),
      id: file('id', `${text} ${output('m', 'id')}`),
    });
    const project = await ToyProject.applied(declared('old'));
    project.declare(declared('new'));
    await project.apply('--target', 'local');
    expect([project.read('id'), await project.plan()]).toEqual(['new machine-1', ['update m@cloud (triggered)']]);
    await project.apply();
    expect([project.machines[0]?.restarts, await project.plan()]).toEqual([1, []]);
  });
});

describe('another format', () => {
  const SITE =
    'machine web = "small"\nnote greeting = "hello"\nnote shout = upper "hello"\nnote where = output web address\n';

  it('goes through the same engine, and capture refuses only what the format computes', async () => {
    const project = new ToyProject();
    project.write('site.toy', SITE);
    await project.apply('-f', 'site.toy');
    expect(project.noteValue('where')?.text).toBe('machine-1.small.toy');

    for (const name of ['greeting', 'shout']) project.editNote(name, { text: 'hot' });
    const { status, stderr } = await project.run('capture', '--yes', '-f', 'site.toy');
    expect([status, project.read('site.toy')]).toEqual([1, SITE.replace('greeting = "hello"', 'greeting = "hot"')]);
    expect(stderr).toMatch(/site.toy:3:1: refused: .*shout@toy.*its value is computed/);
    expect(await project.plan('-f', 'site.toy')).toEqual(['update shout@toy (drift)']);
    expect(await project.plan()).toEqual([]);
  });
});
