import { codeOf } from '../../../model/diagnostic.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { systemReason } from '../../../support/source-files.ts';

export function hasCode(error: unknown, ...codes: readonly string[]): boolean {
  return codes.includes(codeOf(error) ?? '');
}

/** Nothing can be at a path whose parent is a file, so that is an absence too. */
export function isAbsence(error: unknown): boolean {
  return hasCode(error, 'ENOENT', 'ENOTDIR');
}

export function untouched(verb: string, path: string, error: unknown): Untouched {
  return error instanceof Untouched ? error : new Untouched(`cannot ${verb} ${path}: ${systemReason(error)}`);
}
