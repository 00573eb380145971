import { resolve } from 'node:path';
import type { Context } from '../../model/context.ts';
import { messageOf, problem } from '../../model/diagnostic.ts';
import { isMap, member, Secret, UNKNOWN } from '../../model/value.ts';
import { CONFINED_HINT, isStateKey, notAllowed } from '../../support/confinement.ts';
import { Unavailable } from '../../support/expressions/namespace.ts';
import { placeOf, Problems } from '../../support/problems.ts';
import { runProgram } from '../../support/process.ts';
import { bareValue } from '../../support/source-files.ts';
import type { Module } from './module.ts';
import { SECRET, type SecretKeys } from './schema.ts';

/** Why a secret cannot be had. */
interface Lack {
  readonly reason: string;
  readonly hint: string;
}

const KEYS = ['env', 'file', 'command', 'age', 'sops', 'key'] as const;

export function secretNames(module: Module): string[] {
  return Object.keys(module.file.section('secrets'));
}

export async function secretValue(module: Module, name: string): Promise<Secret> {
  if (!module.file.has('secrets', name)) module.failUnknown('secrets', 'secret', name, () => secretNames(module));
  const fetched = await fetchOnce(module, name);
  if (fetched instanceof Secret) return fetched;
  const message = module.request.context.secrets.scrub(`secret "${name}" is not available: ${fetched.reason}`);
  throw new Unavailable(name, problem(message, fetched.hint, module.file.locate(['secrets', name])));
}

/** Fetches even those that nothing uses, so that they are recognised wherever they turn up. */
export async function fetchSecrets(module: Module): Promise<void> {
  for (const name of secretNames(module)) await module.problems.attempt(() => fetchOnce(module, name));
}

/** One that is not to be had is only a warning while the file gets by without any, as behind `has()`. */
export async function noteSecrets(module: Module): Promise<void> {
  const { noteNeed, secrets: mode } = module.request;
  if (noteNeed === undefined || mode !== 'required') return;
  const origins = new Map(secretNames(module).map((name) => [name, module.file.locate(['secrets', name])]));
  const faulty = new Set(module.problems.all.map(placeOf));
  const isStopped = [...origins.values()].some((origin) => faulty.has(placeOf({ origin })));
  for (const [name, origin] of origins) {
    const fetched = await new Problems().attempt(() => fetchOnce(module, name));
    if (fetched === undefined) continue;
    const need = { kind: 'secret', name: [...module.scope, name].join('/'), origin } as const;
    if (fetched instanceof Secret) noteNeed({ ...need, status: 'ok', detail: whereFrom(await sourceOf(module, name)) });
    else noteNeed({ ...need, status: isStopped ? 'missing' : 'warning', detail: fetched.reason, hint: fetched.hint });
  }
}

/** A command is not quoted, as its arguments may be secret too. */
function whereFrom({ env, file, age, sops }: SecretKeys): string {
  return `from ${env ?? file ?? age ?? sops ?? 'its command'}`;
}

function fetchOnce(module: Module, name: string): Promise<Secret | Lack> {
  const { context, secrets: mode } = module.request;
  return module.once('secrets', name, async () => {
    const source = { key: name, ...(await sourceOf(module, name)) };
    if (mode === 'skipped') return new Secret(UNKNOWN);
    const { folder } = module.file;
    const key = JSON.stringify(['secret', folder, { ...source, key: source.sops && source.key }]);
    const fetched = await context.once(key, () => fetchFrom(source, folder, context));
    if (typeof fetched !== 'string') return mode === 'optional' ? new Secret(UNKNOWN) : fetched;
    context.secrets.add(fetched);
    return new Secret(fetched);
  });
}

function sourceOf(module: Module, name: string): Promise<SecretKeys> {
  const path = ['secrets', name];
  const written = module.file.at(path);
  const choices = 'Give exactly one of "env", "file", "command", "age" and "sops".';
  if (!isMap(written)) module.fail(path, `secret "${name}" must say where its value comes from`, choices);

  const entry = module.check(SECRET, path, `secret "${name}"`, written);
  const { key, ...sources } = entry;
  if (Object.keys(sources).length !== 1) module.fail(path, `secret "${name}" must have one source`, choices);
  if (key !== undefined && !('sops' in sources)) module.fail([...path, 'key'], '"key" goes with "sops"', 'Remove it.');
  return module.settle(SECRET, path, entry, KEYS);
}

async function fetchFrom(source: SecretKeys, folder: string, context: Context): Promise<string | Lack> {
  const { env, file, command, age, sops } = source;
  if (age !== undefined || sops !== undefined) return decrypt(source, folder, context);
  if (context.confinement && (command !== undefined || isStateKey(env ?? ''))) {
    const deed = command === undefined ? "read the state's key" : 'run its command';
    return { reason: notAllowed(deed), hint: CONFINED_HINT };
  }
  if (env !== undefined) {
    const value = member(context.env, env);
    return value || { reason: `${env} is ${value === undefined ? 'not set' : 'empty'}`, hint: `Set ${env}.` };
  }
  const hint = file === undefined ? 'Check that the command prints it.' : 'Check that the file holds it.';
  try {
    const text = await (file === undefined
      ? outputOf(command ?? '', folder, context)
      : context.files.text(resolve(folder, file)));
    return bareValue(text) || { reason: 'it is empty', hint };
  } catch (error) {
    return { reason: messageOf(error), hint };
  }
}

async function decrypt({ age, sops, key = '' }: SecretKeys, folder: string, context: Context): Promise<string | Lack> {
  const { readAgeSecret, readSopsSecret, Undecryptable } = await import('../../support/sops/secret-files.ts');
  const name = age ?? sops ?? '';
  const path = resolve(folder, name);
  const hint = 'Check that the file holds it.';
  try {
    if (age !== undefined)
      return (await readAgeSecret(path, context)).replace(/\r?\n$/, '') || { reason: 'it is empty', hint };
    return (await readSopsSecret(path, key, context)) || { reason: `${name} has no text under "${key}"`, hint };
  } catch (error) {
    if (error instanceof Undecryptable) return { reason: `cannot decrypt ${name}: ${error.message}`, hint: error.hint };
    return { reason: messageOf(error), hint };
  }
}

/** The command keeps the terminal's input, so that it can ask for a passphrase. */
async function outputOf(command: string, cwd: string, context: Context): Promise<string> {
  const input = context.isUnattended ? 'ignore' : 'inherit';
  const ran = await runProgram(context, 'sh', ['-c', command], { cwd, stdio: [input, 'pipe', 'pipe'] });
  if (ran.status === 0) return ran.stdout.toString();
  const ending = ran.status === null ? 'was ended by a signal' : `exited with status ${ran.status}`;
  throw new Error([`its command ${ending}`, ran.stderr.trim()].filter(Boolean).join(': '));
}
