import { Bytes } from '../../../model/bytes.ts';
import { fail } from '../../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../../model/field-path.ts';
import type { EditRequest, Proposal } from '../../../model/format.ts';
import { contains, mapLeaves, type Plain, type ValueMap } from '../../../model/value.ts';
import type { Candidates } from '../../../support/candidates.ts';
import { whatToDo } from '../../../support/code/by-hand.ts';
import { codeCandidates, removalCandidates } from '../../../support/code/candidates.ts';
import { isOpaque } from '../../../support/expressions/derive.ts';
import { scanTemplate } from '../../../support/expressions/scan.ts';
import type { Program } from './program.ts';
import { checkRepeatable } from './trial.ts';

/** Stands where the code has a reference. An edit may go around it, and never spell it out. */
const REFERENCE = 'TRUEUPREFERENCE';

/** `value` is as a stack file would have it, with expressions and escapes. */
export async function editProgram(program: Program, path: FieldPath, value: Plain | undefined): Promise<Candidates> {
  if (contains(value, (part) => part instanceof Bytes))
    fail('the live content is binary', 'Give it a file of its own, with "contentFile".');
  await checkRepeatable(program);
  const { frames, inner } = program.callOf(path);
  const code = { files: program.context.files, folder: program.folder, frames };
  if (inner.length === 0 && path.length === 2 && value === undefined) return removalCandidates(code);

  const at = (place: FieldPath): Plain | undefined => asGiven(valueAt(program.data, place) as Plain | undefined);
  const candidates = await codeCandidates({
    ...code,
    path: inner,
    before: at(path),
    after: asGiven(value),
    spec: at(path.slice(0, path.length - inner.length)),
    label: typeof path[1] === 'string' ? path[1] : undefined,
  });
  return candidates.filter((edits) => !edits.some((edit) => 'text' in edit && edit.text.includes(REFERENCE)));
}

const marked = (expression: string): string => `${REFERENCE}${Buffer.from(expression).toString('hex')}Z`;

/** As the program gave it to the library. */
function asGiven(value: Plain | undefined): Plain | undefined {
  const textOf = (template: string): string =>
    scanTemplate(template)
      .map((part) => {
        if (part.kind !== 'expression') return part.kind === 'literal' ? part.text : part.source;
        // That is how a `$` before a reference is written.
        return /^'(\$+)'$/.exec(part.expression)?.[1] ?? marked(part.expression);
      })
      .join('');
  return value && (mapLeaves(value, (leaf) => (typeof leaf === 'string' ? textOf(leaf) : leaf)) as Plain);
}

/** What a person can do in place of an edit. Live text may hold the secret that the field is made of. */
export function adviceFor(request: EditRequest, spec: ValueMap): Proposal['advice'] {
  const path = request.kind === 'field' ? request.path : [];
  const mayBeSecret =
    contains(valueAt(spec, path), isOpaque) || path.some((_, depth) => isOpaque(valueAt(spec, path.slice(0, depth))));
  const step = whatToDo(request.kind === 'field' && mayBeSecret ? { ...request, holdsSecret: true } : request);
  return { hint: `In the code, ${step}.`, isAddition: true };
}
