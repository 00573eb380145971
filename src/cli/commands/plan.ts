import { resolve } from 'node:path';
import { isWork, type Plan, type PlanOptions } from '../../engine/plan.ts';
import { fail, problem } from '../../model/diagnostic.ts';
import { driftText } from '../../report/drift-text.ts';
import { driftDocument, FORMAT_VERSION, planDocument } from '../../report/plan-document.ts';
import { planText } from '../../report/plan-text.ts';
import { statusRows, statusText } from '../../report/status.ts';
import { shellWord } from '../../support/shell-words.ts';
import { realPath } from '../../support/source-files.ts';
import { optionsOfPlan, planAsIs } from '../../workflows/plan.ts';
import { runHooksOfDrift } from '../../workflows/run-hooks.ts';
import { Workbench } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';
import { whileBusy } from '../progress.ts';
import { enforceRules } from './rules.ts';

/** The options that flags give to every command that plans. */
export function planOptions(
  { flags, selectors }: Invocation,
  bench: Workbench,
  destroy: boolean | undefined = flags.destroy,
): Omit<PlanOptions, 'now'> {
  return optionsOfPlan(bench, selectors, { ...flags, destroy });
}

export function reading({ terminal }: Invocation, planning: Promise<Plan>): Promise<Plan> {
  return whileBusy(terminal, 'Reading the targets', planning);
}

export function plan(invocation: Invocation): Promise<number> {
  const { flags, terminal, context } = invocation;
  return Workbench.with(
    invocation.request,
    invocation.opening(undefined, flags.destroy ? 'optional' : 'required'),
    async (bench) => {
      const options = planOptions(invocation, bench);
      await enforceRules(invocation, bench, options);
      const planning =
        flags.out === undefined ? bench.planFrom(flags.baseline, options) : planInto(flags.out, bench, options);
      const planned = await reading(invocation, planning);
      const document = planDocument(planned, flags.env, bench.keys);
      invocation.result(document, () =>
        planText(document, terminal.paint, context.cwd, (command) => invocation.suggest(command)),
      );
      if (flags.out !== undefined)
        terminal.note([`Saved. ${invocation.suggest(`apply ${shellWord(flags.out)}`, {})} carries it out.`]);
      if (document.summary.blocked > 0) return 1;
      return flags.detailedExitcode && planned.changes.some(isWork) ? 2 : 0;
    },
  );
}

async function planInto(file: string, bench: Workbench, options: Omit<PlanOptions, 'now'>): Promise<Plan> {
  const path = resolve(bench.request.context.cwd, file);
  if (realPath(path) === realPath(bench.location.path))
    fail(`--out ${file} would overwrite the stack file`, 'Give --out another path.');
  const { savePlan } = await import('../../workflows/saved-plan.ts');
  return savePlan(bench, options, path);
}

function observe(invocation: Invocation, bench: Workbench): Promise<Plan> {
  return reading(invocation, planAsIs(bench, invocation.selectors, invocation.flags));
}

/** "No drift" alone would reassure somebody who has the wrong state or environment. */
function isUnapplied({ changes }: Plan): boolean {
  return changes.every(({ record }) => record === undefined) && changes.some(({ reason }) => reason === 'new');
}

export function drift(invocation: Invocation): Promise<number> {
  return Workbench.with(invocation.request, invocation.opening(), async (bench) => {
    const observed = await observe(invocation, bench);
    const document = driftDocument(observed, invocation.flags.env, bench.keys);
    invocation.result(document, () =>
      driftText(document, invocation.terminal.paint, (command) => invocation.suggest(command)),
    );
    if (document.changes.length === 0 && isUnapplied(observed))
      invocation.terminal.note([
        `This state has no record of an apply. ${invocation.suggest('plan')} shows what is missing.`,
      ]);
    await runHooksOfDrift(bench, observed.changes, invocation.listener);
    const { changes } = document;
    return (changes.some((change) => change.unobserved) ? 1 : 0) + (changes.some((change) => change.drift) ? 2 : 0);
  });
}

export function status(invocation: Invocation): Promise<number> {
  const { terminal, context } = invocation;
  return Workbench.with(invocation.request, invocation.opening(), async (bench) => {
    const heldUntil = (address: string): string | undefined =>
      bench.ledger.state.activeHold(address, context.now())?.until;
    const resources = statusRows(await observe(invocation, bench), heldUntil, bench.keys);
    invocation.result({ formatVersion: FORMAT_VERSION, resources }, () => statusText(resources, terminal.paint));
    const unread = resources.flatMap(({ address, detail }) =>
      detail === undefined ? [] : [problem(`${address}: ${detail}`)],
    );
    terminal.report(unread);
    return unread.length > 0 ? 1 : 0;
  });
}
