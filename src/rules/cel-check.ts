import { sha256 } from '../model/bytes.ts';
import { fail } from '../model/diagnostic.ts';
import { type FieldPath, formatPath } from '../model/field-path.ts';
import type { Rule } from '../model/rule.ts';
import { canonical, isMap, isPlain, member, resolve, reveal, UNKNOWN, type Value } from '../model/value.ts';
import { cached } from '../support/collections.ts';
import type { Answer, Conditions } from '../support/expressions/condition.ts';
import { suggest } from '../support/expressions/namespace.ts';
import type { Use } from '../support/expressions/uses.ts';
import type { Check, Subject, Verdict } from './check.ts';

/** What a condition can ask of `resource`. */
const FACETS: Readonly<Record<string, (subject: Subject) => Value>> = {
  id: ({ declaration }) => declaration.address.id,
  address: ({ declaration }) => declaration.address.text,
  type: ({ declaration }) => declaration.type,
  target: ({ declaration }) => declaration.address.target,
  tags: ({ declaration }) => declaration.lifecycle.tags,
  absent: ({ declaration }) => declaration.absent,
  spec: ({ spec }) => spec,
  written: ({ declaration: { written = {} }, outputs = () => UNKNOWN }) =>
    isPlain(written) ? written : reveal(resolve(written, outputs)),
};

/** Throws a `UserError` that has no origin yet. */
export function celCheck(rule: Rule, conditions: Conditions): Check {
  const { condition: expression, given = {}, ...header } = rule;
  const condition = conditions.compile(expression);
  for (const use of condition.uses) checkName(use);
  const uses = condition.uses.filter(({ path }) => path[0] === 'resource');
  const isUsed = (name: string): boolean => uses.some(({ path }) => typeof path[1] !== 'string' || path[1] === name);
  const facets = Object.entries(FACETS).filter(([name]) => isUsed(name));
  const path = onlyField(uses);
  const answers = new Map<string, Answer>();
  return {
    ...header,
    locate: () => rule.locate(),
    judge(subject) {
      const resource = usedPart(Object.fromEntries(facets.map(([name, of]) => [name, of(subject)])), uses, 1);
      // Resources that are alike in all that the condition reads share its answer.
      const answer = cached(answers, sha256(canonical(resource)), () => condition.test({ resource, given }));
      return verdictOf(answer, path, rule);
    },
  };
}

function checkName({ path: [root, facet] }: Use): void {
  if (root !== 'resource' && root !== 'given') {
    const isFacet = typeof root === 'string' && member(FACETS, root) !== undefined;
    const hint = isFacet ? `Did you mean "resource.${root}"?` : 'Use "resource", or hand it a value under "given".';
    fail(`the condition names ${JSON.stringify(root)}, which it cannot see`, hint);
  }
  if (root === 'resource' && typeof facet === 'string' && member(FACETS, facet) === undefined)
    fail(`a resource has no "${facet}"`, suggest(facet, Object.keys(FACETS)));
}

/** Cuts a value down to what `uses` read of it. A part that only has to be there becomes `true`, even if unknown. */
function usedPart(value: Value, uses: readonly Use[], depth: number): Value {
  const reading = uses.filter(({ path, need }) => path.length > depth || need !== 'presence');
  if (reading.length === 0) return true;
  const needsAll = ({ path, need }: Use): boolean =>
    path.length === depth ? need === 'value' : typeof path[depth] !== 'string';
  if (!isMap(value) || reading.some(needsAll)) return value;
  const needsKeys = reading.some(({ path }) => path.length === depth);
  const parts = Object.entries(value).flatMap(([key, part]): [string, Value][] => {
    const inner = reading.filter(({ path }) => path[depth] === key);
    return needsKeys || inner.length > 0 ? [[key, usedPart(part, inner, depth + 1)]] : [];
  });
  return Object.fromEntries(parts);
}

/** The field of the spec that the condition is about, if it names just one. */
function onlyField(uses: readonly Use[]): FieldPath {
  const fields = uses
    .filter(({ path }) => path[1] === 'spec')
    .map(({ path }) => {
      const computed = path.findIndex((key) => typeof key === 'object');
      return path.slice(1, computed < 0 ? undefined : computed) as FieldPath;
    });
  // A test for what holds the field does not make it two.
  const longest = fields.reduce((a, b) => (b.length > a.length ? b : a), []);
  const isOne = fields.every((field) => formatPath(field) === formatPath(longest.slice(0, field.length)));
  return isOne && longest.length > 1 ? longest : [];
}

function verdictOf(answer: Answer, path: FieldPath, { hint }: Rule): Verdict | undefined {
  switch (answer.kind) {
    case 'true':
      return undefined;
    case 'false':
      return { outcome: 'broken', path };
    case 'unknown':
      return { outcome: 'undecided', path };
    case 'not-boolean':
      return { outcome: 'invalid', reason: 'the condition gives neither true nor false', hint: 'Compare it.', path };
    case 'error':
      return { outcome: 'failed', reason: answer.reason, hint: [hint, answer.hint].filter(Boolean).join('\n'), path };
  }
}
