import * as z from 'zod';
import type { Forge, PullRequest } from './forge.ts';
import type { Rest } from './rest.ts';

const MERGE_REQUEST = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number(),
});

function pullRequestOf({ iid: number, web_url: url, state, description }: z.infer<typeof MERGE_REQUEST>): PullRequest {
  // One that is `locked` is being merged.
  const own = state === 'merged' || state === 'closed' ? state : 'open';
  return { number, url, state: own, body: description ?? '', headRef: `refs/merge-requests/${number}/head` };
}

export function gitlab(rest: Rest): Forge {
  return {
    async list(branch) {
      const all = await rest.list(
        '/merge_requests',
        { state: 'all', source_branch: branch, per_page: '100' },
        z.array(MERGE_REQUEST),
      );
      const own = all.filter((each) => each.source_project_id === each.target_project_id);
      return own.map(pullRequestOf).toSorted((a, b) => b.number - a.number);
    },
    async open({ branch, base, title, body: description }) {
      const opening = { source_branch: branch, target_branch: base, title, description };
      return pullRequestOf(await rest.call('POST', '/merge_requests', MERGE_REQUEST, opening));
    },
    async update(number, { body: description, close }) {
      await rest.call('PUT', `/merge_requests/${number}`, MERGE_REQUEST, {
        description,
        ...(close && { state_event: 'close' }),
      });
    },
  };
}
