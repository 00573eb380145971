import { chmodSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { fileWith, PRIVATE, projectWith } from './stacks.ts';

const TASK = '\n  job: { type: host.task, dependsOn: bad, spec: { command: touch ran } }';

describe('an error finding', () => {
  it.each(['plan', 'plan --offline', 'plan --out next.plan', 'apply --yes', 'sync --yes', 'run job --yes'])(
    'stops `%s` before anything is changed',
    async (line) => {
      const project = projectWith(PRIVATE, fileWith('good', '0640') + fileWith('bad', '0644') + TASK);

      const ran = await project.run(...line.split(' '));

      expect(ran).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('bad: others can read it') });
      expect(['good.txt', 'bad.txt', 'ran', 'next.plan'].filter((name) => project.has(name))).toEqual([]);
    },
  );

  it('stops a plan that was saved before the rule was written', async () => {
    const project = projectWith(' {}', fileWith('bad', '0644'));
    await project.must('plan', '--out', 'next.plan');
    project.edit('trueup.yaml', ' {}', PRIVATE);

    expect((await project.run('apply', 'next.plan', '--yes')).stderr).toContain('[private]');
    expect(project.has('bad.txt')).toBe(false);
  });

  it('does not count outside the selection', async () => {
    const project = projectWith(PRIVATE, fileWith('good', '0640') + fileWith('bad', '0644'));

    await project.must('plan', '--only', 'good', '--out', 'next.plan');
    await project.apply('next.plan');

    expect([project.has('good.txt'), project.has('bad.txt')]).toEqual([true, false]);
  });

  it('does not stop drift, capture or destroy', async () => {
    const project = projectWith(' {}', fileWith('bad', '0644'));
    await project.apply();
    project.edit('trueup.yaml', ' {}', PRIVATE);
    project.write('bad.txt', 'edited');

    expect((await project.run('drift')).status).toBe(2);
    expect((await project.capture()).output).not.toContain('[private]');
    await project.must('plan', '--destroy');
    await project.must('destroy', '--yes');
    expect(project.has('bad.txt')).toBe(false);
  });
});

it.each(['apply', 'sync'])('%s prints a warning once, and goes on', async (command) => {
  const project = projectWith(`${PRIVATE}\n    severity: warning`, fileWith('a', '0644'));

  const { stderr } = await project.must(command, '--yes');

  expect(stderr.match(/warning: a: others can read it/g)).toHaveLength(1);
  expect(project.has('a.txt')).toBe(true);
});

it('capture warns of an edit that breaks a rule, and makes it', async () => {
  const project = projectWith(PRIVATE, fileWith('a', '0640'));
  await project.apply();
  chmodSync(project.path('a.txt'), 0o644);

  const { stderr } = await project.capture();

  expect(stderr).toContain('warning: with these edits the source breaks its rules, and plan and apply stop');
  expect(stderr).toContain('a: others can read it [private]');
  expect(project.read()).toContain('"0644"');
});

it.each(['size(resource.spec.content) > 30', 'int(resource.spec.content) > 0', '{"a": true}[resource.spec.content]'])(
  'plan checks %s against a secret, and does not show it',
  async (condition) => {
    const rules = `\n  strong: { condition: '${condition}', message: it is weak }`;
    const project = projectWith(rules, fileWith('a', '0600'), 'secrets: { token: { env: TOKEN } }');
    project.edit('trueup.yaml', 'hello', '${{ secrets.token }}');
    // Too short to be recognised and masked afterwards.
    project.env.TOKEN = 'q7z';

    const { status, output } = await project.run('plan');

    expect(status).toBe(1);
    expect(output).toContain('it is weak [strong]');
    expect(output).not.toContain('q7z');
  },
);
