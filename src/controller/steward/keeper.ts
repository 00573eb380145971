import type { Plan } from '../../engine/plan.ts';
import { type Diagnostic, isError, problem, UserError } from '../../model/diagnostic.ts';
import type { PlanDocument } from '../../model/documents.ts';
import type { Timing } from '../../model/lifecycle.ts';
import { LockTaken } from '../../model/store.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { Agenda, type Work } from './agenda.ts';
import { originOf } from '../run/approval.ts';
import type { Gate } from '../contract.ts';
import type { StackDefinition } from '../definition.ts';
import { type Errand, Outdated, runErrand } from '../run/errands.ts';
import type { Memory } from './memory.ts';
import { type Knowledge, Pass } from '../run/pass.ts';
import { isUnread, Retries } from './retries.ts';
import type { Run } from '../run/run.ts';
import { STACK_WIDE } from './schedule.ts';
import type { Revision } from '../source/sources.ts';
import type { RunSummary } from '../status.ts';
import { type Ending, summaryOf, withRun } from '../run/summary.ts';
import { joined, type Task } from '../run/task.ts';
import { View } from './view.ts';

export interface Job extends Work {
  readonly errand?: Errand | undefined;
  /** The id of a plan. */
  readonly approved?: string | undefined;
  readonly by?: string | undefined;
  readonly isDestroy: boolean;
}

export interface Ended {
  readonly summary: RunSummary;
  /** Somebody else has the lock, so the job has not been tried. */
  readonly isBusy: boolean;
  /** It ended in an exception that is not the user's to mend. */
  readonly isFault: boolean;
  /** Its capture has changed the source. */
  readonly hasMoved: boolean;
}

/** Carries out one stack's jobs, and keeps what comes of them. It knows nothing of when they run. */
export class Keeper implements Knowledge {
  readonly memory: Memory;
  readonly view: View = new View();
  readonly planned: (bench: Workbench, plan: Plan) => void;
  timings: ReadonlyMap<string, Timing> = new Map();
  movedAt: number = Number.NEGATIVE_INFINITY;
  pendingPlan: PlanDocument | undefined;
  warnings: readonly Diagnostic[] = [];
  revision: Revision | undefined;
  observedVersion: string | undefined;
  lastRun: RunSummary | undefined;
  hasFailedToLook = false;
  isDestroyed = false;

  constructor(memory: Memory, planned: Keeper['planned']) {
    this.memory = memory;
    this.planned = planned;
    [this.lastRun] = memory.activity;
  }

  isSuspended({ suspend }: StackDefinition): boolean {
    return suspend || this.memory.isSuspended === true;
  }

  /** A destroy that has failed waits for its retry, which no sync may bring forward. */
  agenda({ timing }: StackDefinition, isDoomed: boolean): Agenda {
    const isWaiting = isDoomed && this.memory.setback !== undefined;
    return new Agenda(this.memory, isWaiting ? new Map() : new Map([[STACK_WIDE, timing], ...this.timings]));
  }

  /** Never rejects. */
  async carryOut(job: Job, run: Run, gate: Gate | undefined): Promise<Ended> {
    const { memory } = this;
    // What waits for approval is planned again by every run, so that it is never passed piece by piece.
    const pass = new Pass(run, this, joined(memory.pending?.task, job.task), {
      approved: job.approved,
      by: job.by,
      gate,
    });
    let ending: Ending = { operation: job.operation, cause: job.cause, problems: [] };
    try {
      await gate?.enter(run.signal);
      const isAfresh = gate !== undefined || job.operation === 'request' || job.task.isRepeat;
      this.revision = await run.untilStopped(isAfresh ? run.feed.poll() : this.#latest(run));
      ending = { ...ending, text: await this.#work(job, run, pass, this.revision) };
    } catch (error) {
      ending = { ...ending, error, problems: run.problemsOf(run.signal.aborted ? run.signal.reason : error) };
      if (!ending.problems.some(isError)) ending = { ...ending, problems: [problem('the source does not load')] };
    }
    // Or what a sync has found new in the source would be told of as drift that it corrected.
    if (pass.task.fresh && !memory.pending && (job.operation === 'routine' || job.operation === 'watch'))
      ending = { ...ending, operation: 'change', cause: 'a change of its source' };
    const summary = summaryOf(run, pass, ending);
    const isBusy = ending.error instanceof LockTaken && !run.signal.aborted;
    this.warnings = isBusy ? asWarnings(ending.problems) : run.warnings;
    if (!isBusy) {
      const isForMemory = !job.errand && summary.outcome !== 'interrupted' && summary.outcome !== 'refused';
      if (isForMemory) this.#remember(job, run, pass, ending);
      memory.activity = withRun(memory.activity, summary);
      this.lastRun = summary;
    }
    try {
      gate?.leave(summary);
    } catch (error) {
      this.warnings = [...this.warnings, ...asWarnings(run.problemsOf(error))];
    }
    const isFault = ending.problems.length > 0 && !(ending.error instanceof UserError) && !run.signal.aborted;
    return { summary, isBusy, isFault, hasMoved: pass.captured?.hasMoved === true };
  }

  /** A stack may come from a replica that has polled since this one did, and must not be taken back to an older commit. */
  async #latest({ feed }: Run): Promise<Revision> {
    const latest = await feed.latest();
    const { commit = latest.commit } = this.memory;
    return this.revision === undefined && commit !== latest.commit ? feed.poll() : latest;
  }

  async #work(job: Job, run: Run, pass: Pass, revision: Revision): Promise<string | undefined> {
    const { errand, approved } = job;
    const { pending, version, commit } = this.memory;
    if (errand) return run.withFiles(revision, () => runErrand(errand, run, pass, this));
    if (approved !== undefined && approved !== pending?.id)
      throw new Outdated(pending ? 'another plan waits in the place of that one' : 'no plan waits for approval');
    if (job.isDestroy) return this.#destroy(run, pass, revision).then(() => undefined);
    const isNew = revision.commit !== commit || run.definition.version !== version;
    pass.task = joined(pass.task, { fresh: isNew ? 'change' : undefined, look: this.view.isBlank });
    return run.withFiles(revision, () => pass.sync()).then(() => undefined);
  }

  /** A bad commit must not keep a stack from ever going. */
  async #destroy(run: Run, pass: Pass, revision: Revision): Promise<void> {
    const { appliedCommit: commit } = this.memory;
    await run
      .withFiles(revision, () => pass.destroy())
      .catch((error: unknown) => {
        const hasOther = run.definition.source.kind === 'git' && commit !== undefined && commit !== revision.commit;
        if (run.hasOpened || !hasOther || error instanceof LockTaken) throw error;
        return run.withFiles({ ...revision, commit }, () => pass.destroy()).catch(() => Promise.reject(error));
      });
    if (pass.waiting) return;
    const changes = pass.applied?.changes ?? [];
    const problems = changes.flatMap(({ change, outcome }) =>
      outcome?.result === 'failed' || isUnread(change)
        ? problem(`cannot delete ${change.address}: ${outcome?.detail ?? change.detail}`)
        : [],
    );
    if (problems.length > 0) throw new UserError(problems);
    const reasons = new Set(changes.flatMap(({ change }) => (change.action === 'blocked' ? change.reason : [])));
    // What a policy keeps also keeps what it depends on.
    const isKept =
      reasons.has('policy') && [...reasons].every((reason) => reason === 'policy' || reason === 'dependency');
    this.isDestroyed = pass.applied?.status === 'succeeded' || isKept;
  }

  #remember(job: Job, run: Run, pass: Pass, { problems }: Ending): void {
    const { memory } = this;
    const { definition, files, around } = run;
    const { task, fates, waiting } = pass;
    const now = around.clock.now();
    const retries = new Retries(memory, definition, now);
    const hasFailed = problems.length > 0;

    this.observedVersion = definition.version;
    this.hasFailedToLook = hasFailed && !fates;
    if (task.fresh) {
      memory.version = definition.version;
      memory.commit = this.revision?.commit ?? memory.commit;
      memory.fingerprint = pass.fingerprint;
    }
    this.#noteSyncs(job.isDestroy ? { groups: [STACK_WIDE, ...this.timings.keys()] } : task, now);
    if (job.isDestroy) memory.failures.clear();
    if (fates) retries.afterPlan(task, fates.byAddress, fates.isWhole);
    if (hasFailed) {
      // Only its capture or its outputs are left to do, once a plan has been carried out.
      const left: Task = fates ? { look: true, groups: task.groups } : { ...task, retried: undefined, isRepeat: false };
      const earlier = fates && task.fresh ? undefined : memory.setback?.task;
      const repeated = joined(earlier, job.isDestroy ? { fresh: 'sync' } : left);
      retries.afterFailure(fates ? { ...task, retried: undefined } : task, repeated, problems, run.hasOpened);
    } else retries.afterSuccess(job.isDestroy ? { fresh: 'sync' } : task);

    // A plan that can no longer be made is not one to approve. Its task lives on in the setback.
    this.pendingPlan = waiting?.plan;
    const since = waiting?.id === memory.pending?.id ? memory.pending?.since : undefined;
    memory.pending = waiting && {
      id: waiting.id,
      reason: waiting.reason,
      deleted: waiting.deleted,
      since: since ?? new Date(now).toISOString(),
      task: { ...task, isRepeat: false },
    };
    const isOwed = [...memory.failures.values(), memory.setback].some((each) => each?.operation === 'retry');
    if (fates && !isOwed && !waiting) [memory.appliedCommit, memory.origin] = [files?.commit, originOf(definition)];
    else if (run.hasOpened) memory.origin ??= originOf(definition);
    if (fates?.isWhole)
      for (const map of [memory.results, memory.refusals])
        for (const address of map.keys()) if (!this.view.get(address)) map.delete(address);
  }

  /** Fresh work is the stack's own sync too. It does not put off a resource's, which may have more rights. */
  #noteSyncs({ groups = [], fresh }: Task, now: number): void {
    const { syncedAt } = this.memory;
    for (const group of [STACK_WIDE, ...this.timings.keys()])
      if (groups.includes(group) || !syncedAt.has(group) || (fresh && group === STACK_WIDE)) syncedAt.set(group, now);
    if (this.view.isBlank) return;
    for (const group of syncedAt.keys()) if (group !== STACK_WIDE && !this.timings.has(group)) syncedAt.delete(group);
  }
}

function asWarnings(problems: readonly Diagnostic[]): Diagnostic[] {
  return problems.map((each) => ({ ...each, severity: 'warning' }));
}
