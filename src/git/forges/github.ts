/** GitHub, and Gitea, whose API follows it. */
import * as z from 'zod';
import type { Forge, PullRequest } from './forge.ts';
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
