import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { BareRemote, GIT_ENV, git, pushAsColleague } from '../git/remote.ts';
import { Project } from '../project.ts';
import { memoryPlace } from './memory-shelf.ts';
import { scratchFolder } from '../scratch.ts';

/** A remote with a stack, and clones of it that share one state and one live folder. */
function team() {
  const [remote, live, { open }] = [new BareRemote(), scratchFolder(), memoryPlace()];
  const stack = (...ids: string[]) =>
    `version: 1\nname: web\nresources:\n${ids.map((id) => `  ${id}: { type: host.file, spec: { path: ${live}/${id}, content: one } }\n`).join('')}`;
  const push = (...ids: string[]) => pushAsColleague(remote.url, { 'trueup.yaml': stack(...ids) });
  function member(files: Record<string, string> = {}) {
    const project = new Project(files, { openStore: () => open() });
    Object.assign(project.env, GIT_ENV);
    return project;
  }
  function clone(...flags: string[]) {
    const project = member();
    git(project.folder, 'clone', '--quiet', ...flags, new URL(remote.url, 'file://').href, '.');
    return project;
  }
  push('a');
  return { live, stack, push, member, clone };
}

const refusal = async (project: Project, ...args: string[]) => {
  const { status, stderr } = await project.run(...args, '--yes');
  expect(status).toBe(1);
  return stderr;
};

describe('a shared state', () => {
  it('refuses each writer from a checkout that lacks the last commit, and no reader', async () => {
    const { push, clone } = team();
    const behind = clone();
    const commit = push('a', 'b');
    await clone().apply();

    const message = `last applied from commit ${commit.slice(0, 12)}, which this checkout lacks`;
    for (const command of ['apply', 'destroy', 'sync', 'capture'])
      expect(await refusal(behind, command)).toContain(message);
    expect(await behind.plan()).toEqual(['delete b (undeclared)']);
    await behind.must('hold', 'a', '--for', '1h');

    git(behind.folder, 'fetch', '--quiet');
    expect(await refusal(behind, 'apply')).toContain(message);
    push('a', 'b', 'c');
    git(behind.folder, 'pull', '--quiet');
    await behind.apply();
  });

  it('takes --allow-stale for a rollback, and goes on from that commit', async () => {
    const { push, clone } = team();
    const behind = clone();
    push('a', 'b');
    await clone().apply();
    await behind.apply('--allow-stale');
    expect(await behind.plan()).toEqual([]);
    await behind.apply();
  });

  it('remembers no commit whose plan was declined', async () => {
    const { push, clone } = team();
    const behind = clone();
    await behind.apply();
    push('a', 'b');
    const ahead = clone();
    ahead.world.ask = async () => 'no';
    expect((await ahead.run('apply')).stdout).toContain('Nothing was changed');
    await behind.apply();
  });

  it('remembers the commit of a capture that was pushed', async () => {
    const { live, clone } = team();
    const [one, other] = [clone(), clone()];
    await one.apply();
    writeFileSync(`${live}/a`, 'a hotfix');
    await one.capture('--push');
    expect(await refusal(other, 'apply')).toContain('which this checkout lacks');
  });

  it('tells a shallow clone how to find out', async () => {
    const { push, clone } = team();
    await clone('--depth=1').apply();
    await clone('--depth=1').apply();
    push('a', 'b');
    const shallow = clone('--depth=1');
    expect(await refusal(shallow, 'apply')).toContain('git fetch --unshallow');
    git(shallow.folder, 'fetch', '--quiet', '--unshallow');
    await shallow.apply();
  });

  it('works with no Git until it has a commit, and does not forget that commit for a copy that has none', async () => {
    const { stack, clone, member } = team();
    const copy = member({ 'trueup.yaml': stack('a') });
    copy.env.PATH = undefined;
    await copy.apply();
    await clone().apply();
    expect(await refusal(copy, 'apply')).toContain('Git finds no commit in');
    await copy.apply('--allow-stale');
    expect(await refusal(copy, 'apply')).toContain('Git finds no commit in');
  });

  it('refuses another stack of the same repository', async () => {
    const { stack, clone } = team();
    const project = clone();
    await project.apply();
    project.write('other/trueup.yaml', stack('b'));
    expect(await refusal(project, 'apply', '-C', 'other')).toContain('this stack is in ./other/');
  });
});

it('a local state remembers no commit', async () => {
  const project = team().clone();
  project.world = {};
  await project.apply();
  expect(project.read('.trueup/default/journal.jsonl')).not.toContain('"applied"');
});
