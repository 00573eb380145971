import { mkdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { applied, expectCapture, expectRun, file, refusalsOf, stack } from './captures.ts';

const A = file('a', 'content: one');
const B = file('b', 'content: uno');

it('refuses a deletion without --prune, and removes the declaration with it', async () => {
  const project = await applied(stack('', A, B));
  project.remove('live/a');
  expect(await refusalsOf(project)).toMatch(/^trueup.yaml:3:3: refused: a: it was deleted live\n.*--prune/);
  await expectCapture(project, [[A, '']], '--prune');
});

it('removes neighbours, and the last resource of all', async () => {
  const project = await applied(stack('', A, B, file('c', 'content: x')));
  project.remove('live');
  await expectCapture(project, [[A + B + file('c', 'content: x'), '']], '--prune');
});

it('takes the name out of dependsOn and triggers, and runs nothing for it', async () => {
  const task = '  reload: { type: host.task, triggers: [a, b], spec: { command: "true" } }\n';
  const project = await applied(stack('', A, file('b', 'content: uno', 'dependsOn: [a]'), task));
  project.remove('live/a');
  await expectCapture(
    project,
    [
      [A, ''],
      ['dependsOn: [a], ', ''],
      ['[a, b]', '[b]'],
    ],
    '--prune',
  );
});

it('removes a resource together with the one that refers to it, and refuses it alone', async () => {
  const user = file('b', 'content: "${{ resources.a.outputs.path }}"');
  const project = await applied(stack('', A, user, file('c', 'content: x')));
  project.remove('live/a');
  expect(await refusalsOf(project, '--prune')).toContain('refused: a: it was deleted live, but b refers to it');
  project.remove('live/b');
  await expectCapture(project, [[A + user, '']], '--prune');
});

const items = (forEach: string, name: string) =>
  stack('', `  site: { type: host.file, forEach: ${forEach}, spec: { path: "live/\${{ ${name} }}", content: x } }\n`);

it.each([
  ['a list', '[a, b, c]', 'each.key', ['b'], '[a, c]'],
  ['a list, two at once', '[a, b, c]', 'each.key', ['b', 'c'], '[a]'],
  ['a map', '{ a: 1, b: 2 }', 'each.key', ['a'], '{ b: 2 }'],
  ['a count', '3', 'each.key', ['1', '2'], '1'],
  [
    'a list of maps, which renumbers the rest',
    '[{ n: a }, { n: b }, { n: c }]',
    'each.value.n',
    ['a'],
    '[{ n: b }, { n: c }]',
  ],
])('removes items of %s', async (_, before, name, deleted, after) => {
  const project = await applied(items(before, name));
  for (const item of deleted) project.remove(`live/${item}`);
  await expectCapture(project, [[before, after]], '--prune');
  await project.apply();
  expect(deleted.filter((item) => project.has(`live/${item}`))).toEqual([]);
});

it('moves a hold along with an item that is renumbered', async () => {
  const project = await applied(items('[{ n: a }, { n: b }, { n: c }]', 'each.value.n'));
  await project.must('hold', 'site[2]');
  project.remove('live/a');
  await project.capture('--prune');
  for (const item of ['b', 'c']) project.write(`live/${item}`, 'edited');
  expect(await project.plan()).toEqual(['update site[0] (drift)', 'blocked site[1] (held)']);
});

it("removes a module's resource, and its mention in the file that includes it", async () => {
  const project = await applied({
    'trueup.yaml': stack('include: { site: { path: site } }', file('c', 'content: x', 'dependsOn: [site/a]')),
    'site/trueup.yaml': stack('', A, B),
  });
  project.remove('site/live/a');
  await expectCapture(
    project,
    [
      [A, '', 'site/trueup.yaml'],
      ['dependsOn: [site/a], ', ''],
    ],
    '--prune',
  );
});

it('takes a deletion of what the source has changed as a conflict', async () => {
  const project = await applied(stack('', A, B));
  project.remove('live/a');
  project.edit('trueup.yaml', 'one', 'two');
  expect(await refusalsOf(project, '--prune')).toContain('deleted live and changed in the source');
  await expectRun(project, ['capture', '--yes', '--prune', '--prefer', 'source'], 0);
  await expectCapture(project, [[file('a', 'content: two'), '']], '--prune', '--prefer', 'live');
});

it('does not take what was never made for a deletion', async () => {
  const project = await applied(stack('', A));
  project.write('trueup.yaml', stack('', A, B));
  await expectRun(project, ['capture', '--yes', '--prune'], 0);
  expect(await project.plan()).toEqual(['create b (new)']);
});

it('does not take another kind of thing at the path for a deletion', async () => {
  const project = await applied(stack('', A));
  project.remove('live/a');
  mkdirSync(project.path('live/a'));
  expect(await refusalsOf(project, '--prune')).toContain('Rewrite the declaration by hand.');
});

it('refuses what is declared absent and has come back', async () => {
  const project = await applied(stack('', file('a', 'content: one', 'absent: true')));
  project.write('live/a', 'back');
  expect(await refusalsOf(project)).toContain('it is declared absent, and exists');
});

it('sees the deletion again when the edit is thrown away', async () => {
  const project = await applied(stack('', A, B));
  project.remove('live/a');
  await project.capture('--prune');
  project.write('trueup.yaml', stack('', A, B));
  expect(await project.plan()).toEqual(['create a (drift)']);
});

it('does not delete an object that comes back after its declaration was pruned', async () => {
  const project = await applied(stack('', A, B));
  project.remove('live/a');
  await project.capture('--prune');
  project.write('live/a', 'somebody else made this');
  expect(await project.plan()).toEqual([]);
});
