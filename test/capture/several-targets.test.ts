import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { applied, expectCapture, expectRun, refusalsOf, stack } from './captures.ts';
import { ON_FOLDERS, TARGETS } from './targets.ts';

const CONF = `  conf:
    type: host.file
    target: [web1, web2, web3]
    spec:
      path: live/conf
      mode: "0644"
      content: "name \${{ target.name }}\\nworkers 4"
`;
const fleet = (more = '') => applied(stack(TARGETS, CONF + more), [], ON_FOLDERS);
const END = 'workers 4"\n';

it('edits the common spec when every target drifted alike', async () => {
  const project = await fleet();
  for (const target of ['web1', 'web2', 'web3']) project.edit(`${target}/live/conf`, '4', '8');
  await expectCapture(project, [['workers 4', 'workers 8']]);
});

it('refuses what one target has, and names both remedies', async () => {
  const project = await fleet();
  project.edit('web2/live/conf', '4', '8');
  expect(await refusalsOf(project)).toMatch(/content of conf@web1 and .*\n.*--from web2.*--per-target/);
});

it("gives every target one target's value with --from", async () => {
  const project = await fleet();
  project.edit('web2/live/conf', '4', '8');
  project.edit('web3/live/conf', '4', '2');
  await expectRun(project, ['capture', '--yes', '--from', 'web2'], 0, [['workers 4', 'workers 8']]);
  expect(await project.plan()).toEqual(['update conf@web1 (source-changed)', 'update conf@web3 (conflict)']);
});

it('does not pass over drift in silence when the --from target has none', async () => {
  const project = await fleet();
  project.edit('web2/live/conf', '4', '8');
  const { stdout } = await expectRun(project, ['capture', '--yes', '--from', 'web1'], 0);
  expect(stdout).toBe('Nothing to capture from web1.\n');
});

it('suggests a target for a mistyped --from', async () => {
  expect(await refusalsOf(await fleet(), '--from', 'wbe1')).toContain('Did you mean "web1"?');
});

it('writes an override for each target with --per-target, expressions kept', async () => {
  const project = await fleet();
  project.edit('web1/live/conf', '4', '8');
  chmodSync(project.path('web1/live/conf'), 0o600);
  chmodSync(project.path('web3/live/conf'), 0o640);
  const overrides = `    overrides:
      web1:
        mode: "0600"
        content: |-
          name \${{ target.name }}
          workers 8
      web3:
        mode: "0640"
`;
  await expectCapture(project, [[END, END + overrides]], '--per-target');
});

it('edits an override that is there, with no flag', async () => {
  const project = await fleet('    overrides: { web2: { content: own } }\n');
  project.write('web2/live/conf', 'changed');
  await expectCapture(project, [['own', 'changed']]);
});

it('prunes one target with --per-target, and all of them with --from', async () => {
  const project = await fleet();
  project.remove('web1/live/conf');
  expect(await refusalsOf(project, '--prune')).toMatch(/would also remove conf@web2.*\n.*--per-target/);
  await expectCapture(project, [['[web1, ', '[']], '--prune', '--per-target');

  project.remove('web2/live/conf');
  await project.capture('--prune', '--from', 'web2');
  expect(await project.plan()).toEqual(['delete conf@web3 (undeclared)']);
});

it('prunes the declaration when it is gone from every target', async () => {
  const project = await fleet();
  for (const target of ['web1', 'web2', 'web3']) project.remove(`${target}/live/conf`);
  await expectCapture(project, [[`\n${CONF}`, ' {}\n']], '--prune', '--per-target');
});

it('takes no silence for a deletion, and still captures from the targets that answer', async () => {
  const project = await fleet();
  project.edit('trueup.yaml', 'web3: { type: host', 'web3: { down: true, type: host');
  chmodSync(project.path('web1/live/conf'), 0o600);
  const { stderr } = await expectRun(project, ['capture', '--yes', '--prune', '--per-target'], 1, [
    [END, `${END}    overrides:\n      web1:\n        mode: "0600"\n`],
  ]);
  expect(stderr).toMatch(/conf@web3: it was not observed: .*web3 does not answer/);
});

it('lets --from choose among the values that history kept', async () => {
  const project = await fleet();
  project.edit('web1/live/conf', '4', '8');
  project.edit('web2/live/conf', '4', '2');
  await project.apply();
  const command = ['capture', '--yes', '--from-history', '2', '--from', 'web2'];
  await expectRun(project, command, 0, [['workers 4', 'workers 2']]);
});
