import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { PlainMap } from '../../model/value.ts';
import { eventsIn } from './binary/events.ts';
import { isAtWork } from './binary/process.ts';
import { type Initialised, textIn } from './binary/stage.ts';
import { exists } from './binary/workshop.ts';
import type { Spec } from './spec.ts';

/** A workspace's private data, which is also the checkpoint of its first apply. All of it is a stored format. */
export interface Kept extends Initialised {
  /** As it was last applied or found to agree, which is what it takes to destroy it. */
  readonly spec: Spec;
  /** With no backend: its state, in gzip and base64. */
  readonly state?: string | undefined;
  /** The folders of an apply that is under way, or that was when trueup died. */
  readonly run?: { readonly folder: string; readonly cwd: string; readonly creates?: readonly string[] } | undefined;
  /** Its state had resources when it was last seen. */
  readonly isFilled?: boolean | undefined;
  /** The folder of such an apply, once its state has been taken from there. It goes with the next write. */
  readonly leftover?: string | undefined;
  /** The secrets that went into its state. The binary would show one that is replaced, unless its module hides it. */
  readonly secrets?: readonly string[] | undefined;
  /** What an apply had begun to create, and the state lacks. */
  readonly untracked?: readonly string[] | undefined;
}

const [POLL_MS, PATIENCE_MS] = [100, 30_000];

export const STATE_FILE = 'terraform.tfstate';

export const stored = (kept: Kept): PlainMap =>
  Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));

export const stateText = (state: string): string => gunzipSync(Buffer.from(state, 'base64')).toString();

export const isInOurs = ({ root, backend }: Spec): boolean => root === undefined && backend === undefined;

function isWhole(text: string | undefined): text is string {
  try {
    return 'serial' in (JSON.parse(text ?? '') as object);
  } catch {
    return false;
  }
}

/** With what an apply has left in its folders, however it ended. `isKilled` is false if the binary saw itself out. */
export async function afterRun({ run, ...kept }: Kept, isKilled: boolean): Promise<Kept> {
  if (run === undefined) return kept;
  const text = isInOurs(kept.spec) ? await textIn(join(run.cwd, STATE_FILE)) : undefined;
  const started = eventsIn((await textIn(join(run.folder, 'stdout'))) ?? '').flatMap(({ type, hook }) =>
    type === 'apply_start' && hook?.action === 'create' ? (hook.resource?.addr ?? []) : [],
  );
  // On another machine there is no telling how far it got.
  const begun = (await exists(run.folder)) ? started : (run.creates ?? []);
  const untracked = [...new Set([...(kept.untracked ?? []), ...(isKilled ? begun : [])])];
  return {
    ...kept,
    ...(isWhole(text) && { state: gzipSync(text).toString('base64') }),
    untracked: untracked.length > 0 ? untracked : undefined,
  };
}

/** The same for an apply of an earlier run. That is given time to end, and throws if it goes on. */
export async function recovered(kept: Kept): Promise<Kept> {
  const { run } = kept;
  if (run === undefined) return kept;
  for (let waited = 0; await isAtWork(run.folder); waited += POLL_MS) {
    if (waited >= PATIENCE_MS) throw new Error(`an apply of an earlier run is still at work, in ${run.cwd}`);
    await sleep(POLL_MS);
  }
  return { ...(await afterRun(kept, true)), leftover: run.folder };
}
