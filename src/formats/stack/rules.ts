import type { FieldPath } from '../../model/field-path.ts';
import type { LintSettings, Rule } from '../../model/rule.ts';
import { includedSources } from './includes.ts';
import type { Module } from './module.ts';
import { LINT, type Names, RULE } from './schema.ts';
import { someEnvironmentDeclares, visibleTargetNames } from './targets.ts';
import { listOf } from './written.ts';

/** The file's own rules, and those of its includes, each of which holds within its include alone. */
export async function rulesOf(module: Module): Promise<Rule[]> {
  const rules: Rule[] = [];
  // First, as a scope may name the targets that includes bring.
  const included = await includedSources(module);
  for (const id of Object.keys(module.file.section('rules'))) {
    const rule = await module.problems.attempt(() => ruleNamed(module, id));
    if (rule !== undefined) rules.push(rule);
  }
  for (const [id, source] of included) {
    for (const rule of source.rules ?? []) {
      rules.push({ ...rule, scope: { ...rule.scope, under: rule.scope.under ?? { scope: module.scope, id } } });
    }
  }
  return rules;
}

/** The file's own settings for the built-in rules, and then those of its includes. */
export async function lintSettingsOf(module: Module): Promise<LintSettings[]> {
  const { file, problems, scope } = module;
  const own = await problems.attempt(async (): Promise<LintSettings | undefined> => {
    if (!file.data.lint) return undefined;
    const entry = module.check(LINT, ['lint'], '"lint"', file.data.lint);
    const { enforce, severity } = await module.settle(LINT, ['lint'], entry, ['enforce', 'severity']);
    return { enforce, severities: severity ?? {}, locate: (rule) => file.locate(['lint', 'severity', rule]) };
  });
  const included = [...(await includedSources(module))].flatMap(([id, { lint = [] }]) =>
    lint.map((settings) => ({ ...settings, under: settings.under ?? { scope, id } })),
  );
  return own ? [own, ...included] : included;
}

async function ruleNamed(module: Module, id: string): Promise<Rule> {
  const path = ['rules', id];
  module.checkName('rules', id);
  const entry = module.check(RULE, path, `rule "${id}"`, module.file.at(path));
  const keys = await module.settle(RULE, path, entry, ['given', 'scope', 'severity', 'message', 'hint']);
  const { given, scope, severity = 'error', message, hint } = keys;
  const listed = (names: Names | undefined): readonly string[] | undefined =>
    names === undefined ? undefined : listOf(names);
  const targets = listed(scope?.targets);
  if (targets !== undefined) checkTargets(module, [...path, 'scope', 'targets'], targets);
  return {
    id,
    condition: entry.condition as string,
    given: given ?? undefined,
    scope: { types: listed(scope?.types), tags: listed(scope?.tags), targets },
    severity,
    message,
    hint,
    locate: () => module.file.locate(path),
  };
}

/** A misspelt target would put nothing in scope. */
function checkTargets(module: Module, path: FieldPath, targets: readonly string[]): void {
  const visible = visibleTargetNames(module);
  const unknown = targets.find((name) => !visible.has(name) && !someEnvironmentDeclares(module, name));
  if (unknown !== undefined) module.failUnknown('targets', 'target', unknown, () => visible, module.file.locate(path));
}
