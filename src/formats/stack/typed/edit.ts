import { fail } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import type { Plain } from '../../../model/value.ts';
import type { Candidates } from '../../../support/candidates.ts';
import type { Program } from './program.ts';

export async function editProgram(program: Program, path: FieldPath, _value: Plain | undefined): Promise<Candidates> {
  return fail('capture does not edit code', 'Edit it by hand.', program.locate(path));
}
