import type { Target } from '../../../mirror/target.ts';
import type { Context } from '../../../model/context.ts';
import { messageOf, UserError } from '../../../model/diagnostic.ts';
import { cached } from '../../../support/collections.ts';
import { createContext } from '../../../support/context.ts';
import type { Controller } from '../../contract.ts';
import type { Handler, Host } from '../kind.ts';
import { type Condition, keyOf, type Reference, stackName } from '../resource.ts';
import { branchAt, branchOf, type Destination, destinationOf, objectionTo, type Stall } from './claims.ts';
import { Gates } from './gates.ts';
import { conditionsOf, fieldsOf, stalledConditions } from './report.ts';
import { RunningMirror } from './running.ts';
import { setupOf } from './setup.ts';
import { applierOf, MIRROR, type MirrorResource, type MirrorSpec } from './spec.ts';
import { Workers } from './workers.ts';

interface Entry {
  readonly mirror: RunningMirror;
  /** The generation that its Secrets were last read for, and when to read them again. */
  read?: { readonly generation: number; readonly until: number } | undefined;
  destination?: Destination | undefined;
  /** The target that has once had nothing left to push. */
  settled?: Target | undefined;
  givesUpAt?: number | undefined;
  said?: string | undefined;
}

const [BUSY_LOOK_MS, QUIET_LOOK_MS] = [250, 10_000];
const SECRETS_LIFE_MS = 30_000;
const LONGEST_DRAIN_MS = 300_000;

const handlers = new WeakMap<Controller, Mirrors>();

/** The one of this replica. */
export function mirrorsOf(host: Host): Mirrors {
  return cached(handlers, host.controller, () => new Mirrors(host));
}

export class Mirrors implements Handler<MirrorSpec> {
  readonly #host: Host;
  readonly #context: Context;
  readonly #workers: Workers;
  readonly #gates: Gates;
  readonly #entries = new Map<string, Entry>();

  constructor(host: Host) {
    this.#host = host;
    this.#context = createContext({ cwd: host.folder, env: host.gitEnv, isUnattended: true });
    this.#workers = new Workers(this.#context);
    this.#gates = new Gates(host.controller);
  }

  targetOf(reference: Reference): Target | undefined {
    return this.#entries.get(keyOf(reference))?.mirror.live?.target;
  }

  async reconcile(resource: MirrorResource): Promise<void> {
    const [old, applier] = [this.#entries.get(keyOf(resource)), applierOf(resource)];
    const entry: Entry =
      old?.mirror.resource.uid === resource.uid
        ? old
        : { mirror: new RunningMirror(resource, this.#host, this.#context, this.#workers) };
    entry.mirror.resource = resource;
    this.#entries.set(keyOf(resource), entry);
    // Before anything is awaited, so that no run slips past.
    this.#gates.assign(entry.mirror, applier && stackName(applier));
    if (old && old !== entry) await this.#end(old, 'flushes');
    if (resource.isDeleting) return this.#finalize(entry);
    try {
      await this.#host.setFinalizer(resource, true);
      await this.#converge(entry);
    } catch (error) {
      // A fault of the API server's is no reason to stop what runs.
      if (error instanceof UserError) await entry.mirror.halt({ reason: 'NotUsable', message: textOf(error) });
      else if (!entry.mirror.live) await entry.mirror.halt({ reason: 'Failed', message: messageOf(error) });
    }
    await this.#report(entry);
  }

  async release(resource: MirrorResource, why: 'gone' | 'moved' | 'lost'): Promise<void> {
    const entry = this.#entries.get(keyOf(resource));
    if (entry?.mirror.resource.uid !== resource.uid) return;
    this.#entries.delete(keyOf(resource));
    await this.#end(entry, why === 'lost' ? 'abandons' : 'flushes');
  }

  isBusy(resource: MirrorResource): boolean {
    const mirror = this.#entries.get(keyOf(resource))?.mirror;
    const status = mirror?.live?.branch.status();
    return mirror?.isOut === true || (status !== undefined && status.queuedBytes + status.unpushedBytes > 0);
  }

  async #converge(entry: Entry): Promise<void> {
    const { mirror, read } = entry;
    const { resource } = mirror;
    const stall = objectionTo(resource, this.#host.all(MIRROR)) ?? this.#objectionToApplier(resource);
    if (stall) {
      entry.read = undefined;
      return mirror.halt(stall);
    }
    const now = this.#host.clock.now();
    if (mirror.live && read?.generation === resource.generation && now < read.until) return;
    const setup = await setupOf(resource, this.#host.tenant(resource));
    if (!(await mirror.run(setup))) return;
    entry.read = { generation: resource.generation, until: now + SECRETS_LIFE_MS };
    entry.destination ??= {
      repository: setup.target.url.shown,
      branch: resource.spec.branch,
      path: resource.spec.path,
    };
  }

  /** A stack that reads another branch would undo every live edit. */
  #objectionToApplier(resource: MirrorResource): Stall | undefined {
    const applier = applierOf(resource);
    const stack = applier && this.#host.find<{ readonly repo: string; readonly branch?: string }>(applier)?.spec;
    if (stack === undefined || branchAt(stack.repo, stack.branch ?? '') === branchOf(resource)) return undefined;
    return { reason: 'WrongApplier', message: `the Stack ${applier?.name} must name the same repository and branch` };
  }

  async #report(entry: Entry): Promise<void> {
    const { live, stall, resource } = entry.mirror;
    if (live === undefined) {
      // With no stall, its worker has just been replaced.
      if (stall) await this.#write(entry, {}, stalledConditions(stall));
      return this.#lookAgain(resource, stall ? QUIET_LOOK_MS : BUSY_LOOK_MS);
    }
    const [report, { failure, oldestUnpushed }] = [live.target.report(), live.branch.status()];
    if (report.state !== 'reconciling' && oldestUnpushed === undefined) entry.settled = live.target;
    const isFirstPushDue = entry.settled !== live.target;
    const isCurrent = entry.read?.generation === resource.generation;
    const waiting = { ...report, state: 'reconciling', reason: 'its new spec waits for a run of its applier' } as const;
    const conditions = conditionsOf({
      report: isCurrent ? report : waiting,
      refusal: live.target.refusal,
      failure,
      isFirstPushDue,
    });
    await this.#write(entry, { ...fieldsOf(report), signingKey: live.signingKey }, conditions);
    const isBusy = conditions.some(({ type, status }) => type === 'Reconciling' && status === 'True');
    this.#lookAgain(resource, isBusy ? BUSY_LOOK_MS : QUIET_LOOK_MS);
  }

  async #write(entry: Entry, fields: object, conditions: readonly Condition[]): Promise<void> {
    const { resource, lastCommit = resource.status.lastCommit } = entry.mirror;
    const destination = destinationOf(resource) ?? entry.destination;
    await this.#host.writeStatus(resource, { destination, lastCommit, ...fields }, conditions);
    const [{ status, reason, message }] = conditions as [Condition];
    if (reason === 'Resyncing' || entry.said === reason) return;
    entry.said = reason;
    const text =
      message ??
      (reason === 'Suspended' ? 'it writes nothing' : `it follows the cluster into ${destination?.repository}`);
    this.#host.event(resource, status === 'True' ? 'Normal' : 'Warning', reason, text);
  }

  async #finalize(entry: Entry): Promise<void> {
    const { mirror } = entry;
    const now = this.#host.clock.now();
    entry.givesUpAt ??= now + LONGEST_DRAIN_MS;
    // Its applier's run relies on it to write what is edited meanwhile.
    if (mirror.isOut && now < entry.givesUpAt) return this.#lookAgain(mirror.resource, QUIET_LOOK_MS);
    if (!(await mirror.drain()) && now < entry.givesUpAt) {
      const message = 'its last changes cannot be pushed, and it tries for up to 5 minutes';
      await this.#write(entry, {}, stalledConditions({ reason: 'Flushing', message }));
      return this.#lookAgain(mirror.resource, QUIET_LOOK_MS / 5);
    }
    await this.#end(entry, 'flushes');
    await this.#host.setFinalizer(mirror.resource, false);
  }

  async #end({ mirror }: Entry, ending: 'flushes' | 'abandons'): Promise<void> {
    const { resource } = mirror;
    if (!(await mirror.end(ending)) && ending === 'flushes')
      this.#host.event(resource, 'Warning', 'NotPushed', 'it has stopped before its last changes could be pushed');
    this.#gates.assign(mirror, undefined);
    for (const other of this.#host.all<MirrorSpec>(MIRROR))
      if (other.uid !== resource.uid && branchOf(other) === branchOf(resource)) this.#host.wake(other);
  }

  #lookAgain(resource: MirrorResource, afterMs: number): void {
    this.#host.wake(resource, this.#host.clock.now() + afterMs);
  }
}

function textOf({ diagnostics }: UserError): string {
  return diagnostics.map(({ message, hint }) => (hint ? `${message}. ${hint}` : message)).join(' ');
}
