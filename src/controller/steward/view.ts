/** What the last plans have shown of a stack's resources. */
import { type Change, isUnobserved, type Plan } from '../../engine/plan.ts';
import { lifecycleOf } from '../../engine/records.ts';
import { sha256 } from '../../model/bytes.ts';
import type { ChangeDocument } from '../../model/documents.ts';
import { DEFAULT_LIFECYCLE } from '../../model/lifecycle.ts';
import { changeDocument } from '../../report/plan-document.ts';
import type { Hold } from '../../state/entries.ts';
import { stringifyJson } from '../../support/json.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import type { Memory } from './memory.ts';
import type { Run } from '../run/run.ts';
import type { ResourceHealth, ResourceStatus, Retry } from '../status.ts';
import type { Backoff } from '../run/task.ts';

type Sighted = Omit<ResourceStatus, 'health' | 'hold' | 'refusal' | 'last' | 'retry'>;

export class View {
  /** Until a plan has covered every resource. */
  isBlank = true;
  holds: ReadonlyMap<string, Hold> = new Map();
  #resources = new Map<string, Sighted>();

  /** What the plan did not select stays as it was. */
  take(plan: Plan, bench: Workbench, run: Run): void {
    const { selected } = plan.options;
    const sighted = new Map<string, Sighted>();
    // An old object's removal shares the address of its successor, and gives way unless that has nothing to show.
    for (const change of plan.changes)
      if (sighted.get(change.address)?.change === undefined) sighted.set(change.address, sight(change, bench, run));
    this.holds = new Map(bench.ledger.state.holds);
    if (selected === undefined) [this.#resources, this.isBlank] = [sighted, false];
    for (const address of selected ?? []) {
      const resource = sighted.get(address);
      if (resource) this.#resources.set(address, resource);
      else this.#resources.delete(address);
    }
  }

  get(address: string): Sighted | undefined {
    return this.#resources.get(address);
  }

  all(): Sighted[] {
    return [...this.#resources.values()];
  }

  statuses({ failures, results, refusals }: Memory, limit: number, now: number): ResourceStatus[] {
    return this.all().map((resource) => {
      const { address, change } = resource;
      const [failure, held] = [failures.get(address), this.holds.get(address)];
      const hold = held && Date.parse(held.until) > now ? held : undefined;
      return {
        ...resource,
        health: failure ? 'failing' : hold ? 'held' : healthOf(change),
        hold,
        refusal: change?.drift && refusals.get(address),
        last: results.get(address),
        retry: failure && retryOf(failure, limit),
      };
    });
  }
}

export function retryOf({ operation, count, nextAt }: Backoff, limit: number): Retry {
  return { operation, count, limit, nextAt: isoOf(nextAt) };
}

export function isoOf(time: number | undefined): string | undefined {
  return time === undefined || !Number.isFinite(time) ? undefined : new Date(time).toISOString();
}

function healthOf(change: ChangeDocument | undefined): ResourceHealth {
  if (change === undefined) return 'healthy';
  return change.action === 'blocked' ? 'blocked' : change.drift ? 'drifted' : 'out-of-sync';
}

function sight(change: Change, { keys }: Workbench, run: Run): Sighted {
  const { address, type, target, resource, record, action, reason, drift } = change;
  const { onDrift, policy } = resource?.declaration.lifecycle ?? (record ? lifecycleOf(record) : DEFAULT_LIFECYCLE);
  const isAgreed = action === 'none' && !drift && reason !== 'policy' && reason !== 'postponed';
  const document = isAgreed ? undefined : shownChange(changeDocument(change, keys), run);
  const dependsOn = resource?.dependencies ?? record?.dependsOn ?? [];
  const seen = document && !isUnobserved(change) ? seenOf(document) : undefined;
  return { address, type, target, dependsOn, onDrift, policy, change: document, seen };
}

export function shownChange(document: ChangeDocument, run: Run): ChangeDocument {
  const { origin, detail } = document;
  return { ...document, detail: run.shown(detail), origin: origin && { ...origin, file: run.pathOf(origin.file) } };
}

/** The same whatever a run may do about it. */
export function seenOf({ drift, fields, nested }: ChangeDocument): string {
  const values = fields.map(({ path, side, declared, live }) => [path, side, declared, live]);
  return sha256(stringifyJson([drift ?? null, values, nested ?? null])).slice(0, 16);
}
