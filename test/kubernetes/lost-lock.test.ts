import { describe, expect, it } from 'vitest';
import type { PlainMap } from '../../src/model/value.ts';
import { LOCK_MS } from '../conformance/shared-store.ts';
import { share } from '../state/pausing.ts';
import { configMap, ManifestProject } from './declaring.ts';
import { relayFor } from './relay.ts';

/** Applies, with `meanwhile` in the read that comes between a change's intent and its write. */
async function applyWith(objects: PlainMap[], meanwhile: (shared: ReturnType<typeof share>) => unknown) {
  const project = new ManifestProject();
  const shared = share(project);
  await project.deploy(configMap('app'), configMap('other'));
  const { meddlers, requests } = await relayFor(project);
  project.declare(configMap('other'), ...objects);
  const { status } = await project.applyAfter(async () =>
    meddlers.set(/^GET \S+\/configmaps\/app$/, async (response, ask) => {
      meddlers.clear();
      const object = await ask();
      await meanwhile(shared);
      response.end(object);
    }),
  );
  return { status, isSprung: meddlers.size === 0, writes: requests.filter((line) => !line.startsWith('GET')).length };
}

describe.each([
  ['an update', [configMap('app', { colour: 'blue' })]],
  ['a delete', []],
])('%s whose run is paused after its intent', (_, objects) => {
  it('is not sent once another run has had the lock', async () => {
    expect(await applyWith(objects, ({ pause }) => pause())).toEqual({ status: 1, isSprung: true, writes: 0 });
  });

  it('is sent if nobody has', async () => {
    const outcome = await applyWith(objects, ({ clock }) => (clock.time += 2 * LOCK_MS));
    expect(outcome).toEqual({ status: 0, isSprung: true, writes: 1 });
  });
});
