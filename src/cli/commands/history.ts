import { candidatesOf, hasSelectors } from '../../engine/selection.ts';
import { runDocument, runsText, runText } from '../../report/history.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { type RunDetails, readRun } from '../../state/history.ts';
import type { Ledger } from '../../state/ledger.ts';
import type { Invocation } from '../invocation.ts';
import { bareCandidates, choose } from './choose.ts';
import { withState } from './with-state.ts';

export function history(invocation: Invocation, run?: string): Promise<number> {
  return withState(invocation, undefined, async (ledger) => {
    if (run === undefined) await listRuns(invocation, ledger);
    else await showRun(invocation, ledger, run);
    return 0;
  });
}

async function listRuns(invocation: Invocation, ledger: Ledger): Promise<void> {
  let runs = [...ledger.state.runs.values()].toSorted((a, b) => b.id - a.id);
  if (hasSelectors(invocation.selectors)) {
    const all = await Promise.all(runs.map(({ id }) => readRun(ledger, String(id))));
    runs = narrowed(invocation, ledger, all).flatMap(({ run, changes }) => (changes.length > 0 ? run : []));
  }
  invocation.result({ formatVersion: FORMAT_VERSION, runs }, () => runsText(runs, invocation.terminal.paint));
}

async function showRun(invocation: Invocation, ledger: Ledger, name: string): Promise<void> {
  for (const details of narrowed(invocation, ledger, [await readRun(ledger, name)])) {
    const document = runDocument(details, invocation.context.secrets);
    const next = `${invocation.suggest(`capture --from-history ${details.run.id}`)} writes these values into the source.`;
    invocation.result(document, () => [
      ...runText(document, invocation.terminal.paint),
      ...(document.overwritten.length > 0 ? ['', next] : []),
    ]);
  }
}

/** The runs with only what they did to the selected resources. */
function narrowed({ selectors }: Invocation, { state }: Ledger, runs: readonly RunDetails[]): readonly RunDetails[] {
  if (!hasSelectors(selectors)) return runs;
  const touched = bareCandidates(runs.flatMap(({ changes }) => changes.map(({ address }) => address)));
  const chosen = choose([...candidatesOf(undefined, state), ...touched], selectors);
  const isChosen = ({ address }: { address: string }): boolean => chosen.has(address);
  return runs.map(({ run, changes, overwritten }) => ({
    run,
    changes: changes.filter(isChosen),
    overwritten: overwritten.filter(isChosen),
  }));
}
