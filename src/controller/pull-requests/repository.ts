import type { Credentials } from '../../git/credentials.ts';
import { discussionsOn, forgeToken, locateForge } from '../../git/forges/choose.ts';
import type { Discussions } from '../../git/forges/forge.ts';
import { messageOf } from '../../model/diagnostic.ts';
import { showText } from '../../report/shown.ts';
import { cached, groupBy } from '../../support/collections.ts';
import type { Limiter } from '../../support/limiter.ts';
import { Branch, type Office } from './branch.ts';
import type { GitStack } from './rehearsal.ts';
import { Results } from './results.ts';

export type Warn = (
  message: string,
  where: { readonly repository: string; readonly stack?: string; readonly pull?: number },
) => void;

/** Lists the open pull requests of one repository for all its stacks, in rounds that come one after another. */
export class FollowedRepository {
  readonly results: Results = new Results();
  stacks: readonly GitStack[] = [];
  latest: Promise<void> = Promise.resolve();
  readonly #office: Office;
  readonly #listing: Limiter;
  readonly #branches = new Map<string, Branch>();
  #accounts = new Map<string, Discussions>();
  /** The warnings of the last round, and of this one. */
  #warned = [new Set<string>(), new Set<string>()] as const;
  /** A round that has not begun, and so is as good as a new one. */
  #waiting: Promise<void> | undefined;
  #rounds = 0;
  #endedAt = Number.NEGATIVE_INFINITY;

  constructor(key: string, office: Omit<Office, 'warn'>, listing: Limiter, tell: Warn) {
    const { signal, secrets } = office.context;
    const warn: Office['warn'] = (error, where) => {
      const message = showText(`pull requests get no plan: ${messageOf(error)}`, secrets);
      const isNew = this.#warned.every((told) => !told.has(message));
      this.#warned[1].add(message);
      if (isNew && !signal.aborted) tell(message, { repository: key, ...where });
    };
    this.#office = { ...office, warn };
    this.#listing = listing;
  }

  get isDue(): boolean {
    const waited = this.#office.clock.now() - this.#endedAt;
    return (
      this.#rounds === 0 &&
      (this.stacks.length === 0 || this.results.hasNews || this.stacks.some(({ source }) => source.pollMs <= waited))
    );
  }

  get isDone(): boolean {
    return this.#rounds === 0 && this.stacks.length === 0;
  }

  poll(): Promise<void> {
    if (this.#waiting) return this.#waiting;
    this.#rounds++;
    this.latest = this.#waiting = this.latest.then(async () => {
      this.#waiting = undefined;
      this.#warned = [this.#warned[1], new Set()];
      await this.#round(this.stacks).catch((error: unknown) => this.#office.warn(error, {}));
      this.#endedAt = this.#office.clock.now();
      this.#rounds--;
    });
    return this.latest;
  }

  async #round(stacks: readonly GitStack[]): Promise<void> {
    const { warn } = this.#office;
    this.results.beginRound(stacks);
    const wanted = new Set(stacks.map(branchKeyOf));
    for (const [key, branch] of this.#branches)
      if (!wanted.has(key) && this.#branches.delete(key)) await branch.remove();
    for (const [forge, own] of await this.#byAccount(stacks)) {
      await this.results.post(forge, own).catch((error: unknown) => warn(error, {}));
      const pulls = await this.#listing.run(() => forge.openPulls()).catch((error: unknown) => warn(error, {}));
      if (pulls === undefined) continue;
      for (const [key, alike] of groupBy(own, branchKeyOf)) {
        const branch = cached(this.#branches, key, () => new Branch(key, alike[0].source, this.#office));
        await branch.review(forge, pulls, alike).catch((error: unknown) => warn(error, {}));
      }
    }
  }

  /** Stacks share a list only if they share a token, so that none speaks with another's. */
  async #byAccount(stacks: readonly GitStack[]): Promise<Map<Discussions, GitStack[]>> {
    const { context, warn } = this.#office;
    const [known, accounts] = [this.#accounts, new Map<string, Discussions>()];
    const asked = new Map<string, Promise<Credentials>>();
    const groups = new Map<Discussions, GitStack[]>();
    for (const stack of stacks) {
      const { url, credentialsKey } = stack.source;
      try {
        const place = locateForge(url, stack.forge ?? {});
        const given = await cached(asked, credentialsKey, async () => stack.source.credentials());
        const token = forgeToken(place.kind, url, given, given.password || given.bearer ? {} : await stack.variables());
        context.secrets.add(token);
        const key = `${place.root} ${token}`;
        const forge = cached(accounts, key, () => known.get(key) ?? discussionsOn(place, token, context));
        cached(groups, forge, (): GitStack[] => []).push(stack);
      } catch (error) {
        warn(error, { stack: stack.name });
      }
    }
    this.#accounts = accounts;
    return groups;
  }
}

function branchKeyOf({ source }: GitStack): string {
  return JSON.stringify(['pull requests', source.url.forGit, source.branch, source.credentialsKey]);
}
