/** Hands each `Stack` to the controller, passes on what its annotations ask for, and sees its deletion through. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../model/diagnostic.ts';
import { type ApiResource, isForbidden } from '../../../platforms/kubernetes/client/api.ts';
import { cached } from '../../../support/collections.ts';
import { textAt } from '../../../support/pick.ts';
import type { Request } from '../../contract.ts';
import type { ControllerEvent, RunSummary, StackStatus } from '../../status.ts';
import type { Handler, Host } from '../kind.ts';
import { DEFINITIONS, NAMESPACES, read, remove } from '../objects.ts';
import { collectionOf, type Condition, conditionsIn, FINALIZER, GROUP, keyOf, stackName } from '../resource.ts';
import { defineStack, versionOf } from './define.ts';
import { heirsOf, isChildOf, obstacleOf } from './family.ts';
import { removeOutputs } from './outputs.ts';
import { APPROVE, RECONCILE_AT, STACK, type Stack, type StackSpec } from './spec.ts';
import { countRecords, removeState, storeOf } from './state.ts';
import { conditionsOf, fieldsOf, hasDoneWork, reasonOf } from './status.ts';

/** What this replica knows of a stack that it owns. */
interface Kept {
  stack: Stack;
  /** That of the definition which the controller has. */
  version?: string | undefined;
  isDestroying?: boolean;
  isLetGo?: boolean;
  /** The annotations whose requests are under way. */
  readonly asking: Set<string>;
  handledReconcileAt: string | undefined;
  /** A value of the approval's annotation that has been dealt with. */
  spentApproval?: string | undefined;
  lastNews?: string;
}

const STACKS = collectionOf({ kind: STACK, plural: 'stacks' });
/** Nothing tells of a namespace's deletion, which may come while a destroy is stuck. */
const RECHECK_MS = 15_000;
const ASKING_AGAIN_MS = 2000;

export class StackHandler implements Handler<StackSpec> {
  readonly #host: Host;
  /** By the controller's name. */
  readonly #kept = new Map<string, Kept>();

  constructor(host: Host) {
    this.#host = host;
    host.controller.subscribe((event) => this.#hear(event));
  }

  async reconcile(stack: Stack): Promise<void> {
    const handledReconcileAt = textAt(stack.status, 'lastHandledReconcileAt');
    const kept = cached(this.#kept, stackName(stack), (): Kept => ({ stack, asking: new Set(), handledReconcileAt }));
    kept.stack = stack;
    const hasStarted = stack.finalizers.includes(FINALIZER);
    if (stack.isDeleting) return hasStarted ? this.#delete(kept) : this.#drop(kept);
    const obstacle = hasStarted ? undefined : obstacleOf(stack, this.#host);
    if (obstacle !== undefined) return this.#wait(kept, 'Waiting', obstacle);
    await this.#define(kept);
    await this.#tend(kept);
  }

  async release(stack: Stack, why: 'gone' | 'moved' | 'lost'): Promise<void> {
    const name = stackName(stack);
    // Somebody has taken its finalizer off. Its state stays.
    const isAbandoned = why === 'gone' && stack.finalizers.includes(FINALIZER) && !this.#kept.get(name)?.isLetGo;
    await this.#host.controller.drop(name).finally(() => this.#kept.delete(name));
    if (isAbandoned) await this.#tidy(stack);
  }

  isBusy(stack: Stack): boolean {
    return this.#host.controller.status(stackName(stack))?.activity === 'running';
  }

  async #define(kept: Kept): Promise<void> {
    const { stack } = kept;
    if (kept.version === versionOf(stack)) return;
    const definition = await defineStack(stack, this.#host).catch(async (error: unknown) => {
      // The old spec must not go on: the new one may have meant to suspend it, or to take its rights away.
      await this.#drop(kept);
      await this.#host.writeStatus(stack, { ...stack.status, health: 'stopped' }, conditionsIn(stack));
      throw error;
    });
    if (!stack.isDeleting) await this.#host.setFinalizer(stack, true);
    if (!this.#host.owns(stack) || !this.#host.find(stack)?.finalizers.includes(FINALIZER)) return;
    this.#host.controller.set(definition);
    kept.version = definition.version;
  }

  async #drop(kept: Kept, forget = false): Promise<void> {
    if (kept.version === undefined) return;
    [kept.version, kept.isDestroying] = [undefined, false];
    await this.#host.controller.drop(stackName(kept.stack), { forget });
  }

  async #tend(kept: Kept): Promise<void> {
    const host = this.#host;
    const { stack } = kept;
    const name = stackName(stack);
    const status = host.controller.status(name);
    if (status === undefined) return;
    await this.#passOnRequests(kept, status);
    // After a move, the last replica's word stands until this one has run the stack.
    const { lastResult, observedGeneration } = stack.status;
    const isUntried = status.observedVersion === undefined && status.health !== 'suspended';
    if (isUntried && lastResult !== undefined && observedGeneration === stack.generation) return;
    const report = {
      status,
      isCurrent: status.observedVersion === kept.version,
      resources: host.controller.resources(name),
      plan: host.controller.pendingPlan(name),
    };
    const { handledReconcileAt: lastHandledReconcileAt } = kept;
    const own = { replica: host.replica, ...(lastHandledReconcileAt !== undefined && { lastHandledReconcileAt }) };
    await host.writeStatus(stack, fieldsOf(stack, report, own), conditionsOf(stack, report));
  }

  async #passOnRequests(kept: Kept, { approval, health }: StackStatus): Promise<void> {
    const { stack } = kept;
    const { [APPROVE]: id, [RECONCILE_AT]: at } = stack.annotations;
    if (id !== undefined && approval !== undefined && id !== approval.id && id !== kept.spentApproval) {
      const message = `the plan that waits is ${approval.id}, so the approval of ${id} is dropped`;
      if (!kept.asking.has(APPROVE)) this.#host.event(stack, 'Warning', 'StaleApproval', message);
      kept.spentApproval = id;
    }
    if (id !== undefined && id === kept.spentApproval) {
      // Left there, it would approve the same plan whenever that came up again.
      await this.#host.removeAnnotation(stack, APPROVE);
      kept.spentApproval = undefined;
    } else if (id !== undefined && id === approval?.id && health !== 'suspended') {
      this.#ask(kept, APPROVE, { kind: 'approve', id, by: 'an annotation' }, () => (kept.spentApproval = id));
    }
    if (at !== undefined && at !== kept.handledReconcileAt && health !== 'suspended') {
      this.#ask(kept, RECONCILE_AT, { kind: 'sync', by: 'an annotation' }, () => (kept.handledReconcileAt = at));
    }
  }

  /** A request whose run is cut short stays on the resource, for whoever has the stack next. */
  #ask(kept: Kept, annotation: string, request: Request, handled: () => unknown): void {
    if (kept.asking.has(annotation)) return;
    kept.asking.add(annotation);
    const host = this.#host;
    const name = stackName(kept.stack);
    const ask = async (): Promise<void> => {
      const run = await host.controller.request(name, request).catch((error: unknown) => {
        host.log('info', `${annotation} has to wait: ${messageOf(error)}`, { resource: keyOf(kept.stack) });
      });
      // A run that met somebody else's lock has not been tried, and is not the last run.
      if (run && run.outcome !== 'interrupted' && host.controller.status(name)?.lastRun === run) handled();
      else await sleep(ASKING_AGAIN_MS, undefined, { ref: false });
      kept.asking.delete(annotation);
      host.wake(kept.stack);
    };
    void ask();
  }

  async #delete(kept: Kept): Promise<void> {
    const host = this.#host;
    const { stack } = kept;
    if (stack.spec.deletionPolicy === 'keep') return this.#letGo(kept, 'its deletionPolicy is keep');
    if (host.controller.status(stackName(stack))?.health === 'destroyed') return this.#letGo(kept, 'policy keeps them');
    // Its Secrets and ServiceAccounts go at the same time, so a destroy would get as far as luck let it.
    if (await this.#isGoing(NAMESPACES, stack.namespace)) return this.#letGo(kept, 'its namespace is being deleted');
    if (await this.#isKindGoing()) return this.#letGo(kept, 'the definition of Stack is being deleted');
    host.wake(stack, host.clock.now() + RECHECK_MS);

    if (!kept.isDestroying) {
      const heirs = heirsOf(stack, host);
      for (const child of heirs.filter((heir) => isChildOf(stack, heir) && !heir.isDeleting)) {
        await remove(host.api, { ...child, resource: STACKS }, { resourceVersion: child.resourceVersion });
      }
      if (heirs.length > 0) {
        await this.#drop(kept);
        const names = heirs.map(({ kind, name }) => `${kind} ${name}`).join(', ');
        return this.#wait(kept, 'WaitingForDependants', `it is destroyed once these are gone: ${names}`);
      }
      if (await this.#hasNothing(kept)) return this.#letGo(kept, 'it made them meanwhile');
    }
    await this.#define(kept);
    if (kept.version === undefined) return;
    host.controller.destroy(stackName(stack));
    kept.isDestroying = true;
    await this.#tend(kept);
  }

  async #isGoing(resource: ApiResource, name: string): Promise<boolean> {
    const found = await read(this.#host.api, { resource, namespace: undefined, name });
    return textAt(found, 'metadata', 'deletionTimestamp') !== undefined;
  }

  /** Whoever uninstalls the operator does not mean to destroy every stack. One that has only RoleBindings cannot tell. */
  #isKindGoing(): Promise<boolean> {
    return this.#isGoing(DEFINITIONS, `${STACKS.plural}.${GROUP}`).catch((error: unknown) =>
      isForbidden(error) ? false : Promise.reject(error),
    );
  }

  /** Stops its runs first. One that has nothing goes even if its source or credentials never worked. */
  async #hasNothing(kept: Kept): Promise<boolean> {
    const { stack } = kept;
    const commit = this.#host.controller.status(stackName(stack))?.commit ?? stack.status.commit;
    await this.#drop(kept);
    // Its source may name a state of its own.
    if (this.#host.tenant(stack).isTrusted && commit !== undefined) return false;
    return (await countRecords(storeOf(stack, this.#host))) === 0;
  }

  /** `why` is for the objects that stay, if there are any. */
  async #letGo(kept: Kept, why: string): Promise<void> {
    const host = this.#host;
    const { stack } = kept;
    await this.#drop(kept, true);
    const store = storeOf(stack, host);
    const left = await countRecords(store);
    if (!host.owns(stack)) return;
    if (left === 0) await removeState(stack, host);
    await this.#tidy(stack);
    kept.isLetGo = true;
    const stay = `its objects stay, as ${why}; the state in ${store.location} records ${left}`;
    host.event(
      stack,
      left === 0 ? 'Normal' : 'Warning',
      left === 0 ? 'Deleted' : 'Kept',
      left ? stay : 'its state is empty',
    );
    await host.setFinalizer(stack, false);
  }

  async #tidy(stack: Stack): Promise<void> {
    await Promise.all([removeOutputs(stack, this.#host), this.#host.memories.forget(stackName(stack))]);
  }

  async #wait(kept: Kept, reason: string, message: string): Promise<void> {
    const { stack } = kept;
    this.#tell(kept, 'Normal', reason, message);
    const conditions: Condition[] = [{ type: 'Ready', status: 'False', reason, message }];
    const { commit, appliedCommit, lastResult } = stack.status;
    const fields = { health: 'waiting', replica: this.#host.replica, commit, appliedCommit, lastResult };
    await this.#host.writeStatus(stack, fields, conditions);
  }

  #hear(event: ControllerEvent): void {
    const kept = this.#kept.get(event.stack);
    if (kept?.version === undefined || !this.#host.owns(kept.stack)) return;
    if (event.type === 'status') this.#host.wake(kept.stack);
    if (event.type === 'ended') this.#tellOf(kept, event.run);
  }

  #tellOf(kept: Kept, run: RunSummary): void {
    const { outcome, operation, cause, summary } = run;
    const isRoutine = (operation === 'routine' || operation === 'watch') && !hasDoneWork(run);
    if (isRoutine && outcome === 'succeeded') return;
    const type = outcome === 'failed' || outcome === 'refused' ? 'Warning' : 'Normal';
    const reason = outcome === 'waiting' ? 'NeedsApproval' : reasonOf(outcome);
    if (isRoutine) return this.#tell(kept, type, reason, summary);
    kept.lastNews = `${reason} ${summary}`;
    this.#host.event(kept.stack, type, reason, `${cause}: ${summary}`);
  }

  /** Unless it is what was said last. */
  #tell(kept: Kept, type: 'Normal' | 'Warning', reason: string, message: string): void {
    if (kept.lastNews !== `${reason} ${message}`) this.#host.event(kept.stack, type, reason, message);
    kept.lastNews = `${reason} ${message}`;
  }
}
