import type { Rule } from '../../model/rule.ts';
import { includedSources } from './includes.ts';
import type { Module } from './module.ts';
import { type Names, RULE } from './schema.ts';
import { listOf } from './written.ts';

/** The file's own rules, and those of its includes, each of which holds within its include alone. */
export async function rulesOf(module: Module): Promise<Rule[]> {
  const rules: Rule[] = [];
  for (const id of Object.keys(module.file.section('rules'))) {
    const rule = await module.problems.attempt(() => ruleNamed(module, id));
    if (rule !== undefined) rules.push(rule);
  }
  for (const [id, source] of await includedSources(module)) {
    for (const rule of source.rules ?? []) {
      rules.push({ ...rule, scope: { ...rule.scope, under: rule.scope.under ?? { scope: module.scope, id } } });
    }
  }
  return rules;
}

async function ruleNamed(module: Module, id: string): Promise<Rule> {
  const path = ['rules', id];
  module.checkName('rules', id);
  const entry = module.check(RULE, path, `rule "${id}"`, module.file.at(path));
  const keys = await module.settle(RULE, path, entry, ['scope', 'severity', 'message', 'hint']);
  const { scope, severity = 'error', message, hint } = keys;
  const listed = (names: Names | undefined): readonly string[] | undefined =>
    names === undefined ? undefined : listOf(names);
  return {
    id,
    condition: entry.condition as string,
    scope: { types: listed(scope?.types), tags: listed(scope?.tags), targets: listed(scope?.targets) },
    severity,
    message,
    hint,
    locate: () => module.file.locate(path),
  };
}
