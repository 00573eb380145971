import type { View } from '../../capture/view.ts';
import { type Finding, stops } from '../../model/rule.ts';
import { type Scope, upholdRules } from '../../workflows/plan.ts';
import { findingsOfEdit } from '../../workflows/rules.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';

/** Prints what the rules find among the selected resources, and throws if that stops the command. */
export function enforceRules(
  invocation: Invocation,
  bench: Workbench,
  scope: Scope,
  shown: 'all' | 'errors' = 'all',
): Promise<void> {
  return upholdRules(bench, scope, (findings) =>
    report(invocation, shown === 'all' ? findings : findings.filter(stops)),
  );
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
