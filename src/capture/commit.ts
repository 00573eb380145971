import { accessSync, constants, copyFileSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { chunksOf, digestOf, sha256 } from '../model/bytes.ts';
import { type Diagnostic, fail, UserError, warning } from '../model/diagnostic.ts';
import type { Ledger } from '../state/ledger.ts';
import { readContent, systemReason } from '../support/source-files.ts';
import type { FileEdit } from './capture.ts';

/** Lists the files of a swap while it is under way, so that the next run can finish one that was killed. */
const SWAP_BLOB = 'capture-swap';

interface Swap {
  readonly file: string;
  /** The digest of what the edit was made for. */
  readonly before: string;
}

const beside = (file: string, role: string): string =>
  join(dirname(file), `.trueup-${sha256(basename(file)).slice(0, 12)}.${role}`);
const draftOf = (file: string): string => beside(file, 'new');
const backupOf = (file: string): string => beside(file, 'old');

/** Writes all of the files or none. It refuses if one of them has been edited since it was read. */
export async function commitEdits(edits: readonly FileEdit[], ledger: Ledger): Promise<void> {
  const swaps = edits.map(({ file, before }): Swap => ({ file, before: digestOf(before) }));
  // One rename needs no help to be whole.
  const isSeveral = swaps.length > 1;
  let current = '';
  try {
    for (const edit of edits) {
      current = edit.file;
      await draft(edit);
      if (isSeveral) copyFileSync(current, backupOf(current), constants.COPYFILE_FICLONE);
    }
    await refuseEdited(swaps);
    if (isSeveral) {
      await ledger.writeBlob(SWAP_BLOB, Buffer.from(JSON.stringify(swaps)));
      await refuseEdited(swaps);
    }
    const swapped: string[] = [];
    try {
      for ({ file: current } of swaps) {
        renameSync(draftOf(current), current);
        swapped.push(current);
      }
    } catch (error) {
      for (const file of swapped) renameSync(backupOf(file), file);
      throw error;
    }
    for (const folder of new Set(swaps.map(({ file }) => dirname(file)))) await syncFolder(folder);
  } catch (error) {
    if (error instanceof UserError) throw error;
    fail(`cannot write ${current}: ${systemReason(error)}`, 'No file was changed.');
  } finally {
    tidy(swaps);
    if (isSeveral) await ledger.deleteBlob(SWAP_BLOB);
  }
}

/** Finishes the swap of a capture that was killed halfway through it. Call it under the lock, before the source is read. */
export async function finishSwap(ledger: Ledger): Promise<Diagnostic[]> {
  const listed = await ledger.readBlob(SWAP_BLOB);
  if (listed === undefined) return [];
  const swaps = JSON.parse(listed.toString()) as Swap[];
  const pending = swaps.filter(({ file }) => existsSync(draftOf(file)));
  const notes: Diagnostic[] = [];
  for (const swap of pending.length < swaps.length ? pending : []) {
    const isIntact = await isUnchanged(swap);
    if (isIntact) renameSync(draftOf(swap.file), swap.file);
    const outcome = isIntact ? 'it has been written now' : 'it has been edited since, and is left alone';
    notes.push(warning(`a capture was cut short before it wrote ${swap.file}; ${outcome}`));
  }
  tidy(swaps);
  await ledger.deleteBlob(SWAP_BLOB);
  return notes;
}

async function draft({ file, after }: FileEdit): Promise<void> {
  accessSync(file, constants.W_OK);
  const { mode, uid, gid } = statSync(file);
  rmSync(draftOf(file), { force: true });
  const handle = await open(draftOf(file), 'wx', 0o600);
  try {
    await writeFile(handle, chunksOf(after));
    // Only root can give a file away. Anyone else ends up owning it, as after saving it in an editor.
    await handle.chown(uid, gid).catch(() => {});
    await handle.chmod(mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function isUnchanged({ file, before }: Swap): Promise<boolean> {
  return existsSync(file) && digestOf(await readContent(file)) === before;
}

async function refuseEdited(swaps: readonly Swap[]): Promise<void> {
  for (const swap of swaps) {
    if (!(await isUnchanged(swap)))
      fail(`${swap.file} has been edited since it was read`, 'No file was changed. Capture again.');
  }
}

async function syncFolder(path: string): Promise<void> {
  const folder = await open(path);
  await folder.sync().finally(() => folder.close());
}

function tidy(swaps: readonly Swap[]): void {
  for (const { file } of swaps) for (const path of [draftOf(file), backupOf(file)]) rmSync(path, { force: true });
}
