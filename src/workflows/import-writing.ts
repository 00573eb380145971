import { linkSync, mkdirSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { commitEdits } from '../capture/commit.ts';
import { recordOnly, standingRecord, targetEntries } from '../engine/bookkeeping.ts';
import type { Change } from '../engine/plan.ts';
import { chunksOf } from '../model/bytes.ts';
import { fail } from '../model/diagnostic.ts';
import type { WholeFile } from '../model/format.ts';
import type { Entry } from '../state/entries.ts';
import { realPath, systemReason } from '../support/source-files.ts';
import type { Import } from './import.ts';
import type { Workbench } from './workbench.ts';

/** New files come first, as an edited one may name them, and the record last. Cut short, it can be run again. */
export async function writeImport(bench: Workbench, { files, plan, imported }: Import): Promise<void> {
  if (plan === undefined) return;
  const { ledger, keys, request } = bench;
  const disk = request.context.files;
  const edits = [];
  for (const [file, whole] of files) {
    if ((await disk.kind(file)) === undefined) await createFile(file, whole);
    else edits.push({ file: realPath(file), before: await disk.content(file), after: whole.content });
  }
  await commitEdits(edits, ledger);
  const { state } = ledger;
  await ledger.record([
    ...targetEntries(imported, plan.stack.root, state, keys.cipher),
    ...imported.flatMap((change) => [...recordOnly(change, plan, state, keys), ...adoption(bench, change)]),
  ]);
}

/** A declaration that was dropped, and not yet applied, may have left a record that says that trueup made the object. */
function adoption({ keys, location }: Workbench, change: Change): Entry[] {
  const record = location.format.name === 'stack' ? standingRecord(change, false, keys) : undefined;
  return record?.standing === 'created' ? [{ op: 'result', put: { ...record, standing: 'adopted' } }] : [];
}

/** It appears whole, and never over a file that has appeared meanwhile. */
async function createFile(file: string, { content, isPrivate }: WholeFile): Promise<void> {
  const draft = join(dirname(file), '.trueup-import.new');
  try {
    mkdirSync(dirname(file), { recursive: true });
    rmSync(draft, { force: true });
    try {
      await writeFile(draft, chunksOf(content), { flag: 'wx', mode: isPrivate ? 0o600 : 0o666, flush: true });
      linkSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    fail(`cannot write ${file}: ${systemReason(error)}`, 'The files before it stay. Import again for the rest.');
  }
}
