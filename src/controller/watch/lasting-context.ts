import type { Context } from '../../model/context.ts';
import type { Clock } from '../../support/clock.ts';
import { freshFiles } from '../../support/confinement.ts';
import { createContext } from '../../support/context.ts';

/** A context with a run's rights and variables, which holds on to nothing else of that run. */
export function lastingContext(run: Context, signal: AbortSignal, clock: Clock): Context {
  const { cwd, env, confinement: bounds } = run;
  const free = createContext({ cwd, env, signal, now: () => new Date(clock.now()), isUnattended: true });
  if (bounds === undefined) return free;
  const own = createContext({ cwd, env: bounds.own.env });
  const confined = { ...free, spawn: run.spawn, confinement: { ...bounds, own: { env: own.env, spawn: own.spawn } } };
  return { ...confined, files: freshFiles(confined) };
}
