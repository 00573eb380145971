import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { applied, expectRun, file, stack } from './captures.ts';

const SOURCE = `version: 1
resources:
  a:
    type: host.file
    spec:
      path: live/a
      mode: "0644"
      content: |
        workers 4
${file('sum', 'content: "${{ 1 + 1 }}"')}`;

async function drifted() {
  const project = await applied(SOURCE);
  project.write('live/a', 'workers 8\n');
  return project;
}

it('shows the edits as a diff, and captures the rest when one is refused', async () => {
  const project = await drifted();
  chmodSync(project.path('live/a'), 0o600);
  project.write('live/sum', '3');
  const { stdout, stderr } = await expectRun(project, ['capture', '--yes'], 1, [
    ['0644', '0600'],
    ['workers 4', 'workers 8'],
  ]);
  expect(stdout).toBe(`← capture a  mode, content

--- trueup.yaml
+++ trueup.yaml
@@ -4,7 +4,7 @@
     type: host.file
     spec:
       path: live/a
-      mode: "0644"
+      mode: "0600"
       content: |
-        workers 4
+        workers 8
 ${file('sum', 'content: "${{ 1 + 1 }}"')}
Captured 2 edits into 1 file; 1 refused.
`);
  expect(stderr).toBe(`trueup.yaml:10:51: refused: content of sum: the value is computed by an expression
  Edit the expression, or what it reads, by hand.
`);
  expect(await project.plan()).toEqual(['update sum (drift)']);
});

it('changes neither source nor record in a dry run', async () => {
  const project = await drifted();
  const state = (await project.must('state', 'show', 'a')).stdout;
  const { stdout } = await expectRun(project, ['capture', '--dry-run'], 0);
  expect(stdout).toMatch(/\+ {8}workers 8\n[^]*Dry run: would capture 1 edit into 1 file\.\n$/);
  expect((await project.must('state', 'show', 'a')).stdout).toBe(state);
});

it('writes on a yes', async () => {
  const project = await drifted();
  project.world = { ask: async () => 'yes' };
  await expectRun(project, ['capture'], 0, [['workers 4', 'workers 8']]);
});

it.each(['capture', 'sync'])('has %s change nothing on a no', async (command) => {
  const project = await drifted();
  project.world = { ask: async () => 'no' };
  const { stdout } = await expectRun(project, [command, '--on-drift', 'capture'], 1);
  expect(stdout).toContain('Nothing was changed.');
  expect(await project.plan()).toEqual(['update a (drift)']);
});

it('needs --yes with no terminal, but only if there is something to write', async () => {
  expect((await expectRun(await drifted(), ['capture'], 1)).stderr).toContain('--yes');
  await expectRun(await applied(stack('', file('a', 'content: one'))), ['capture'], 0);
});

it('prints one document with --json', async () => {
  const project = await drifted();
  project.write('live/sum', '3');
  expect(await project.json('capture', '--yes')).toEqual({
    formatVersion: 1,
    status: 'written',
    captured: [{ address: 'a', path: 'content' }],
    refused: [
      {
        address: 'sum',
        path: 'content',
        reason: 'the value is computed by an expression',
        hint: 'Edit the expression, or what it reads, by hand.',
        origin: { file: project.path('trueup.yaml'), line: 10, column: 51 },
      },
    ],
    files: [
      {
        file: project.path('trueup.yaml'),
        size: SOURCE.length,
        hunks: [expect.objectContaining({ oldStart: 6, lines: expect.arrayContaining(['+        workers 8']) })],
      },
    ],
  });
});

it('prints one document for both halves of a sync', async () => {
  expect(await (await drifted()).json('sync', '--yes', '--on-drift', 'capture')).toMatchObject({
    capture: { status: 'written', captured: [{ address: 'a' }] },
    apply: { status: 'succeeded' },
  });
});
