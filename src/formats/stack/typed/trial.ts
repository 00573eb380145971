/** A program reads files for itself, so what is not on the disk is run in a copy of its project. */
import { dirname } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { fail } from '../../../model/diagnostic.ts';
import { equal, type PlainMap } from '../../../model/value.ts';
import { editsIn, inEditedCopy } from '../../../support/code/edited-copy.ts';
import { keepsTypeChecking } from '../../../support/code/type-check.ts';
import { cached } from '../../../support/collections.ts';
import { type Run, runStack } from './run.ts';

interface Ran {
  readonly path: string;
  readonly context: Context;
  readonly data: PlainMap;
}

const repeats = new WeakMap<Ran, Promise<void>>();

export async function runEdited(path: string, context: Context): Promise<Run> {
  const folder = dirname(path);
  const { files } = context;
  if ((await editsIn(folder, files)).size === 0) return runStack(path, context);
  return inEditedCopy(folder, files, async (copy) => {
    const run = await runStack(path, context, copy);
    if (context.files.edits) await keepsTypeChecking(folder, files, copy, context);
    return run;
  });
}

/** Nothing can be proven of a program that declares something else on each run, or in the copy. */
export function checkRepeatable(ran: Ran): Promise<void> {
  return cached(repeats, ran, async () => {
    const { path, context } = ran;
    const { data } = await inEditedCopy(dirname(path), context.files, (copy) => runStack(path, context, copy));
    if (equal(data, ran.data)) return;
    fail(
      'the program declares something else on a second run',
      'Take the time and chance out of it, or edit it by hand.',
    );
  });
}
