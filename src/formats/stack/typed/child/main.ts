/** The child process: runs the user's program, and writes what it declared, as a stack file's data, to a pipe of its own. */
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import Module, { register } from 'node:module';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import type { Plain } from '../../../../model/value.ts';
import type { Collector, Failure, Frame, Outcome } from './messages.ts';

const OUTCOME = 4;
const DEEPEST = 100;
const MOST_FRAMES = 40;

/** No text of the user's can pass for a token. */
const MARK = `t${randomBytes(8).toString('hex')}trueupref`;
const TOKEN = new RegExp(`${MARK}(\\d+)z`, 'g');
const ALTERED_TOKEN = new RegExp(MARK.slice(0, 14), 'i');

const expressions: string[] = [];
const sections = new Map<string, Map<string, Plain>>();
const settings = new Map<string, Plain>([['version', 1]]);
const calls = new Map<string, readonly Frame[]>();
/** Those that have not come back in any declaration. */
const tokensOut = new Set<number>();
const state: { isBegun?: boolean; isDone?: boolean; refusal?: Error } = {};

/** A program that catches this goes on without a resource, which would then be deleted. So it is kept for the end. */
function refuse(message: string): never {
  const error = new Error(message);
  state.refusal ??= error;
  throw error;
}

function expressionAt(index: string): string {
  tokensOut.delete(Number(index));
  return expressions[Number(index)] ?? '';
}

const isUsers = (file: string): boolean => /^(?:file:|\/)/.test(file) && !file.includes('/node_modules/');

function callers(): Frame[] {
  // oxlint-disable-next-line typescript/unbound-method -- it is only put back
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: unknown) => sites, stackTraceLimit: MOST_FRAMES });
  Error.captureStackTrace(holder, callers);
  const sites = holder.stack ?? [];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return sites
    .filter((site) => isUsers(site.getFileName() ?? ''))
    .map((site) => [site.getFileName() ?? '', site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1]);
}

function literal(text: string): string {
  if (ALTERED_TOKEN.test(text))
    refuse('text that holds a reference was changed, though the reference has no value yet; use expression()');
  return text.replaceAll('${{', () => '$${{');
}

function template(text: string): string {
  if (!text.includes(MARK)) return literal(text);
  const parts = text.split(TOKEN);
  // One whole expression would keep its type.
  if (parts.length === 3 && parts[0] === '' && parts[2] === '')
    return `\${{ string(${expressionAt(parts[1] as string)}) }}`;
  const spelled = parts.map((part, index) => {
    if (index % 2 === 1) return `\${{ ${expressionAt(part)} }}`;
    // A `$` right before an expression would escape it.
    return index === parts.length - 1 ? literal(part) : literal(part).replace(/\$+$/, (run) => `\${{ '${run}' }}`);
  });
  return spelled.join('');
}

function written(value: unknown, path: readonly (string | number)[]): Plain {
  const reject = (what: string): never => refuse(`${path.slice(0, 12).join('.')} ${what}`);
  if (typeof value === 'string') return template(value);
  if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return value as Plain;
  if (typeof value !== 'object')
    return reject(
      `is ${typeof value === 'number' || value === undefined ? value : `a ${typeof value}`}, which is not data`,
    );
  if (path.length > DEEPEST) reject(`holds itself, or nests deeper than the limit of ${DEEPEST}`);
  if (Array.isArray(value)) return Array.from(value, (item, index) => written(item, [...path, index]));

  const [expression, name] = ['expression', 'name'].map((key): unknown =>
    Reflect.get(value, Symbol.for(`trueup.${key}`)),
  );
  if (typeof expression === 'string') return `\${{ ${expression} }}`;
  if (typeof name === 'string') {
    const isValue = path[0] === 'outputs' || path[2] === 'spec' || path[2] === 'overrides';
    return isValue ? reject(`is all of "${name}"; give one of its outputs`) : name;
  }
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (kind !== 'Object' && kind !== 'Module') reject(`is a ${kind}, which is not data`);
  const entries = Object.entries(value).filter(([, part]) => part !== undefined);
  if (entries.some(([key]) => key.includes(MARK))) reject('has a reference in a key, which must be plain text');
  return Object.fromEntries(entries.map(([key, part]) => [key, written(part, [...path, key])]));
}

const collector: Collector = {
  declare(path, value) {
    const [key, name] = path;
    if (state.isDone) refuse(`${path.join('.')} is declared after the program's last line; await what declares it`);
    if (name?.includes(MARK)) refuse('an id cannot hold a reference');
    const earlier = calls.get(path.join(' '));
    if (earlier !== undefined) {
      const [file = '', line] = earlier[0] ?? [];
      refuse(`${path.join('.')} is declared twice, first at ${decodeURI(file).replace(/.*\//, '')}:${line}`);
    }
    const entry = written(value, path);
    calls.set(path.join(' '), callers());
    // At once, as the program may go on to print the variable, and never reach its end.
    if (key === 'secrets') writeFileSync(OUTCOME, `${JSON.stringify(entry)}\n`);
    if (name === undefined) settings.set(key, entry);
    else sections.set(key, (sections.get(key) ?? new Map<string, Plain>()).set(name, entry));
  },
  begin() {
    state.isBegun = true;
  },
  refuse,
  token(expression) {
    tokensOut.add(expressions.length);
    return `${MARK}${expressions.push(expression) - 1}z`;
  },
  spelledOut: (text) => text.replace(TOKEN, (_, index: string) => expressionAt(index)),
};

function failureOf(thrown: unknown): Failure {
  if (!(thrown instanceof Error)) return { message: `the program threw ${inspect(thrown)}`, frames: [] };
  const places = (thrown.stack ?? '').matchAll(/(?:^|\(|at (?:async )?)((?:file:\/\/)?\/.+?):(\d+)(?::(\d+))?\)?$/gm);
  return {
    message: collector.spelledOut(thrown.name === 'Error' ? thrown.message : `${thrown.name}: ${thrown.message}`),
    isSyntax: thrown instanceof SyntaxError,
    frames: Array.from(places, ([, file = '', line, column = 1]): Frame => [file, Number(line), Number(column)]).filter(
      ([file]) => isUsers(file),
    ),
    unresolved: (thrown as Pick<Failure, 'unresolved'>).unresolved,
  };
}

function end(outcome: Outcome): void {
  writeFileSync(OUTCOME, JSON.stringify(outcome));
  process.exit();
}

/** `require` takes no notice of the hooks. */
function offerToCommonJs(library: unknown): void {
  const loader = Module as unknown as Record<string, (name: string, ...rest: unknown[]) => unknown>;
  const load = loader['_load'];
  loader['_load'] = (name, ...rest) => (name === 'trueup/stack' ? library : load?.call(Module, name, ...rest));
}

export async function run(hooks: string, entry: string): Promise<void> {
  // What `node -e` adds would be wrong in a module.
  for (const name of ['require', 'module', 'exports', '__dirname', '__filename'])
    Reflect.deleteProperty(globalThis, name);
  Reflect.set(globalThis, Symbol.for('trueup.collector'), collector);
  Error.stackTraceLimit = MOST_FRAMES;
  process.on('uncaughtException', (error) => end({ failure: failureOf(error) }));

  process.argv[1] = fileURLToPath(entry);
  const stop = (message: string): void => end({ failure: { message, frames: [] } });
  // What the program started and did not wait for may still fail.
  process.on('beforeExit', () => {
    if (state.refusal) end({ failure: failureOf(state.refusal) });
    if (!state.isDone) stop('the program waits for something that never happens');
    if (calls.size === 0 && !state.isBegun) stop('the program declares nothing; if that is meant, call stack({})');
    const named = Array.from(sections, ([key, entries]): [string, Plain] => [key, Object.fromEntries(entries)]);
    end({
      data: Object.fromEntries([...settings, ...named]),
      calls: Object.fromEntries(calls),
      hasLostTokens: tokensOut.size > 0,
    });
  });
  try {
    register(hooks);
    const library = 'trueup/stack';
    offerToCommonJs(await import(library));
    const exported = (await import(entry)) as { default?: unknown };
    state.isDone = true;
    if (typeof exported.default === 'function') stop('the program exports a function, which trueup does not call');
  } catch (error) {
    end({ failure: failureOf(error) });
  }
}
