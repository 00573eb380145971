import { ACTIONS } from '../model/verdict.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import type { RunRecord } from '../state/entries.ts';
import type { RunChange, RunDetails } from '../state/history.ts';
import { cached } from '../support/collections.ts';
import { timeText } from '../support/time.ts';
import { valueLines } from './field-text.ts';
import { DONE } from './outcomes.ts';
import { FORMAT_VERSION } from './plan-document.ts';
import { type Shown, show, showText } from './shown.ts';
import { indent, type Paint, printable, printableLines, table } from './text.ts';

export interface RunDocument {
  readonly formatVersion: number;
  readonly run: RunRecord;
  readonly changes: readonly (RunChange & { readonly detail: string })[];
  readonly overwritten: readonly { readonly address: string; readonly path: string; readonly value: Shown }[];
}

export function runDocument({ run, changes, overwritten }: RunDetails, secrets: KnownSecrets): RunDocument {
  return {
    formatVersion: FORMAT_VERSION,
    run,
    changes: changes.map((change) => ({ ...change, detail: showText(change.detail ?? '', secrets) })),
    overwritten: overwritten.map(({ address, path, value }) => ({ address, path, value: show(value, path, secrets) })),
  };
}

export function runsText(runs: readonly RunRecord[], paint: Paint): string[] {
  if (runs.length === 0) return ['No run has changed anything yet.'];
  const rows = runs.map(({ id, startedAt, command, by, outcome, counts, overwritten }) => {
    const done = ACTIONS.flatMap((action) => (counts[action] ? `${counts[action]} ${DONE[action]}` : []));
    return [String(id), timeText(startedAt), command, by, outcome, String(overwritten || '-'), done.join(', ') || '-'];
  });
  return table(['RUN', 'STARTED', 'COMMAND', 'BY', 'OUTCOME', 'VALUES KEPT', 'CHANGES'], rows, paint);
}

export function runText({ run, changes, overwritten }: RunDocument, paint: Paint): string[] {
  const rows = changes.map(({ address, action, result, detail }) => [
    address,
    action,
    result,
    ...detail.split('\n', 1),
  ]);
  const [header = '', ...lines] = table(['ADDRESS', 'ACTION', 'RESULT', 'DETAIL'], rows, paint);
  const details = changes.flatMap(({ detail }, row) => [
    lines[row] ?? '',
    ...indent(printableLines(detail).slice(1), 4),
  ]);

  const kept = new Map<string, string[]>();
  for (const { address, path, value } of overwritten) {
    const heading = (): string[] => ['', `${paint('bold', printable(address))} had, live:`];
    cached(kept, address, heading).push(...indent(valueLines(path, value, paint), 4));
  }
  return [...runsText([run], paint), '', header, ...details, ...[...kept.values()].flat()];
}
