import { sourceFingerprint } from '../../engine/fingerprints.ts';
import { isFine, type Progress } from '../../engine/outcome.ts';
import { type Change, isWork, type Plan, type PlanOptions } from '../../engine/plan.ts';
import { storedOutputs } from '../../engine/stack-outputs.ts';
import { sha256 } from '../../model/bytes.ts';
import { type Diagnostic, UserError } from '../../model/diagnostic.ts';
import type { PlanDocument } from '../../model/documents.ts';
import type { Timing } from '../../model/lifecycle.ts';
import { stops } from '../../model/rule.ts';
import { planDocument } from '../../report/plan-document.ts';
import { type Applied, applyPlan } from '../../workflows/apply.ts';
import { upholdRules } from '../../workflows/plan.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { deletionsIn, planId, reasonToWait } from './approval.ts';
import { type Captured, deliverCapture } from './captures.ts';
import type { Gate } from '../contract.ts';
import { checkPasses, passedPlan } from './gated-plan.ts';
import type { Memory, Pending } from '../steward/memory.ts';
import { type Fate, isUnread } from '../steward/retries.ts';
import type { Run } from './run.ts';
import { ownTimings } from '../steward/schedule.ts';
import { joined, Scope, type Task } from './task.ts';
import { shownChange, type View } from '../steward/view.ts';

export type Choices = Omit<PlanOptions, 'now'>;

/** What a stack's runs read and leave behind. */
export interface Knowledge {
  readonly memory: Memory;
  readonly view: View;
  timings: ReadonlyMap<string, Timing>;
  /** When a capture last changed the source. */
  movedAt: number;
  /** Given each last plan of a run, while its bench is open. */
  planned(bench: Workbench, plan: Plan): void;
}

interface Terms {
  /** The id of a plan. */
  readonly approved: string | undefined;
  /** Who has asked for it. */
  readonly by: string | undefined;
  readonly gate: Gate | undefined;
}

/** An open pull request is looked at this often, as reviewers may have closed it. */
const PULL_REQUEST_LIFE_MS = 600_000;
/** A capture's commit starts a run. If that captured too, a value that keeps moving would be committed without end. */
const CAPTURE_REST_MS = 60_000;

/** The work of one run: look, apply, capture. It notes what it has done as it goes, since it may throw at any point. */
export class Pass {
  task: Task;
  applied: Applied | undefined;
  captured: Captured | undefined;
  /** Of a plan that was carried out, or had nothing to do. */
  fates: { readonly byAddress: Map<string, Fate>; readonly isWhole: boolean } | undefined;
  waiting: (Omit<Pending, 'task' | 'since'> & { readonly plan: PlanDocument }) | undefined;
  /** Of the source, where that is a folder. */
  fingerprint: string | undefined;
  readonly #run: Run;
  readonly #known: Knowledge;
  readonly #terms: Terms;

  constructor(run: Run, known: Knowledge, task: Task, terms: Terms) {
    this.#run = run;
    this.#known = known;
    this.task = task;
    this.#terms = terms;
  }

  /** Most syncs find nothing to do, and those take no lock and write nothing. */
  async sync(): Promise<void> {
    const { fresh, retried } = this.task;
    const isLikelyWork =
      this.#terms.approved !== undefined || (!this.#known.memory.pending && (fresh || retried?.length));
    if (!isLikelyWork && !(await this.#run.open({}, (bench) => this.#look(bench)))) return;
    await this.#run.open({ writer: 'serve' }, async (bench) => {
      await bench.ledger.ensureKey();
      const scope = this.#scopeOf(bench);
      const choices = this.#choicesOf(scope);
      await this.upholdRules(bench, choices);
      const plan = await this.#run.whole(bench.plan(choices));
      await this.apply(bench, plan);
      this.#judge(plan, scope);
      await this.publish(bench);
      const due = this.#captureDue(bench);
      if (due === undefined) return;
      await this.capture(bench, due.addresses);
      this.#known.memory.captured = this.#captureDue(bench)?.mark ?? due.mark;
    });
  }

  destroy(): Promise<void> {
    return this.#run.open({ writer: 'destroy', secrets: 'optional' }, async (bench) => {
      await bench.ledger.ensureKey();
      await this.apply(bench, await this.#run.whole(bench.plan({ destroy: true })));
    });
  }

  async upholdRules(bench: Workbench, choices: Choices): Promise<void> {
    let broken: Diagnostic[] = [];
    await upholdRules(bench, choices, (findings) => {
      broken = findings.filter(stops).map(({ rule, address, message, hint, origin }) => ({
        severity: 'error',
        message: `${address} breaks the rule ${rule}: ${message}`,
        hint,
        origin,
      }));
    }).catch((error: unknown) => {
      throw broken.length > 0 ? new UserError(broken) : error;
    });
  }

  /** `isSeen`: somebody has asked for this very plan. */
  async apply(bench: Workbench, first: Plan, isSeen = false): Promise<void> {
    const run = this.#run;
    const isWhole = isSeen || first.options.destroy === true;
    const plan = isWhole ? first : await passedPlan(bench, first, this.#terms.gate, run.signal);
    const stack = run.definition.name;
    let deleted = this.#known.memory.pending?.deleted ?? 0;
    const approve = async (each: Plan, round: number): Promise<boolean> => {
      if (isWhole || round > 1) await checkPasses(each, this.#terms.gate, run.signal);
      const waiting = isSeen && round === 1 ? undefined : this.#waitingOf(each, bench, deleted);
      deleted += deletionsIn(each);
      if (waiting === undefined || waiting.id === this.#terms.approved) return true;
      this.waiting = waiting;
      return false;
    };
    const progress: Progress = {
      started: ({ address, action }) => run.around.emit({ type: 'step', stack, address, action }),
      notice: ({ address }, text) => run.notice(`${address}: ${text}`),
      ended: ({ address }, { change: { action }, result, detail }) =>
        run.around.emit({ type: 'step', stack, address, action, result, detail: detail && run.shown(detail) }),
    };
    this.applied = await applyPlan(bench, plan, {
      command: plan.options.destroy ? 'destroy' : 'serve',
      by: this.#terms.by,
      patience: { waits: true, timeoutMs: undefined },
      operator: {
        notice: (text) => run.notice(text),
        warn: (diagnostics) => run.warn(diagnostics),
        approve,
        supervise(each, work) {
          const total = [...each.steps.keys()].filter(isWork).length;
          if (total > 0) run.around.emit({ type: 'applying', stack, total });
          return work(progress);
        },
      },
    });
    this.#noteResults(this.applied);
    run.signal.throwIfAborted();
    const hasWritten = this.applied.runs.length > 0;
    this.#see(bench, hasWritten ? await run.whole(bench.plan(plan.options)) : plan);
  }

  async capture(
    bench: Workbench,
    addresses: readonly string[] | undefined,
    check?: (plan: Plan) => void,
  ): Promise<void> {
    const { memory } = this.#known;
    this.captured = await deliverCapture(this.#run, bench, addresses, check);
    memory.pullRequest = this.captured.pullRequest;
    if (this.captured.hasMoved) this.#known.movedAt = this.#run.around.clock.now();
    for (const address of addresses ?? memory.refusals.keys()) memory.refusals.delete(address);
    for (const { address, reason } of this.captured.refusals) memory.refusals.set(address, this.#run.shown(reason));
  }

  /** Whether there is anything to write. */
  async #look(bench: Workbench): Promise<boolean> {
    const { envelope, intents } = bench.ledger.state;
    // Without the state's key no digest is the same twice.
    if (envelope === undefined || intents.size > 0) return true;
    const scope = this.#scopeOf(bench);
    const plan = await this.#run.whole(bench.plan(this.#choicesOf(scope)));
    const waiting = this.#waitingOf(plan, bench, this.#known.memory.pending?.deleted ?? 0);
    if (!waiting && (this.task.fresh || plan.changes.some((change) => isWork(change) || hasConverged(change))))
      return true;
    this.#see(bench, plan);
    if (this.#captureDue(bench)) return true;
    this.waiting = waiting;
    this.#judge(plan, scope);
    // The run that last had the lock may have failed at this, or been killed before it.
    if (this.task.look || this.#known.memory.setback) await this.publish(bench);
    return false;
  }

  /** A folder's files change with no commit to tell of it. */
  #scopeOf(bench: Workbench): Scope {
    const { memory } = this.#known;
    const { source, syncPolicy } = this.#run.definition;
    this.#known.timings = ownTimings(bench.stack);
    if (source.kind === 'folder') {
      this.fingerprint = sourceFingerprint(bench.stack, bench.keys.cipher);
      if (this.fingerprint !== memory.fingerprint) this.task = joined(this.task, { fresh: 'change' });
    }
    const isBehind = memory.setback?.task.fresh !== undefined;
    return new Scope(this.task, { syncPolicy, failures: memory.failures, isBehind }, bench);
  }

  #choicesOf(scope: Scope): Choices {
    const { allowDelete, adopt } = this.#run.definition;
    return {
      allowDelete,
      adopt,
      selected: scope.selected,
      ceiling: ({ address }, reason) => scope.rightsOf(address)[reason === 'drift' ? 'drift' : 'source'],
    };
  }

  #waitingOf(plan: Plan, { keys, request }: Workbench, deleted: number): Pass['waiting'] {
    const { origin, pending } = this.#known.memory;
    const reason = reasonToWait(plan, this.#run.definition, { deleted, origin, hasWaited: pending !== undefined });
    if (reason === undefined) return undefined;
    const document = planDocument(plan, request.environment, keys);
    const changes = document.changes.flatMap((each) => (each.reason === 'agreed' ? [] : shownChange(each, this.#run)));
    return { id: planId(plan, keys.cipher), reason, deleted, plan: { ...document, changes } };
  }

  #see(bench: Workbench, plan: Plan): void {
    this.#known.view.take(plan, bench, this.#run);
    this.#known.planned(bench, plan);
  }

  #noteResults({ changes }: Applied): void {
    const at = new Date(this.#run.around.clock.now()).toISOString();
    for (const { change, outcome } of changes) {
      if (outcome === undefined) continue;
      const { result, detail } = outcome;
      const last = { at, action: outcome.change.action, result, detail: detail && this.#run.shown(detail) };
      this.#known.memory.results.set(change.address, last);
    }
  }

  #judge(plan: Plan, scope: Scope): void {
    if (this.waiting && !this.applied?.changes.length) return;
    const entries = this.applied?.changes ?? plan.changes.map((change) => ({ change, outcome: undefined }));
    const hasTrouble = entries.some(({ change, outcome }) => isUnread(change) || outcome?.result === 'failed');
    const byAddress = new Map(
      Array.from(scope.selected ?? [], (address): [string, Fate] => [address, { is: 'settled' }]),
    );
    for (const { change, outcome } of entries) {
      const { address, action, reason } = change;
      if ('rights' in (byAddress.get(address) ?? {})) continue;
      const isHeldUp = hasTrouble && action === 'blocked' && (reason === 'dependency' || reason === 'waiting');
      if (outcome && !isFine(outcome) && !this.waiting)
        byAddress.set(address, { is: 'failed', rights: scope.rightsOf(address) });
      else if (isUnread(change) || isHeldUp) byAddress.set(address, { is: 'unread', rights: scope.rightsOf(address) });
      else byAddress.set(address, { is: reason === 'policy' ? 'waiting' : 'settled' });
    }
    this.fates = { byAddress, isWhole: scope.selected === undefined };
  }

  async publish({ ledger, keys }: Workbench): Promise<void> {
    const outputs = Array.from(storedOutputs(ledger.state, keys.cipher), ([name, { value }]) => [name, value] as const);
    await this.#run.definition.publish?.(Object.fromEntries(outputs));
  }

  /** Drift that has been refused or proposed is not proven again until it, or the source, is another. */
  #captureDue({ stack }: Workbench): { addresses: string[]; mark: string } | undefined {
    const { memory, view, movedAt } = this.#known;
    const { fresh, groups, edited } = this.task;
    const now = this.#run.around.clock.now();
    if (fresh !== 'sync' && !groups?.length && !edited && now < movedAt + CAPTURE_REST_MS) return undefined;
    const own = view.all().filter(({ address, onDrift }) => onDrift === 'capture' && stack.resources.has(address));
    const drifted = own.filter(({ change }) => change?.drift && change.drift !== 'stale');
    // One that somebody asked for has no sync to follow it.
    if (own.length === 0 && !view.all().some(({ change }) => change?.drift)) memory.pullRequest = undefined;
    if (drifted.length === 0) memory.captured = memory.pullRequest && memory.captured;
    if (own.length === 0 || (drifted.length === 0 && !memory.pullRequest)) return undefined;
    const age = memory.pullRequest && Math.floor(now / PULL_REQUEST_LIFE_MS);
    const grounds = [
      this.#run.files?.commit,
      this.fingerprint,
      age,
      drifted.map(({ address, seen }) => [address, seen]),
    ];
    const mark = sha256(JSON.stringify(grounds));
    if (mark === memory.captured && !fresh) return undefined;
    return { addresses: (memory.pullRequest ? own : drifted).map(({ address }) => address), mark };
  }
}

/** Both sides have moved to one value, and the record has yet to follow. */
function hasConverged({ reason, fields }: Change): boolean {
  return reason === 'agreed' && fields.some(({ converged }) => converged);
}
