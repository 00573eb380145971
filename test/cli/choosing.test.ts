import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';
import { applied, file, stackFile, stackOf, task } from './stacks.ts';

describe('selectors', () => {
  const resources = [
    file('base', 'x'),
    file('conf', 'x', 'tags: [web], dependsOn: [base],'),
    'item: { type: host.file, tags: [web, many], forEach: [a, b], spec: { path: "${{ each.key }}" } }',
  ];

  it.each([
    ['--only conf', 'base conf'],
    ['--only item', 'item[a] item[b]'],
    ['--only item[b] --only base', 'base item[b]'],
    ['--exclude item', 'base conf'],
    ['--tag many', 'item[a] item[b]'],
    ['--tag web --only item[a]', 'item[a]'],
    ['--target local', 'base conf item[a] item[b]'],
  ])('plans with `%s` for %s', async (flags, addresses) => {
    const { changes } = await stackOf(resources).json('plan', ...flags.split(' '));

    expect(changes.map(({ address }) => address).join(' ')).toBe(addresses);
  });

  it.each([
    'plan',
    'apply',
    'destroy',
    'drift',
    'capture',
    'sync',
    'status',
    'validate',
    'render',
    'graph',
    'history',
    'hold',
    'state list',
  ])('makes one that matches nothing an error of `%s`, with a suggestion', async (line) => {
    const project = await applied(resources);

    expect(await project.run(...line.split(' '), '--only', 'cnof', '--tag', 'wbe', '--target', 'loal')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/"conf"\?[^]*"web"\?[^]*"local"\?/),
    });
  });

  it('refuses selectors that have no resource in common', async () => {
    expect((await stackOf(resources).run('plan', '--only', 'base', '--tag', 'many')).stderr).toContain(
      'no resource matches all',
    );
  });

  it.each(['init', 'schema', 'output', 'state rekey', 'state move base other'])(
    'is refused, not ignored, by `%s`',
    async (line) => {
      const project = await applied(resources);

      expect(await project.run(...line.split(' '), '--target', 'local')).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('takes no --target'),
      });
    },
  );

  it('destroys only what is selected', async () => {
    const project = await applied(resources);

    await project.must('destroy', '--yes', '--only', 'conf');

    expect(['base', 'conf', 'a'].map((name) => project.has(name))).toEqual([true, false, true]);
  });
});

it('runs a task that is not due, after what it depends on and nothing else', async () => {
  const project = stackOf([
    file('conf', 'x'),
    file('other', 'x'),
    task('job', 'cat conf >> log', 'dependsOn: [conf],'),
  ]);

  await project.must('run', 'job', '--yes');
  await project.must('run', 'job', '--yes');

  expect([project.read('log'), project.has('other')]).toEqual(['xx', false]);
  expect((await project.run('run', 'conf')).stderr).toContain('"conf" is not a task');
});

describe('the choice of a stack', () => {
  const twoStacks = () =>
    new Project({
      'site/trueup.yaml': stackFile([file('usual', 'x')]),
      'site/extra.yaml': stackFile([file('extra', 'x')]),
    });

  it('finds one state for a file, however its path is typed', async () => {
    const project = twoStacks();
    symlinkSync('site', project.path('link'));
    await project.apply('-C', 'site');
    await project.apply('-f', 'site/extra.yaml');

    for (const flags of [
      ['-f', 'site'],
      ['-f', './site/../site/trueup.yaml'],
      ['-C', 'link'],
      ['-C', 'site', '-f', 'extra.yaml'],
      ['-f', 'link/extra.yaml'],
      ['-f', project.path('site/extra.yaml')],
    ])
      expect(await project.run(...flags, 'plan')).toMatchObject({ output: 'Nothing to do: 1 unchanged.\n' });
    expect([project.has('site/usual'), project.has('site/extra'), project.has('.trueup')]).toEqual([true, true, false]);
  });

  it('gives each environment its own params and state', async () => {
    const named = 'conf: { type: host.file, spec: { path: "${{ params.name }}" } }';
    const project = await applied(
      [named],
      'params: { name: base }\nenvironments: { prod: { params: { name: live } } }',
    );

    expect((await project.apply('--env', 'prod')).stdout).toContain('Plan for prod: 1 to create.');
    await project.must('destroy', '--yes');

    expect([project.has('base'), project.has('live')]).toEqual([false, true]);
    expect((await project.run('plan', '--env', 'prd')).stderr).toContain('Did you mean "prod"?');
    expect((await project.run('state', 'list', '--env', 'prd')).stderr).toContain('environment "prd" has no state');
  });

  it('takes defaults from --on-drift and --policy', async () => {
    const project = await applied([file('conf', 'x')]);
    project.write('conf', 'edit');

    expect(await project.plan()).toEqual(['update conf (drift)']);
    expect(await project.plan('--on-drift', 'report')).toEqual([]);
    expect(await project.plan('--policy', 'observe')).toEqual([]);
  });

  it('saves a plan relative to -C, and says how to apply it', async () => {
    const project = twoStacks();

    const { stderr } = await project.must('-C', 'site', 'plan', '--out', 'next plan');
    await project.apply('next plan', '-C', 'site');

    expect(stderr).toContain("`trueup apply 'next plan' -C site`");
    expect(project.has('site/usual')).toBe(true);
  });
});
