/** Seeded histories of commits, live edits, outages and restarts, checked against what the controller promises. */
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { Untouched } from '../../src/model/resource-type.ts';
import { Project } from '../project.ts';
import { note } from '../toy/project.ts';
import { Bed, definitionOf, folderSource, stackFile } from './bed.ts';
import { HOUR, MINUTE } from './clock.ts';

const NAME = fc.constantFrom('a', 'b', 'c');
const STEP = fc.oneof(
  fc.record({ kind: fc.constantFrom('declare', 'remove', 'edit', 'refuse'), name: NAME }),
  fc.record({ kind: fc.constantFrom('outage', 'mend', 'restart', 'break', 'wait', 'wait'), name: fc.constant('') }),
);
const SETTINGS = fc.record({
  syncPolicy: fc.constantFrom('observe', 'full-control'),
  maxDeletes: fc.constantFrom(0, 10),
});

it('converges, never spins, and undoes no drift under a policy that only observes', async () => {
  const history = fc.asyncProperty(
    SETTINGS,
    fc.array(STEP, { minLength: 6, maxLength: 14 }),
    async (settings, steps) => {
      const declared = new Map([['a', 0]]);
      const edited = new Map<string, string>();
      const project = new Project();
      const write = () => {
        const keys = (name: string) => ({ dependsOn: name !== 'a' && declared.has('a') ? ['a'] : [] });
        const resources = [...declared].map(([name, at]) => [
          name,
          note(name, { text: `v${at}`, by: 'us' }, keys(name)),
        ]);
        project.write('trueup.yaml', stackFile(Object.fromEntries(resources)));
      };
      write();
      const bed = new Bed();
      const timing = { periodSeconds: 600 };
      bed.controller.set(
        definitionOf('shop', folderSource(project.folder), {
          ...settings,
          timing,
          retryLimit: 20,
          retryDelayMs: MINUTE,
        }),
      );
      await bed.settle();

      for (const [at, { kind, name }] of steps.entries()) {
        if (kind === 'declare') declared.set(name, at + 1);
        if (kind === 'remove') declared.delete(name);
        if (kind === 'declare' || kind === 'remove') {
          // Its own change may take its drift along.
          edited.delete(name);
          write();
        }
        if (kind === 'break') project.write('trueup.yaml', 'resources: [');
        if (kind === 'edit' && bed.value(name)) {
          bed.edit(name, { by: 'somebody' });
          if (declared.has(name) && bed.value(name)?.text === `v${declared.get(name)}`) edited.set(name, 'somebody');
        }
        if (kind === 'refuse')
          bed.cloud.intercept = (call) => call.endsWith(`note ${name}`) && Promise.reject(new Untouched('no'));
        if (kind === 'outage') bed.cloud.intercept = () => Promise.reject(new Unreachable('no-credentials', 'down'));
        if (kind === 'mend') bed.cloud.intercept = () => {};
        if (kind === 'restart') await bed.restart();
        if (kind === 'wait') await bed.advance(10 * MINUTE);
      }
      bed.cloud.intercept = () => {};
      write();
      for (let round = 0; round < 2; round++) {
        await bed.advance(HOUR);
        const { approval } = bed.status();
        if (approval) await bed.request({ kind: 'approve', id: approval.id });
      }

      const live = Array.from(bed.cloud.main.items.values(), ({ name, value }) => `${name} ${value.text as string}`);
      expect(live.toSorted()).toEqual(Array.from(declared, ([name, at]) => `${name} v${at}`).toSorted());
      const kept = [...edited.keys()].map((name) => bed.value(name)?.by);
      expect(kept).toEqual(kept.map(() => (settings.syncPolicy === 'observe' ? 'somebody' : 'us')));
      expect(bed.status().health).toMatch(settings.syncPolicy === 'observe' ? /healthy|drifted/ : /healthy/);
      expect(bed.runs.length).toBeLessThan(30 + 5 * steps.length);
      await bed.controller.stop();
    },
  );
  await fc.assert(history, { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 25) });
});
