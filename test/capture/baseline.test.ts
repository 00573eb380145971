import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Project } from '../project.ts';
import { applied, expectRun, type Files, file, refusalsOf, stack } from './captures.ts';

const SOURCE = stack('', file('a', 'content: one'), file('b', 'contentFile: "files/b 1"'));
const FILES = { 'trueup.yaml': SOURCE, 'files/b 1': 'uno' };

function git({ folder }: Project, ...args: string[]) {
  const identity = ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.com'];
  execFileSync('git', [...identity, ...args], { cwd: folder, env: { PATH: process.env.PATH }, stdio: 'pipe' });
}

function commit(project: Project) {
  git(project, 'init');
  git(project, 'add', '--', '.', ':!*live/*');
  git(project, 'commit', '-m', 'Declare');
}

/** A clone with no state, beside the live files that the original made. */
async function freshClone(files: Files = FILES, folder = '.') {
  const original = await applied(files, ['-C', folder]);
  commit(original);
  const clone = new Project();
  git(clone, 'clone', original.folder, '.');
  cpSync(original.path(`${folder}/live`), clone.path(`${folder}/live`), { recursive: true });
  return clone;
}

it('finds drift in a fresh clone, and leaves no state there', async () => {
  const clone = await freshClone();
  await expectRun(clone, ['drift', '--baseline', 'HEAD'], 0);
  clone.write('live/b', 'dos');
  const { changes } = await clone.json('drift', '--baseline', 'HEAD');
  expect(changes).toMatchObject([{ address: 'b', fields: [{ side: 'live', recorded: 'uno', live: 'dos' }] }]);
  expect(clone.has('.trueup')).toBe(false);
});

it('tells drift from a source change by the commit', async () => {
  const clone = await freshClone();
  clone.edit('trueup.yaml', 'one', 'two');
  clone.write('live/b', 'dos');
  await expectRun(clone, ['capture', '--yes', '--baseline', 'HEAD'], 0, [['uno', 'dos', 'files/b 1']]);
  await expectRun(clone, ['drift', '--baseline', 'HEAD'], 0);

  clone.write('live/a', 'three');
  expect(await refusalsOf(clone, '--baseline', 'HEAD')).toContain('changed both in the source and live');
});

it('prunes what the commit declared, and not what is newer', async () => {
  const clone = await freshClone();
  clone.remove('live/a');
  clone.write('trueup.yaml', SOURCE + file('c', 'content: new'));
  await expectRun(clone, ['capture', '--yes', '--prune', '--baseline', 'HEAD'], 0, [[file('a', 'content: one'), '']]);
});

it('reads a stack in a subfolder, with files from above it', async () => {
  const source = stack('', file('a', 'contentFile: ../../shared/a'));
  const clone = await freshClone({ 'infra/web/trueup.yaml': source, 'shared/a': 'one' }, 'infra/web');
  clone.write('infra/web/live/a', 'two');
  await expectRun(clone, ['-C', 'infra/web', 'capture', '--yes', '--baseline', 'HEAD'], 0, [
    ['one', 'two', 'shared/a'],
  ]);
});

it('follows symlinks as they were at the commit, out of the repository too', async () => {
  const outside = new Project({ b: 'uno' });
  const source = stack('', file('a', 'contentFile: in'), file('b', 'contentFile: out/b'));
  const project = new Project({ 'trueup.yaml': source, real: 'one', 'live/a': 'two', 'live/b': 'uno' });
  symlinkSync('real', project.path('in'));
  symlinkSync(outside.folder, project.path('out'));
  commit(project);
  await project.capture('--baseline', 'HEAD');
  expect(project.read('real')).toBe('two');
});

it('reads a file as a checkout would write it', async () => {
  const clone = await freshClone({ ...FILES, 'files/b 1': 'uno\r\n', '.gitattributes': 'files/* text eol=crlf\n' });
  clone.write('live/b', 'dos\r\n');
  await expectRun(clone, ['capture', '--yes', '--baseline', 'HEAD'], 0, [['uno', 'dos', 'files/b 1']]);
});

it('prefers a record to the commit', async () => {
  const project = await applied(FILES);
  commit(project);
  project.edit('trueup.yaml', 'one', 'two');
  await project.apply();
  project.write('live/a', 'three');
  await expectRun(project, ['capture', '--yes', '--baseline', 'HEAD'], 0, [['two', 'three']]);
});

it('says what is wrong with a ref, or with the commit', async () => {
  const clone = await freshClone();
  for (const ref of ['nowhere', 'HEAD~5', '--help', '']) {
    expect(await refusalsOf(clone, `--baseline=${ref}`)).toContain(`"${ref}" names no commit`);
  }
  clone.write('other/trueup.yaml', 'version: 1\n');
  expect(await refusalsOf(clone, '-C', 'other', '--baseline', 'HEAD')).toContain('trueup.yaml is not in commit HEAD');
});

it('says so outside a repository, and without Git', async () => {
  const project = new Project(FILES);
  expect(await refusalsOf(project, '--baseline', 'HEAD')).toContain('is not in a Git repository');
  project.env.PATH = project.folder;
  expect(await refusalsOf(project, '--baseline', 'HEAD')).toContain('cannot run git');
});

it('asks for a commit in a repository that has none', async () => {
  const project = new Project({ 'trueup.yaml': 'version: 1\n' });
  execFileSync('git', ['init', '--quiet'], { cwd: project.folder });
  expect(await refusalsOf(project, '--baseline=HEAD')).toContain('Commit the source first.');
});
