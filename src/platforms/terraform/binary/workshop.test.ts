import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../../test/scratch.ts';
import { createContext } from '../../../support/context.ts';
import { Workshop } from './workshop.ts';

function workshopIn(cache: string, signal = new AbortController().signal) {
  return Workshop.open(cache, createContext({ cwd: cache, env: { XDG_CACHE_HOME: cache }, signal }));
}

it('installs beside no other work of any stack that shares the cache', async () => {
  const cache = scratchFolder();
  const workshops = await Promise.all(Array.from({ length: 6 }, () => workshopIn(cache)));
  const running: string[] = [];
  const seen = new Set<string>();
  const work = (name: string) => async () => {
    running.push(name);
    seen.add(running.includes('init') ? running.join() : name);
    await sleep(30);
    running.splice(running.indexOf(name), 1);
  };

  await Promise.all(
    workshops.flatMap((each) => [each.undisturbed(work('plan')), each.alone('providers', work('init'))]),
  );

  expect([...seen].toSorted()).toEqual(['init', 'plan']);
});

it('plans side by side, and stops waiting to install when it is interrupted', async () => {
  const stop = new AbortController();
  const workshop = await workshopIn(scratchFolder(), stop.signal);

  await workshop.undisturbed(async () => {
    expect(await workshop.undisturbed(async () => 'planned')).toBe('planned');
    const installing = workshop.alone('providers', async () => 'installed');
    stop.abort();
    await expect(installing).rejects.toThrow('it was interrupted');
  });
});
