import { fail, type Origin } from '../../../model/diagnostic.ts';
import { type FieldPath, formatPath, indexIn, valueAt, withValueAt } from '../../../model/field-path.ts';
import { equal, hasSecret, isList, isMap, member, type Plain, type Value } from '../../../model/value.ts';
import { allOf, anyOf, type Candidates } from '../../../support/candidates.ts';
import { plainPath } from '../../../support/expressions/dotted-names.ts';
import { hasExpression, wholeExpression } from '../../../support/expressions/scan.ts';
import { targetNamed } from '../targets.ts';
import { changeParam } from './params.ts';
import { type Demand, Rewriter, refuseSecret } from './rewrite.ts';
import { evaluateAt, fileScope, literal, present, type Scope, spellings } from './scope.ts';

/**
 * Gives a new value to the part at `inner` of what is written at `place`; undefined removes that part.
 * An expression on the way is followed to where its value is written.
 */
export async function change(
  scope: Scope,
  place: FieldPath,
  inner: FieldPath,
  live: Plain | undefined,
): Promise<Candidates> {
  const { file, stack } = scope.module;
  const written = file.at(place);
  const [segment, ...rest] = inner;
  if (segment === undefined) return live === undefined ? file.edit(place, undefined) : replace(scope, place, live);

  if (typeof written === 'string' && hasExpression(written)) {
    const expression = wholeExpression(stack.evaluator.parts(written));
    if (expression !== undefined) return follow(scope, expression, inner, live, () => file.locate(place));
  }
  if (isMap(written) && typeof segment !== 'object') return change(scope, [...place, String(segment)], rest, live);
  if (isList(written) && typeof segment !== 'string') {
    // The fields that tell items apart may be expressions.
    const items = typeof segment === 'number' ? written : present(scope, await evaluateAt(scope, place, written));
    const index = isList(items) ? indexIn(items, segment) : -1;
    if (index >= 0) return change(scope, [...place, index], rest, live);
  }
  if (live === undefined) return scope.module.fail(place, 'the field is not written here', 'Edit the file by hand.');
  const added = literal(withValueAt(undefined, inner, live) as Plain);
  return file.edit(place, isList(written) && isList(added) ? [...written, ...added] : added);
}

/** Edits that meet a rewriter's demands, together with the given ways to write its result. */
export async function withDemands(scope: Scope, demands: readonly Demand[], own?: Candidates): Promise<Candidates> {
  const changes = own === undefined ? [] : [own];
  for (const { expression, value, locate } of demands) changes.push(await follow(scope, expression, [], value, locate));
  const candidates = allOf(changes);
  const [first] = demands;
  if (candidates.length > 0 || first === undefined) return candidates;
  return fail('one value is used several times here, and its uses now differ', 'Edit it by hand.', first.locate());
}

function replace(scope: Scope, place: FieldPath, live: Plain): Promise<Candidates> {
  const { file } = scope.module;
  const written = file.at(place);
  return anyOf(
    spellings(written, live).map((spelling) => async () => {
      const rewriter = new Rewriter(scope, 'keep');
      const rewritten = await rewriter.value(place, written, spelling);
      return withDemands(
        scope,
        rewriter.demands,
        equal(rewritten, written) ? undefined : await file.edit(place, rewritten),
      );
    }),
  );
}

/** An expression can be followed to a name whose value it hands on as it is, as `a ? b : c` and `string(a)` do. */
async function follow(
  scope: Scope,
  expression: string,
  inner: FieldPath,
  live: Plain | undefined,
  locate: () => Origin,
): Promise<Candidates> {
  const named = plainPath(expression);
  if (named !== undefined) return changeNamed(scope, [...named, ...inner], live, locate);

  const { evaluator } = scope.module.stack;
  const names = scope.module.names(scope.subject);
  const result = await evaluator.expression(expression, names, locate);
  if (hasSecret(valueAt(result, inner) ?? result)) refuseSecret(locate());
  const inputs = await evaluator.inputs(expression, names, locate);
  const handedOn = inputs.filter(({ value }) => readsAlike(present(scope, value), present(scope, result)));
  if (handedOn.length === 0) {
    fail('the value is computed by an expression', 'Edit the expression, or what it reads, by hand.', locate());
  }
  return anyOf(handedOn.map((input) => () => changeNamed(scope, [...input.path, ...inner], live, locate)));
}

function readsAlike(a: Value, b: Value): boolean {
  return typeof a === 'object' || typeof b === 'object' ? equal(a, b) : String(a) === String(b);
}

/** `path` starts at a name that expressions have, such as `params`. */
async function changeNamed(
  scope: Scope,
  path: FieldPath,
  live: Plain | undefined,
  locate: () => Origin,
): Promise<Candidates> {
  const [root, name, ...inner] = path;
  if (root === 'secrets') refuseSecret(locate());
  if (root === 'params' && typeof name === 'string') return changeParam(scope, name, inner, live, change);

  const position = scope.subject?.item?.position;
  if (root === 'each' && name === 'value' && position !== undefined && scope.resource !== undefined) {
    return change(fileScope(scope), [...scope.resource.path, 'forEach'], [position, ...inner], live);
  }
  const target = scope.subject?.target;
  if (root === 'target' && name === 'labels' && target !== undefined) {
    // A label also decides which resources the target has, here and for whoever else reads the inventory.
    const label = ['labels', ...inner.slice(0, 1)];
    const origin = (await targetNamed(scope.module, target)).locate(label);
    const hint = 'Edit the label by hand, or capture with --per-target to write an override.';
    fail(`the value comes from target.${formatPath(label)}, which capture does not edit`, hint, origin);
  }
  const source = formatPath(path.slice(0, 2));
  const hint = member(HINTS, formatPath(path.slice(0, 1))) ?? 'Edit it by hand.';
  return fail(`the value comes from ${source}, which capture does not edit`, hint, locate());
}

const HINTS: Readonly<Record<string, string>> = {
  each: 'Give the items a value of their own for this, or edit "forEach" by hand.',
  target: 'Capture with --per-target to write an override, or edit the target by hand.',
  resources: 'It follows that resource. Apply to undo the change, or replace the expression by hand.',
  include: 'It follows that include. Apply to undo the change, or replace the expression by hand.',
};
