import { fail, type Origin, problem, UserError } from '../../model/diagnostic.ts';
import { formatPath, valueAt } from '../../model/field-path.ts';
import { LIMITS } from '../../model/limits.ts';
import type { KnownSecrets } from '../../model/secrets.ts';
import { isList, isMap, type Plain, type Value } from '../../model/value.ts';
import { cached } from '../collections.ts';
import type { Program } from './cel.ts';
import { derive, isOpaque, located } from './derive.ts';
import { type Key, plainPath } from './dotted-names.ts';
import { gather, type SettledUse } from './gather.ts';
import { memberOf, Namespace, valueOf } from './namespace.ts';
import { type Part, scanTemplate, wholeExpression } from './scan.ts';
import type { ComputedKey } from './uses.ts';

/** Gives the origin of an offset in a template. */
export type Locate = (offset: number) => Origin;

export interface Input {
  readonly path: readonly Key[];
  readonly value: Value;
}

/** Evaluates templates, parsing each text once. Every method throws a `UserError` whose diagnostics have origins. */
export class Evaluator {
  readonly #secrets: KnownSecrets;
  readonly #templates = new Map<string, readonly Part[]>();
  readonly #programs = new Map<string, Program>();

  constructor(secrets: KnownSecrets) {
    this.#secrets = secrets;
  }

  parts(template: string): readonly Part[] {
    return cached(this.#templates, template, () => scanTemplate(template));
  }

  /** A template that is one whole expression keeps its value's type; any other is text. */
  value(template: string, names: Namespace, locate: Locate): Promise<Value> {
    const whole = wholeExpression(this.parts(template));
    return whole === undefined ? this.text(template, names, locate) : this.expression(whole, names, () => locate(0));
  }

  async text(template: string, names: Namespace, locate: Locate): Promise<Value> {
    const pieces: Value[] = [];
    const errors: UserError[] = [];
    for (const part of this.parts(template)) {
      try {
        pieces.push(await this.piece(part, names, () => locate(part.offset)));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        errors.push(error);
      }
    }
    if (errors.length > 0) throw new UserError(errors.flatMap(({ diagnostics }) => diagnostics));
    return derive(pieces, { name: 'join', compute: join, locate: () => locate(0) });
  }

  /** What one part of a template adds to its text. */
  async piece(part: Part, names: Namespace, locate: () => Origin): Promise<Value> {
    if (part.kind === 'literal') return part.text;
    if (part.kind === 'unclosed') {
      const hint = 'End it with }}, or write $${{ for a literal ${{.';
      throw new UserError([problem('an expression is never closed', hint, locate())]);
    }
    const value = await this.expression(part.expression, names, locate);
    return derive(value, { name: 'text', compute: (known) => asText(known, part.source), locate });
  }

  async expression(expression: string, names: Namespace, locate: () => Origin): Promise<Value> {
    try {
      const path = plainPath(expression);
      return await (path === undefined ? this.#compute(expression, names, locate) : select(names, path, locate));
    } catch (error) {
      throw located(error, locate);
    }
  }

  /** The names whose values an expression may read, with those values. One that has none is left out. */
  async inputs(expression: string, names: Namespace, locate: () => Origin): Promise<Input[]> {
    const inputs: Input[] = [];
    for (const { path, need } of await this.#uses(await this.#program(expression), names, locate)) {
      if (need !== 'value' || !path.every((key) => key !== undefined)) continue;
      const value = await unlessRefused(select(names, path, locate));
      if (value !== undefined) inputs.push({ path, value });
    }
    return inputs;
  }

  async #program(expression: string): Promise<Program> {
    // Loading CEL takes as long as the rest of a small plan, and most stacks never need it.
    const program = this.#programs.get(expression) ?? (await import('./cel.ts')).compile(expression);
    this.#programs.set(expression, program);
    return program;
  }

  async #uses(program: Program, names: Namespace, locate: () => Origin): Promise<SettledUse[]> {
    const uses: SettledUse[] = [];
    for (const use of program.uses) {
      const path: (Key | undefined)[] = [];
      for (const key of use.path) path.push(typeof key === 'object' ? await this.#key(key, names, locate) : key);
      uses.push({ ...use, path });
    }
    return uses;
  }

  async #compute(expression: string, names: Namespace, locate: () => Origin): Promise<Value> {
    const program = await this.#program(expression);
    const uses = await this.#uses(program, names, locate);
    const { variables, unavailable } = await gather(names, uses);
    const compute = (known: Plain, isSecret: boolean): Plain => {
      const result = program.run(known, isSecret, unavailable);
      if (isSecret) this.#secrets.add(result);
      return result;
    };
    return derive(variables, { name: `cel ${expression}`, compute, locate });
  }

  /** A key that is known now narrows a reference to one item. Any other is left to CEL, errors included. */
  async #key({ source }: ComputedKey, names: Namespace, locate: () => Origin): Promise<Key | undefined> {
    if (source === undefined) return undefined;
    const key = await unlessRefused(this.expression(source, names, locate));
    return typeof key === 'string' || typeof key === 'number' ? key : undefined;
  }
}

async function unlessRefused(value: Promise<Value>): Promise<Value | undefined> {
  try {
    return await value;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

async function select(names: Namespace, path: readonly Key[], locate: () => Origin): Promise<Value> {
  let found: Value | Namespace = names;
  for (const [depth, key] of path.entries()) {
    if (found instanceof Namespace) found = await found.get(String(key));
    else if (isOpaque(found)) return selectInside(found, path, depth, locate);
    else found = memberOf(found, key, path.slice(0, depth));
  }
  return valueOf(found);
}

/** The keys of an opaque value may be secret, so a miss lists none of them. */
function selectInside(opaque: Value, path: readonly Key[], depth: number, locate: () => Origin): Value {
  const rest = path.slice(depth);
  const compute = (known: Plain): Plain => {
    const found = valueAt(known, rest) as Plain | undefined;
    if (found !== undefined) return found;
    return fail(`${formatPath(path.slice(0, depth))} has no "${formatPath(rest)}"`, 'Correct the name.');
  };
  return derive(opaque, { name: `select ${formatPath(rest)}`, compute, locate });
}

function asText(value: Plain, source: string): string {
  if (typeof value !== 'object') return String(value);
  const refuse = (what: string, hint: string): never => fail(`${source} is ${what}, which cannot be put in text`, hint);
  if (value === null) return refuse('null', 'Give it a value, or choose a text for that case with "? :".');
  if (isList(value)) return refuse('a list', 'Pick an item, or join them: .map(x, string(x)).join(",").');
  return isMap(value) ? refuse('a map', 'Pick one of its keys.') : refuse('binary', 'Use it as the whole value.');
}

function join(pieces: Plain): string {
  const texts = pieces as readonly string[];
  if (texts.reduce((length, text) => length + text.length, 0) > LIMITS.sourceBytes) {
    fail(`the text is longer than the limit of ${LIMITS.sourceBytes / 2 ** 20} MiB`, 'Shorten it, or use contentFile.');
  }
  return texts.join('');
}
