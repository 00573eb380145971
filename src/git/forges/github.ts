/** GitHub, and Gitea, whose API follows it. */
import * as z from 'zod';
import type { Discussions, Forge, PullRequest } from './forge.ts';
import type { Rest } from './rest.ts';

const SIDE = z.object({ ref: z.string(), label: z.string().nullish(), repo: z.object({ id: z.number() }).nullish() });
const PULL = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  merged_at: z.string().nullish(),
  body: z.string().nullish(),
  head: SIDE,
  base: SIDE,
});

function pullRequestOf({ number, html_url: url, state, merged_at: mergedAt, body }: z.infer<typeof PULL>): PullRequest {
  const ending = mergedAt ? 'merged' : 'closed';
  return {
    number,
    url,
    state: state === 'open' ? state : ending,
    body: body ?? '',
    headRef: `refs/pull/${number}/head`,
  };
}

function pulls(rest: Rest, query: (branch: string) => Record<string, string>): Forge {
  return {
    async list(branch) {
      const all = await rest.list('/pulls', { state: 'all', ...query(branch) }, z.array(PULL));
      // Once the branch has gone, Gitea names it only in the label.
      const own = all.filter(
        ({ head, base }) => head.repo?.id === base.repo?.id && (head.ref === branch || head.label === branch),
      );
      return own.map(pullRequestOf).toSorted((a, b) => b.number - a.number);
    },
    open: async ({ branch: head, base, title, body }) =>
      pullRequestOf(await rest.call('POST', '/pulls', PULL, { head, base, title, body })),
    async update(number, { body, close }) {
      await rest.call('PATCH', `/pulls/${number}`, PULL, { body, ...(close && { state: 'closed' }) });
    },
  };
}

export function github(rest: Rest, owner: string): Forge {
  return pulls(rest, (branch) => ({ head: `${owner}:${branch}`, per_page: '100' }));
}

/** It cannot list by the head branch. */
export function gitea(rest: Rest): Forge {
  return pulls(rest, () => ({ limit: '50' }));
}

const REPOSITORY_PATH = /\/repos\/[^/]+\/[^/]+$/;
const OPEN_PULL = z.object({ number: z.number(), head: SIDE.extend({ sha: z.string() }), base: SIDE });
const USER = z.object({ login: z.string() });
const COMMENT = z.object({ id: z.number(), body: z.string().default(''), user: USER.nullish() });

function discussions(
  rest: Rest,
  pageSize: Record<string, string>,
  whoAmI: () => Promise<string>,
): Omit<Discussions, 'mergedPullOf'> {
  let own: string | undefined;
  return {
    async openPulls() {
      const open = await rest.follow('/pulls', { state: 'open', ...pageSize }, z.array(OPEN_PULL));
      return open.map(({ number, head, base }) => ({
        number,
        base: base.ref,
        commit: head.sha,
        headRef: `refs/pull/${number}/head`,
        // A fork that has been deleted has no repository.
        ownBranch: head.repo && head.repo.id === base.repo?.id ? head.ref : undefined,
      }));
    },
    async ownComments(pull) {
      own ??= await whoAmI();
      const all = await rest.list(`/issues/${pull}/comments`, pageSize, z.array(COMMENT));
      return all.filter(({ user }) => user?.login === own);
    },
    addComment: (pull, body) => rest.call('POST', `/issues/${pull}/comments`, COMMENT, { body }),
    async editComment(_, { id, body }) {
      await rest.call('PATCH', `/issues/comments/${id}`, COMMENT, { body });
    },
  };
}

/** An App's token may not read `/user`, and only GraphQL tells its name. */
export function githubDiscussions(rest: Rest): Discussions {
  const site = rest.above(REPOSITORY_PATH);
  const viewer = z.object({ data: z.object({ viewer: USER }) });
  const askGraph = async (): Promise<z.infer<typeof USER>> =>
    (await site.above(/\/v3$/).call('POST', '/graphql', viewer, { query: '{ viewer { login } }' })).data.viewer;
  const whoAmI = async (): Promise<string> => (await site.call('GET', '/user', USER).catch(askGraph)).login;
  return {
    ...discussions(rest, { per_page: '100' }, whoAmI),
    mergedPullOf: async (commit) =>
      (await rest.list(`/commits/${commit}/pulls`, { per_page: '100' }, z.array(PULL))).find((pull) => pull.merged_at)
        ?.number,
  };
}

export function giteaDiscussions(rest: Rest): Discussions {
  const site = rest.above(REPOSITORY_PATH);
  return {
    ...discussions(rest, { limit: '50' }, async () => (await site.call('GET', '/user', USER)).login),
    mergedPullOf: async (commit) => (await rest.find(`/commits/${commit}/pull`, PULL))?.number,
  };
}
