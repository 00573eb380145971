import { cpSync, readdirSync, rmSync } from 'node:fs';
import { keptOf } from '../../src/engine/records.ts';
import type { Kept } from '../../src/platforms/aws/lifecycle/kept.ts';
import { Ledger } from '../../src/state/ledger.ts';
import { localStore } from '../../src/state/local-store.ts';
import type { AwsProject } from './bed.ts';

/** The records of a project's one stack, each with its private data and outputs unsealed. */
export async function recordsOf(project: AwsProject) {
  const folder = readdirSync(project.path('.trueup')).find((name) => !name.startsWith('.'))!;
  const { state, cipher } = await Ledger.open(localStore(project.path(`.trueup/${folder}`)), project.env);
  return [...state.records.values()].map((record) => {
    const { data, outputs } = keptOf(record, cipher);
    return { ...record, name: record.address.split('@')[0]!, data: data as unknown as Kept, outputs };
  });
}

/** The declared fields that were read back as something else. A plan is quiet about those, so it cannot tell. */
export async function misread(project: AwsProject) {
  return (await recordsOf(project)).flatMap(({ name, fields }) =>
    Object.entries(fields).flatMap(([path, { live }]) =>
      live === undefined ? [] : `${name} ${path} = ${JSON.stringify(live)}`,
    ),
  );
}

/** Destroys the stack, and gives the resources that a read by their old records still finds. */
export async function survivorsOfDestroy(project: AwsProject) {
  cpSync(project.path('.trueup'), project.path('before'), { recursive: true });
  const names = (await recordsOf(project)).map(({ name }) => name);
  await project.destroy();
  rmSync(project.path('.trueup'), { recursive: true });
  cpSync(project.path('before'), project.path('.trueup'), { recursive: true });
  const { changes } = await project.json('plan', '--destroy');
  const gone = new Set(changes.filter(({ reason }) => reason === 'gone').map(({ address }) => address.split('@')[0]));
  return names.filter((name) => !gone.has(name)).toSorted();
}
