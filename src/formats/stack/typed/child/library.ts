/** `trueup/stack` as it runs. Its public types are in `../types`. It imports no code, as it is sent to the child as text. */
import type { Collector } from './messages.ts';

type Fields = Readonly<Record<string, unknown>>;

/** These are not under `k8s.io`, or not directly. */
const API_GROUPS = new Map([
  ['core', ''],
  ['apps', 'apps/'],
  ['autoscaling', 'autoscaling/'],
  ['batch', 'batch/'],
  ['policy', 'policy/'],
  ['rbac', 'rbac.authorization.k8s.io/'],
  ['flowcontrol', 'flowcontrol.apiserver.k8s.io/'],
]);

function collector(): Collector {
  const found = Reflect.get(globalThis, Symbol.for('trueup.collector')) as Collector | undefined;
  if (found === undefined) throw new Error('a stack is run by trueup, as in "trueup plan -f FILE"');
  return found;
}

function refuse(message: string): never {
  return collector().refuse(message);
}

function step(key: string | number): string {
  return typeof key === 'string' && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

class Reference {
  readonly #expression: string;

  constructor(expression: string) {
    this.#expression = expression;
  }

  get [Symbol.for('trueup.expression')](): string {
    return this.#expression;
  }

  at(key: string | number): Reference {
    return new Reference(this.#expression + step(key));
  }

  toString(): string {
    return collector().token(this.#expression);
  }

  toJSON(): string {
    return this.toString();
  }

  [Symbol.toPrimitive](hint: string): string {
    if (hint !== 'number') return this.toString();
    return refuse(`${this.#expression} has no value while the program runs; compute with it in expression()`);
  }
}

/** Has every name, so that a slip gets the same message as in YAML. */
function anyName(get: (name: string) => unknown, target: object = {}): object {
  return new Proxy(target, { get: (_, name) => (typeof name === 'symbol' || name === 'then' ? undefined : get(name)) });
}

/** A target, a resource or an include. Where a name is expected, it stands for its own. */
class Handle {
  readonly #name: string;

  constructor(name: string) {
    this.#name = name;
  }

  get [Symbol.for('trueup.name')](): string {
    return this.#name;
  }

  toString(): string {
    return this.#name;
  }
}

class Declared extends Handle {
  readonly #section: string;
  readonly #id: string;
  readonly #key: string | number | undefined;
  readonly #on: string;

  constructor(section: string, id: string, key?: string | number, on = '') {
    super(`${id}${key === undefined ? '' : `[${key}]`}${on}`);
    this.#section = section;
    this.#id = id;
    this.#key = key;
    this.#on = on;
  }

  get outputs(): object {
    const whole = new Reference(this.#section).at(this.#id + this.#on);
    const outputs = (this.#key === undefined ? whole : whole.at(this.#key)).at('outputs');
    return anyName((name) => outputs.at(name));
  }

  item(key: string | number): Declared {
    return new Declared(this.#section, this.#id, key, this.#on);
  }

  on(target: Handle | string): Declared {
    return new Declared(this.#section, this.#id, this.#key, `@${target.toString()}`);
  }
}

function fieldsOf(value: unknown, what: string): Fields {
  const isMap = typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
  if (!isMap) refuse(`${what} must be a plain object`);
  return value as Fields;
}

function declareEach<T>(section: string, entries: unknown, handleOf: (name: string) => T): Record<string, T> {
  const given = Object.entries(fieldsOf(entries, `the argument of ${section}()`));
  for (const [name, entry] of given) collector().declare([section, name], entry ?? null);
  return Object.fromEntries(given.map(([name]) => [name, handleOf(name)]));
}

function declare(section: string, id: unknown, entry: Fields): Declared {
  if (typeof id !== 'string') refuse('the id must be text, and comes before the other arguments');
  collector().declare([section, id], entry);
  return new Declared(section, id);
}

export function resource(type: string, id: string, spec: unknown = {}, options: unknown = {}): object {
  const keys = fieldsOf(options, 'the options');
  const misplaced = ['type', 'spec'].find((key) => key in keys);
  if (misplaced !== undefined) refuse(`"${misplaced}" is not an option`);
  return declare('resources', id, { type, ...keys, spec });
}

export function include(id: string, entry: unknown): object {
  return declare('include', id, fieldsOf(entry, `include "${id}"`));
}

export function params(defaults: unknown): object {
  return declareEach('params', defaults, (name) => new Reference('params').at(name));
}

export function secrets(sources: unknown): object {
  return declareEach('secrets', sources, (name) => new Reference('secrets').at(name));
}

export function targets(settings: unknown): object {
  return declareEach('targets', settings, (name) => new Handle(name));
}

export function outputs(values: unknown): void {
  declareEach('outputs', values, () => undefined);
}

export function stack(settings: unknown): void {
  collector().begin();
  for (const [key, value] of Object.entries(fieldsOf(settings, 'the argument of stack()'))) {
    if (['params', 'secrets', 'targets', 'outputs', 'include', 'resources'].includes(key))
      refuse(`"${key}" is not a setting of stack(), as it has functions of its own`);
    if (value !== undefined) collector().declare([key], value);
  }
}

export function expression(cel: string): object {
  return new Reference(`(${collector().spelledOut(cel)})`);
}

export const each: object = { key: new Reference('each.key'), value: new Reference('each.value') };

function constructorOf(type: string): (id: string, spec: unknown, options: unknown) => object {
  return (id, spec, options) => resource(type, id, spec, options);
}

const platform = (name: string): object => anyName((type) => constructorOf(`${name}.${type}`));

export const host: object = platform('host');
export const github: object = platform('github');
export const cpln: object = platform('cpln');
export const terraform: object = platform('terraform');
export const aws: object = anyName((service) => anyName((type) => constructorOf(`AWS::${service}::${type}`)));

function kindsIn(apiVersion: string): object {
  return anyName(
    (kind) => (id: string, manifest: unknown, options: unknown) =>
      resource('kubernetes.object', id, { apiVersion, kind, ...fieldsOf(manifest, 'the manifest') }, options),
  );
}

/** A name is a type, as in `kubernetes.object()`, or a group, as in `kubernetes.apps.v1.Deployment()`. */
export const kubernetes: object = anyName((name) =>
  anyName(
    (version) => kindsIn((API_GROUPS.get(name) ?? `${name}.k8s.io/`) + version),
    constructorOf(`kubernetes.${name}`),
  ),
);
