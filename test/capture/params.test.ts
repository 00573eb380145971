import { expect, it } from 'vitest';
import { applied, expectAgreed, expectCapture, expectRun, file, refusalsOf, stack } from './captures.ts';

const listener = (id: string) => file(id, `content: "port \${{ params.port }}\\nname ${id}\\n"`);
const SHARED = stack('params: { port: 8080 }', listener('a'), listener('b'));

it('edits a param that all its users drifted from alike', async () => {
  const project = await applied(SHARED);
  for (const id of ['a', 'b']) project.edit(`live/${id}`, '8080', '9090');
  await expectCapture(project, [['8080', '9090']]);
});

it('refuses a param that another resource still uses as it is', async () => {
  const project = await applied(SHARED);
  project.edit('live/a', '8080', '9090');
  expect(await refusalsOf(project)).toContain('refused: content of a: the edit would also change content of b\n');
});

it('refuses a param whose users drifted apart', async () => {
  const project = await applied(SHARED);
  project.edit('live/a', '8080', '9080');
  project.edit('live/b', '8080', '8081');
  expect(await refusalsOf(project)).toMatch(/also change content of b[^]*also change content of a/);
});

it("still captures another user's own edit when a param is refused", async () => {
  const project = await applied(SHARED);
  project.edit('live/a', '8080', '9090');
  project.edit('live/b', 'name b', 'name c');
  await expectRun(project, ['capture', '--yes'], 1, [['name b', 'name c']]);
  expect(await project.plan()).toEqual(['update a (drift)']);
});

it('captures edits that hold only together, whatever is refused between them', async () => {
  const project = await applied({
    'trueup.yaml': stack(
      'params: { port: 8080 }',
      listener('a'),
      file('needed', 'content: one'),
      file('user', 'content: two', `dependsOn: ["\${{ 'needed' }}"]`),
      listener('b'),
    ),
  });
  for (const id of ['a', 'b']) project.write(`live/${id}`, `port 9090\nname new-${id}\n`);
  project.remove('live/needed');
  const { stderr } = await expectRun(project, ['capture', '--yes', '--prune'], 1, [
    ['8080', '9090'],
    ['name a', 'name new-a'],
    ['name b', 'name new-b'],
  ]);
  expect(stderr).toContain('refused: needed: the source would no longer load');
});

it('does not count a resource that the selection left out as having drifted', async () => {
  const project = await applied(SHARED);
  for (const id of ['a', 'b']) project.edit(`live/${id}`, '8080', '9090');
  expect(await refusalsOf(project, '--only', 'a')).toContain('would also change content of b');
});

it('refuses a param that also decides what exists, or in what order', async () => {
  const named = file('a', 'content: "${{ params.which }}"');
  const others = [file('b', 'content: x'), file('c', 'content: x')];
  for (const keys of [`when: "\${{ params.which == 'b' }}"`, 'dependsOn: ["${{ params.which }}"]']) {
    const project = await applied(stack('params: { which: b }', named, ...others, file('d', 'content: x', keys)));
    project.write('live/a', 'c');
    expect(await refusalsOf(project)).toMatch(/would also (remove|change the order of) d\n/);
  }
});

it('refuses a param that --param gave, and captures around it', async () => {
  const project = await applied(stack('params: { port: 8080 }', listener('a')), ['--param=port=81']);
  project.edit('live/a', 'name a', 'name b');
  await expectCapture(project, [['name a', 'name b']], '--param=port=81');
  project.edit('live/a', '81', '82');
  expect(await refusalsOf(project, '--param=port=81')).toContain('param "port" is given by --param');
});

it('lets an output follow a captured param', async () => {
  const project = await applied(stack('params: { port: 80 }\noutputs: { port: "${{ params.port }}" }', listener('a')));
  project.edit('live/a', '80', '81');
  await expectCapture(project, [['80', '81']]);
  expect((await project.must('output', 'port')).stdout).toBe('81\n');
});

const ENVIRONMENTS = stack(
  `params: { port: 8080 }
environments:
  prod:
    params:
      port: 443
  staging: {}`,
  listener('a'),
);

it("edits the environment's own entry", async () => {
  const project = await applied(ENVIRONMENTS, ['--env=prod']);
  project.edit('live/a', '443', '8443');
  await expectCapture(project, [['443', '8443']], '--env=prod');
});

it('gives an environment an entry rather than move the default', async () => {
  const project = await applied(ENVIRONMENTS, ['--env=staging']);
  project.edit('live/a', '8080', '9090');
  await expectCapture(project, [['staging: {}', 'staging:\n    params:\n      port: 9090']], '--env=staging');
});

it('refuses a default that an environment inherits, unless --all-envs', async () => {
  const project = await applied(ENVIRONMENTS);
  project.edit('live/a', '8080', '9090');
  expect(await refusalsOf(project)).toMatch(/content of a in environment staging\n.*--all-envs/);
  await expectCapture(project, [['8080', '9090']], '--all-envs');
});

it('refuses a literal that environments share, unless --all-envs', async () => {
  const project = await applied(ENVIRONMENTS, ['--env=prod']);
  project.edit('live/a', 'name a', 'name b');
  expect(await refusalsOf(project, '--env=prod')).toMatch(/content of a in environment staging.*\n.*--all-envs/);
  await expectCapture(project, [['name a', 'name b']], '--env=prod', '--all-envs');
});

it('edits a literal when there is only one environment to use it', async () => {
  const head = 'params: { port: }\nenvironments: { prod: { params: { port: 443 } } }';
  const project = await applied(stack(head, listener('a')), ['--env=prod']);
  project.edit('live/a', 'name a', 'name b');
  await expectCapture(project, [['name a', 'name b']], '--env=prod');
});

it('proves nothing while another environment does not load', async () => {
  const head = 'params: { port: }\nenvironments: { prod: { params: { port: 443 } }, broken: {} }';
  const project = await applied(stack(head, listener('a')), ['--env=prod']);
  project.edit('live/a', '443', '444');
  expect(await refusalsOf(project, '--env=prod')).toContain('environment broken does not load');
  project.edit('trueup.yaml', 'broken: {}', 'mended: { params: { port: 1 } }');
  await expectRun(project, ['capture', '--yes', '--env=prod'], 0, [['443', '444']]);
  await expectAgreed(project, '--env=prod');
});
