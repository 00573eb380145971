import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context, SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { runProgram } from '../process.ts';
import { diskFiles, realPath } from '../source-files.ts';
import { type Copy, inEditedCopy, isEditable, projectOf } from './edited-copy.ts';

function nearest(folder: string, name: string): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name);
  return dirname(folder) === folder ? undefined : nearest(dirname(folder), name);
}

/** Throws a `UserError` if the project's own compiler finds more errors in the copy than it does without the edits. */
export async function keepsTypeChecking(
  folder: string,
  files: SourceFiles,
  copy: Copy,
  context: Context,
): Promise<void> {
  const config = nearest(realPath(folder), 'tsconfig.json');
  const compiler = nearest(realPath(folder), 'node_modules/.bin/tsc');
  if (!config || !compiler || !files.edits?.size || !isEditable(projectOf(folder), config)) return;
  const errorsIn = async (where: Copy): Promise<string[]> => {
    const cwd = where.pathOf(dirname(config));
    const { status, stdout } = await runProgram(context, compiler, ['--noEmit', '--pretty', 'false'], { cwd });
    const errors = stdout.toString().match(/^.*\berror TS\d+.*$/gm) ?? [];
    return status === 0 || errors.length > 0
      ? errors.map(where.restore)
      : fail('tsc failed, and named no error', 'Run it, and mend that.');
  };
  const errors = await errorsIn(copy);
  if (errors.length === 0) return;
  const known = await context.once(`type-check ${config}`, () => inEditedCopy(folder, diskFiles(), errorsIn));
  const unplaced = (error: string): string => error.replace(/\(\d+,\d+\)/, '');
  const fresh = errors.find((error) => !known.map(unplaced).includes(unplaced(error)));
  if (fresh ?? errors.length > known.length)
    fail(`it would not type-check: ${fresh ?? errors[0]}`, 'Edit the code by hand.');
}
