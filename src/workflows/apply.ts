import { execute } from '../engine/executor.ts';
import { stackFacts } from '../engine/matching.ts';
import { isFine as hasHappened, type Outcome, type Progress } from '../engine/outcome.ts';
import { overwrittenBy } from '../engine/overwritten.ts';
import type { Patience } from '../engine/perform.ts';
import { type Change, isWork, isWrite, type Plan, stepsOf } from '../engine/plan.ts';
import { checksBeside } from '../engine/repeats.ts';
import { computeOutputs, outputEntries } from '../engine/stack-outputs.ts';
import type { ApplyDocument } from '../model/documents.ts';
import { changeDocument, FORMAT_VERSION, summaryOf } from '../report/plan-document.ts';
import { showText } from '../report/shown.ts';
import { beginRun, type RunChange } from '../state/history.ts';
import { type Listener, runHooksAfter, runHooksBefore } from './run-hooks.ts';
import { type Workbench, whoami } from './workbench.ts';

/** Whoever is asked, and told, in the course of an apply. */
export interface Operator extends Listener {
  /** Shows a plan and, if it has work, asks. */
  approve(plan: Plan, round: number): Promise<boolean>;
  /** Runs the part that changes things, during which a request to stop has to be gentle. */
  supervise<T>(plan: Plan, work: (progress: Progress) => Promise<T>): Promise<T>;
}

export interface AppliedChange {
  readonly change: Change;
  /** Left out where there was no work. */
  readonly outcome?: Outcome | undefined;
}

export interface Applied {
  /** The changes of all rounds, each as its last round left it. */
  readonly changes: readonly AppliedChange[];
  readonly runs: readonly number[];
  /** How many overwritten live values each run's history has kept, where there were any. */
  readonly kept: readonly { readonly run: number; readonly values: number }[];
  readonly status: ApplyDocument['status'];
}

export interface Applying {
  readonly command: string;
  /** For the history. Left out, the user of this process. */
  readonly by?: string | undefined;
  readonly operator: Operator;
  readonly patience: Patience;
  /** A saved plan covers one round. */
  readonly oneRound?: boolean;
}

/** Carries out a plan, then plans and asks again for as long as that frees resources that were waiting. */
export async function applyPlan(bench: Workbench, first: Plan, applying: Applying): Promise<Applied> {
  const applied = await applyRounds(bench, first, applying);
  if (applied.status !== 'declined' && !first.options.destroy)
    await runHooksAfter(bench, applied.changes, applying.operator);
  return applied;
}

async function applyRounds(bench: Workbench, first: Plan, applying: Applying): Promise<Applied> {
  const { operator, oneRound } = applying;
  const runs: number[] = [];
  const kept: Applied['kept'][number][] = [];
  let entries: readonly AppliedChange[] = [];
  const end = (status: Applied['status']): Applied => ({ changes: entries, runs, kept, status });

  for (let [plan, round] = [first, 1]; ; round++) {
    if (!(await operator.approve(plan, round))) return end('declined');
    await bench.ledger.recordRevision(bench.revision);
    const isStart = round === 1 && !plan.options.destroy && plan.changes.some(({ action }) => isWrite(action));
    if (isStart) await runHooksBefore(bench, operator);
    const current = plan;
    const done = await operator.supervise(plan, (progress) => applyRound(bench, current, applying, progress));
    if (done.run !== undefined) runs.push(done.run);
    if (done.run !== undefined && done.kept > 0) kept.push({ run: done.run, values: done.kept });
    const isNews = ({ change }: AppliedChange): boolean =>
      round === 1 || current.options.approved?.has(change.address) === true;
    entries = [...entries.filter((entry) => !isPending(entry)), ...done.changes.filter(isNews)];

    const displaced = oneRound ? [] : displacedBy(done.changes, bench);
    if (entries.every(isFine) && displaced.length === 0) return end('succeeded');
    if (bench.request.context.signal.aborted) return end('interrupted');
    const pending = new Set([...entries.filter(isPending).map(({ change }) => change.address), ...displaced]);
    const hasAdvanced = done.changes.some((entry) => entry.outcome && isFine(entry));
    if (pending.size === 0 || !hasAdvanced || oneRound || bench.ledger.isBroken) return end('failed');
    const requested =
      plan.options.requested && new Set([...plan.options.requested].filter((address) => pending.has(address)));
    const checks = [...pending].flatMap((address) => checksBeside(bench.stack, address));
    plan = await bench.plan({ ...plan.options, approved: new Set([...pending, ...checks]), requested });
  }
}

/** The addresses of updates that made another object, which no plan could foresee, and so left the old one. */
function displacedBy(changes: readonly AppliedChange[], { ledger }: Workbench): string[] {
  return changes
    .filter(({ change, outcome }) => change.action === 'update' && outcome?.result === 'done')
    .filter(({ change }) => change.record && ledger.state.records.get(change.record.key)?.superseded)
    .map(({ change }) => change.address);
}

function isPending({ change, outcome }: AppliedChange): boolean {
  return outcome ? outcome.result === 'postponed' : change.reason === 'waiting';
}

function isFine({ change, outcome }: AppliedChange): boolean {
  return outcome ? hasHappened(outcome) : change.action !== 'blocked';
}

interface Round {
  readonly changes: readonly AppliedChange[];
  readonly run: number | undefined;
  readonly kept: number;
}

async function applyRound(
  bench: Workbench,
  plan: Plan,
  { command, by, patience }: Applying,
  progress: Progress,
): Promise<Round> {
  const { catalog, ledger, observer, keys, stack } = bench;
  const { context } = bench.request;
  const forHistory = (entries: readonly AppliedChange[]): RunChange[] =>
    entries
      .filter(({ change }) => change.action !== 'none')
      .map(({ change, outcome }) => ({
        address: change.address,
        action: (outcome?.change ?? change).action,
        result: outcome?.result ?? (change.action === 'blocked' ? 'blocked' : 'planned'),
        detail: keys.secrets.scrub(outcome?.detail ?? change.detail),
      }));

  const overwritten = overwrittenBy(plan.steps.keys(), keys.secrets);
  const header = { command, by: by ?? whoami(context), startedAt: context.now().toISOString() };
  const planned = (): RunChange[] => forHistory(plan.changes.map((change) => ({ change })));
  const run = plan.changes.some(isWork) ? await beginRun(ledger, header, planned(), overwritten) : undefined;

  const factsOf = stackFacts(stack, ledger.state);
  const { outcomes, outputs } = await execute({
    plan,
    catalog,
    ledger,
    observer,
    keys,
    factsOf,
    signal: context.signal,
    patience,
    progress,
    keep: async (values) => run?.keep(values),
  });
  const changes = plan.changes.map((change) => ({ change, outcome: outcomeOf(change, outcomes) }));
  if (!ledger.isBroken) {
    const isEmptied = plan.options.destroy && ledger.state.records.size === 0;
    const fresh = plan.options.destroy ? new Map() : computeOutputs(stack, outputs, keys);
    await ledger.record(
      outputEntries(isEmptied ? [] : Object.keys(stack.source.outputs), fresh, ledger.state, keys.cipher),
    );
    const hasFailed = changes.some((entry) => !isFine(entry) && !isPending(entry));
    await run?.finish(
      hasFailed ? (context.signal.aborted ? 'interrupted' : 'failed') : 'succeeded',
      forHistory(changes),
    );
  }
  return { changes, run: run?.id, kept: run?.kept ?? 0 };
}

/** A replacement is done when both of its steps are. */
function outcomeOf(change: Change, outcomes: ReadonlyMap<Change, Outcome>): Outcome | undefined {
  const [makes, removes] = stepsOf(change).map((step) => outcomes.get(step));
  if (makes === undefined || removes === undefined || removes.result === 'unneeded') return makes;
  const setback =
    [makes, removes].find(({ result }) => result === 'failed') ?? (makes.result === 'done' ? removes : makes);
  return { ...setback, change };
}

export function appliedDocument(
  { request, stack, keys }: Workbench,
  { changes, runs, status }: Applied,
): ApplyDocument {
  const documents = changes.map(({ change, outcome }) => ({
    ...changeDocument(outcome?.change ?? change, keys),
    result: outcome?.result,
    error: outcome?.detail === undefined ? undefined : showText(outcome.detail, keys.secrets),
  }));
  const summary = summaryOf(
    documents.filter(({ result }) => result === undefined || result === 'done' || result === 'unneeded'),
  );
  return {
    formatVersion: FORMAT_VERSION,
    stack: stack.source.name,
    environment: request.environment ?? null,
    status,
    runs,
    summary,
    changes: documents,
  };
}
