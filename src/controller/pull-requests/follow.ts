/** Gives each open pull request the plans of the stacks that it affects, and each merged one their results. It only reads the controller, and never fails it. */
import { isForgeKnown } from '../../git/forges/choose.ts';
import type { Context } from '../../model/context.ts';
import { systemClock } from '../../support/clock.ts';
import { cached, groupBy } from '../../support/collections.ts';
import { createContext } from '../../support/context.ts';
import { Limiter } from '../../support/limiter.ts';
import { createRegistry } from '../../workflows/registry.ts';
import type { Controller, ControllerSettings } from '../contract.ts';
import { DataPaths } from '../data-folder.ts';
import type { StackDefinition } from '../definition.ts';
import type { RunSummary } from '../status.ts';
import type { Office } from './branch.ts';
import type { GitStack } from './rehearsal.ts';
import { FollowedRepository, type Warn } from './repository.ts';

/** What it has in common with the controller must be as the controller was given it. */
export interface PullRequestOptions extends Pick<ControllerSettings, 'folder' | 'env' | 'clock' | 'createRegistry'> {
  /** Told of a failure once for as long as it lasts. All is masked. */
  readonly warn: Warn;
  /** Of one plan, or one call of Git. */
  readonly timeoutMs?: number | undefined;
}

export interface PullRequests {
  /** Looks now: in the repositories whose `RepositoryUrl.key` is among these, or in all. Never rejects. */
  poll(repositories?: readonly string[]): Promise<void>;
  stop(): Promise<void>;
}

const TICK_MS = 10_000;
const TIMEOUT_MS = 600_000;
const GRACE_MS = 10_000;
const REVIEWS_AT_ONCE = 2;
const LISTS_AT_ONCE = 8;

const isFollowed = (definition: StackDefinition): definition is GitStack =>
  definition.source.kind === 'git' &&
  definition.pullRequests !== 'off' &&
  isForgeKnown(definition.source.url, definition.forge);

const isForCommit = ({ operation, cause, outcome }: RunSummary): boolean =>
  outcome !== 'interrupted' &&
  outcome !== 'refused' &&
  (operation === 'change' || operation === 'retry' || (operation === 'request' && cause.startsWith('approve ')));

export function followPullRequests(controller: Controller, options: PullRequestOptions): PullRequests {
  const { clock = systemClock, timeoutMs = TIMEOUT_MS } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  const plain = createContext({ cwd: options.folder, env: options.env, signal, isUnattended: true });
  const spawn: Context['spawn'] = (command, args, how) =>
    plain.spawn(command, args, { ...how, signal, timeout: timeoutMs });
  const office: Omit<Office, 'warn'> = {
    context: { ...plain, spawn },
    clock,
    data: new DataPaths(options.folder),
    graceMs: GRACE_MS,
    timeoutMs,
    reviewing: new Limiter(REVIEWS_AT_ONCE),
    createRegistry: options.createRegistry ?? (() => createRegistry()),
    statusOf: (stack) => controller.status(stack),
    emit() {},
  };
  const listing = new Limiter(LISTS_AT_ONCE);
  const repositories = new Map<string, FollowedRepository>();

  const repositoryOf = (key: string): FollowedRepository =>
    cached(repositories, key, () => new FollowedRepository(key, office, listing, options.warn));

  const unsubscribe = controller.subscribe((event) => {
    // A stack's first run follows no merge.
    if (event.type !== 'ended' || !isForCommit(event.run) || controller.activity(event.stack).length <= 1) return;
    const stack = controller.definitions().find(({ name }) => name === event.stack);
    if (stack && isFollowed(stack))
      repositoryOf(stack.source.url.key).results.note(stack, event.run, controller.resources(stack.name));
  });

  /** One that is no longer followed gets a last round, with no stack, in which its clones go. */
  async function pollWhere(isDue: (repository: FollowedRepository, key: string) => boolean): Promise<void> {
    if (signal.aborted) return;
    const followed = groupBy(controller.definitions().filter(isFollowed), ({ source }) => source.url.key);
    for (const key of followed.keys()) repositoryOf(key);
    for (const [key, repository] of repositories) repository.stacks = followed.get(key) ?? [];
    const due = [...repositories].filter(([key, repository]) => isDue(repository, key));
    await Promise.all(due.map(([, repository]) => repository.poll()));
    for (const [key, repository] of due) if (repository.isDone) repositories.delete(key);
  }

  const tick = (): (() => void) =>
    clock.at(clock.now() + TICK_MS, () => {
      callOff = tick();
      pollWhere(({ isDue }) => isDue).catch(() => {});
    });
  let callOff = tick();

  return {
    poll: (keys) => pollWhere((_, key) => keys?.includes(key) ?? true),
    async stop() {
      callOff();
      unsubscribe();
      stopping.abort();
      await Promise.all(Array.from(repositories.values(), ({ latest }) => latest));
    },
  };
}
