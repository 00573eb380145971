import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { waitAskedBy } from '../../src/platforms/github/client/pace.ts';
import { route } from '../../src/platforms/github/client/route.ts';
import { apiUrlOf } from '../../src/platforms/github/client/settings.ts';
import { describeWithGitHub, OrgProject } from './project.ts';
import { Answer } from './stand-in/server.ts';

const teams = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`team t${index}`, { name: `t${index}` }]));

it.each([
  [undefined, 'https://api.github.com'],
  ['https://github.com/', 'https://api.github.com'],
  ['https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['https://git.example.com', 'https://git.example.com/api/v3'],
  ['https://git.example.com/api/v3/', 'https://git.example.com/api/v3'],
])('finds the API of %s', (given, url) => expect(apiUrlOf(given, {})).toBe(url));

it('sends no token in clear', () => expect(() => apiUrlOf('http://git.example.com', {})).toThrow('in clear'));

it('keeps a name within its segment of a path', () => {
  expect(route`/labels/${'a/b?c{d}:e'}`).toBe('/labels/a%2Fb%3Fc%7Bd%7D%3Ae');
  expect(() => route`/labels/${'..'}`).toThrow('cannot be the name');
});

it.each([
  [403, { 'retry-after': '7', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '100' }, '', 7000],
  [429, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '100', date: new Date(40_000).toUTCString() }, '', 61_000],
  [
    403,
    { 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': '100' },
    'You have exceeded a secondary rate limit',
    60_000,
  ],
  [403, { 'x-ratelimit-remaining': '9' }, 'Must have admin rights', undefined],
])('after a %i with %j and %j waits %s ms', (status, headers, message, wait) =>
  expect(waitAskedBy(status, headers, message)).toBe(wait),
);

it('waits twice as long each time for a limit that names no time', () =>
  expect(waitAskedBy(403, {}, 'secondary rate limit', 2)).toBe(240_000));

describeWithGitHub('the client', () => {
  it('spends nothing of the hourly limit on what has not changed, and keeps its cache encrypted', async () => {
    const { project, github, org } = await OrgProject.start({
      ...teams(5),
      'repository api': { name: 'api', variables: { A: 'a-private-value' } },
    });
    await project.settle();
    const counted = async () =>
      (await github.during(() => project.plan())).filter(({ status }) => status !== 304).map(({ call }) => call);
    expect(await counted()).toEqual([]);
    org.repository('api').settings.has_wiki = false;
    expect(await counted()).toEqual(['GET /repos/acme/api']);
    const cache = join(project.env.XDG_CACHE_HOME!, 'trueup/github');
    expect(
      readdirSync(cache).map((name) => readFileSync(join(cache, name), 'latin1').includes('a-private-value')),
    ).toEqual([false]);
  });

  it('sees what follows a full last page that has not changed', async () => {
    const { project, github, org } = await OrgProject.start({ 'team new': { name: 'new' } });
    github.pageSize = 100;
    for (let index = 0; index < 100; index++) org.addTeam(`t${index}`);
    expect(await project.plan()).toEqual(['create new@gh (new)']);
    org.addTeam('new');
    expect(await project.plan()).toEqual(['adopt new@gh (exists)']);
  });

  it('fails a whole list for one page', async () => {
    const { project, github } = await OrgProject.start(teams(3));
    await project.settle();
    let pages = 0;
    github.intercept = (call) => (call.endsWith('/teams') && ++pages > 1 ? new Answer(502) : undefined);
    expect(await project.plan()).toEqual([0, 1, 2].map((index) => `blocked t${index}@gh (read-failed)`));
  });

  it('misses nothing of a list that loses an item between two pages', async () => {
    const { project, github, org } = await OrgProject.start({ 'team last': { name: 'last' } });
    for (const name of ['first', 'second', 'last']) org.addTeam(name);
    await project.settle();
    let pages = 0;
    github.intercept = (call) => {
      if (call.endsWith('/teams') && ++pages === 2) org.teams.shift();
      return undefined;
    };
    expect([await project.plan(), org.teams.length]).toEqual([[], 2]);
  });

  it("takes a gateway's 404 for no absence", async () => {
    const { project, github } = await OrgProject.start({ 'repository api': { name: 'api', files: { a: 'text' } } });
    await project.settle();
    github.intercept = (call) =>
      call.includes('/contents/') ? Object.assign(new Answer(404), { body: '<html>' }) : undefined;
    expect(await project.plan()).toEqual(['blocked api@gh (read-failed)']);
  });

  it('takes a deletion for done whose answer was lost', async () => {
    const variables = (given: object) => ({ 'repository api': { name: 'api', variables: given } });
    const { project, github, org } = await OrgProject.start(variables({ A: '1' }));
    await project.settle();
    github.intercept = (call) =>
      call.startsWith('DELETE') && org.repository('api').variables.delete('A') ? new Answer(502) : undefined;
    await project.declare(variables({})).settle();
    expect(github.exchanges.filter(({ call }) => call.startsWith('DELETE')).map(({ status }) => status)).toEqual([
      502, 404,
    ]);
  });

  it('waits out both rate limits, and says so', async () => {
    const { project, github, org } = await OrgProject.start(teams(2));
    const limits = [new Answer(429, 'secondary rate limit', { 'retry-after': '1' })];
    github.remaining = 1;
    github.intercept = (call) => (call.startsWith('POST') ? limits.pop() : undefined);
    expect((await project.settle()).stderr.match(/rate limit is reached/g)).toHaveLength(2);
    const [refused, next] = github.exchanges.filter(({ call }) => call.startsWith('POST'));
    expect([next!.startedAt - refused!.startedAt >= 1000, org.teams.length]).toEqual([true, 2]);
  });

  it('writes one at a time, by default a second apart', async () => {
    const { project, github } = await OrgProject.start(teams(2));
    project.env.TRUEUP_GITHUB_WRITE_PAUSE = undefined;
    const [first, second] = (await github.during(() => project.apply())).filter(({ call }) => call.startsWith('POST'));
    expect(second!.startedAt - first!.startedAt).toBeGreaterThanOrEqual(1000);
  });

  it('does not repeat a POST that broke', async () => {
    const { project, github } = await OrgProject.start(teams(1));
    github.intercept = (call) => (call.startsWith('POST') ? new Answer(502) : undefined);
    expect(await github.writesOf(() => project.run('apply', '--yes'))).toHaveLength(1);
  });

  it("works as an App, and renews the App's token when it runs out", async () => {
    const { project, github, org } = await OrgProject.start();
    project.env.KEY = github.installApp();
    project.env.GITHUB_TOKEN = undefined;
    project.declare(
      teams(3),
      { app: { id: 1, privateKey: '${{ secrets.key }}' } },
      { secrets: { key: { env: 'KEY' } } },
    );
    const expiries = [() => github.tokens.clear()];
    github.intercept = (call) => (call === 'POST /orgs/acme/teams' ? (expiries.pop()?.() as undefined) : undefined);
    const writes = await github.writesOf(() => project.apply());
    expect([writes.filter((call) => call.endsWith('access_tokens')).length, org.teams.length]).toEqual([2, 3]);
  });

  it.each([
    [undefined, 'set GITHUB_TOKEN'],
    ['a-revoked-token', 'does not accept the token'],
  ])('says what is amiss with the token %s', async (token, words) => {
    const { project } = await OrgProject.start(teams(1));
    project.env.GITHUB_TOKEN = token;
    expect(await project.change('t0@gh')).toMatchObject({
      reason: 'no-credentials',
      detail: expect.stringContaining(words),
    });
  });
});
