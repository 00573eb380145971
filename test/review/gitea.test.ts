import { afterAll, beforeAll, describe, vi } from 'vitest';
import { describeCredentials } from '../git/credentials.ts';
import { type Gitea, lacksGitea, startGitea } from '../git/gitea.ts';
import { pushAsColleague } from '../git/remote.ts';
import { describePlansOnGitea } from './gitea-plans.ts';
import { describePullRequests, type Hosted } from './pull-requests.ts';

interface Pull {
  readonly number: number;
  readonly state: 'open' | 'closed';
  readonly merged: boolean;
  readonly body: string;
  readonly head: { readonly label: string };
}

describe.skipIf(lacksGitea())('Gitea', () => {
  let gitea: Gitea;
  beforeAll(async () => {
    gitea = await startGitea();
  });
  afterAll(() => gitea.stop());

  async function host(): Promise<Hosted> {
    const { path, withToken } = await gitea.newRepository();
    // Gitea learns that a repository is no longer empty a moment after the push.
    pushAsColleague(withToken, { README: '' });
    await vi.waitUntil(async () => !(await gitea.api('GET', `/repos/${path}`)).empty, { timeout: 60_000 });
    const page = (number: number): Promise<Pull[]> =>
      gitea.api('GET', `/repos/${path}/pulls?state=all&sort=oldest&page=${number}`);
    const all = async () => [...(await page(1)), ...(await page(2))].toSorted((a, b) => a.number - b.number);
    const newest = async () => `/repos/${path}/pulls/${(await all()).at(-1)?.number}`;
    async function deletedBranches(from = 1): Promise<number> {
      const events: { op_type: string }[] = await gitea.api('GET', `/repos/${path}/activities/feeds?page=${from}`);
      if (events.length === 0) return 0;
      return events.filter((event) => event.op_type === 'delete_branch').length + (await deletedBranches(from + 1));
    }
    return {
      url: withToken,
      flags: ['--forge', 'gitea'],
      env: { GITEA_TOKEN: gitea.token },
      pulls: async () =>
        (await all()).map(({ state, merged, body, head }) => ({
          state: merged ? 'merged' : state,
          body,
          branch: head.label,
        })),
      close: async () => gitea.api('PATCH', await newest(), { state: 'closed' }),
      setBody: async (body) => gitea.api('PATCH', await newest(), { body }),
      async merge() {
        const before = await deletedBranches();
        // It refuses until it has checked the last push for conflicts.
        await vi.waitFor(
          async () => gitea.api('POST', `${await newest()}/merge`, { Do: 'squash', delete_branch_after_merge: true }),
          { timeout: 60_000, interval: 300 },
        );
        // It acts on the deletion later, and then closes any pull request from a new branch of that name.
        await vi.waitUntil(async () => (await deletedBranches()) > before, { timeout: 60_000, interval: 300 });
      },
    };
  }

  describePullRequests(host);
  describeCredentials(() => gitea);
  describePlansOnGitea(() => gitea);
});
