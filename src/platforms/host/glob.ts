import { resolve } from 'node:path/posix';
import picomatch from 'picomatch';

export interface Glob {
  /** Absolute. The folder that holds every match. */
  readonly base: string;
  /** How many levels below `base` a match can be. */
  readonly depth: number;
  /** Takes a name relative to `base`. */
  matches(name: string): boolean;
}

/** Undefined for text with no wildcard. `cwd` is never read as a pattern. */
export function parseGlob(cwd: string, text: string): Glob | undefined {
  const { isGlob, base, glob } = picomatch.scan(text, { nonegate: true, unescape: true });
  if (!isGlob || glob === '') return undefined;
  return {
    base: resolve(cwd, base),
    depth: glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length,
    matches: picomatch(glob, { nonegate: true, posix: true }),
  };
}
