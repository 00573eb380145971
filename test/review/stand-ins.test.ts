import { describe, expect, it } from 'vitest';
import { Clone } from './clone.ts';
import { describePullRequests } from './pull-requests.ts';
import { standIn } from './stand-ins.ts';

describe.each(['github', 'gitlab'] as const)('a stand-in for %s', (kind) => {
  describePullRequests(() => standIn(kind));

  it("waits out a rate limit, takes no fork's word for a rejection, and keeps other people's text inert", async () => {
    const forge = await standIn(kind);
    const clone = await Clone.of(forge.url);
    Object.assign(clone.env, forge.env);
    clone.hotfix({ a: 'two' });
    forge.interruptions.push(429, 403);
    await clone.capture('--pr', ...forge.flags, '--author', '` @all | /merge <x@example.com>');
    expect(forge.stored[0]?.body).toContain("`' @all ¦ /merge <x@example.com>`");

    Object.assign(forge.stored[0]!, { state: 'closed', isFromFork: true });
    expect((await clone.capture('--pr', ...forge.flags)).stdout).toContain('Opened');
  });
});
