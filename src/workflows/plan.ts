import type { Plan, PlanOptions } from '../engine/plan.ts';
import type { Selectors } from '../engine/selection.ts';
import { fail } from '../model/diagnostic.ts';
import { type Finding, stops } from '../model/rule.ts';
import { builtInFindingsIn, findingsIn } from './rules.ts';
import type { Workbench } from './workbench.ts';

type Choices = Pick<PlanOptions, 'destroy' | 'prefer' | 'allowDelete' | 'adopt' | 'retarget' | 'offline' | 'owned'>;

export type Scope = Pick<PlanOptions, 'selected' | 'destroy'>;

export function optionsOfPlan(bench: Workbench, selectors: Selectors, choices: Choices): Omit<PlanOptions, 'now'> {
  const { destroy, prefer, allowDelete, adopt, retarget, offline, owned } = choices;
  const selected = bench.select(selectors, destroy ? 'exactly' : 'with-dependencies');
  return { destroy, prefer, allowDelete, adopt, retarget, offline, owned, selected };
}

/** Compares each selected resource with the world as it is, for `drift` and `status`. */
export function planAsIs(
  bench: Workbench,
  selectors: Selectors,
  { baseline, retarget, owned }: Pick<Choices, 'retarget' | 'owned'> & { readonly baseline?: string | undefined },
): Promise<Plan> {
  return bench.planFrom(baseline, { asIs: true, retarget, owned, selected: bench.select(selectors, 'exactly') });
}

/** Tells what the rules find among the selected resources, and throws if that stops the run. */
export async function upholdRules(
  bench: Workbench,
  { selected, destroy }: Scope,
  tell: (findings: readonly Finding[]) => Promise<void> | void,
): Promise<void> {
  if (destroy) return;
  const inspection = { files: bench.request.context.files, selected, isEnforcing: true };
  const findings = [
    ...(await findingsIn(bench.stack, bench, selected)),
    ...(await builtInFindingsIn(bench.stack, bench, inspection)).findings,
  ];
  // An error rule that cannot tell yet is checked again before the write. For the others this is the only word.
  await tell(findings.filter((finding) => stops(finding) || finding.severity !== 'error'));
  if (findings.some(stops))
    fail('the source breaks its rules', 'Mend it, or leave those resources out with --exclude.');
}
