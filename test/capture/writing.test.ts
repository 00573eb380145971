import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { bundle } from '../../scripts/build.js';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { applied, expectAgreed, expectCapture, file, sourceOf, stack } from './captures.ts';

const declaring = (content: string) =>
  stack('', file('a', `content: ${content}`), file('b', 'contentFile: files/b'), file('c', 'contentFile: files/c'));
const BEFORE = { 'trueup.yaml': declaring('old'), 'files/b': 'old', 'files/c': 'old' };
const AFTER = { 'trueup.yaml': declaring('new'), 'files/b': 'new', 'files/c': 'new' };

async function drifted() {
  const project = await applied(BEFORE);
  for (const id of ['a', 'b', 'c']) project.write(`live/${id}`, 'new');
  return project;
}

function whileAsking(project: Project, meddle: () => void) {
  project.world = {
    async ask() {
      meddle();
      return 'yes';
    },
  };
  return project.run('capture');
}

it('writes several files, and keeps the mode of each', async () => {
  const project = await drifted();
  const modes = { 'trueup.yaml': 0o600, 'files/b': 0o755, 'files/c': 0o664 };
  for (const [name, mode] of Object.entries(modes)) chmodSync(project.path(name), mode);
  await project.capture();
  expect(sourceOf(project)).toEqual(AFTER);
  for (const [name, mode] of Object.entries(modes)) expect(statSync(project.path(name)).mode & 0o7777).toBe(mode);
});

it('writes through symlinks, and takes two names of a file as one', async () => {
  const source = stack('', file('a', 'content: one'), file('b', 'contentFile: text'), file('c', 'contentFile: alias'));
  const project = new Project({ 'kept/stack.yaml': source, text: 'uno' });
  symlinkSync('kept/stack.yaml', project.path('trueup.yaml'));
  symlinkSync('text', project.path('alias'));
  await project.apply();
  project.write('live/a', 'two');
  for (const id of ['b', 'c']) project.write(`live/${id}`, 'dos');
  await expectCapture(project, [
    ['one', 'two', 'kept/stack.yaml'],
    ['uno', 'dos', 'text'],
  ]);
  expect(['trueup.yaml', 'alias'].map((name) => lstatSync(project.path(name)).isSymbolicLink())).toEqual([true, true]);
});

it.each(Object.keys(BEFORE))('changes no file if %s is edited between the proof and the write', async (name) => {
  const project = await drifted();
  const edited = `${project.read(name)}# mine\n`;
  const { status, stderr } = await whileAsking(project, () => project.write(name, edited));
  expect(stderr).toContain(`${name} has been edited since it was read`);
  expect(status).toBe(1);
  expect(sourceOf(project)).toEqual({ ...BEFORE, [name]: edited });
});

it('leaves alone a file that is edited behind its symlink, after it was read through it', async () => {
  const project = new Project({ 'real.yaml': stack('', file('a', 'contentFile: link')), text: 'one' });
  symlinkSync('real.yaml', project.path('trueup.yaml'));
  symlinkSync('text', project.path('link'));
  await project.apply();
  project.write('live/a', 'two');
  project.world = {
    now() {
      project.write('text', 'mine');
      return new Date();
    },
  };
  expect((await project.run('capture', '--yes')).stderr).toContain('text has been edited since it was read');
  expect(project.read('text')).toBe('mine');
});

it('changes no file if one has gone by then', async () => {
  const project = await drifted();
  const { status } = await whileAsking(project, () => project.remove('files'));
  expect(status).toBe(1);
  expect(sourceOf(project)).toEqual({ 'trueup.yaml': BEFORE['trueup.yaml'] });
});

/** Gives a way to capture in a process that fails or is killed as it is about to make its nth rename in the source. */
async function faultyCapture() {
  const program = await bundle('test/capture/faulty-capture.ts', scratchFolder());
  return ({ folder, env }: Project, fault: 'fail' | 'kill', nth: number) =>
    spawnSync(process.execPath, [program, fault, String(nth)], { cwd: folder, env, encoding: 'utf8' });
}

it('puts back the files it has written when a later one fails', async () => {
  const capture = await faultyCapture();
  for (const nth of [1, 2, 3]) {
    const project = await drifted();
    const { status, stderr } = capture(project, 'fail', nth);
    expect(stderr).toMatch(/cannot write .*\n.*No file was changed/);
    expect(status).toBe(1);
    expect(sourceOf(project)).toEqual(BEFORE);
    expect(await project.plan()).toEqual(['update a (drift)', 'update b (drift)', 'update c (drift)']);
  }
});

it('has the next run finish a capture that was killed halfway', async () => {
  const capture = await faultyCapture();
  for (const nth of [2, 3]) {
    const project = await drifted();
    expect(capture(project, 'kill', nth).signal).toBe('SIGKILL');
    expect((await project.apply()).stderr).toContain('a capture was cut short');
    expect(sourceOf(project)).toEqual(AFTER);
    expect(project.read('live/c')).toBe('new');
    await expectAgreed(project);
  }
});

it('finishes a killed capture whose half-written source does not load', async () => {
  const project = await drifted();
  (await faultyCapture())(project, 'kill', 2);
  expect((await project.run('plan')).stderr).toContain('a capture is writing the source, or was cut short');
  project.write('trueup.yaml', 'not: [a stack');
  expect((await project.run('apply', '--yes')).status).toBe(1);
  expect(project.read('files/c')).toBe(AFTER['files/c']);
});

it('has the next run clear away a capture that was killed before its first file', async () => {
  const project = await drifted();
  expect((await faultyCapture())(project, 'kill', 1).signal).toBe('SIGKILL');
  await project.apply();
  expect(sourceOf(project)).toEqual(BEFORE);
});

it('does not finish a killed capture over an edit made since', async () => {
  const project = await drifted();
  (await faultyCapture())(project, 'kill', 2);
  project.write('files/c', 'mine');
  expect((await project.apply()).stderr).toContain('files/c; it has been edited since, and is left alone');
  expect(sourceOf(project)).toEqual({ ...AFTER, 'files/c': 'mine' });
});
