import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Project } from '../project.ts';
import { applied, expectAgreed, expectCapture, expectRun, file, refusalsOf, stack } from './captures.ts';

const saying = (content: string, keys = '') => stack('', file('a', `mode: "0644", content: ${content}`, keys));

it('leaves a source change alone, and captures the drift beside it', async () => {
  const project = await applied(saying('one'));
  project.edit('trueup.yaml', 'one', 'two');
  chmodSync(project.path('live/a'), 0o600);
  await expectRun(project, ['capture', '--yes'], 0, [['0644', '0600']]);
  expect(await project.plan()).toEqual(['update a (source-changed)']);
});

it('leaves an ignored field alone', async () => {
  const project = await applied(saying('one', 'ignore: [mode]'));
  chmodSync(project.path('live/a'), 0o600);
  expect((await expectCapture(project, [])).stdout).toBe('Nothing to capture.\n');
});

it('refuses a conflict until a side is preferred', async () => {
  const project = await applied(saying('one'));
  project.edit('trueup.yaml', 'one', 'two');
  project.write('live/a', 'three');
  expect(await refusalsOf(project)).toMatch(/changed both in the source and live\n.*--prefer live/);
  await expectRun(project, ['capture', '--yes', '--prefer', 'source'], 0);
  expect(project.read('live/a')).toBe('three');
  await expectCapture(project, [['two', 'three']], '--prefer', 'live');
});

it('advances the record when both sides made the same change', async () => {
  const project = await applied(saying('one'));
  project.edit('trueup.yaml', 'one', 'two');
  project.write('live/a', 'two');
  await expectCapture(project, []);
  project.write('live/a', 'three');
  await expectCapture(project, [['two', 'three']]);
});

it('takes a difference with no record as a conflict, and adopts the object once it is captured', async () => {
  const project = new Project({ 'trueup.yaml': stack('', file('a', 'content: one')), 'live/a': 'two' });
  expect(await refusalsOf(project)).toMatch(/no record tells which side changed[^]*--baseline HEAD/);
  await expectCapture(project, [['one', 'two']], '--prefer', 'live');
  await project.must('destroy', '--yes');
  expect(project.read('live/a')).toBe('two');
});

it('captures a resource under its new id', async () => {
  const project = await applied(saying('one'));
  project.edit('trueup.yaml', '  a:', '  renamed:');
  project.write('live/a', 'two');
  await expectRun(project, ['capture', '--yes'], 0, [['one', 'two']]);
  expect(await project.plan()).toEqual(['move renamed (renamed)']);
});

it('sees drift again when a capture is thrown away', async () => {
  const project = await applied(saying('one'));
  project.write('live/a', 'two');
  await project.capture();
  project.write('trueup.yaml', saying('one'));
  expect(await project.plan()).toEqual(['update a (drift)']);
  await expectCapture(project, [['one', 'two']]);
});

it.each(['one', 'two'])('sees drift again when two captures are thrown away, back to "%s"', async (content) => {
  const project = await applied(saying('one'));
  for (const live of ['two', 'three']) {
    project.write('live/a', live);
    await project.capture();
  }
  project.write('trueup.yaml', saying(content));
  expect(await project.plan()).toEqual(['update a (drift)']);
});

it('takes the undoing of a capture as a source change, once an apply has seen it', async () => {
  const project = await applied(saying('one'));
  project.write('live/a', 'two');
  await project.capture();
  await project.apply();
  project.write('trueup.yaml', saying('one'));
  expect(await project.plan()).toEqual(['update a (source-changed)']);
});

it('takes a further edit of a captured field as a conflict, until an apply has seen the capture', async () => {
  const project = await applied(saying('one'));
  project.write('live/a', 'two');
  await project.capture();
  project.write('trueup.yaml', saying('three'));
  expect(await project.plan()).toEqual(['update a (conflict)']);
});

it('captures a hotfix that was undone live', async () => {
  const project = await applied(saying('one'));
  project.write('live/a', 'two');
  await project.capture();
  project.write('live/a', 'one');
  await expectCapture(project, [['two', 'one']]);
});

async function overwritten(project: Project) {
  const run = /--from-history (\w+)/.exec((await project.apply()).stdout)?.[1];
  return ['capture', '--yes', '--from-history', String(run)];
}

it('brings an overwritten hotfix back from history, for the next apply to write', async () => {
  const project = await applied(saying('one'));
  project.write('live/a', 'hotfix');
  chmodSync(project.path('live/a'), 0o600);
  const command = await overwritten(project);
  const { stdout } = await expectRun(project, command, 0, [
    ['one', 'hotfix'],
    ['0644', '0600'],
  ]);
  expect(stdout).toContain('`trueup apply`');
  expect(await project.plan()).toEqual(['update a (source-changed)']);
  await project.apply();
  expect(project.read('live/a')).toBe('hotfix');
  expect((await expectRun(project, command, 0)).stdout).toBe('Nothing to capture.\n');
});

it('brings binary content back from history', async () => {
  const project = await applied({ 'trueup.yaml': stack('', file('a', 'contentFile: a')), a: 'one' });
  project.write('live/a', 'x\0y');
  await expectRun(project, await overwritten(project), 0, [['one', 'x\0y', 'a']]);
});

it('refuses history that nothing declares, a run that kept nothing, and one that never was', async () => {
  const project = await applied(saying('one'));
  project.write('live/a', 'hotfix');
  const command = await overwritten(project);
  project.write('trueup.yaml', 'version: 1\n');
  expect((await expectRun(project, command, 1)).stderr).toContain('nothing declares ./live/a any more');
  expect(await refusalsOf(project, '--from-history', '1')).toContain('run 1 kept no live value');
  expect(await refusalsOf(project, '--from-history', '99')).toContain('99');
});

it('syncs each resource by its onDrift', async () => {
  const modes = ['capture', 'revert', 'report'];
  const project = await applied(
    stack('', ...modes.map((mode) => file(mode, `content: was-${mode}`, `onDrift: ${mode}`))),
  );
  for (const mode of modes) project.write(`live/${mode}`, 'hotfix');
  const { stdout } = await expectRun(project, ['sync', '--yes'], 0, [['was-capture', 'hotfix']]);
  expect(modes.map((mode) => project.read(`live/${mode}`))).toEqual(['hotfix', 'was-revert', 'hotfix']);
  expect(stdout).toContain('onDrift: report');
  await expectAgreed(project, '--exclude', 'report');
});

it('has sync wait on a conflict, and settle it either way', async () => {
  const project = await applied(saying('one', 'onDrift: capture'));
  project.edit('trueup.yaml', 'one', 'two');
  project.write('live/a', 'three');
  await expectRun(project, ['sync', '--yes'], 1);
  expect(project.read('live/a')).toBe('three');
  await expectRun(project, ['sync', '--yes', '--prefer', 'live'], 0, [['two', 'three']]);

  project.edit('trueup.yaml', 'three', 'four');
  project.write('live/a', 'five');
  await expectRun(project, ['sync', '--yes', '--prefer', 'source'], 0);
  expect(project.read('live/a')).toBe('four');
});

it('has sync leave a refused edit live, and apply the rest', async () => {
  const project = await applied(saying('"${{ 1 + 1 }}"', 'onDrift: capture'));
  project.write('live/a', '3');
  project.write('trueup.yaml', project.read() + file('b', 'content: new'));
  await expectRun(project, ['sync', '--yes'], 1);
  expect([project.read('live/a'), project.read('live/b')]).toEqual(['3', 'new']);
});

it('has sync prune what it is told to select', async () => {
  const project = await applied(
    stack('defaults: { onDrift: capture }', file('a', 'content: x'), file('b', 'content: y')),
  );
  project.remove('live/a');
  await expectRun(project, ['sync', '--yes', '--prune', '--only', 'a'], 0, [[file('a', 'content: x'), '']]);
  expect(project.has('live/a')).toBe(false);
  await expectAgreed(project);
});

it('takes a captured edit for no drift in a destroy, unless the source has lost it again', async () => {
  const project = await applied(saying('one'));
  const before = project.read();
  project.write('live/a', 'two');
  await expectCapture(project, [['one', 'two']]);
  expect(await project.change('a', '--destroy')).toMatchObject({ action: 'delete', fields: [] });

  project.write('trueup.yaml', before);
  expect(await project.change('a', '--destroy')).toMatchObject({ action: 'delete', drift: 'edited' });
});
