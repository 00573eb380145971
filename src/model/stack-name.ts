import { basename } from 'node:path';

export const STACK_NAME: RegExp = /^[A-Za-z][A-Za-z\d-]{0,127}$/;

/** The file's name, less its ending, in the letters that the name of a stack may have. */
export function defaultStackName(path: string): string {
  const stem = basename(path).replace(/(?:\.template)?\.\w+$/, '');
  return stem
    .replace(/[^A-Za-z\d]+/g, '-')
    .replace(/^(?![A-Za-z])-?/, 'stack-')
    .slice(0, 128);
}
