import { dirname } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { inEditedCopy } from '../../../support/code/edited-copy.ts';
import { type Run, runStack } from './run.ts';

/** A program reads files for itself, so what is not on the disk is run in a copy of its project. */
export async function runEdited(path: string, context: Context): Promise<Run> {
  const { files } = context;
  const edits = new Map([...((await files.differences?.()) ?? []), ...(files.edits ?? [])]);
  if (edits.size === 0) return runStack(path, context);
  return inEditedCopy(dirname(path), { ...files, edits }, (copy) => runStack(path, context, copy));
}
