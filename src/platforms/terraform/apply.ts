import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Written } from '../../model/resource-type.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import { parseJson } from '../../support/json.ts';
import { failureOf } from './binary/events.ts';
import type { Outputs, Planned } from './binary/plan.ts';
import type { Ended } from './binary/process.ts';
import { exists, PRECIOUS } from './binary/workshop.ts';
import { afterRun, type Kept, stateText, stored } from './kept.ts';
import { outputsOf } from './observe.ts';

/**
 * Applies exactly that plan. `keep` makes the private data durable, as an apply that fails has changed the state too.
 */
export async function applyPlan(
  planned: Planned,
  before: Kept,
  keep: (data: Plain) => Promise<void>,
): Promise<Written> {
  const { stage, shown } = planned;
  const { folder, cwd, spec, workshop } = stage;
  const secrets = workshop.context.secrets.within(spec as PlainMap);
  const both = [...new Set([...(before.secrets ?? []), ...secrets])];
  const changes = shown?.resource_changes ?? [];
  const creates = changes.filter(({ change }) => change.actions.includes('create')).map(({ address }) => address);
  const run = { folder, cwd, creates };
  const running: Kept = { ...before, ...stage.initialised, spec, secrets: both, run, isFilled: undefined };
  await writeFile(join(folder, PRECIOUS), '');
  await keep(stored(running));
  if (before.leftover) await rm(before.leftover, { recursive: true, force: true });

  const ended = await workshop.slots.run(() => runApply(planned));
  const kept = await afterRun(running, ended.status === null);
  // The backend has refused the state, so this file is its only copy.
  const errored = join(cwd, 'errored.tfstate');
  const isUnsaved = ended.status !== 0 && (await exists(errored));
  await keep(stored({ ...kept, leftover: undefined, untracked: ended.status === 0 ? undefined : kept.untracked }));
  if (!isUnsaved) await rm(join(folder, PRECIOUS));
  if (ended.status !== 0) {
    const { message } = failureOf('apply', ended);
    throw new Error(isUnsaved ? `${message}\nIts state is in ${errored}: push that to the backend.` : message);
  }
  // A state that the module encrypts does not show them.
  const inState = kept.state ? (parseJson(stateText(kept.state)) as { outputs?: Outputs }).outputs : undefined;
  const outputs = inState ?? (parseJson(await stage.must('output', '-json')) as Outputs);
  return {
    value: spec as PlainMap,
    outputs: outputsOf(outputs),
    data: stored({
      ...kept,
      secrets,
      isFilled: changes.some(({ change }) => change.after),
      leftover: undefined,
      untracked: undefined,
    }),
  };
}

/** Each is said before anything is done. */
const REFUSED_VARIABLES = /Can't (?:set|change) variables? when applying a saved plan|Mismatch between input and plan/;

/**
 * A newer binary needs the variables again: no plan holds ephemeral ones, and it checks the rest against what it finds in
 * `terraform.tfvars`. An older one refuses them.
 */
async function runApply({ stage, file, variables }: Planned): Promise<Ended> {
  const ended = await stage.run('apply', '-json', ...variables, file);
  const isRefused = ended.status === 1 && REFUSED_VARIABLES.test(failureOf('apply', ended).message);
  return isRefused ? stage.run('apply', '-json', file) : ended;
}
