/** The runs that a pull request gets. None takes a lock, and none can write to a state. */
import type { Environment } from '../../model/context.ts';
import { type Diagnostic, fail } from '../../model/diagnostic.ts';
import type { Finding } from '../../model/rule.ts';
import type { Store, StoredEntry } from '../../model/store.ts';
import { hasSecret, mapValues, Secret, UNKNOWN } from '../../model/value.ts';
import { shownFindings } from '../../report/findings.ts';
import { type PlanDocument, planDocument } from '../../report/plan-document.ts';
import type { Entry } from '../../state/entries.ts';
import { ownContext } from '../../support/confinement.ts';
import { confine } from '../../workflows/confine.ts';
import type { StackRequest } from '../../workflows/locate.ts';
import { optionsOfPlan, upholdRules } from '../../workflows/plan.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { reasonToWait } from '../run/approval.ts';
import type { GitSource, StackDefinition } from '../definition.ts';
import { Run, type Surroundings } from '../run/run.ts';
import type { Feed } from '../source/sources.ts';
import { outputScreen, withoutSecretDigests, withoutUnknownSettings } from './blindfold.ts';
import { Footprint } from './footprint.ts';

export type GitStack = StackDefinition & { readonly source: GitSource };

export interface Stage extends Surroundings {
  readonly timeoutMs: number;
}

/** A copy of a stack's state. */
export interface Snapshot {
  readonly entries: readonly Entry[];
  /** It has the state's key. */
  readonly ownEnv: Environment;
  /** Those of the stack's variables that only say where it is. */
  readonly whereabouts: Environment;
}

/** Masked, with paths that start at the repository's root. */
export interface Rehearsed {
  readonly plan?: PlanDocument | undefined;
  /** Why that plan would wait for approval. */
  readonly waits?: string | undefined;
  readonly findings: readonly Finding[];
  readonly problems: readonly Diagnostic[];
  /** Does the same for any further text. */
  shown(this: void, text: string): string;
}

const WHEREABOUTS = ['AWS_REGION', 'AWS_DEFAULT_REGION', 'CPLN_ORG', 'CPLN_GVC'];
const OFFLINE = { secrets: 'skipped', offline: true } as const;

export class Rehearsals {
  readonly #feed: Feed;
  readonly #stage: Stage;

  constructor(feed: Feed, stage: Stage) {
    this.#feed = feed;
    this.#stage = stage;
  }

  /** Of a source that does not load confined, such as a program, all in the stack's folder counts. */
  async footprint(stack: GitStack, commit: string): Promise<Footprint> {
    const footprint = new Footprint(stack.source.path);
    const confined = offline(stack, { entries: [], ownEnv: this.#stage.context.env, whereabouts: {} });
    const adapt = (request: StackRequest, root: string): StackRequest => {
      const files = footprint.watching(request.context.files, root);
      return confined.adapt({ ...request, context: { ...request.context, files } }, root);
    };
    await this.#run({ ...confined, adapt }, commit, (run) =>
      run.open({ ...OFFLINE, secrets: 'optional' }, async (bench) =>
        footprint.addModulesOf(bench.stack, run.files?.root ?? '/'),
      ),
    ).catch(() => footprint.addFolder(stack.source.path));
    return footprint;
  }

  /** The commit must be of the stack's own branch, as its source may say where the state is. */
  snapshot(stack: GitStack, commit: string): Promise<Snapshot> {
    return this.#run(stack, commit, (run) =>
      run
        .openState(undefined, async ({ state }, context) => ({
          entries: state.snapshot(),
          ownEnv: ownContext(context).env,
          whereabouts: Object.fromEntries(WHEREABOUTS.map((name) => [name, context.env[name]])),
        }))
        .catch((error: unknown) => fail(run.problemsOf(error)[0]?.message ?? 'its state cannot be read')),
    );
  }

  /** With `isLive`, the commit is trusted with all that the stack has. Rejects only if trueup is stopping. */
  async plan(stack: GitStack, commit: string, snapshot: Snapshot, isLive: boolean): Promise<Rehearsed> {
    let findings: readonly Finding[] = [];
    const work = async (bench: Workbench, run: Run): Promise<Pick<Rehearsed, 'plan' | 'waits'>> => {
      const { allowDelete, adopt, request } = stack;
      const options = optionsOfPlan(bench, {}, { allowDelete, adopt, offline: !isLive });
      await upholdRules(bench, options, (found) => {
        findings = shownFindings(found, bench.keys.secrets);
      });
      if (!isLive) bench.stack = withoutUnknownSettings(bench.stack);
      const plan = await run.whole(
        bench.plan({ ...options, screen: isLive ? undefined : outputScreen(bench.ledger.state) }),
      );
      return { plan: planDocument(plan, request.environment, bench.keys), waits: reasonToWait(plan, stack) };
    };
    const run = this.#start(isLive ? live(stack, snapshot) : offline(stack, snapshot));
    const ended = await this.#finish(run, commit, () =>
      run.open(isLive ? {} : OFFLINE, (bench) => work(bench, run)),
    ).then(
      (planned) => ({ ...planned, problems: run.warnings }),
      (error: unknown) => ({ problems: run.problemsOf(run.hasTimedOut ? run.signal.reason : error) }),
    );
    this.#stage.context.signal.throwIfAborted();
    return { ...ended, findings, shown: (text) => run.shown(text) };
  }

  #run<T>(stack: GitStack, commit: string, work: (run: Run) => Promise<T>): Promise<T> {
    const run = this.#start(stack);
    return this.#finish(run, commit, () => work(run));
  }

  #start(stack: GitStack): Run {
    return new Run({ ...stack, timeoutMs: Math.min(stack.timeoutMs, this.#stage.timeoutMs) }, this.#feed, this.#stage);
  }

  async #finish<T>(run: Run, commit: string, work: () => Promise<T>): Promise<T> {
    const { signal } = this.#stage.context;
    const stop = (): void => run.stop('trueup was stopped');
    signal.addEventListener('abort', stop);
    try {
      signal.throwIfAborted();
      return await Promise.race([
        run.withFiles({ commit }, work),
        run.overdue.then(() => Promise.reject(run.signal.reason)),
      ]);
    } finally {
      signal.removeEventListener('abort', stop);
      run.end();
    }
  }
}

function live(stack: GitStack, { entries }: Snapshot): GitStack {
  return {
    ...stack,
    adapt: async (request, root) => against((await stack.adapt?.(request, root)) ?? request, entries),
  };
}

function offline(
  stack: GitStack,
  { entries, ownEnv, whereabouts }: Snapshot,
): Omit<GitStack, 'adapt'> & { adapt(request: StackRequest, root: string): StackRequest } {
  const params = mapValues(stack.request.params, (value) => (hasSecret(value) ? new Secret(UNKNOWN) : value));
  return {
    ...stack,
    request: { ...stack.request, params },
    variables: () => whereabouts,
    adapt: (request, root) => confine(against(request, withoutSecretDigests(entries)), root, { ownEnv, platforms: [] }),
  };
}

/** Whatever the source says of its state. */
function against(request: StackRequest, entries: readonly Entry[]): StackRequest {
  const store: Store = {
    location: 'the base branch',
    load: async () => ({ entries: entries as readonly StoredEntry[] }),
    readBlob: async () => undefined,
    blobNames: async () => [],
    lock: async () => fail('the plan of a pull request cannot write to the state'),
  };
  return { ...request, state: undefined, ownsStore: true, openStore: () => store };
}
