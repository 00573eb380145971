import { describe, expect, it } from 'vitest';
import { ForjarProject, yaml } from './project.ts';

describe('hooks', () => {
  const text = yaml`
    params: { site: shop }
    policy:
      pre_apply: echo "before {{params.site}} {{.Own}}" >> log
      post_apply: echo after >> log
      notify:
        on_success: echo "success {{machine}} {{converged}} {{unchanged}} {{failed}}" >> log
        on_failure: echo "failure {{machine}} {{failed}}" >> log
        on_drift: echo "drift {{machine}} {{drift_count}}" >> log
    resources:
      a:
        type: file
        path: HERE/a
        content: one
        pre_apply: test ! -e stop && echo pre >> log
        post_apply: echo post >> log
  `;

  it('run around an apply that has work, and never in a plan', async () => {
    const project = new ForjarProject(text);
    await project.must('plan');
    await project.apply();
    expect(project.takeLog().toSorted()).toEqual([
      'after',
      'before shop {{.Own}}',
      'post',
      'pre',
      'success localhost 1 0 0',
    ]);
    await project.apply();
    project.write('a', 'edited');
    await project.run('drift');
    expect(project.takeLog()).toEqual(['drift localhost 1']);
  });

  it('keep a resource from being written if its pre_apply fails', async () => {
    const project = new ForjarProject(text, { stop: '' });
    expect([(await project.run('apply', '--yes')).status, project.has('a')]).toEqual([1, false]);
    expect(project.takeLog()).toContain('failure localhost 1');
  });

  it('change nothing if the policy’s pre_apply fails', async () => {
    const project = new ForjarProject(text.replace('echo "before', 'false && echo "before'));
    expect([(await project.run('apply', '--yes')).status, project.has('a')]).toEqual([1, false]);
  });
});

it('only warns of a check that ends otherwise than it should', async () => {
  const project = new ForjarProject(yaml`
    checks:
      plain: { command: "false; true" }
      expected: { command: exit 3, expect_exit: 3 }
      broken: { command: exit 0, expect_exit: 3 }
  `);
  const { output } = await project.apply();
  expect(output).toMatch(/check broken[^]*exited with 0, not 3/);
  expect(output).not.toMatch(/warning.*check (?:plain|expected)/);
});

it.each([
  ['stop_on_first', []],
  ['continue_independent', ['c']],
])('after a failure, %s goes on with %j', async (failure, ran) => {
  const project = new ForjarProject(yaml`
    policy: { failure: ${failure} }
    resources:
      a: { type: task, command: "false" }
      b: { type: task, command: echo b >> log, depends_on: [a] }
      c: { type: task, command: echo c >> log }
  `);
  expect([(await project.run('apply', '--yes')).status, project.takeLog()]).toEqual([1, ran]);
});

it('starts no further machine once too many have failed', async () => {
  const project = new ForjarProject(yaml`
    policy: { serial: 1, max_fail_percentage: 0 }
    machines:
      dear: { hostname: dear, addr: localhost, cost: 9 }
      cheap: { hostname: cheap, addr: localhost }
    resources:
      t: { type: task, machine: [dear, cheap], command: echo ran >> log; false }
  `);
  const { status, output } = await project.run('apply', '--yes');
  expect([status, project.takeLog()]).toEqual([1, ['ran']]);
  expect(output).toMatch(/failed.*t@cheap|t@cheap.*failed/);
});

describe('rules', () => {
  const resources = yaml`
    params: { who: root }
    resources:
      conf: { type: file, path: /etc/app/../app/conf, owner: "{{params.who}}", tags: [a, b] }
      tools: { type: package, provider: apt, packages: [x] }
  `;
  const lint = (text: string) => new ForjarProject(resources + text).run('lint');

  it.each([
    ['type: require, field: owner', 1, 'tools'],
    ['type: require, field: owner, resource_type: file', 0, undefined],
    ['type: require, field: mode, tag: b', 1, 'conf'],
    ['type: deny, condition_field: owner, condition_value: root', 1, 'conf'],
    ['type: deny, condition_field: owner, condition_value: root, severity: warning', 0, 'conf'],
    [`type: deny, condition_field: owner, condition_value: '" || true'`, 0, undefined],
    ['type: warn, condition_field: type, condition_value: package', 0, 'tools'],
    ['type: assert, condition_field: owner, condition_value: root', 1, 'tools'],
    ['type: limit, field: tags, max_count: 1', 0, 'conf'],
    ['type: limit, field: tags, min_count: 1', 0, 'tools'],
  ])('%s', async (keys, status, offender) => {
    const ran = await lint(`policies: [{ message: not allowed, ${keys} }]`);
    const findings = ran.output.split('\n').filter((line) => line.includes('not allowed'));
    const offenders = findings.map((line) => /conf|tools/.exec(line)?.[0]);
    expect([ran.status, offenders], ran.output).toEqual([status, offender ? [offender] : []]);
  });

  it.each([
    ['/etc/**', 1],
    ['/etc/app/conf/**', 1],
    ['/etc/*/conf', 1],
    ['/etc/ap/**', 0],
    ['/etc/app/con.', 0],
  ])('deny_paths: %s', async (glob, status) => {
    const ran = await lint(`policy: { deny_paths: ["${glob}"] }`);
    expect(ran.status, ran.output).toBe(status);
  });

  it.each([
    ['HERE/app/keep/**', 1],
    ['HERE/app/', 1],
    ['HERE/apple/**', 0],
  ])('deny_paths: %s, against the removal of a folder', async (glob, status) => {
    const text = `policy: { deny_paths: ["${glob}"] }\nresources: { a: { type: file, path: HERE/app, state: absent } }`;
    const project = new ForjarProject(text, { 'app/keep/db': '' });
    const { output, ...ran } = await project.run('apply', '--yes');
    expect([ran.status, project.has('app')]).toEqual([status, status === 1]);
    expect(output).toContain(status ? 'is denied' : 'it takes along all that is in this folder');
  });

  it('stop an apply', async () => {
    const project = new ForjarProject(
      'policy: { deny_paths: [HERE/*] }\nresources: { a: { type: file, path: HERE/a } }',
    );
    expect([(await project.run('apply', '--yes')).status, project.has('a')]).toEqual([1, false]);
  });
});
