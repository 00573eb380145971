import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { StackDefinition } from '../../src/controller/definition.ts';
import { stateOf } from '../../src/state/state.ts';
import { GIT_ENV, git } from '../git/remote.ts';
import { scratchFolder } from '../scratch.ts';
import { memoryPlace } from '../state/memory-shelf.ts';
import { note, toyRegistry } from '../toy/project.ts';
import { Bed, definitionOf, gitSource, stackFile } from './bed.ts';
import { MINUTE } from './clock.ts';

const saying = (text: string, more = {}) => ({ a: note('a', { text }, more) });

function sharing() {
  const { open } = memoryPlace();
  const adapt: StackDefinition['adapt'] = (request) => ({ ...request, openStore: () => open() });
  return { adapt, applied: async () => (await stateOf(open())).applied?.commit };
}

describe('a served stack with a shared state', () => {
  it('has the commit of its capture recorded by the run that pushes it', async () => {
    const { adapt, applied } = sharing();
    const bed = await Bed.serving(saying('one', { onDrift: 'capture' }), { adapt });
    // The run that would follow cannot fetch.
    bed.remote.hook('post-receive', 'git config uploadpack.hideRefs refs/heads');
    bed.edit('a', { text: 'live' });
    await bed.advance(MINUTE);
    expect([bed.remote.log().length, await applied()]).toEqual([2, bed.remote.git('rev-parse', 'main')]);
  });

  it('is not taken back to the older commit that its new controller last saw', async () => {
    const { adapt } = sharing();
    const bed = await Bed.serving(saying('one'), { adapt, allowStale: true });
    const [definition] = bed.controller.definitions() as [StackDefinition];
    const texts = new Map<string, string>();
    const memories = {
      load: async (stack: string) => texts.get(stack),
      save: async (stack: string, text: string) => void texts.set(stack, text),
      forget: async () => {},
    };
    const replica = () => new Bed({ memories, createRegistry: () => toyRegistry(bed.cloud) });
    const [first, second] = [replica(), replica()];
    await bed.controller.drop('shop');
    bed.remote.push({ 'other/trueup.yaml': stackFile({}) });
    second.controller.set(definitionOf('other', gitSource(bed.remote.url, 'other')));
    await second.settle();

    bed.remote.push({ 'trueup.yaml': stackFile(saying('two')) });
    first.controller.set(definition);
    await first.settle();
    await first.controller.drop('shop');
    bed.cloud.calls.length = 0;
    second.controller.set(definition);
    await second.settle();
    expect([bed.cloud.writes, second.status().health]).toEqual([[], 'healthy']);
  });

  it('is refused after a force-push, and told which setting lets it go on', async () => {
    const bed = await Bed.serving(saying('one'), { adapt: sharing().adapt });
    await bed.push(saying('two'));
    bed.remote.git('update-ref', 'refs/heads/main', 'main~');
    await bed.push(saying('three'));
    expect(bed.status().problems).toMatchObject([{ hint: expect.stringContaining('set allowStale') }]);
    bed.controller.set({ ...bed.controller.definitions()[0]!, version: '2', allowStale: true });
    await bed.settle();
    expect(bed.status().health).toBe('healthy');
  });
});

it("a checkout runs no hook of its own commit, wherever the user's Git looks for hooks", async () => {
  const home = scratchFolder({ config: '[core]\nhooksPath = .githooks\n' });
  const bed = new Bed({ env: { ...GIT_ENV, GIT_CONFIG_GLOBAL: join(home, 'config') } });
  await bed.serve(saying('one'));
  const clone = scratchFolder({ '.githooks/post-checkout': `#!/bin/sh\ntouch ${home}/ran\n` });
  chmodSync(join(clone, '.githooks/post-checkout'), 0o755);
  git(clone, 'init', '--quiet');
  git(clone, 'pull', '--quiet', bed.remote.url, 'main');
  git(clone, 'add', '--all');
  git(clone, 'commit', '--quiet', '--message', 'Add a hook');
  git(clone, 'push', '--quiet', bed.remote.url, 'HEAD:main');
  const commit = await bed.push(saying('two'));
  expect([bed.status().appliedCommit, existsSync(join(home, 'ran'))]).toEqual([commit, false]);
});
