import { appendFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { sha256 } from '../../model/bytes.ts';
import type { StoredEntry } from '../../model/store.ts';
import { batcher } from '../../support/batcher.ts';
import { readIfPresent, replaceFile, withFile } from './durable-files.ts';
import { type Extent, encodeFlush, encodeSnapshot, type ParsedJournal, parseJournal } from './journal-format.ts';

const NO_JOURNAL: ParsedJournal = { entries: [], extent: { lines: 0, bytes: 0 } };

/** A read that overlaps a write can look damaged, so damage counts once a second read finds the same bytes. */
export async function readJournal(path: string): Promise<ParsedJournal> {
  let data = await readIfPresent(path);
  for (let rereads = 3; data; rereads--) {
    try {
      const journal = parseJournal(data, path);
      if (!journal.tail || rereads === 0) return journal;
    } catch (error) {
      if (rereads === 0) throw error;
    }
    const again = await readIfPresent(path);
    if (again?.equals(data)) return parseJournal(data, path);
    data = again;
  }
  return NO_JOURNAL;
}

/** Cuts a damaged tail off, having kept a copy of it. Only for the holder of the lock. */
export async function repairJournal(path: string, drafts: string, journal: ParsedJournal): Promise<ParsedJournal> {
  const { entries, extent, tail, damage } = journal;
  if (!tail) return journal;
  const copy = `${path}.damaged-${sha256(tail).slice(0, 12)}`;
  await replaceFile(copy, tail, drafts);
  await withFile(path, 'r+', async (file) => {
    await file.truncate(extent.bytes);
    await file.sync();
  });
  return { entries, extent, damage: `${damage}, and moved it to ${copy}` };
}

export interface JournalWriter {
  append(entries: readonly StoredEntry[]): Promise<void>;
  compact(entries: readonly StoredEntry[]): Promise<void>;
  /** Throws if a write has failed, or the lock is lost. */
  check(): void;
  close(): Promise<void>;
}

interface Write {
  readonly kind: 'append' | 'compact';
  readonly entries: readonly string[];
}

export function journalWriter(path: string, drafts: string, found: Extent, checkLock: () => void): JournalWriter {
  let extent = found;
  let file: FileHandle | undefined;
  let failure: { readonly error: unknown } | undefined;

  function check(): void {
    if (failure) throw failure.error;
    checkLock();
  }

  async function close(): Promise<void> {
    await file?.close();
    file = undefined;
  }

  async function compact(entries: readonly string[]): Promise<void> {
    const written = { lines: 0, bytes: 0 };
    function* texts(): Generator<string> {
      for (const { text, lines } of encodeSnapshot(entries)) {
        written.lines += lines;
        written.bytes += Buffer.byteLength(text);
        yield text;
      }
    }
    await close();
    await replaceFile(path, texts(), drafts);
    extent = written;
  }

  async function append(entries: readonly string[]): Promise<void> {
    if (extent.lines === 0) await compact([]);
    if (!file) {
      file = await open(path, 'a');
      // New lines vouch for the old ones, whose writer may have been killed before it flushed them.
      await file.datasync();
    }
    const { text, lines } = encodeFlush(entries, extent.lines);
    try {
      // The write only reaches the page cache. It is the flush that waits for the disk, off the event loop.
      appendFileSync(file.fd, text);
      await file.datasync();
    } catch (error) {
      // If this fails too, readers pass over what is left.
      await file.truncate(extent.bytes).catch(() => {});
      throw error;
    }
    extent = { lines: extent.lines + lines, bytes: extent.bytes + Buffer.byteLength(text) };
  }

  /** A compaction replaces whatever came before it in the batch. */
  async function writeAll(writes: readonly Write[]): Promise<void> {
    const last = writes.findLastIndex(({ kind }) => kind === 'compact');
    const snapshot = writes[last];
    if (snapshot) await compact(snapshot.entries);
    const appended = writes.slice(last + 1).flatMap(({ entries }) => entries);
    if (appended.length > 0) await append(appended);
  }

  const submit = batcher<Write, void>(async (writes) => {
    try {
      check();
      await writeAll(writes);
      return writes.map(() => undefined);
    } catch (error) {
      failure = { error };
      throw error;
    }
  });

  const asJson = (entries: readonly StoredEntry[]): string[] => entries.map((entry) => JSON.stringify(entry));
  return {
    append: (entries) => submit({ kind: 'append', entries: asJson(entries) }),
    compact: (entries) => submit({ kind: 'compact', entries: asJson(entries) }),
    check,
    close,
  };
}
