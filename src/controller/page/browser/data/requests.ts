/** What the reader asks of a stack, and the word on what came of it. */
import type { RunSummary, StackStatus } from '../types.ts';
import { sentence } from '../words.ts';
import { messageOf, post, stackPath } from './api.ts';
import { type Cell, cell } from './cell.ts';

const GOOD_NEWS_MS = 6000;
const REPORTS_KEPT = 4;

export type Verb = 'sync' | 'capture' | 'revert' | 'hold' | 'release' | 'approve' | 'suspend' | 'resume';

export interface Report {
  readonly id: number;
  readonly stack: string;
  readonly verb: Verb;
  readonly outcome: RunSummary['outcome'] | 'pending';
  readonly text: string;
}

export const reports: Cell<readonly Report[]> = cell<readonly Report[]>([]);
let lastId = 0;

export function request(stack: string, verb: Verb, body: object = {}): void {
  const id = ++lastId;
  const report = (outcome: Report['outcome'], text: string): void => {
    const others = reports.value.filter((each) => each.id !== id);
    reports.set([...others, { id, stack, verb, outcome, text: sentence(text) }].slice(-REPORTS_KEPT));
    if (outcome === 'succeeded') setTimeout(() => dismiss(id), GOOD_NEWS_MS);
  };
  report('pending', '');
  post<RunSummary | StackStatus>(stackPath(stack, verb), body).then(
    (answer) => ('outcome' in answer ? report(answer.outcome, answer.summary) : report('succeeded', '')),
    (error: unknown) => report('failed', messageOf(error)),
  );
}

export function dismiss(id: number): void {
  reports.set(reports.value.filter((each) => each.id !== id));
}
