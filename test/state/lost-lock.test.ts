import { describe, expect, it } from 'vitest';
import { Transient } from '../../src/model/resource-type.ts';
import { LOCK_MS } from '../conformance/shared-store.ts';
import { BareRemote } from '../git/remote.ts';
import { Project } from '../project.ts';
import { Clone } from '../review/clone.ts';
import { note, ToyProject } from '../toy/project.ts';
import { share } from './pausing.ts';

const LOST = 'is lost: it ran out, and another run took it';

/** Runs a command that is paused at its question, and then told to go ahead. */
async function pausedAtTheQuestion(project: Project, pause: () => Promise<void>, ...args: string[]) {
  project.world = { ...project.world, ask: () => pause().then(() => 'yes') };
  const { status, stderr } = await project.run(...args);
  expect([status, stderr]).toEqual([1, expect.stringContaining(LOST)]);
}

describe('a run that has lost its lock', () => {
  const CHAIN = { a: note('a'), b: note('b', {}, { dependsOn: 'a' }) };

  it('starts no further write, and the next run settles the one that was under way', async () => {
    const project = new ToyProject(CHAIN);
    const { pause } = share(project);
    project.cloud.intercept = (call) => call === 'create note a' && pause();
    const { status, stderr } = await project.run('apply', '--yes');
    expect([status, stderr, project.cloud.writes]).toEqual([1, expect.stringContaining(LOST), ['create note a']]);

    await project.apply();
    expect([project.cloud.writes, await project.plan()]).toEqual([['create note a', 'create note b'], []]);
  });

  it('does not try a write again', async () => {
    const project = new ToyProject(CHAIN);
    const { pause } = share(project);
    project.cloud.intercept = async (call) => {
      if (call !== 'create note a') return;
      project.cloud.intercept = () => {};
      await pause();
      throw new Transient('busy');
    };
    expect((await project.run('apply', '--yes')).stderr).toContain(LOST);
    expect(project.cloud.writes).toEqual([]);
  });

  it('ends a wait as soon as a renewal tells it so', async () => {
    const project = new ToyProject(CHAIN);
    const { clock, pause } = share(project);
    project.cloud.intercept = async (call) => {
      if (call !== 'create note a') return;
      await pause();
      clock.wakeAfter(0);
      throw new Transient('busy', LOCK_MS);
    };
    expect((await project.run('apply', '--yes')).stderr).toContain(LOST);
  });

  const forjar = () =>
    new Project({
      'forjar.yaml': `version: "1.0"\nname: hooks\nmachines: { here: { hostname: here, addr: 127.0.0.1 } }\nresources:\n`,
    });

  it("runs no hook of the stack's", async () => {
    const project = forjar();
    const text = `policy: { pre_apply: touch ${project.path('ran')} }\nresources:\n  a: { type: file, machine: here, path: ${project.path('a')}, content: a }\n`;
    project.edit('forjar.yaml', 'resources:\n', text);
    await pausedAtTheQuestion(project, share(project).pause, 'apply', '-f', 'forjar.yaml');
    expect([project.has('ran'), project.has('a')]).toEqual([false, false]);
  });

  it("runs no hook of a resource's", async () => {
    const project = forjar();
    const file = `type: file, machine: here, path: ${project.path('a')}, content: a`;
    project.edit(
      'forjar.yaml',
      'resources:\n',
      `resources:\n  a: { ${file}, pre_apply: touch ${project.path('ran')} }\n`,
    );
    const { pause } = share(project);
    const { openStore } = project.world;
    project.world.openStore = (folder) => {
      const store = openStore!(folder);
      return {
        ...store,
        async lock(holder) {
          const lease = await store.lock(holder);
          // The target's entry is the last that is recorded before the hook.
          const append: typeof lease.append = async (entries) => {
            await lease.append(entries);
            if (entries.some(({ op }) => op === 'target')) await pause();
          };
          return { ...lease, append };
        },
      };
    };
    expect((await project.run('apply', '--yes', '-f', 'forjar.yaml')).stderr).toContain(LOST);
    expect([project.has('ran'), project.has('a')]).toEqual([false, false]);
  });

  it.each([[[]], [['--push']]])('neither writes nor pushes a capture %j', async (flags) => {
    const remote = new BareRemote();
    const clone = await Clone.of(remote.url);
    const { pause } = share(clone);
    await clone.apply();
    clone.hotfix({ a: 'two' });
    await pausedAtTheQuestion(clone, pause, 'capture', ...flags);
    expect([remote.log().length, clone.git('status', '--short')]).toEqual([1, '']);
  });
});
