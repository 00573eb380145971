import { isError } from '../../model/diagnostic.ts';
import { shownDiagnostics } from '../../report/diagnostics.ts';
import { needCounts, needsText, shownNeeds } from '../../report/needs.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { count } from '../../report/text.ts';
import { examine } from '../../workflows/doctor/examine.ts';
import type { Invocation } from '../invocation.ts';

export async function doctor(invocation: Invocation): Promise<number> {
  const { flags, terminal, context } = invocation;
  const examined = await examine(invocation.request, invocation.opening());
  const needs = shownNeeds(examined.needs, context.secrets);
  const diagnostics = shownDiagnostics(examined.diagnostics, context.secrets);
  const [summary, errors] = [needCounts(needs), diagnostics.filter(isError).length];
  const complete = examined.isComplete;
  const ready = complete && summary.missing + errors === 0;
  const tally = [
    `${summary.ok} ok`,
    summary.missing > 0 && `${summary.missing} missing`,
    summary.warning > 0 && count(summary.warning, 'warning'),
    summary.unchecked > 0 && `${summary.unchecked} unchecked`,
    errors > 0 && `${count(errors, 'error')} in the source`,
  ];
  if (!flags.json) terminal.report(diagnostics);
  invocation.result({ formatVersion: FORMAT_VERSION, ready, complete, summary, needs, diagnostics }, () => [
    ...needsText(needs, terminal.paint, context.cwd),
    `${ready ? terminal.paint('green', 'Ready') : terminal.paint('red', 'Not ready')}: ${tally.filter(Boolean).join(', ')}.`,
    ...(complete ? [] : ['Part of the source did not load, and may need more.']),
  ]);
  return ready ? 0 : 1;
}
