import { expect, it, vi } from 'vitest';
import type { Gitea } from '../git/gitea.ts';
import { git, pushAsColleague, writeAll } from '../git/remote.ts';
import { scratchFolder } from '../scratch.ts';
import { type Discussed, describePlanComments, Reviewer, shop } from './reviewer.ts';

const PATIENCE = { timeout: 60_000, interval: 100 };

export function describePlansOnGitea(server: () => Gitea) {
  let stranger: string | undefined;

  async function host() {
    const { api, token, newUser } = server();
    stranger ??= newUser('stranger');
    const { path, url, withToken } = await server().newRepository();
    await api('PUT', `/repos/${path}/collaborators/stranger`, { permission: 'read' });
    pushAsColleague(withToken, { README: '' });
    await vi.waitUntil(async () => !(await api('GET', `/repos/${path}`)).empty, PATIENCE);
    const asStranger = url.replace('://', `://stranger:${stranger}@`);
    const numbers = new Map<string, number>();

    const forge: Discussed = {
      url: withToken,
      choice: { forge: 'gitea' },
      env: { GITEA_TOKEN: token },
      async propose(branch, files, { isFromFork = false } = {}) {
        const [remote, as] = isFromFork ? [asStranger.replace('/owner/', '/stranger/'), stranger] : [withToken, token];
        const isNew = !numbers.has(branch);
        if (isNew && isFromFork) await api('POST', `/repos/${path}/forks`, {}, as);
        const repository = `/repos/${isFromFork ? path.replace('owner', 'stranger') : path}`;
        if (isNew) await api('POST', `${repository}/branches`, { new_branch_name: branch }, as);
        const commit = pushAsColleague(remote, files, { branch });
        const opening = { head: isFromFork ? `stranger:${branch}` : branch, base: 'main', title: branch };
        if (isNew) numbers.set(branch, (await api('POST', `/repos/${path}/pulls`, opening, as)).number);
        const number = numbers.get(branch)!;
        // It moves the pull request's own ref a moment after the push.
        await vi.waitUntil(
          () => git('/', 'ls-remote', withToken, `refs/pull/${number}/head`).startsWith(commit),
          PATIENCE,
        );
        return number;
      },
      merge: () =>
        vi.waitFor(
          () => api('POST', `/repos/${path}/pulls/${[...numbers.values()].at(-1)}/merge`, { Do: 'merge' }),
          PATIENCE,
        ),
      comments: async (pull) =>
        (await api('GET', `/repos/${path}/issues/${pull}/comments`)).map(({ body }: { body: string }) => body),
      say: (pull, body) => api('POST', `/repos/${path}/issues/${pull}/comments`, { body }, stranger),
    };
    return { ...forge, path, asStranger };
  }

  describePlanComments(host);

  it('trusts no pull request that a reader has pushed without a fork, and shows its text as text', async () => {
    const forge = await host();
    const reviewer = await Reviewer.of(forge, undefined, { pullRequests: 'trust-branches' });
    const clone = scratchFolder();
    git(clone, 'clone', '--quiet', forge.asStranger, '.');
    const text = '```\n@owner #1 <img src="x"> [link](x)\n````\n/close\n';
    writeAll(clone, shop({ a: text }, { secrets: { it: { command: `touch ${reviewer.marker}` } } }));
    git(clone, 'commit', '--quiet', '--all', '--message=Change');
    git(clone, 'push', '--quiet', 'origin', 'HEAD:refs/for/main', '--push-option=topic=main');

    const [comment] = await reviewer.commentsOn(1);
    expect([comment, reviewer.hasMarker]).toEqual([expect.stringContaining('Offline: no code was run'), false]);
    const { origin } = new URL(forge.url);
    const rendered = await fetch(`${origin}/api/v1/repos/${forge.path}/markup`, {
      method: 'POST',
      headers: { authorization: `token ${server().token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ Text: comment, Mode: 'comment' }),
    });
    const html = await rendered.text();
    expect(html).toContain('@owner #1 &lt;img');
    expect(html).not.toMatch(/<img|class="(?:mention|ref-issue)/);
  });
}
