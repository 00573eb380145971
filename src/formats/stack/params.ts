import { fail, isError, type Origin } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { LIMITS } from '../../model/limits.ts';
import { contains, isList, isMap, member, type Plain, type Value } from '../../model/value.ts';
import { abandon, Problems } from '../../support/problems.ts';
import { readYaml } from '../../support/yaml/read.ts';
import type { Module } from './module.ts';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

export function paramNames(module: Module): string[] {
  return Object.keys(module.file.section('params'));
}

/** Where the chosen environment would set a param, if the file has that environment. */
export function environmentParamPath({ file, request }: Module, name: string): FieldPath | undefined {
  const { environment } = request;
  if (environment === undefined || !file.has('environments', environment)) return undefined;
  return ['environments', environment, 'params', name];
}

/** Where the file gives a param its value: in the chosen environment, or else at its declaration. */
export function paramPath(module: Module, name: string): FieldPath {
  const path = environmentParamPath(module, name);
  return path !== undefined && module.file.at(path) !== undefined ? path : ['params', name];
}

export function paramValue(module: Module, name: string): Promise<Value> {
  if (!module.file.has('params', name)) module.failUnknown('params', 'param', name, () => paramNames(module));
  return module.once('params', name, async () => {
    const given = member(module.request.params, name);
    if (typeof given === 'string' && module.request.parent === undefined) return fromCommandLine(module, name, given);
    if (given !== undefined && given !== null) return given;
    const path = paramPath(module, name);
    const value = await module.evaluate(path, module.file.at(path) ?? failNotGiven(module, name));
    refuseOversize(module, path, value);
    return value;
  });
}

/** Params that repeat one another multiply as aliases do. */
function refuseOversize(module: Module, path: FieldPath, value: Value): void {
  let count = 0;
  if (!contains(value, () => ++count > LIMITS.aliasedValues)) return;
  module.fail(path, `the param holds more than the limit of ${LIMITS.aliasedValues} values`, 'Make it smaller.');
}

/** Reports the params that are broken, missing, or given without being declared. */
export async function checkParams(module: Module): Promise<void> {
  const declared = paramNames(module);
  for (const name of Object.keys(module.request.params).filter((given) => !declared.includes(given))) {
    await module.problems.attempt(() =>
      module.failUnknown('params', 'param', name, () => declared, whereGiven(module, name)),
    );
  }
  for (const name of declared) await module.problems.attempt(() => paramValue(module, name));
}

function whereGiven(module: Module, name: string): Origin {
  return module.includer?.locateParam(name) ?? module.file.locate(['params', name]);
}

function failNotGiven(module: Module, name: string): never {
  const { file, request } = module;
  // A param that is given under a wrong name is the likely cause, and is reported.
  const environment = file.section('environments', request.environment ?? '', 'params');
  const given = [...Object.keys(request.params), ...Object.keys(environment)];
  if (module.damaged.has('params') || given.some((other) => !file.has('params', other))) abandon();
  const hint = request.parent
    ? 'Set it under "params" in the include entry.'
    : `Pass --param ${name}=VALUE, or set it in an environment.`;
  return fail(`param "${name}" must be given`, hint, whereGiven(module, name));
}

/** A shell has only text, so the declared value says what kind of value was meant. */
async function fromCommandLine(module: Module, name: string, typed: string): Promise<Plain> {
  const path = paramPath(module, name);
  // The declared value is not in use, so its problems do not count.
  const declared = await new Problems().attempt(() => module.evaluate(path, module.file.at(path) ?? null));
  const refuse = (kind: string, example: string): never =>
    module.fail(path, `--param ${name} must be ${kind}, as its default is`, `Write it like --param ${example}.`);

  if (typeof declared === 'number') {
    return DECIMAL.test(typed) && Number.isFinite(Number(typed)) ? Number(typed) : refuse('a number', `${name}=8080`);
  }
  if (typeof declared === 'boolean') {
    return typed === 'true' || typed === 'false' ? typed === 'true' : refuse('true or false', `${name}=true`);
  }
  if (!isList(declared) && !isMap(declared)) return typed;
  const { documents, diagnostics } = readYaml(module.file.path, typed);
  const parsed = documents.length === 1 && !diagnostics.some(isError) ? documents[0] : undefined;
  if (isList(declared)) return isList(parsed) ? parsed : refuse('a list', `'${name}=[a, b]'`);
  return isMap(parsed) ? parsed : refuse('a map', `'${name}={key: value}'`);
}
