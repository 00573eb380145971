/** What holds for pull requests on every forge. */
import { expect, it } from 'vitest';
import { git, pushAsColleague } from '../git/remote.ts';
import { Clone, STACK, stackWith } from './clone.ts';

export interface Seen {
  readonly state: 'open' | 'closed' | 'merged';
  readonly branch: string;
  readonly body: string;
}

/** One repository on a forge, as its reviewers meet it. */
export interface Hosted {
  /** With what it takes to push. */
  readonly url: string;
  readonly flags: readonly string[];
  readonly env: Record<string, string>;
  /** The oldest first. */
  pulls(): Promise<Seen[]>;
  /** These three are about the newest. */
  close(): Promise<void>;
  merge(): Promise<void>;
  setBody(body: string): Promise<void>;
}

export function describePullRequests(host: () => Promise<Hosted>) {
  async function proposed(contents: Record<string, string> = { a: 'two' }) {
    const forge = await host();
    const clone = await Clone.of(forge.url);
    Object.assign(clone.env, forge.env);
    const propose = async (live: Record<string, string> = {}, ...flags: string[]) => {
      clone.hotfix(live);
      return (await clone.capture('--pr', ...forge.flags, ...flags)).stdout;
    };
    const first = await propose(contents);
    const { branch = '' } = (await forge.pulls())[0] ?? {};
    const onBranch = (name = branch) => {
      clone.git('fetch', '--quiet', '--force', 'origin');
      return clone.stackAt(`origin/${name}`);
    };
    const states = async () => (await forge.pulls()).map(({ state }) => state);
    const body = async () => (await forge.pulls()).at(-1)?.body ?? '';
    return { forge, clone, propose, first, branch, onBranch, states, body };
  }

  it('opens one, updates it in place, and leaves the checkout and the record alone', async () => {
    const { forge, clone, propose, first, onBranch, states, body } = await proposed();
    expect(first).toMatch(/Proposed 1 edit\.\nOpened http/);
    expect(await body()).toMatch(/\| `a` \| `content` \| `trueup.yaml:7` \| .* \| live \|/);
    expect(await propose()).toContain('Nothing is new');

    await forge.setBody(`A reviewer's note.\r\n${await body()}`);
    await propose({ a: 'three', b: 'two' }, '--author', 'On Call <oncall@example.com>');
    expect([await states(), onBranch()]).toEqual([['open'], stackWith({ a: 'three', b: 'two' })]);
    expect((await body()).match(/^A reviewer's note|^\| `\w`.*On Call/gm)).toHaveLength(3);
    expect([clone.git('status', '--short'), await clone.plan()]).toEqual([
      '',
      ['update a (drift)', 'update b (drift)'],
    ]);
  });

  it('keeps the commits that people add, and follows the base', async () => {
    const { forge, clone, propose, branch, onBranch } = await proposed();
    const theirs = pushAsColleague(forge.url, { notes: 'reviewed\n' }, { branch });
    const added = `${STACK}  d: { type: host.file, spec: { path: live/d, content: one } }\n`;
    pushAsColleague(forge.url, { 'trueup.yaml': added });
    clone.git('pull', '--quiet');
    await clone.apply('--only', 'd');
    await propose({ d: 'two' });

    expect(onBranch()).toBe(added.replace(/(?<=[ad], content: )one/g, 'two'));
    expect(clone.git('merge-base', theirs, `origin/${branch}`)).toBe(theirs);
  });

  it('stays open if the live edit is reverted, and says so', async () => {
    const { propose, onBranch, states, body } = await proposed();
    await propose({ a: 'one' }, '--only', 'b');
    expect(await body()).not.toContain('reverted');
    expect(await propose()).toContain('It stays open');
    expect([await states(), onBranch(), await body()]).toEqual([
      ['open'],
      stackWith({ a: 'two' }),
      expect.stringContaining('has since been reverted live'),
    ]);
    await propose({ a: 'two' });
    expect(await body()).not.toContain('reverted');
  });

  it('is closed as done only once the base holds every edit, however it spells them', async () => {
    const { forge, propose, states, body } = await proposed({ a: 'two', b: 'two' });
    pushAsColleague(forge.url, { 'trueup.yaml': stackWith({ a: '"two"' }) });
    await propose();
    expect(await states()).toEqual(['open']);
    pushAsColleague(forge.url, { 'trueup.yaml': stackWith({ a: '"two"', b: "'two'" }) });
    expect(await propose()).toContain('this is closed');
    expect([await states(), await body()]).toEqual([['closed'], expect.stringContaining('closed as done')]);
  });

  it('does not propose a rejected edit again, nor lose what was left on its branch', async () => {
    const { forge, propose, branch, onBranch, states } = await proposed();
    const theirs = pushAsColleague(forge.url, { notes: 'an idea\n' }, { branch });
    await forge.close();
    expect(await propose()).toContain('Not proposed: content of a, as reviewers rejected it');
    expect(await states()).toEqual(['closed']);

    expect(await propose({ b: 'two' })).toContain(`are now on ${branch}-`);
    expect([await states(), onBranch()]).toEqual([['closed', 'open'], stackWith({ b: 'two' })]);
    expect(git('/', 'ls-remote', '--heads', forge.url)).toContain(theirs);
    await forge.close();
    await propose({ c: 'two' });
    await propose({ a: 'three' });
    expect([await states(), onBranch()]).toEqual([['closed', 'closed', 'open'], stackWith({ a: 'three', c: 'two' })]);
  });

  it('does not put back an edit that a reviewer took out, before the merge or after it', async () => {
    const { forge, clone, propose, branch, onBranch, states, body } = await proposed({ a: 'two', b: 'two' });
    pushAsColleague(forge.url, { 'trueup.yaml': stackWith({ b: 'two' }) }, { branch });
    await propose();
    expect([onBranch(), await body()]).toEqual([
      stackWith({ b: 'two' }),
      expect.stringContaining('taken out by a reviewer'),
    ]);
    await forge.merge();
    clone.git('pull', '--quiet');
    expect(await propose()).toContain('rejected');
    expect([await states(), await clone.plan()]).toEqual([['merged'], ['update a (drift)']]);
    await propose({ c: 'two' });
    expect([await states(), onBranch()]).toEqual([['merged', 'open'], stackWith({ b: 'two', c: 'two' })]);
  });

  it('says so if the token is wrong, without showing it', async () => {
    const forge = await host();
    const clone = await Clone.of(forge.url);
    clone.hotfix({ a: 'two' });
    const [variable = ''] = Object.keys(forge.env);
    clone.env[variable] = 'a-wrong-token';
    const { status, output } = await clone.run('capture', '--yes', '--pr', ...forge.flags);
    expect([status, output, await forge.pulls()]).toEqual([
      1,
      expect.stringMatching(/^(?![^]*a-wrong-token)[^]*answered 401/),
      [],
    ]);
  });
}
