import { basename, dirname, relative, resolve } from 'node:path/posix';
import { LOCAL_TARGET } from '../../model/address.ts';
import { sha256 } from '../../model/bytes.ts';
import { type Handle, InvalidSpec, type Setting, Untouched } from '../../model/resource-type.ts';
import type { ValueMap } from '../../model/value.ts';

/**
 * Normalises the path in `spec[field]`. A relative one is kept relative to the stack's folder, so that a project can
 * move; `absolutePath`, which is never recorded, then tells what needs no connection where it is today.
 */
export function preparePath(field: string, path: string, setting: Setting): ValueMap {
  refuseTilde([field], path);
  if (path.startsWith('/')) return { [field]: pathFrom('/', path) };
  if (setting.target !== LOCAL_TARGET) {
    const hint = 'Start it with "/". Only the target "local" takes relative paths.';
    throw new InvalidSpec([field], `"${field}" must be absolute on a host reached over SSH`, hint);
  }
  const absolutePath = pathFrom(setting.folder, path);
  return { [field]: relativeIdentity(setting.root, absolutePath), absolutePath };
}

const NEEDS_TIDYING = /\/\.{0,2}(?:\/|$)/;

/** `resolve`, which is slow enough to show in a plan, only for a path that is not tidy as it stands. */
export function pathFrom(folder: string, path: string): string {
  const joined = path.startsWith('/') ? path : `${folder}/${path.startsWith('./') ? path.slice(2) : path}`;
  return NEEDS_TIDYING.test(joined) ? resolve(joined) : joined;
}

export function pathOf({ root }: { readonly root: string }, { identity }: Handle): string {
  if (identity === undefined) throw new Untouched('the path is not known');
  return pathFrom(root, identity);
}

export function refuseTilde(at: readonly [string, number?], path: string): void {
  if (!path.startsWith('~')) return;
  throw new InvalidSpec(
    at.filter((segment) => segment !== undefined),
    `"${at[0]}" starts with "~", which is not expanded`,
    'Write the home folder out, such as /home/deploy. For a name that does start with "~", put "./" before it.',
  );
}

export function relativeIdentity(root: string, path: string): string {
  if (path.startsWith(root) && path[root.length] === '/') return `.${path.slice(root.length)}`;
  const below = relative(root, path);
  if (below === '') return '.';
  return below === '..' || below.startsWith('../') ? below : `./${below}`;
}

/** Nearest first, ending with `/`. */
export function* ancestorsOf(path: string): Generator<string> {
  for (let inner = path, outer = dirname(path); outer !== inner; inner = outer, outer = dirname(outer)) yield outer;
}

export function asPrefix(folder: string): string {
  return folder.endsWith('/') ? folder : `${folder}/`;
}

export function isAtOrBelow(path: string, folder: string): boolean {
  return path === folder || path.startsWith(asPrefix(folder));
}

/** Always the same for one path, so that the next write clears what a crash left. It matches no `*.conf`. */
export function scratchName(path: string): string {
  return `.trueup-${sha256(basename(path)).slice(0, 16)}`;
}

/** Whether a relative name lies in trueup's state or its scratch space, which no task's input or output includes. */
export function isTrueupsOwn(name: string): boolean {
  return /(?:^|\/)\.trueup(?:-[\da-f]{16}|-stage-\d+)?(?:\/|$)/.test(name);
}
