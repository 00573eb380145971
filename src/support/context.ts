import { setMaxListeners } from 'node:events';
import { spawn } from 'node:child_process';
import type { Context, Environment } from '../model/context.ts';
import { KnownSecrets } from '../model/secrets.ts';
import { diskFiles } from './source-files.ts';

export interface ContextOptions {
  readonly cwd: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
  readonly now?: () => Date;
  readonly notice?: Context['notice'];
  readonly isUnattended?: boolean;
}

/** Users' commands have no business with the keys to the state. */
function childEnvironment(env: Environment): Environment {
  return { ...env, TRUEUP_STATE_KEY: undefined, TRUEUP_NEW_STATE_KEY: undefined };
}

/** Gives `work` a context that stops when this one does, or any signal that it hands to `stopOn`. */
export async function withStop<T>(
  context: Context,
  work: (context: Context, stopOn: (signal: AbortSignal | undefined) => void) => Promise<T>,
): Promise<T> {
  const [stop, ended] = [new AbortController(), new AbortController()];
  const stopOn = (signal: AbortSignal | undefined): void => {
    if (signal?.aborted) stop.abort(signal.reason);
    signal?.addEventListener('abort', () => stop.abort(signal.reason), { signal: ended.signal });
  };
  setMaxListeners(0, stop.signal);
  stopOn(context.signal);
  return work({ ...context, signal: stop.signal }, stopOn).finally(() => ended.abort());
}

export function createContext({
  cwd,
  env,
  signal = new AbortController().signal,
  now,
  notice,
  isUnattended,
}: ContextOptions): Context {
  // Every wait of a run listens to it.
  setMaxListeners(0, signal);
  const computed = new Map<string, Promise<unknown>>();
  return {
    cwd,
    env,
    files: diskFiles(),
    secrets: new KnownSecrets(),
    signal,
    now: now ?? (() => new Date()),
    notice,
    isUnattended,
    spawn: (command, args, options) =>
      spawn(command, args, { cwd, ...options, env: childEnvironment(options?.env ?? env) }),
    once<T>(key: string, compute: () => Promise<T>): Promise<T> {
      if (!computed.has(key)) computed.set(key, compute());
      return computed.get(key) as Promise<T>;
    },
  };
}
