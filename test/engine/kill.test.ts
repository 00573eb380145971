import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { TRUEUP } from '../../scripts/project.js';
import { file, task, ToyProject } from '../toy/project.ts';

const FILES = 300;
const JOURNAL = '.trueup/default/journal.jsonl';

/** Chains of files, so that the journal grows in many steps, and a task that each chain's first file triggers. */
function version(text: string, count = FILES) {
  const files = Array.from({ length: count }, (_, index) => [
    `f${index}`,
    file(`live/${index % 7}/f${index}`, `${text} ${index}`, index < 10 ? {} : { dependsOn: [`f${index - 10}`] }),
  ]);
  return {
    ...Object.fromEntries(files),
    reload: task({ command: 'cat live/0/f0 > reloaded' }, { triggers: ['f0'], dependsOn: [`f${count - 1}`] }),
  };
}

function start(project: ToyProject) {
  const child = spawn(process.execPath, [TRUEUP, 'apply', '--yes'], {
    cwd: project.folder,
    env: project.env,
    detached: true,
    stdio: 'ignore',
  });
  return { child, ended: once(child, 'exit') };
}

function liveFiles(project: ToyProject) {
  const entries = readdirSync(project.path('live'), { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => `${name}: ${project.read(`${parentPath.slice(project.folder.length)}/${name}`)}`)
    .toSorted();
}

const expectedFiles = (text: string, count: number) =>
  Array.from({ length: count }, (_, index) => `f${index}: ${text} ${index}`).toSorted();

describe('kill -9', () => {
  it.each([1, 30_000, 90_000])('after %i more bytes of journal loses nothing', async (bytes) => {
    const project = new ToyProject({}, { targets: {} });
    const journalSize = () => statSync(project.path(JOURNAL), { throwIfNoEntry: false })?.size ?? 0;

    for (const [text, count] of [
      ['one', FILES],
      ['two', FILES - 50],
    ] as const) {
      project.declare(version(text, count), { targets: {} });
      const before = journalSize();
      const { child, ended } = start(project);
      while (child.exitCode === null && journalSize() < before + bytes) await nextTurn();
      child.kill('SIGKILL');
      expect(await ended).toEqual([null, 'SIGKILL']);

      await project.apply();
      expect(liveFiles(project)).toEqual(expectedFiles(text, count));
      expect([project.read('reloaded'), await project.plan()]).toEqual([`${text} 0`, []]);
    }
    await project.must('destroy', '--yes');
    expect(project.has('live')).toBe(false);
  });

  it('in the middle of a triggered task leaves it owed', async () => {
    const reload = task(
      { command: 'touch started; while test -e slow; do sleep 0.05; done; cp conf reloaded' },
      { triggers: ['conf'] },
    );
    const project = await ToyProject.applied({ conf: file('conf', 'one'), reload }, { targets: {} });
    project.declare({ conf: file('conf', 'two'), reload }, { targets: {} });
    project.remove('started');
    project.write('slow', '');
    const { child, ended } = start(project);
    await expect.poll(() => project.has('started')).toBe(true);
    child.kill('SIGKILL');
    await ended;
    expect(await project.plan()).toEqual(['run reload (triggered)']);
    project.remove('slow');
    await project.apply();
    expect([project.read('reloaded'), await project.plan()]).toEqual(['two', []]);
  });
});

it('one Ctrl-C lets a running task finish, records it, and starts nothing more', async () => {
  const slow = task({ command: 'touch started; while test -e slow; do sleep 0.05; done; touch finished' });
  const project = new ToyProject({ slow, after: file('after', 'x', { dependsOn: ['slow'] }) }, { targets: {} });
  project.write('slow', '');
  const child = spawn(process.execPath, [TRUEUP, 'apply', '--yes'], {
    cwd: project.folder,
    env: project.env,
    detached: true,
  });
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  await expect.poll(() => project.has('started')).toBe(true);
  // A terminal signals the whole group.
  process.kill(-child.pid!, 'SIGINT');
  await expect.poll(() => said).toContain('Stopping');
  project.remove('slow');
  expect(await once(child, 'exit')).toEqual([1, null]);
  expect([project.has('finished'), await project.plan()]).toEqual([true, ['create after (new)']]);
});
