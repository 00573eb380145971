import { accessSync, constants, existsSync, renameSync, rmSync, statSync, unlinkSync } from 'node:fs';
import { copyFile, link, open, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { chunksOf, digestOf, sha256 } from '../model/bytes.ts';
import { type Diagnostic, fail, warning } from '../model/diagnostic.ts';
import type { Store } from '../model/store.ts';
import type { Ledger } from '../state/ledger.ts';
import { readContent, systemReason } from '../support/source-files.ts';
import type { FileEdit } from './edits.ts';

/** Lists the files of a swap while it is under way, so that the next run can finish one that was killed. */
const SWAP_BLOB = 'capture-swap';

interface Swap {
  readonly file: string;
  /** The digest of what the edit was made for. */
  readonly before: string;
  /** Its draft is empty, and stays unused. */
  readonly deletes?: boolean;
}

const beside = (file: string, role: string): string =>
  join(dirname(file), `.trueup-${sha256(basename(file)).slice(0, 12)}.${role}`);
const draftOf = (file: string): string => beside(file, 'new');
const backupOf = (file: string): string => beside(file, 'old');

/** Writes all of the files or none. It refuses if one of them has been edited since it was read. */
export async function commitEdits(edits: readonly FileEdit[], ledger: Ledger): Promise<void> {
  if (edits.length === 0) return;
  const swaps = edits.map(
    ({ file, before, after }): Swap => ({ file, before: digestOf(before), deletes: after === null }),
  );
  await ledger.writeBlob(SWAP_BLOB, Buffer.from(JSON.stringify(swaps)));
  try {
    for (const edit of edits) await draft(edit).catch((error: unknown) => cannotWrite(edit.file, error));
    // The last file needs none: once it is in place, all are.
    for (const { file } of swaps.slice(0, -1)) await backUp(file).catch((error: unknown) => cannotWrite(file, error));
    await syncFolders(swaps);
    for (const swap of swaps) {
      if (!(await isUnchanged(swap)))
        fail(`${swap.file} has been edited since it was read`, 'No file was changed. Capture again.');
    }
    swapAll(swaps);
    await syncFolders(swaps);
  } finally {
    await tidy(swaps, ledger);
  }
}

export async function hasOpenSwap(store: Store): Promise<boolean> {
  return (await store.readBlob(SWAP_BLOB)) !== undefined;
}

/** Finishes the swap of a capture that was killed halfway through it. Call it under the lock, before the source is read. */
export async function finishSwap(ledger: Ledger): Promise<Diagnostic[]> {
  const listed = await ledger.readBlob(SWAP_BLOB);
  if (listed === undefined) return [];
  const swaps = JSON.parse(listed.toString()) as Swap[];
  // A backup is made after its draft and removed before it, so only a swap leaves one on its own.
  const hasBegun = swaps.some((swap) => existsSync(backupOf(swap.file)) && isSwapped(swap));
  const notes: Diagnostic[] = [];
  for (const swap of hasBegun ? swaps.filter((each) => !isSwapped(each)) : []) {
    const isIntact = await isUnchanged(swap);
    if (isIntact) swapIn(swap);
    const [verb, done] = swap.deletes ? ['deleted', 'deleted'] : ['wrote', 'written'];
    const outcome = isIntact ? `it has been ${done} now` : 'it has been edited since, and is left alone';
    notes.push(warning(`a capture was cut short before it ${verb} ${swap.file}; ${outcome}`));
  }
  await tidy(swaps, ledger);
  return notes;
}

function cannotWrite(file: string, error: unknown): never {
  return fail(`cannot write ${file}: ${systemReason(error)}`, 'No file was changed.');
}

async function draft({ file, after }: FileEdit): Promise<void> {
  accessSync(file, constants.W_OK);
  const { mode, uid, gid } = statSync(file);
  rmSync(draftOf(file), { force: true });
  const handle = await open(draftOf(file), 'wx', 0o600);
  try {
    await writeFile(handle, chunksOf(after ?? ''));
    // Only root can give a file away. Anyone else ends up owning it, as after saving it in an editor.
    await handle.chown(uid, gid).catch(() => {});
    await handle.chmod(mode);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** A second name costs nothing and keeps the owner, where the file system has such names. */
async function backUp(file: string): Promise<void> {
  rmSync(backupOf(file), { force: true });
  await link(file, backupOf(file)).catch(() => copyFile(file, backupOf(file)));
}

/** It never yields, so that as little as can be comes between the first rename and the last. */
function swapAll(swaps: readonly Swap[]): void {
  for (const [index, swap] of swaps.entries()) {
    try {
      swapIn(swap);
    } catch (error) {
      for (const done of swaps.slice(0, index)) renameSync(backupOf(done.file), done.file);
      cannotWrite(swap.file, error);
    }
  }
}

function swapIn({ file, deletes }: Swap): void {
  if (deletes) unlinkSync(file);
  else renameSync(draftOf(file), file);
}

function isSwapped({ file, deletes }: Swap): boolean {
  return !existsSync(draftOf(file)) || (deletes === true && !existsSync(file));
}

async function isUnchanged({ file, before }: Swap): Promise<boolean> {
  return existsSync(file) && digestOf(await readContent(file)) === before;
}

async function syncFolders(swaps: readonly Swap[]): Promise<void> {
  for (const path of new Set(swaps.map(({ file }) => dirname(file)))) {
    const folder = await open(path);
    await folder.sync().finally(() => folder.close());
  }
}

async function tidy(swaps: readonly Swap[], ledger: Ledger): Promise<void> {
  for (const pathOf of [backupOf, draftOf]) for (const { file } of swaps) rmSync(pathOf(file), { force: true });
  await ledger.deleteBlob(SWAP_BLOB);
}
