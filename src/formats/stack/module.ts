import type { ZodType } from 'zod';
import { type AddressParts, isName } from '../../model/address.ts';
import { fail, type Origin, problem, UserError } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath } from '../../model/field-path.ts';
import type { LoadRequest, Obstacle, TargetDeclaration } from '../../model/format.ts';
import { hasSecret, hasUnknown, isList, isMap, type Plain, type PlainMap, type Value } from '../../model/value.ts';
import { hasDeferred } from '../../support/expressions/derive.ts';
import { type Namespace, suggest } from '../../support/expressions/namespace.ts';
import { abandon, Problems, together } from '../../support/problems.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import { type Includer, isIncluder, type WholeStack } from './includer.ts';
import type { Inventory } from './inventory/host.ts';
import type { Shape } from './schema.ts';
import type { StackFile } from './stack-file.ts';
import { lacksFact, needsEvaluation, without, withUnknownExpressions } from './written.ts';

/** One item of a `forEach`. */
export interface Item {
  readonly key: string | number;
  readonly value: Value;
  /** Its place in the list or map. A count has none. */
  readonly position?: string | number;
}

/** What `each` and `target` stand for, and what the expressions that were evaluated for it have asked of the target. */
export interface Subject {
  readonly item?: Item | undefined;
  readonly target?: string | undefined;
  /** The targets for which the same expressions are evaluated. */
  readonly peers?: Iterable<string> | undefined;
  /** A value may be different for another target. */
  isTargetRead?: boolean;
  /** Why a fact is not known. */
  unread?: Obstacle | undefined;
}

const FAILED = Symbol('failed');
/** Each suggestion compares against every name, which thousands of mistakes would make quadratic. */
const MOST_SUGGESTIONS = 100;

/**
 * One stack file, as the root or as one include of it. Its parts refer to one another in any order, so each is worked
 * out when it is first needed. Methods throw a `UserError`; paths start at the top of the file.
 */
export class Module {
  readonly request: LoadRequest;
  readonly file: StackFile;
  readonly stack: WholeStack;
  readonly includer: Includer | undefined;
  readonly scope: readonly string[];
  readonly problems: Problems;
  /** Sections that could not be read. A name that is missing from one of them is no second mistake. */
  readonly damaged: Set<string> = new Set();
  /** The targets that its includes have declared so far. */
  readonly joinedTargets: Map<string, TargetDeclaration> = new Map();
  /** Set before any target is asked for. */
  inventory: Inventory = new Map();
  readonly #names: (module: Module, subject: Subject) => Namespace;
  readonly #results = new Map<string, unknown>();
  readonly #underWay = new Set<string>();
  #unknownNames = 0;

  constructor(
    request: LoadRequest,
    file: StackFile,
    stack: WholeStack,
    names: (module: Module, subject: Subject) => Namespace,
  ) {
    this.request = request;
    this.file = file;
    this.stack = stack;
    this.includer = isIncluder(request.parent) ? request.parent : undefined;
    this.scope = request.parent?.scope ?? [];
    this.problems = new Problems(this.includer?.problems);
    this.#names = names;
  }

  names(subject: Subject = {}): Namespace {
    return this.#names(this, subject);
  }

  scoped(parts: AddressParts): AddressParts {
    return { ...parts, scope: [...this.scope, ...parts.scope] };
  }

  fail(path: FieldPath, message: string, hint: string): never {
    return fail(message, hint, this.file.locate(path));
  }

  /** Works out the entry `name` of a section once. Its problems are reported here, and its users give up silently. */
  async once<T>(section: string, name: string, compute: () => Promise<T>): Promise<T> {
    const key = `${section}.${name}`;
    if (this.#underWay.has(key)) this.#refuseCycle(key, [section, name]);
    if (!this.#results.has(key)) {
      this.#underWay.add(key);
      // Yielding first keeps a long chain of references off the call stack.
      const result = await this.problems.attempt(async () => ({ value: await Promise.resolve().then(compute) }));
      this.#results.set(key, result === undefined ? FAILED : result.value);
      this.#underWay.delete(key);
    }
    const result = this.#results.get(key);
    return result === FAILED ? abandon() : (result as T);
  }

  /** For a name that a section does not hold. The error gets its origin from the expression, unless one is given. */
  failUnknown(section: string, noun: string, name: string, known: () => Iterable<string>, origin?: Origin): never {
    if (this.damaged.has(section)) abandon();
    const advice = `Declare it under "${section}".`;
    const hint = ++this.#unknownNames > MOST_SUGGESTIONS ? advice : suggest(name, known(), advice);
    return fail(`there is no ${noun} "${name}"`, hint, origin);
  }

  checkName(section: string, name: string): void {
    if (isName(name)) return;
    const hint = 'Begin with a letter, a digit or "_", and go on with those, "-", "." or ":".';
    this.fail([section, name], `${JSON.stringify(name)} cannot be used as a name`, hint);
  }

  /** Checks an entry as it is written. What an expression gives is checked by `settle`. */
  check(shape: Shape<unknown>, path: FieldPath, subject: string, written: Value | undefined): PlainMap {
    if (shape.schema.safeParse(written).success) return written as PlainMap;
    this.#conform(shape.schema, path, subject, isMap(written) ? withUnknownExpressions(written) : (written ?? null));
    return written as PlainMap;
  }

  /** Gives a value with no expression in it back as it is, so that plain resources cost no copy. */
  async evaluate(path: FieldPath, written: Plain, subject?: Subject): Promise<Value> {
    if (!needsEvaluation(written)) return written;
    if (typeof written === 'string') {
      return this.stack.evaluator.value(written, this.names(subject), () => this.file.locate(path));
    }
    const entries = isList(written) ? [...written.entries()] : Object.entries(written as PlainMap);
    const values = await together(
      entries.map(
        ([key, part]) =>
          () =>
            this.evaluate([...path, key], part, subject),
      ),
    );
    return isList(written) ? values : Object.fromEntries(entries.map(([key], index) => [key, values[index] ?? null]));
  }

  /**
   * Evaluates and checks some keys of a checked entry. They steer the plan and are printed, so they must be plain.
   * One that rests on a fact that was not read is left out.
   */
  async settle<T, K extends keyof T & string>(
    shape: Shape<T>,
    path: FieldPath,
    entry: PlainMap,
    keys: readonly K[],
    subject?: Subject,
  ): Promise<Pick<T, K>> {
    const computed = keys.filter((key) => needsEvaluation(entry[key]));
    if (computed.length === 0) return entry as Pick<T, K>;
    const settleKey = async (key: K): Promise<[K, Value][]> => {
      const value = await this.evaluate([...path, key], entry[key] ?? null, subject);
      if (lacksFact(value) && !hasSecret(value)) return [];
      this.checkKey(shape, path, key, this.plain([...path, key], value));
      return [[key, value]];
    };
    const settled = await together(computed.map((key) => () => settleKey(key)));
    return { ...without(entry, computed), ...Object.fromEntries(settled.flat()) } as T;
  }

  checkKey(shape: Shape<unknown>, path: FieldPath, key: string, value: Value): void {
    this.#conform(shape.schema.shape[key] as ZodType, [...path, key], `"${key}"`, value);
  }

  plain(path: FieldPath, value: Value): Plain {
    if (hasSecret(value)) {
      const hint = 'It is printed and stored in clear. Use a param here, and keep secrets to specs.';
      this.fail(path, `"${formatPath(path.slice(-1))}" cannot be made from a secret`, hint);
    }
    if (hasDeferred(value) || hasUnknown(value)) this.failNotKnown(path, value);
    return value as Plain;
  }

  failNotKnown(path: FieldPath, value: Value): never {
    // The outputs of whatever is broken are unknown.
    if (!hasDeferred(value) && this.problems.hasErrors) abandon();
    const hint = "A resource's outputs exist only once it is applied. Use a param here.";
    return this.fail(path, `"${formatPath(path.slice(-1))}" must be known at plan time`, hint);
  }

  #conform(schema: ZodType, path: FieldPath, subject: string, value: Value): void {
    const found = schemaProblems(schema, value, subject);
    if (found.length === 0) return;
    throw new UserError(
      found.map((each) => problem(each.message, each.hint, this.file.locate([...path, ...each.path]))),
    );
  }

  #refuseCycle(key: string, path: FieldPath): never {
    const chain = [...this.#underWay];
    const cycle = [...chain.slice(chain.indexOf(key)), key].join(' -> ');
    const hint = 'Give one of them a value that does not rest on the others.';
    this.problems.add([problem(`these refer to one another in a circle: ${cycle}`, hint, this.file.locate(path))]);
    return abandon();
  }
}
