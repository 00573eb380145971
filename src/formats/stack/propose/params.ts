import { type FieldPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import { contains, member, type Plain } from '../../../model/value.ts';
import { type Attempt, anyOf, type Candidates, candidatesOf } from '../../../support/candidates.ts';
import { isOpaque } from '../../../support/expressions/derive.ts';
import { environmentParamPath, paramPath, paramValue } from '../params.ts';
import { Rewriter } from './rewrite.ts';
import { fileScope, present, type Scope, spellings } from './scope.ts';

/** Edits what is written at a place. A param may be made of other params, so this leads back here. */
type Change = (scope: Scope, place: FieldPath, inner: FieldPath, live: Plain | undefined) => Promise<Candidates>;

/** Gives a new value to the part at `inner` of a param, in each place that would settle it. */
export async function changeParam(
  reader: Scope,
  name: string,
  inner: FieldPath,
  live: Plain | undefined,
  change: Change,
): Promise<Candidates> {
  const scope = fileScope(reader);
  const { module } = scope;
  const { params, parent } = module.request;
  const place = paramPath(module, name);
  if ((member(params, name) ?? null) !== null) {
    if (parent !== undefined) return changeInParent(scope, name, inner, live);
    const hint = 'Pass the live value instead, or capture without that --param.';
    module.fail(place, `param "${name}" is given by --param, so no file holds its value`, hint);
  }

  const current = await paramValue(module, name);
  const parts = live === undefined ? [undefined] : spellings(valueAt(current, inner), live);
  const wholes = parts.map((part) => withValueAt(present(scope, current), inner, part) as Plain);
  const attempts: Attempt[] = [() => change(scope, place, inner, live)];

  // Other stacks may share a module's default, and no proof would see them move.
  if (parent !== undefined && !contains(current, isOpaque)) {
    attempts.unshift(...wholes.map((whole) => () => changeInParent(scope, name, [], whole)));
  }
  const entry = environmentParamPath(module, name);
  if (entry !== undefined && module.file.at(entry) === undefined) {
    const addEntry = async (whole: Plain): Promise<Candidates> =>
      module.file.edit(entry, await new Rewriter(scope, 'replace').value(place, module.file.at(place), whole));
    attempts.push(...wholes.map((whole) => () => addEntry(whole)));
  }
  return anyOf(attempts);
}

async function changeInParent(
  { module, outputs }: Scope,
  name: string,
  inner: FieldPath,
  live: Plain | undefined,
): Promise<Candidates> {
  const path = [name, ...inner];
  if (module.includer !== undefined) return candidatesOf(await module.includer.proposeParam(path, live, outputs));
  const { parent } = module.request;
  if (parent !== undefined && live !== undefined) return candidatesOf(await parent.proposeParam(path, live));
  return module.fail(['params', name], `param "${name}" is set by the file that includes this one`, 'Edit it there.');
}
