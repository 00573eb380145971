import { type FileHandle, mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf } from '../../model/diagnostic.ts';

export async function readIfPresent(path: string): Promise<Buffer | undefined> {
  try {
    return await readFile(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Makes the folder and its missing parents, for their owner alone. */
export async function makeFolder(path: string): Promise<void> {
  const topmost = await mkdir(path, { recursive: true, mode: 0o700 });
  if (topmost === undefined) return;
  for (let made = resolve(path); made.startsWith(resolve(topmost)); made = dirname(made)) await syncEntry(made);
}

/** After a crash the file is the old one or the new one. `drafts` is a folder on the same file system. */
export async function replaceFile(
  path: string,
  data: string | Uint8Array | Iterable<string>,
  drafts: string,
): Promise<void> {
  const draft = join(drafts, basename(path));
  try {
    await withFile(draft, 'w', async (file) => {
      await writeFile(file, data);
      await file.sync();
    });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  await syncEntry(path);
}

export async function removeFile(path: string): Promise<void> {
  await rm(path, { force: true });
  await syncEntry(path);
}

export async function withFile(path: string, flags: string, use: (file: FileHandle) => Promise<void>): Promise<void> {
  const file = await open(path, flags, 0o600);
  await use(file).finally(() => file.close());
}

/** A name is durable only once the folder that lists it is. */
function syncEntry(path: string): Promise<void> {
  return withFile(dirname(path), 'r', (folder) => folder.sync());
}
