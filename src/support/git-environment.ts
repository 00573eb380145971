/** Git tells its hooks and aliases where their repository is, and a `git` below them goes there from any folder. */
import type { Environment } from '../model/context.ts';

const PLACES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_OBJECT_DIRECTORY',
  'GIT_COMMON_DIR',
  'GIT_NAMESPACE',
];

/** For whatever clones or fetches into a folder of its own. */
export function forOwnClone(env: Environment): Environment {
  return { ...env, ...Object.fromEntries(PLACES.map((name) => [name, undefined])) };
}

/** With `GIT_DIR` alone, Git would take whichever folder it is run in for the top of the checkout. */
export function forCheckout(env: Environment): Environment {
  return env.GIT_WORK_TREE ? env : { ...env, GIT_DIR: undefined };
}
