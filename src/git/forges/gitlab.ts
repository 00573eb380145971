import * as z from 'zod';
import type { Discussions, Forge, PullRequest } from './forge.ts';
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

const OPEN_REQUEST = MERGE_REQUEST.extend({
  sha: z.string().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
});
const USER = z.object({ id: z.number() });
const NOTE = z.object({ id: z.number(), body: z.string(), author: USER, system: z.boolean() });

export function gitlabDiscussions(rest: Rest): Discussions {
  const site = rest.above(/\/projects\/[^/]+$/);
  let own: number | undefined;
  return {
    async openPulls() {
      const open = await rest.follow('/merge_requests', { state: 'opened', per_page: '100' }, z.array(OPEN_REQUEST));
      return open.flatMap((each) => {
        const { iid: number, sha: commit, source_branch: branch, target_branch: base } = each;
        const ownBranch = each.source_project_id === each.target_project_id ? branch : undefined;
        return commit ? [{ number, base, commit, headRef: pullRequestOf(each).headRef, ownBranch }] : [];
      });
    },
    async mergedPullOf(commit) {
      const path = `/repository/commits/${commit}/merge_requests`;
      return (await rest.list(path, { per_page: '100' }, z.array(MERGE_REQUEST))).find(
        ({ state }) => state === 'merged',
      )?.iid;
    },
    async ownComments(pull) {
      own ??= (await site.call('GET', '/user', USER)).id;
      const all = await rest.list(`/merge_requests/${pull}/notes`, { sort: 'asc', per_page: '100' }, z.array(NOTE));
      return all.filter(({ author, system }) => author.id === own && !system);
    },
    addComment: (pull, body) => rest.call('POST', `/merge_requests/${pull}/notes`, NOTE, { body }),
    async editComment(pull, { id, body }) {
      await rest.call('PUT', `/merge_requests/${pull}/notes/${id}`, NOTE, { body });
    },
  };
}
