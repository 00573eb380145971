import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../model/diagnostic.ts';
import type { Journal, Lease, Store } from '../model/store.ts';
import { checkBlobName } from './blob-name.ts';
import { makeFolder, readIfPresent, removeFile, replaceFile } from './local/durable-files.ts';
import { explained } from './local/failures.ts';
import { journalWriter, readJournal, repairJournal } from './local/journal-file.ts';
import type { Extent } from './local/journal-format.ts';
import { type Lock, takeLock } from './local/lock.ts';

/**
 * A stack's state in a folder of this machine:
 *
 *     journal.jsonl   every entry, in one file, so that a reader with no lock always sees a prefix
 *     lock            carries the kernel's lock, and names its holder
 *     blobs/
 *     drafts/         files that are being written
 */
export function localStore(folder: string): Store {
  const paths = pathsIn(folder);
  /** What taking the lock read, kept for the `load` that follows while it is still true. */
  let justRead: Journal | undefined;

  async function load(): Promise<Journal> {
    const { entries, damage } = justRead ?? (await readJournal(paths.journal));
    justRead = undefined;
    return { entries, damage };
  }

  async function lock(holder: string): Promise<Lease> {
    await prepareFolder(paths);
    const held = await takeLock(paths.lock, holder);
    try {
      const journal = await repairJournal(paths.journal, paths.drafts, await readJournal(paths.journal));
      await discardDrafts(paths.drafts);
      justRead = journal;
      return leaseOf(paths, held, journal.extent, () => (justRead = undefined));
    } catch (error) {
      held.release();
      throw error;
    }
  }

  return {
    location: folder,
    load: () => explained('read', folder, load),
    readBlob: (name) => explained('read', folder, () => readIfPresent(blobPath(paths, name))),
    blobNames: () => explained('read', folder, () => blobNames(paths)),
    lock: (holder) => explained('lock', folder, () => lock(holder)),
  };
}

type Paths = Readonly<Record<'folder' | 'journal' | 'lock' | 'blobs' | 'drafts', string>>;

function pathsIn(folder: string): Paths {
  return {
    folder,
    journal: join(folder, 'journal.jsonl'),
    lock: join(folder, 'lock'),
    blobs: join(folder, 'blobs'),
    drafts: join(folder, 'drafts'),
  };
}

function blobPath(paths: Paths, name: string): string {
  // The suffix makes files of "." and ".." too.
  return join(paths.blobs, `${checkBlobName(name)}.blob`);
}

async function blobNames({ blobs }: Paths): Promise<string[]> {
  const files = await readdir(blobs).catch((error: unknown) =>
    codeOf(error) === 'ENOENT' ? [] : Promise.reject(error),
  );
  return files.flatMap((file) => /^([\w.-]+)\.blob$/.exec(file)?.[1] ?? []);
}

async function prepareFolder(paths: Paths): Promise<void> {
  await makeFolder(paths.blobs);
  await makeFolder(paths.drafts);
  const ignore = join(paths.folder, '.gitignore');
  if (!(await readIfPresent(ignore))?.length) await writeFile(ignore, '*\n', { mode: 0o600 });
}

/** Whatever is there was left by a writer that died. */
async function discardDrafts(drafts: string): Promise<void> {
  for (const name of await readdir(drafts)) await rm(join(drafts, name), { force: true });
}

function leaseOf(paths: Paths, lock: Lock, extent: Extent, onChange: () => void): Lease {
  const journal = journalWriter(paths.journal, paths.drafts, extent, () => lock.check());
  const underWay = new Set<Promise<void>>();
  const lastOfBlob = new Map<string, Promise<void>>();
  let released: Promise<void> | undefined;

  async function write(change: () => Promise<void>): Promise<void> {
    if (released) throw new Error('the lock on the state has been released');
    onChange();
    const done = explained('write', paths.folder, change);
    underWay.add(done);
    await done.finally(() => underWay.delete(done));
  }

  /** Changes to one blob keep their order; those to different blobs overlap. */
  function changeBlob(name: string, change: (path: string) => Promise<void>): Promise<void> {
    const start = async (): Promise<void> => {
      journal.check();
      await change(blobPath(paths, name));
    };
    const done = lastOfBlob.get(name)?.then(start, start) ?? start();
    lastOfBlob.set(name, done);
    return done;
  }

  async function release(): Promise<void> {
    onChange();
    await Promise.allSettled(underWay);
    await journal.close().finally(() => lock.release());
  }

  return {
    fence: lock.fence,
    append: (entries) => write(() => journal.append(entries)),
    compact: (entries) => write(() => journal.compact(entries)),
    writeBlob: (name, data) => write(() => changeBlob(name, (path) => replaceFile(path, data, paths.drafts))),
    deleteBlob: (name) => write(() => changeBlob(name, removeFile)),
    release: () => (released ??= release()),
  };
}
