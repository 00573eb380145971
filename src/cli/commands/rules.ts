import type { View } from '../../capture/view.ts';
import type { PlanOptions } from '../../engine/plan.ts';
import { fail } from '../../model/diagnostic.ts';
import { type Finding, stops } from '../../model/rule.ts';
import { builtInFindingsIn, findingsIn, findingsOfEdit } from '../../workflows/rules.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';

type Scope = Pick<PlanOptions, 'selected' | 'destroy'>;

/** Prints what the rules find among the selected resources, and throws if that stops the command. */
export async function enforceRules(
  invocation: Invocation,
  bench: Workbench,
  { selected, destroy }: Scope,
  shown: 'all' | 'errors' = 'all',
): Promise<void> {
  if (destroy) return;
  const inspection = { files: bench.request.context.files, selected, isEnforcing: true };
  const findings = [
    ...(await findingsIn(bench.stack, bench, selected)),
    ...(await builtInFindingsIn(bench.stack, bench, inspection)).findings,
  ];
  // An error rule that cannot tell yet is checked again before the write. For the others this is the only word.
  const isNews = (finding: Finding): boolean => stops(finding) || (shown === 'all' && finding.severity !== 'error');
  await report(invocation, findings.filter(isNews));
  if (findings.some(stops))
    fail('the source breaks its rules', 'Mend it, or leave those resources out with --exclude.');
}

/** The edit is still made: it says what is live. */
export async function warnOfEdit(
  invocation: Invocation,
  bench: Workbench,
  views: readonly [View, View] | undefined,
): Promise<void> {
  const findings = views === undefined ? [] : await findingsOfEdit(views, bench);
  if (findings.length === 0) return;
  const { terminal } = invocation;
  const sequel = findings.some(stops) ? ', and plan and apply stop until that is mended' : '';
  terminal.note([`${terminal.paintNote('yellow', 'warning')}: with these edits the source breaks its rules${sequel}:`]);
  await report(invocation, findings);
}

async function report({ terminal, context }: Invocation, findings: readonly Finding[]): Promise<void> {
  if (findings.length === 0) return;
  const { findingsText, shownFindings } = await import('../../report/findings.ts');
  terminal.note(findingsText(shownFindings(findings, context.secrets), terminal.paintNote, context.cwd));
}
