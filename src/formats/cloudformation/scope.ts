import { Address } from '../../model/address.ts';
import { type Diagnostic, didYouMean, fail, problem, warning } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt } from '../../model/field-path.ts';
import type { LoadRequest, Obstacle } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import {
  asMap,
  contains,
  isMap,
  member,
  type Plain,
  type PlainMap,
  UNKNOWN,
  Unknown,
  type Value,
} from '../../model/value.ts';
import type { Aws } from '../../platforms/aws/client/aws.ts';
import { stackIdOf } from '../../platforms/aws/stack-id.ts';
import { cached } from '../../support/collections.ts';
import { diagnosticsOf, type Problems } from '../../support/problems.ts';
import type { Account } from './account.ts';
import type { Answers } from './answers.ts';
import { computed, declared, located, type Spot, truthOf } from './evaluate.ts';
import { type Expansion, expanded } from './for-each.ts';
import { textOf } from './functions.ts';
import type { Deployed } from './legacy/deployed.ts';
import { nestedTemplate } from './nested.ts';
import { Parameters } from './parameters.ts';
import { NESTED_STACK } from './references.ts';
import type { StackSource } from './stack.ts';
import type { Template } from './template.ts';

/** One pass over all the stacks of a source. */
export interface Pass {
  readonly request: LoadRequest;
  readonly answers: Answers;
  readonly problems: Problems;
  /** The outermost scope of each stack. */
  readonly roots: Scope[];
  /** The templates are those that CloudFormation last deployed, rather than the source's. */
  readonly isPast: boolean;
}

export interface Exported {
  readonly name: string;
  readonly scope: Scope;
  readonly output: string;
}

/** A template as one stack, or one nested stack, makes use of it: what its names stand for. */
export class Scope {
  readonly stack: StackSource;
  readonly template: Template;
  readonly deployed: Deployed | undefined;
  readonly parent: Scope | undefined;
  /** In its parent. */
  readonly logicalId: string;
  readonly parameters: Parameters;
  /** The exports of other sources that it imports, and the custom resources whose attributes it uses. */
  readonly imports: Set<string> = new Set();
  readonly asked: Set<string> = new Set();
  /** What keeps its stack from being planned, though the rest of the source can be. */
  obstacle: Obstacle | undefined;
  readonly #pass: Pass;
  readonly #sections = new Map<string, Expansion>();
  readonly #conditions = new Map<string, boolean | Unknown>();
  readonly #children = new Map<string, Scope | Unknown>();
  readonly #underWay = new Set<string>();
  #exports: Exported[] | undefined;

  constructor(pass: Pass, stack: StackSource, template: Template, deployed?: Deployed, parent?: Scope, logicalId = '') {
    this.#pass = pass;
    this.stack = stack;
    this.template = template;
    this.deployed = deployed;
    this.parent = parent;
    this.logicalId = logicalId;
    this.parameters = new Parameters(this);
  }

  get request(): LoadRequest {
    return this.#pass.request;
  }

  get answers(): Answers {
    return this.#pass.answers;
  }

  get peers(): readonly Scope[] {
    return this.#pass.roots;
  }

  get isPast(): boolean {
    return this.#pass.isPast;
  }

  get account(): Account {
    return this.stack.account;
  }

  get root(): Scope {
    return this.parent?.root ?? this;
  }

  get name(): string {
    return this.deployed?.stackName ?? (this.parent ? `${this.parent.name}-${this.logicalId}` : this.stack.name);
  }

  get id(): string | undefined {
    return this.deployed?.stackId ?? (this.account.aws && stackIdOf(this.account.aws, this.name));
  }

  /** What the addresses of its resources start with. */
  get prefix(): readonly string[] {
    return this.parent ? [...this.parent.prefix, this.logicalId] : this.stack.scope;
  }

  addressOf(id: string): Address {
    return new Address({ scope: this.prefix, id, target: this.account.target.name });
  }

  lookUp<T>(what: string, fetch: (aws: Aws) => Promise<T>): T | Unknown {
    return this.account.lookUp(this.answers, what, fetch);
  }

  deployedParameter(name: string): Value | undefined {
    return this.deployed?.parameter?.(name, this.isPast);
  }

  expansion(name: string): Expansion {
    return cached(this.#sections, name, () => {
      const written = this.template.data[name];
      const entries = asMap(written);
      const hasLoops = contains(
        entries,
        (part) => isMap(part) && Object.keys(part).some((key) => key.startsWith('Fn::ForEach')),
      );
      return hasLoops
        ? this.#once(name, () => expanded(entries, this, name))
        : { entries, loops: new Map(), isWhole: true };
    });
  }

  section(name: string): PlainMap {
    return this.expansion(name).entries;
  }

  nodeAt([section, ...path]: FieldPath): Plain | undefined {
    return valueAt(this.section(section as string), path) as Plain | undefined;
  }

  valueAt(path: FieldPath): Value | undefined {
    const node = this.nodeAt(path);
    return node === undefined ? undefined : declared(node, this, path);
  }

  /** For what has to be known before anything is made. */
  textAt(path: FieldPath): string | Unknown | undefined {
    const value = this.valueAt(path);
    if (value === undefined || value instanceof Unknown) return value;
    return located({ scope: this, path }, () =>
      textOf(value as Plain, `${formatPath(path.slice(2))}, which can use no resource and no secret,`),
    );
  }

  condition(name: string): boolean | Unknown {
    const conditions = this.section('Conditions');
    const node = member(conditions, name);
    if (node === undefined && !this.expansion('Conditions').isWhole) return UNKNOWN;
    if (node === undefined)
      fail(`there is no condition "${name}"`, didYouMean(name, Object.keys(conditions)) ?? 'Add it under Conditions.');
    const spot = { scope: this, path: ['Conditions', name], outputs: () => UNKNOWN };
    return cached(this.#conditions, name, () => this.#once(`condition ${name}`, () => truthOf(node, spot)));
  }

  /** Whether a resource or an output is in effect. */
  holds(entry: Plain): boolean | Unknown {
    const name = isMap(entry) ? entry.Condition : undefined;
    return name === undefined || name === null ? true : this.condition(textOf(name, 'Condition'));
  }

  /** The scope of a nested stack. */
  child(id: string): Scope | Unknown {
    return cached(this.#children, id, () => {
      if (this.prefix.length > LIMITS.includeDepth)
        fail(`stacks nest deeper than the limit of ${LIMITS.includeDepth}`, 'Check that no template nests itself.');
      const deployed = this.deployed?.nested(id, this);
      if (deployed instanceof Unknown) return deployed;
      const template = this.isPast
        ? (deployed?.template ?? UNKNOWN)
        : this.#once(`nested stack ${id}`, () => nestedTemplate(this, id));
      return template instanceof Unknown ? template : new Scope(this.#pass, this.stack, template, deployed, this, id);
    });
  }

  output(name: string, spot: Spot): Value {
    const outputs = this.section('Outputs');
    const entry = member(outputs, name);
    if (entry === undefined || this.holds(entry) === false)
      fail(
        `stack ${this.name} has no output "${name}"`,
        entry ? 'Its condition is false.' : (didYouMean(name, Object.keys(outputs)) ?? 'Check its name.'),
      );
    const path = ['Outputs', name, 'Value'];
    return (
      this.#once(`output ${name}`, () => computed(this.nodeAt(path) ?? null, { ...spot, scope: this, path })) ?? ''
    );
  }

  /** Its own, and those of the stacks nested in it. */
  exports(): Exported[] {
    if (this.#exports) return this.#exports;
    const found: Exported[] = (this.#exports = []);
    for (const [output, entry] of Object.entries(this.section('Outputs'))) {
      this.report(() => {
        const name = this.holds(entry) === false ? undefined : this.textAt(['Outputs', output, 'Export', 'Name']);
        if (typeof name === 'string') found.push({ name, scope: this, output });
      });
    }
    for (const [id, entry] of Object.entries(this.section('Resources'))) {
      const child =
        isMap(entry) &&
        entry.Type === NESTED_STACK &&
        this.report(() => this.holds(entry) !== false && this.child(id), ['Resources', id]);
      if (child instanceof Scope) found.push(...child.exports());
    }
    return found;
  }

  /** Names the resource, and its construct, before the message. */
  problemAt(path: FieldPath, message: string, hint?: string, kind: typeof problem = problem): Diagnostic {
    const [section, id] = path as string[];
    const construct = section === 'Resources' && id ? this.constructOf(id) : undefined;
    const subject =
      id && section !== 'Parameters' ? `${[...this.prefix, id].join('/')}${construct ? ` (${construct})` : ''}: ` : '';
    const loop = id && this.#sections.get(section as string)?.loops.get(id);
    return kind(subject + message, hint, this.template.locate(loop ? [section as string, loop] : path));
  }

  constructOf(id: string): string | undefined {
    const own = valueAt(this.template.data, ['Resources', id, 'Metadata', 'aws:cdk:path']);
    return typeof own === 'string' ? own : this.stack.app?.constructOf(id);
  }

  warn(path: FieldPath, message: string, hint: string): void {
    this.#pass.problems.add([this.problemAt(path, message, hint, warning)]);
  }

  /** Collects the problems of `work`, and then gives undefined. */
  report<T>(work: () => T, path: FieldPath = []): T | undefined {
    try {
      return located({ scope: this, path }, work);
    } catch (error) {
      this.#pass.problems.add(diagnosticsOf(error));
      return undefined;
    }
  }

  /** An input is missing. That stops a plan, but neither a check of the source nor a `destroy`, which can do without. */
  lacking(message: string, hint: string): Unknown {
    const { secrets } = this.request;
    if (secrets === 'required' && !this.account.obstacle) fail(message, hint);
    if (secrets === 'skipped') this.warn(['Parameters'], message, hint);
    return UNKNOWN;
  }

  /** A value of another stack is missing. Under an include, another include may be about to make it. */
  awaiting(message: string, hint: string): Unknown {
    if (this.request.parent === undefined || this.request.secrets !== 'required') return this.lacking(message, hint);
    this.root.obstacle ??= { reason: 'no-binding', detail: `${message}; apply again once it is there` };
    return UNKNOWN;
  }

  #once<T>(what: string, work: () => T): T {
    if (this.#underWay.has(what)) fail(`${what} depends on itself`, 'Remove one link of the cycle.');
    this.#underWay.add(what);
    try {
      return work();
    } finally {
      this.#underWay.delete(what);
    }
  }
}
