import { fieldLines } from '../../report/field-text.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { show, showText } from '../../report/shown.ts';
import { indent, type Paint, printable, table, timeText } from '../../report/text.ts';
import type { RunRecord } from '../../state/entries.ts';
import { readRun } from '../../state/history.ts';
import type { Ledger } from '../../state/ledger.ts';
import type { Invocation } from '../invocation.ts';
import { withState } from './with-state.ts';

export function history(invocation: Invocation, run?: string): Promise<number> {
  return withState(invocation, undefined, async (ledger) => {
    if (run === undefined) listRuns(invocation, ledger);
    else await showRun(invocation, ledger, run);
    return 0;
  });
}

function listRuns(invocation: Invocation, { state }: Ledger): void {
  const runs = [...state.runs.values()].toSorted((a, b) => b.id - a.id);
  invocation.result({ formatVersion: FORMAT_VERSION, runs }, () =>
    runs.length === 0 ? ['No run has changed anything yet.'] : runTable(runs, invocation.terminal.paint),
  );
}

function runTable(runs: readonly RunRecord[], paint: Paint): string[] {
  const rows = runs.map(({ id, startedAt, command, by, outcome, counts, overwritten }) => {
    const changes = Object.entries(counts).map(([action, amount]) => `${amount} ${action}`);
    return [
      String(id),
      timeText(startedAt),
      command,
      by,
      outcome,
      changes.join(', ') || '-',
      overwritten === 0 ? '-' : String(overwritten),
    ];
  });
  return table(['RUN', 'STARTED', 'COMMAND', 'BY', 'OUTCOME', 'CHANGES', 'LIVE VALUES KEPT'], rows, paint);
}

async function showRun(invocation: Invocation, ledger: Ledger, name: string): Promise<void> {
  const { secrets } = invocation.context;
  const { paint } = invocation.terminal;
  const details = await readRun(ledger, name);
  const changes = details.changes.map((change) => ({ ...change, detail: showText(change.detail ?? '', secrets) }));
  const overwritten = details.overwritten.map(({ address, path, value }) => ({
    address,
    path,
    value: show(value, path, secrets),
  }));
  const kept = overwritten.flatMap(({ address, path, value }) => [
    '',
    `${paint('bold', printable(address))} had, live:`,
    ...indent(fieldLines(path, null, value, '', paint), 4),
  ]);
  invocation.result({ formatVersion: FORMAT_VERSION, run: details.run, changes, overwritten }, () => [
    ...runTable([details.run], paint),
    '',
    ...table(
      ['ADDRESS', 'ACTION', 'RESULT', 'DETAIL'],
      changes.map(({ address, action, result, detail }) => [address, action, result, detail.split('\n', 1).join()]),
      paint,
    ),
    ...kept,
    ...(kept.length > 0
      ? ['', `\`trueup capture --from-history ${details.run.id}\` writes these values into the source.`]
      : []),
  ]);
}
