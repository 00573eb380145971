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
export function childEnvironment(env: Environment): Environment {
  return { ...env, TRUEUP_STATE_KEY: undefined, TRUEUP_NEW_STATE_KEY: undefined };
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
