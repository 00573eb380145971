import * as fs from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path/posix';
import { promisify } from 'node:util';
import type { Context } from '../../../model/context.ts';
import { batcher } from '../../../support/batcher.ts';
import { runProgram } from '../../../support/process.ts';

/** Past this many files, one flush of their file system is quicker than one for each. */
const MOST_FLUSHED_SINGLY = 32;

const fsync = promisify(fs.fsync);

/** Makes writes durable, so that the record never gets ahead of the disk. Calls made together share the work. */
export interface Flusher {
  file(path: string, descriptor: number): Promise<void>;
  /** A rename lasts only once its folder is flushed. */
  folder(path: string): Promise<void>;
}

export function localFlusher(context: Context): Flusher {
  const flushTogether = batcher(async (paths: readonly string[]) => {
    const isWorthIt = paths.length > MOST_FLUSHED_SINGLY && process.platform === 'linux';
    const isFlushed = isWorthIt && (await flushFileSystems(context, paths));
    return paths.map(() => isFlushed);
  });
  return {
    async file(path, descriptor) {
      if (!(await flushTogether(path))) await fsync(descriptor);
    },
    folder: batcher(async (folders: readonly string[]) => {
      await Promise.all([...new Set(folders)].map(flushFolder));
      return folders.map(() => undefined);
    }),
  };
}

/** Node has no call for `syncfs`. */
async function flushFileSystems(context: Context, paths: readonly string[]): Promise<boolean> {
  try {
    const folders = [...new Set(paths.map((path) => dirname(path)))];
    const oneEach = new Map(folders.map((folder) => [fs.statSync(folder).dev, folder]));
    return (await runProgram(context, 'sync', ['-f', ...oneEach.values()], { cwd: '/' })).status === 0;
  } catch {
    return false;
  }
}

/** Some folders cannot be opened or flushed, which takes nothing from the write that was made in them. */
async function flushFolder(folder: string): Promise<void> {
  const handle = await open(folder, fs.constants.O_DIRECTORY).catch(() => undefined);
  await handle?.sync().catch(() => undefined);
  await handle?.close();
}
