import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ForjarProject, yaml } from './project.ts';

const file = (keys: string) => `resources: { a: { type: file, path: HERE/a, ${keys} } }`;

describe('a file', () => {
  it('that was edited on the host is shown by plan and repaired by apply', async () => {
    const project = new ForjarProject(file('content: right'));
    await project.apply();
    project.write('a', 'edited');
    expect((await project.must('plan')).stdout).toContain('edited');
    await project.apply();
    expect(project.read('a')).toBe('right');
  });

  it('gets exactly its bytes, whatever a shell would make of them', async () => {
    const content = 'one\nFORJAR_EOF\ntouch escaped\n$(touch escaped)';
    const project = new ForjarProject(file(`content: ${JSON.stringify(content)}`));
    await project.apply();
    expect([project.read('a'), project.has('escaped')]).toEqual([content, false]);
  });

  it('replaces a symlink, and leaves its target alone', async () => {
    const project = new ForjarProject(file('content: new, mode: "0600"'), { target: 'precious' });
    chmodSync(project.path('target'), 0o644);
    symlinkSync('target', project.path('a'));
    await project.apply();
    expect([project.read('target'), statSync(project.path('target')).mode & 0o777]).toEqual(['precious', 0o644]);
    expect([lstatSync(project.path('a')).isFile(), project.read('a')]).toEqual([true, 'new']);
  });

  it('is swapped in with its mode, and not written in place', async () => {
    const project = new ForjarProject(file('content: private, mode: "0600"'), { a: 'public' });
    const before = statSync(project.path('a')).ino;
    await project.apply();
    const { ino, mode } = statSync(project.path('a'));
    expect([ino === before, mode & 0o777]).toEqual([false, 0o600]);
  });

  it('has its group planned though it has no owner', async () => {
    const project = new ForjarProject(file('group: "4242"'), { a: '' });
    expect((await project.change('a@localhost')).fields).toMatchObject([{ path: 'group', declared: 4242 }]);
  });

  it.each([
    ['[mode]', 'right'],
    ['["*"]', 'edited'],
  ])('with ignore_drift: %s keeps the live mode, and ends as %s', async (ignored, content) => {
    const project = new ForjarProject(file(`content: right, mode: "0644", lifecycle: { ignore_drift: ${ignored} }`));
    await project.apply();
    chmodSync(project.path('a'), 0o600);
    project.write('a', 'edited');
    await project.apply();
    expect([project.read('a'), statSync(project.path('a')).mode & 0o777]).toEqual([content, 0o600]);
  });
});

describe('what is refused', () => {
  it.each([
    ['type: file, path: HERE/b, content: "{{secrets.key}}"', 'FORJAR_SECRET_KEY'],
    ['type: file, path: HERE/b, source: missing', 'missing'],
    ['type: file, path: HERE/b, machine: box', '"container"'],
    ['type: gpu, driver_version: "550"', '"gpu"'],
  ])('%s only warns offline, and blocks itself and its dependants', async (keys, named) => {
    const project = new ForjarProject(yaml`
      machines: { box: { hostname: box, addr: container } }
      resources:
        a: { type: file, path: HERE/a }
        b: { ${keys} }
        c: { type: file, path: HERE/c, depends_on: [b] }
    `);
    for (const command of ['validate', 'render']) expect((await project.must(command)).stderr).toContain(named);
    expect(await project.run('plan')).toMatchObject({ status: 1, stdout: expect.stringContaining(named) });
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect(['a', 'b', 'c'].filter((name) => project.has(name))).toEqual(['a']);
  });
});

describe('a task', () => {
  it('fails if its completion_check still does', async () => {
    const project = new ForjarProject(
      'resources: { t: { type: task, command: "true", completion_check: test -e made } }',
    );
    expect(await project.run('apply', '--yes')).toMatchObject({ status: 1, output: expect.stringContaining('check') });
  });

  it('that was triggered in a run that failed is run by the next one', async () => {
    const project = new ForjarProject(yaml`
      resources:
        a: { type: file, path: HERE/a, content: one }
        b: { type: task, command: "true" }
        c: { type: task, command: echo c >> log, triggers: [a] }
    `);
    await project.apply();
    project.takeLog();
    project.edit('forjar.yaml', 'one', 'two');
    project.edit('forjar.yaml', '"true"', '"false"');
    expect([(await project.run('apply', '--yes')).status, project.read('a'), project.takeLog()]).toEqual([
      1,
      'two',
      [],
    ]);
    project.edit('forjar.yaml', '"false"', '"true"');
    await project.apply();
    expect([project.takeLog(), await project.plan()]).toEqual([['c'], []]);
  });
});

it('refuses drift for a machine that is mistyped', async () => {
  const { status, stderr } = await new ForjarProject(file('content: x')).run('drift', '--target', 'locahost');
  expect([status, stderr]).toEqual([1, expect.stringContaining('locahost')]);
});
