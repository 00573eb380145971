import { resolve } from 'node:path';
import { isError } from '../../model/diagnostic.ts';
import { stops } from '../../model/rule.ts';
import { shownDiagnostics } from '../../report/diagnostics.ts';
import { findingCounts, findingsText, findingTally, shownFindings } from '../../report/findings.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { count } from '../../report/text.ts';
import { homeOf } from '../../support/home.ts';
import { lintSource } from '../../workflows/lint.ts';
import type { Invocation } from '../invocation.ts';

export async function lint(invocation: Invocation): Promise<number> {
  const { flags, terminal, context, request, selectors } = invocation;
  const linted = await lintSource(request, selectors, 'all');
  const { rules, builtIn, environments } = linted;
  const valid = !linted.diagnostics.some(isError);
  const findings = shownFindings(linted.findings, context.secrets);
  const diagnostics = shownDiagnostics(linted.diagnostics, context.secrets);
  const passed = valid && !findings.some(stops);
  if (flags.sarif) {
    const { sarifOf } = await import('../../report/sarif.ts');
    const entry = resolve(context.cwd, request.file ?? 'trueup.yaml');
    terminal.printJson(sarifOf({ builtIn, findings, diagnostics, entry }, homeOf(context.cwd, context.cwd)));
    return passed ? 0 : 1;
  }
  const isOwnAlone = rules > 0 && findings.every(({ rule }) => !rule.includes('/'));
  const checked = [rules > 0 && count(rules, 'rule'), !isOwnAlone && count(builtIn.length, 'built-in rule')];
  const also = environments.length > 0 ? `, also in ${count(environments.length, 'environment')}` : '';
  const ending = `Checked ${checked.filter(Boolean).join(' and ')}${also}: ${findingTally(findings)}.`;
  if (!flags.json) terminal.report(linted.diagnostics);
  const summary = findingCounts(findings);
  invocation.result(
    {
      formatVersion: FORMAT_VERSION,
      passed,
      valid,
      rules,
      builtInRules: builtIn.length,
      environments,
      summary,
      findings,
      diagnostics,
    },
    () => [
      ...findingsText(findings, terminal.paint, context.cwd),
      ...(valid ? [terminal.paint(passed ? 'bold' : 'red', ending)] : []),
    ],
  );
  return passed ? 0 : 1;
}
