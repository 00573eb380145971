import { describe, expect, it } from 'vitest';
import { ForjarProject, yaml } from './project.ts';

describe('state: absent', () => {
  const text = 'resources: { old: { type: file, path: HERE/old, state: absent } }';

  it('removes what was never recorded, folders included, and again if it comes back', async () => {
    const project = new ForjarProject(text, { 'old/deep/file': 'x' });
    await project.apply();
    expect([project.has('old'), await project.plan()]).toEqual([false, []]);
    project.write('old', 'back');
    await project.apply();
    expect(project.has('old')).toBe(false);
  });

  it('removes what the same resource made', async () => {
    const project = new ForjarProject(text.replace('absent', 'directory'));
    await project.apply();
    project.write('old/inner', 'x');
    project.edit('forjar.yaml', 'directory', 'absent');
    await project.apply();
    expect([project.has('old'), await project.plan()]).toEqual([false, []]);
  });

  it('does nothing under prevent_destroy, and warns', async () => {
    const project = new ForjarProject(text.replace('absent', 'absent, lifecycle: { prevent_destroy: true }'), {
      old: 'x',
    });
    expect((await project.apply()).stderr).toContain('"prevent_destroy" keeps it');
    expect([project.has('old'), await project.plan()]).toEqual([true, []]);
  });
});

describe('a present resource', () => {
  const text = yaml`
    resources:
      a: { type: file, path: HERE/a, content: one }
      b: { type: file, path: HERE/b, content: two, lifecycle: { prevent_destroy: true } }
  `;

  it('is adopted if it matches, and created if it is missing', async () => {
    const project = new ForjarProject(text, { a: 'one' });
    expect(await project.plan()).toEqual([expect.stringMatching(/^adopt a/), expect.stringMatching(/^create b/)]);
    await project.apply();
    expect(await project.plan()).toEqual([]);
  });

  it('stays on the host when its declaration is dropped, or names another path', async () => {
    const project = new ForjarProject(text);
    await project.apply();
    project.edit('forjar.yaml', '  a: {', '#  a: {');
    project.edit('forjar.yaml', '/b,', '/c,');
    await project.apply();
    expect([['a', 'b', 'c'].filter((name) => project.has(name)), await project.plan()]).toEqual([['a', 'b', 'c'], []]);
  });

  it('stays on the host even where trueup may delete it', async () => {
    const project = new ForjarProject(text);
    await project.apply('--on-remove', 'delete');
    project.edit('forjar.yaml', '  a: {', '#  a: {');
    await project.apply('--on-remove', 'delete');
    expect(project.has('a')).toBe(true);
  });

  it('stays on the host when its condition turns false', async () => {
    const project = new ForjarProject(text);
    await project.apply();
    project.edit('forjar.yaml', 'content: one', 'content: one, when: false');
    await project.apply();
    expect(project.has('a')).toBe(true);
  });

  it('goes with destroy, unless it has prevent_destroy', async () => {
    const project = new ForjarProject(text);
    await project.apply();
    await project.must('destroy', '--yes');
    expect([project.has('a'), project.has('b')]).toEqual([false, true]);
  });

  it('is described by its resolved values', async () => {
    const project = new ForjarProject(
      'params: { n: real }\nresources: { a: { type: file, path: "HERE/{{params.n}}" } }',
    );
    expect((await project.must('plan')).stdout).toContain(project.path('real'));
  });

  it('is written again when its secret is rotated, and only then', async () => {
    const project = new ForjarProject('resources: { a: { type: file, path: HERE/a, content: "{{secrets.key}}" } }');
    project.env.FORJAR_SECRET_KEY = 'first-value';
    await project.apply();
    expect(await project.plan()).toEqual([]);
    project.env.FORJAR_SECRET_KEY = 'second-value';
    expect((await project.apply()).output).not.toMatch(/(?:first|second)-value/);
    expect(project.read('a')).toBe('second-value');
  });

  it('is selected by tag or by group', async () => {
    const project = new ForjarProject(text.replace('one', 'one, tags: [t]').replace('two', 'two, resource_group: g'));
    expect(await project.plan('--tag', 't')).toEqual([expect.stringMatching(/^create a/)]);
    expect(await project.plan('--tag', 'g')).toEqual([expect.stringMatching(/^create b/)]);
  });
});

describe('a task', () => {
  it('that is phony runs only when it is asked for', async () => {
    const project = new ForjarProject(yaml`
      resources:
        a: { type: file, path: HERE/a }
        clean: { type: task, command: echo clean >> log, phony: true, depends_on: [a] }
    `);
    await project.apply();
    expect([project.takeLog(), await project.plan()]).toEqual([[], []]);
    await project.must('run', 'clean', '--yes');
    expect(project.takeLog()).toEqual(['clean']);
  });

  it('runs again when an input changes, or an output is missing or altered', async () => {
    const project = new ForjarProject(
      'resources: { t: { type: task, command: cp in out, working_dir: w, task_inputs: [in], output_artifacts: [out] } }',
      { 'w/in': '1' },
    );
    await project.apply();
    for (const upset of [
      () => project.write('w/in', '2'),
      () => project.remove('w/out'),
      () => project.write('w/out', '3'),
    ]) {
      expect(await project.plan()).toEqual([]);
      upset();
      await project.apply();
      expect(project.read('w/out')).toBe('2');
    }
  });

  it('runs again when anything that it depends on changes, however far back', async () => {
    const project = new ForjarProject(yaml`
      resources:
        a: { type: file, path: HERE/a, content: one }
        b: { type: file, path: HERE/b, depends_on: [a], post_apply: echo b >> log }
        c: { type: task, command: echo c >> log, depends_on: [b] }
        d: { type: task, command: echo d >> log }
    `);
    await project.apply();
    project.takeLog();
    project.edit('forjar.yaml', 'one', 'two');
    await project.apply();
    expect([project.takeLog(), await project.plan()]).toEqual([['b', 'c'], []]);
  });

  it('runs on every machine when what it depends on changes on one', async () => {
    const project = new ForjarProject(yaml`
      machines:
        one: { hostname: one, addr: localhost }
        two: { hostname: two, addr: localhost, cost: 1 }
      resources:
        a: { type: file, machine: two, path: HERE/a, content: first }
        t: { type: task, machine: [one, two], command: cat a >> log; echo >> log, depends_on: [a] }
    `);
    await project.apply();
    project.edit('forjar.yaml', 'first', 'second');
    await project.apply();
    expect(project.takeLog()).toEqual(['first', 'first', 'second', 'second']);
  });

  it('runs its stages in bash, and stops at the one that fails', async () => {
    const project = new ForjarProject(yaml`
      resources:
        t:
          type: task
          stages:
            - { name: one, command: "[[ a ]] && echo one >> log" }
            - { name: two, command: "false; echo two >> log", gate: true }
            - { name: "it's three", command: "false", gate: true }
            - { name: four, command: echo four >> log }
    `);
    const { status, output } = await project.run('apply', '--yes');
    expect([status, project.takeLog()]).toEqual([1, ['one', 'two']]);
    expect(output).toContain("stage it's three");
  });

  it('does not run again when it is only renamed', async () => {
    const project = new ForjarProject('resources: { old: { type: task, command: echo ran >> log } }');
    await project.apply();
    project.edit('forjar.yaml', 'resources: { old', 'moved: [{ from: old, to: new }]\nresources: { new');
    await project.apply();
    expect([project.takeLog(), await project.plan()]).toEqual([['ran'], []]);
  });

  it.each([
    ['[{ from: a, to: t }, { from: a, to: t }]', 'moved twice'],
    ['[{ from: t, to: t }]', 'moved to itself'],
  ])('is not moved by %s', async (moved, message) => {
    const project = new ForjarProject(`moved: ${moved}\nresources: { t: { type: task, command: "true" } }`);
    expect(await project.run('validate')).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});

describe('forjar’s lock file', () => {
  const text = yaml`
    moved: [{ from: former, to: renamed }]
    resources:
      done: { type: task, command: echo done >> log }
      failed: { type: task, command: echo failed >> log }
      fresh: { type: task, command: echo fresh >> log }
      renamed: { type: task, command: echo renamed >> log }
  `;
  const LOCK = 'state/localhost/state.lock.yaml';
  const lock = 'resources: { done: { status: converged }, failed: { status: failed }, former: { status: converged } }';

  it('tells which tasks are done, until they change', async () => {
    const project = new ForjarProject(text, { [LOCK]: lock });
    await project.apply();
    expect([project.takeLog(), await project.plan(), project.read(LOCK)]).toEqual([['failed', 'fresh'], [], lock]);
    project.edit('forjar.yaml', 'echo done', 'echo again');
    await project.apply();
    expect(project.takeLog()).toEqual(['again']);
  });

  it('keeps a task done while the first apply takes the newline off a file that it depends on', async () => {
    const config = yaml`
      resources:
        conf: { type: file, path: HERE/conf, content: one }
        done: { type: task, command: echo done >> log, depends_on: [conf] }
    `;
    const project = new ForjarProject(config, { [LOCK]: lock, conf: 'one\n' });
    await project.apply();
    expect([project.read('conf'), project.takeLog(), await project.plan()]).toEqual(['one', [], []]);
    project.edit('forjar.yaml', 'content: one', 'content: two');
    await project.apply();
    expect(project.takeLog()).toEqual(['done']);
  });

  it('blocks the tasks if it cannot be read', async () => {
    const project = new ForjarProject(text, { [LOCK]: '<<<<<<< HEAD\nresources: {' });
    expect([(await project.run('apply', '--yes')).status, project.takeLog()]).toEqual([1, []]);
  });
});
