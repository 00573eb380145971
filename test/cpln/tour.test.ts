import { expect, it } from 'vitest';
import { startCpln } from './project.ts';
import { tour } from './tour.ts';

it('the tour of a scratch org leaves nothing behind on the stand-in', async () => {
  const { cpln, env } = await startCpln();
  await tour(env);
  expect([cpln.store.names, cpln.store.events.length]).toEqual([[], 8]);
});
