import { hostname, userInfo } from 'node:os';
import { finishSwap, hasOpenSwap } from '../capture/commit.ts';
import { Catalog } from '../engine/catalog.ts';
import type { Keys } from '../engine/compare.ts';
import { stackFacts } from '../engine/matching.ts';
import { Observer } from '../engine/observer.ts';
import type { Plan, PlanOptions } from '../engine/plan.ts';
import { makePlan } from '../engine/planner.ts';
import { candidatesOf, hasSelectors, type Selectors, select } from '../engine/selection.ts';
import { settleIntents } from '../engine/settle.ts';
import type { Stack } from '../engine/stack.ts';
import type { Context } from '../model/context.ts';
import { type Diagnostic, UserError, warning } from '../model/diagnostic.ts';
import type { LoadRequest } from '../model/format.ts';
import type { Revision } from '../state/entries.ts';
import { Ledger } from '../state/ledger.ts';
import { freshFiles, ownContext } from '../support/confinement.ts';
import { withStop } from '../support/context.ts';
import { type LookUps, lookUpsOn } from './facts.ts';
import { type Loading, loadStack } from './load.ts';
import { type Location, locate, type StackRequest } from './locate.ts';
import { neighbourOutputs, recordedGroups } from './neighbours.ts';
import { rulebookOf } from './rules.ts';
import { Stores } from './stores/stores.ts';

export interface Opening {
  /** The command that takes the lock. Left out, the state is only read. */
  readonly writer?: string | undefined;
  readonly secrets?: LoadRequest['secrets'];
  readonly warn: (diagnostics: readonly Diagnostic[]) => void;
  /** No target is asked for its facts. */
  readonly offline?: boolean | undefined;
  /** As `Selectors.targets`. The others are not asked for theirs. */
  readonly targets?: readonly string[] | undefined;
  /** How many targets are worked on at a time. */
  readonly parallel?: number | undefined;
}

type Equipment = Pick<Workbench, 'request' | 'opening' | 'location' | 'catalog' | 'observer' | 'lookUps'>;

/** A stack that is open for a command: its source, its state and its connections. */
export class Workbench {
  readonly location: Location;
  readonly catalog: Catalog;
  readonly ledger: Ledger;
  readonly observer: Observer;
  readonly keys: Keys;
  readonly opening: Opening;
  /** For every load of this stack in its own environment, so that they all see the same facts. */
  readonly lookUps: LookUps | undefined;
  request: StackRequest;
  stack: Stack;
  /** Of a checkout that writes to a shared state. */
  revision: Revision | undefined;

  private constructor(equipment: Equipment, stack: Stack, ledger: Ledger) {
    const { request, opening, location, catalog, observer, lookUps } = equipment;
    this.opening = opening;
    this.lookUps = lookUps;
    this.request = request;
    this.location = location;
    this.catalog = catalog;
    this.stack = stack;
    this.ledger = ledger;
    this.observer = observer;
    this.keys = { cipher: ledger.cipher, secrets: request.context.secrets };
  }

  static async with<T>(given: StackRequest, opening: Opening, work: (bench: Workbench) => Promise<T>): Promise<T> {
    const location = await locate(given);
    return Stores.with(given, location, async (stores) => {
      const request = await withWholeSource(given, stores, opening);
      if (opening.writer === undefined || !(await stores.own()).isShared)
        return Workbench.#open(request, stores, opening, work);

      const { context } = request;
      const { refuseIfStale, revisionOf } = await import('./stores/stale.ts');
      const revision = await revisionOf(context, location.root);
      // A lost lock stops the run as Ctrl-C does, so that waits and the platforms' own retries end too.
      return withStop(context, (stoppable, stopOn) =>
        Workbench.#open({ ...request, context: stoppable }, stores, opening, async (bench) => {
          stopOn(bench.ledger.lost);
          if (!request.allowStale) await refuseIfStale(request, location.root, revision, bench.ledger.state.applied);
          bench.revision = revision;
          return work(bench);
        }),
      );
    });
  }

  /** The source is checked before the lock is taken, so that a mistyped command leaves nothing behind. */
  static async #open<T>(
    request: StackRequest,
    stores: Stores,
    opening: Opening,
    work: (bench: Workbench) => Promise<T>,
  ): Promise<T> {
    const { secrets = 'required', warn } = opening;
    const { location } = stores;
    const catalog = new Catalog(request.registry, request.options);
    const observer = new Observer(request.context, opening.parallel);
    const lookUps = opening.offline
      ? undefined
      : {
          ...lookUpsOn(observer, catalog, location.root, opening.targets),
          outputsOf: neighbourOutputs(request, stores),
          recordedGroups: recordedGroups(request, stores),
        };
    try {
      const stack = await loadStack(request, location, catalog, { secrets, lookUps });
      warn(stack.warnings);
      return await withLedgerIn(stores, opening, async (ledger) => {
        const { records, intents } = ledger.state;
        await catalog.loadTypes([...records.values(), ...Array.from(intents.values(), ({ record }) => record)]);
        const bench = new Workbench({ request, opening, location, catalog, observer, lookUps }, stack, ledger);
        // What still runs on a target has to end before the lock goes.
        return work(bench).finally(() => observer.close());
      });
    } finally {
      await observer.close();
    }
  }

  /** The source with other files, or as it is now. */
  load(loading: Omit<Loading, 'lookUps'>): Promise<Stack> {
    return loadStack(this.request, this.location, this.catalog, { ...loading, lookUps: this.lookUps });
  }

  /** Reads the source from the disk again. */
  async reload(): Promise<void> {
    this.request = withFreshFiles(this.request);
    this.stack = await this.load({ secrets: 'required' });
  }

  /** Undefined selects everything. */
  select(selectors: Selectors, scope: 'with-dependencies' | 'exactly'): Set<string> | undefined {
    if (!hasSelectors(selectors)) return undefined;
    return select(candidatesOf(this.stack, this.ledger.state), selectors, scope === 'exactly' ? undefined : this.stack);
  }

  async #sourceAt(ref: string): Promise<Stack> {
    const { filesAtCommit } = await import('../git/commit-files.ts');
    const files = await filesAtCommit(this.request.context, this.location.root, ref);
    return this.load({ secrets: 'optional', files }).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(error.diagnostics.map((found) => ({ ...found, message: `at ${ref}: ${found.message}` })));
    });
  }

  /** Plans with the source at a commit standing in for missing records. */
  async planFrom(ref: string | undefined, options: Omit<PlanOptions, 'now'>): Promise<Plan> {
    if (ref === undefined) return this.plan(options);
    const baseline = await this.#sourceAt(ref);
    const plan = await this.plan({ ...options, baseline });
    const { deployedSources } = await import('./deployed.ts');
    const load = (commit: string): Promise<Stack> => this.#sourceAt(commit);
    const deployed = await deployedSources(plan, {
      context: this.request.context,
      folder: this.location.root,
      ref,
      load,
    });
    return deployed.size === 0 ? plan : this.plan({ ...options, baseline, deployed });
  }

  /** Settles what an earlier run left open, reads the targets and plans. Without the lock, nothing is stored. */
  async plan(options: Omit<PlanOptions, 'now'>, stack: Stack = this.stack): Promise<Plan> {
    const { catalog, keys, ledger, observer } = this;
    const { state } = ledger;
    const isBound = stack === this.stack && !options.destroy && !options.asIs;
    const rulebook = isBound ? await rulebookOf(stack, this) : undefined;
    const inputs = { stack, state, catalog, keys, rulebook, options: { ...options, now: this.request.context.now() } };
    if (state.intents.size > 0) {
      const settled = await observer.survey((survey) => settleIntents(inputs, survey), stackFacts(stack, state));
      if (ledger.isWritable) await ledger.record(settled);
      else for (const entry of settled) state.advance(entry);
    }
    return observer.survey((survey) => makePlan(inputs, survey), stackFacts(stack, state));
  }
}

/** A capture that was killed may have written only some of its files. A writer finishes it before it reads any. */
async function withWholeSource(request: StackRequest, stores: Stores, opening: Opening): Promise<StackRequest> {
  if (!(await hasOpenSwap(await stores.own()))) return request;
  const unfinished = warning(
    'a capture is writing the source, or was cut short',
    'The next capture or apply finishes it.',
  );
  opening.warn(opening.writer === undefined ? [unfinished] : await withLedgerIn(stores, opening, finishSwap));
  return withFreshFiles(request);
}

function withFreshFiles(request: StackRequest): StackRequest {
  const { context } = request;
  return { ...request, context: { ...context, files: freshFiles(context), edition: (context.edition ?? 0) + 1 } };
}

/** For commands that need the state alone. */
export function withLedger<T>(
  request: StackRequest,
  location: Location,
  opening: Opening,
  work: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  return Stores.with(request, location, (stores) => withLedgerIn(stores, opening, work));
}

/** If the lock is lost, that is how it ends, whatever `work` made of it. */
export async function withLedgerIn<T>(
  stores: Stores,
  { writer, warn }: Opening,
  work: (ledger: Ledger) => Promise<T>,
): Promise<T> {
  const { context } = stores.request;
  const holder = writer && `trueup ${writer} by ${whoami(context)}`;
  const ledger = await Ledger.open(await stores.own(), ownContext(context).env, holder);
  try {
    if (ledger.damage !== undefined) warn([warning(ledger.damage)]);
    const address = await stores.address();
    if (address === 'local') return await work(ledger);
    const { withSignpost } = await import('./stores/signpost.ts');
    return await withSignpost(await stores.at('local'), address, ledger, warn, () => work(ledger));
  } finally {
    const loss = ledger.lost?.aborted && ledger.lost;
    await ledger.close();
    if (loss) loss.throwIfAborted();
  }
}

export function whoami({ env }: Context): string {
  const name = (): string => {
    try {
      return userInfo().username;
    } catch {
      // A container may run as a user id that has no name.
      return `uid ${process.getuid?.()}`;
    }
  };
  return `${env['SUDO_USER'] || name()}@${hostname()}`;
}
