import { type Diagnostic, didYouMean, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { isMap, mapValues, type PlainMap } from '../../model/value.ts';
import { suggest } from '../../support/expressions/namespace.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import type { Module } from './module.ts';
import { ENVIRONMENT, OUTLINE, STACK_VERSION } from './schema.ts';
import { stateIn } from './state.ts';
import { without } from './written.ts';

/** Checks the top level of the file. Returns false if a part of the file may have gone unread. */
export async function checkOutline(module: Module): Promise<boolean> {
  const { file, problems } = module;
  const free = Object.keys(file.data).filter((key) => key.startsWith('x-'));
  // The entries of a section are checked one by one, later.
  const outline = mapValues(without(file.data, free), (value) => (isMap(value) ? {} : value));
  // "1" and 1.0 are read as text.
  if (typeof outline.version === 'string') outline.version = Number(outline.version) || outline.version;
  const found = schemaProblems(OUTLINE.schema, outline, 'the stack file');

  problems.add(file.diagnostics);
  for (const { path, message, hint } of found) {
    const key = typeof path[0] === 'string' ? path[0] : '';
    const versionHint = key === 'version' ? `Write "version: ${STACK_VERSION}".` : undefined;
    problems.add([problem(message, versionHint ?? hint, file.locate(path))]);
    module.damaged.add(sectionMeantBy(key));
  }
  await problems.attempt(() => stateIn(file));
  await checkEnvironments(module);
  return found.length === 0 && file.diagnostics.length === 0;
}

function sectionMeantBy(key: string): string {
  const sections = Object.keys(OUTLINE.schema.shape);
  const suggestion = didYouMean(key, sections);
  return sections.find((section) => suggestion?.includes(`"${section}"`)) ?? key;
}

/** All environments are checked, so that a slip in one shows before the day it is used. */
async function checkEnvironments(module: Module): Promise<void> {
  const { file, problems, request } = module;
  const environments = file.section('environments');
  const damage = (): void => void module.damaged.add('params').add('targets');

  for (const [name, written] of Object.entries(environments)) {
    const path = ['environments', name];
    await problems.attempt(() => module.checkName('environments', name));
    const entry = await problems.attempt(() => module.check(ENVIRONMENT, path, `environment "${name}"`, written ?? {}));
    if (entry === undefined && name === request.environment) damage();
    problems.add(undeclaredParams(module, [...path, 'params']));
  }

  // A module takes part in the environments that it knows, and is the same in all others.
  if (request.environment === undefined || request.parent || file.has('environments', request.environment)) return;
  damage();
  await problems.attempt(() => {
    const origin = file.locate(['environments']);
    module.failUnknown(
      'environments',
      'environment',
      request.environment ?? '',
      () => Object.keys(environments),
      origin,
    );
  });
}

function undeclaredParams(module: Module, path: FieldPath): Diagnostic[] {
  const { file } = module;
  if (module.damaged.has('params')) return [];
  const declared: PlainMap = file.section('params');
  return Object.keys(file.section(...path))
    .filter((name) => !Object.hasOwn(declared, name))
    .map((name) => {
      const hint = suggest(name, Object.keys(declared), 'Declare it under the top-level "params".');
      return problem(`there is no param "${name}"`, hint, file.locate([...path, name]));
    });
}
