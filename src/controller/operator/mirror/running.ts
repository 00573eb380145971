import type { Credentials } from '../../../git/credentials.ts';
import type { Pushed } from '../../../git/writer/model.ts';
import type { ApplierStack, ApplyGate } from '../../../mirror/applying.ts';
import { branchKey, refreshMsOf } from '../../../mirror/branches.ts';
import type { Log } from '../../../mirror/status.ts';
import { type Controls, Target } from '../../../mirror/target.ts';
import type { Context } from '../../../model/context.ts';
import { fail } from '../../../model/diagnostic.ts';
import { KnownSecrets } from '../../../model/secrets.ts';
import { findAccess } from '../../../platforms/kubernetes/client/access.ts';
import { openApi } from '../../../platforms/kubernetes/client/connect.ts';
import { textAt } from '../../../support/pick.ts';
import type { Host } from '../kind.ts';
import { keyOf, type Reference, stackName } from '../resource.ts';
import { destinationOf, type Stall } from './claims.ts';
import type { Keeper } from './gates.ts';
import type { Setup } from './setup.ts';
import { applierOf, type LastCommit, type MirrorResource } from './spec.ts';
import { type Member, succeeds, type Worker, type Workers } from './workers.ts';

interface Live extends Worker {
  readonly target: Target;
  readonly version: string;
}

/** One Mirror on this replica, from its first reconcile until it is released. Its target is replaced as it changes. */
export class RunningMirror implements Member, Keeper {
  readonly log: Log;
  resource: MirrorResource;
  live: Live | undefined;
  stall: Stall | undefined;
  lastCommit: LastCommit | undefined;
  /** A run of its applier is under way. */
  isOut = false;
  readonly #host: Host;
  readonly #context: Context;
  readonly #workers: Workers;
  readonly #controls: Controls = { prune: 'OnEvent', suspend: false };
  readonly #waiting = new Set<() => void>();
  #setup: Setup | undefined;
  #ending: 'flushes' | 'abandons' | undefined;
  #draining: Worker | undefined;
  #hasRun = false;
  /** The stack that was already running when it became the applier. */
  #ungated: string | undefined;

  constructor(resource: MirrorResource, host: Host, context: Context, workers: Workers) {
    [this.resource, this.#host, this.#context, this.#workers] = [resource, host, context, workers];
    this.log = {
      note: (text) => {
        host.log('info', text, { resource: keyOf(resource) });
        host.wake(resource);
      },
      warn: (text, hint) => {
        host.event(this.resource, 'Warning', 'NotMirrored', hint ? `${text}. ${hint}` : text);
        host.wake(resource);
      },
    };
  }

  credentials(): Credentials | undefined {
    const mayAct = this.#ending === undefined ? this.#host.owns(this.resource) : this.#ending === 'flushes';
    return mayAct ? this.#setup?.credentials : undefined;
  }

  noteApplier(stack: string | undefined): void {
    this.#ungated = stack;
    this.#isUngatedRunOut();
  }

  /** False if it has to wait for its applier's run, whose deletions a new target would take for somebody's edits. */
  async run(setup: Setup): Promise<boolean> {
    if (this.live?.version === setup.version) {
      this.#setup = setup;
      return true;
    }
    if (this.isOut || this.#isUngatedRunOut()) return false;
    this.stall = undefined;
    const { prune = 'OnEvent', suspend = false } = setup.target;
    await this.#stopTarget();
    Object.assign(this.#controls, { prune, suspend });
    if (this.#setup && this.#setup.workerVersion !== setup.workerVersion) await this.#leave();
    this.#setup = setup;
    const worker = await this.#workers.join(this, setup);
    this.live = { ...worker, target: await this.#open(setup, worker), version: setup.version };
    this.live.target.start();
    this.#hasRun = true;
    this.#tell();
    return true;
  }

  async halt(stall: Stall): Promise<void> {
    this.stall = stall;
    await this.#stopTarget();
    await this.#leave();
    this.#tell();
  }

  async evict(): Promise<void> {
    await this.#stopTarget();
    this.#host.wake(this.resource);
  }

  /** Stops watching, and says whether all that it saw is pushed. It may be asked again. */
  async drain(): Promise<boolean> {
    this.#draining ??= this.live;
    await this.#stopTarget();
    return this.#draining === undefined || succeeds(this.#draining.branch.flush());
  }

  /** Says whether all was pushed. */
  async end(ending: 'flushes' | 'abandons'): Promise<boolean> {
    this.#ending = ending;
    this.#tell();
    await this.#stopTarget();
    return this.#leave();
  }

  async admit(signal: AbortSignal): Promise<ApplyGate | undefined> {
    this.#ungated = undefined;
    const isOver = (): boolean => this.#ending !== undefined || this.resource.isDeleting;
    while (!this.live && !this.stall && !isOver()) {
      signal.throwIfAborted();
      await new Promise<void>((resolve) => {
        const go = (): void => {
          signal.removeEventListener('abort', go);
          this.#waiting.delete(go);
          resolve();
        };
        signal.addEventListener('abort', go);
        this.#waiting.add(go);
      });
    }
    if (this.live) {
      this.isOut = true;
      return this.live.target.gate;
    }
    // One that has never run has promised nothing.
    if (!(this.#hasRun || destinationOf(this.resource)) || this.resource.spec.suspend) return undefined;
    return fail(
      `its Mirror ${this.resource.name} does not run: ${this.stall?.message ?? 'it is stopping'}`,
      'The stack waits, so as not to undo live edits. Mend, suspend or delete the Mirror.',
    );
  }

  dismiss(): void {
    this.isOut = false;
    this.#host.wake(this.resource);
  }

  #isUngatedRunOut(): boolean {
    if (this.#ungated && this.#host.controller.status(this.#ungated)?.activity !== 'running') this.#ungated = undefined;
    return this.#ungated !== undefined;
  }

  #tell(): void {
    for (const go of this.#waiting) go();
  }

  async #open({ target: config, keys, kubeconfig }: Setup, { branch }: Worker): Promise<Target> {
    const context = { ...this.#context, secrets: new KnownSecrets() };
    const { cwd: folder } = context;
    const cluster = { name: 'cluster', settings: { kubeconfig }, folder, root: folder, stack: 'mirror' };
    const facts = this.resource.spec.kubeconfigSecretRef ? undefined : this.#host.facts;
    const applier = config.suspend ? undefined : applierOf(this.resource);
    return Target.open({
      context,
      config,
      controls: this.#controls,
      source: { api: openApi(await findAccess(cluster, context), context), facts },
      branch,
      refreshMs: refreshMsOf(keys),
      log: this.log,
      stack: applier && this.#stackOf(applier),
      pushed: (commit) => this.#pushed(commit),
    });
  }

  #stackOf(applier: Reference): ApplierStack {
    const { controller } = this.#host;
    const name = stackName(applier);
    return {
      start: async () => {
        // It runs as soon as the controller has it.
        if (controller.status(name) === undefined && this.#host.find(applier)) return false;
        const { outcome } = await controller.request(name, { kind: 'sync', by: `the Mirror ${this.resource.name}` });
        return outcome === 'succeeded';
      },
      // After a restart, the Mirror starts before the controller has the stack.
      appliedCommit: () =>
        controller.status(name)?.appliedCommit ?? textAt(this.#host.find(applier)?.status, 'appliedCommit'),
    };
  }

  #pushed({ hash, author, message }: Pushed): void {
    const [subject = ''] = message.slice(0, 200).split('\n');
    this.lastCommit = { hash, author: author.name, subject, pushedAt: new Date(this.#host.clock.now()).toISOString() };
    this.#host.wake(this.resource);
  }

  async #stopTarget(): Promise<void> {
    const target = this.live?.target;
    this.live = undefined;
    await target?.stop();
    await target?.source.api.close();
  }

  async #leave(): Promise<boolean> {
    return this.#setup === undefined || this.#workers.leave(this, branchKey(this.#setup.target));
  }
}
