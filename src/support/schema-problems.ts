import { type core, ZodObject, type ZodType } from 'zod';
import { didYouMean } from '../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt } from '../model/field-path.ts';
import { Deferred, isList, isMap, Unknown, type Value } from '../model/value.ts';
import { passes } from './schema-check.ts';

export interface SchemaProblem {
  /** For an unknown key, the key itself; for a missing one, where it would be. */
  readonly path: FieldPath;
  /** Never quotes a value, which may be secret. */
  readonly message: string;
  readonly hint: string;
}

const NOUNS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
  null: 'empty',
};

/** Checks a revealed value. A part that is not known yet passes, and is checked again once it is. */
export function schemaProblems(schema: ZodType, value: Value, subject: string): SchemaProblem[] {
  if (passes(schema, value)) return [];
  const keys = new Map<core.$ZodRawIssue['input'], string[]>();
  const { error } = schema.safeParse(value, {
    error(issue) {
      if (issue.inst instanceof ZodObject) keys.set(issue.input, Object.keys(issue.inst.shape));
      return '';
    },
  });

  const explain = (issue: core.$ZodIssue, base: FieldPath): SchemaProblem[] => {
    const path = [...base, ...issue.path.map((segment) => (typeof segment === 'number' ? segment : String(segment)))];
    if (isUnsettled(value, path)) return [];
    const found = valueAt(value, path);
    const name = path.length === 0 ? subject : `"${formatPath(path)}"`;
    if (issue.code === 'unrecognized_keys') {
      const known = keys.get(found) ?? [];
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `${name} has no key "${key}"`,
        hint: didYouMean(key, known) ?? `Use one of: ${known.join(', ')}.`,
      }));
    }
    if (found === undefined && issue.code !== 'custom')
      return [{ path, message: `${subject} needs ${name}`, hint: 'Add it.' }];
    // Of a union's branches, the one that the value at least has the shape of tells what is wrong.
    const fitting = issue.code === 'invalid_union' ? issue.errors.filter((branch) => !branch.some(isMisshapen)) : [];
    if (fitting[0] !== undefined && issue.message === '') return fitting[0].flatMap((inner) => explain(inner, path));
    return [
      { path, message: `${name} ${issue.message || `must be ${expectation(issue)}`}`, hint: hintFor(issue, found) },
    ];
  };

  const problems = (error?.issues ?? []).flatMap((issue) => explain(issue, []));
  // A misspelt key is one problem, not also a missing one.
  const suggested = new Set(problems.map(({ path, hint }) => `${formatPath(path.slice(0, -1))} ${hint}`));
  return problems.filter(
    ({ path }) =>
      valueAt(value, path) !== undefined ||
      !suggested.has(`${formatPath(path.slice(0, -1))} Did you mean "${formatPath(path.slice(-1))}"?`),
  );
}

function isUnsettled(root: Value, path: FieldPath): boolean {
  for (let depth = 0; depth <= path.length; depth++) {
    const part = valueAt(root, path.slice(0, depth));
    if (part instanceof Unknown || part instanceof Deferred) return true;
  }
  return false;
}

function isMisshapen(issue: core.$ZodIssue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.every((branch) => branch.some(isMisshapen));
  return issue.code === 'invalid_type' || issue.code === 'invalid_value';
}

function expectation(issue: core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return NOUNS[issue.expected] ?? issue.expected;
    case 'invalid_value':
      return issue.values.map(String).join(' or ');
    case 'invalid_union':
      return [...new Set(issue.errors.flat().map(expectation))].join(' or ');
    case 'too_small':
      return issue.origin === 'number' ? `${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}` : 'filled in';
    case 'too_big':
      return `at most ${issue.maximum}${issue.origin === 'number' ? '' : ' long'}`;
    default:
      return 'written another way';
  }
}

function hintFor(issue: core.$ZodIssue, found: Value | undefined): string {
  const suggestion =
    issue.code === 'invalid_value' && typeof found === 'string' && didYouMean(found, issue.values.map(String));
  if (suggestion) return suggestion;
  if (found === null) return 'It is empty: give it a value, or remove the key.';
  if (issue.code !== 'invalid_type' && issue.code !== 'invalid_union') return 'Correct the value.';
  if (isList(found)) return 'It is a list now. If you meant text, put it in quotes.';
  if (isMap(found)) return 'It is a map now. If you meant text, put it in quotes.';
  return 'Correct the value.';
}
