import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import type { StackDefinition } from '../../src/controller/definition.ts';
import { followPullRequests, type PullRequests } from '../../src/controller/pull-requests/follow.ts';
import type { ForgeChoice } from '../../src/git/forges/choose.ts';
import { Untouched } from '../../src/model/resource-type.ts';
import { Bed, definitionOf, ENV, gitSource, stackFile } from '../controller/bed.ts';
import { GIT_ENV, pushAsColleague } from '../git/remote.ts';
import { scratchFolder } from '../scratch.ts';
import { note, toyRegistry } from '../toy/project.ts';

export type Files = Record<string, string | null>;

/** A repository on some forge. */
export interface Discussed {
  readonly url: string;
  readonly choice: ForgeChoice;
  readonly env: Record<string, string>;
  /** Pushes to a branch, and gives the number of its pull request. */
  propose(branch: string, files: Files, more?: { isFromFork?: boolean }): Promise<number>;
  /** The newest one. */
  merge(): Promise<void>;
  comments(pull: number): Promise<string[]>;
  /** As somebody else. */
  say(pull: number, body: string): Promise<void>;
}

/** The stack in `shop/`, with a note for each value. */
export function shop(values: Record<string, string>, top: Record<string, unknown> = {}): Files {
  const resources = Object.entries(values).map(([id, value]) => [id, note(id, { value })]);
  return { 'shop/trueup.yaml': stackFile(Object.fromEntries(resources), top) };
}

/** A controller whose pull requests are followed. */
export class Reviewer {
  readonly bed = new Bed();
  readonly warnings: string[] = [];
  /** What a program that should not have run leaves behind. */
  readonly marker = join(scratchFolder(), 'marker');
  readonly forge: Discussed;
  pulls: PullRequests;

  constructor(forge: Discussed) {
    this.forge = forge;
    this.pulls = this.#follow();
    onTestFinished(() => this.pulls.stop());
  }

  /** With `shop` applied. */
  static async of(forge: Discussed, files = shop({ a: 'one' }), more: Partial<StackDefinition> = {}) {
    const reviewer = new Reviewer(forge);
    pushAsColleague(forge.url, files);
    await reviewer.serve('shop', more);
    return reviewer;
  }

  get hasMarker() {
    return existsSync(this.marker);
  }

  async serve(name: string, more: Partial<StackDefinition> = {}) {
    const { url, choice, env } = this.forge;
    const variables = () => ({ ...ENV, ...env, PASSWORD: 'hunter2-hunter2' });
    this.bed.controller.set(definitionOf(name, gitSource(url, name), { forge: choice, variables, ...more }));
    await this.bed.settle();
    this.bed.cloud.calls.length = 0;
  }

  /** To the base branch. */
  async push(files: Files) {
    pushAsColleague(this.forge.url, files);
    await this.bed.controller.poll();
    await this.bed.settle();
  }

  /** Gives the comments of the branch's pull request. */
  async review(...proposal: Parameters<Discussed['propose']>) {
    return this.commentsOn(await this.forge.propose(...proposal));
  }

  /** Of the newest pull request, once it has had its plan. */
  async merge() {
    await this.pulls.poll();
    await this.forge.merge();
    await this.bed.controller.poll();
    await this.bed.settle();
  }

  async commentsOn(pull: number) {
    await this.pulls.poll();
    return this.forge.comments(pull);
  }

  async restart() {
    await this.pulls.stop();
    this.pulls = this.#follow();
  }

  #follow() {
    const { controller, folder, clock, cloud } = this.bed;
    const warn = (message: string) => void this.warnings.push(message);
    return followPullRequests(controller, {
      folder,
      env: { ...GIT_ENV, ...(this.forge.env.PATH && { PATH: this.forge.env.PATH }) },
      clock,
      warn,
      createRegistry: () => toyRegistry(cloud),
    });
  }
}

/** What every forge must do. */
export function describePlanComments(host: () => Promise<Discussed>) {
  it("keeps a pull request's plan in one comment, over a restart, and edits nobody else's", async () => {
    const forge = await host();
    const reviewer = await Reviewer.of(forge);
    const [first = ''] = await reviewer.review('first', shop({ a: 'two' }));
    expect(first).toContain('value: "one" → "two"');

    const pull = await forge.propose('second', shop({ a: 'three' }));
    const others = [first, 'Looks good.', 'Thanks.'];
    for (const body of others) await forge.say(pull, body);
    expect(await reviewer.commentsOn(pull)).toEqual([...others, expect.stringContaining('"one" → "three"')]);
    await reviewer.restart();
    expect(await reviewer.review('second', shop({ a: 'four' }))).toEqual([
      ...others,
      expect.stringContaining('"one" → "four"'),
    ]);
    expect(await reviewer.review('third', { README: 'Hello' })).toEqual([]);
    expect(await forge.comments(1)).toEqual([first]);
    expect([reviewer.warnings, reviewer.bed.cloud.calls]).toEqual([[], []]);
  });

  it('tells a merged pull request what became of it, in one more comment that quotes no error', async () => {
    const reviewer = await Reviewer.of(await host(), shop({ a: 'one', b: 'one' }, { defaults: { policy: 'apply' } }));
    const { bed, forge } = reviewer;
    const pull = await forge.propose('topic', shop({ a: 'two' }, { defaults: { policy: 'apply' } }));
    bed.cloud.intercept = (call) => call === 'update note a' && Promise.reject(new Untouched('a private reason'));
    await reviewer.merge();
    const [plan, failed] = await reviewer.commentsOn(pull);
    expect(failed).toMatch(/It has failed[^]*a@cloud: failed/);
    expect(failed).not.toContain('private');

    bed.cloud.intercept = () => {};
    await bed.advance(5 * 60_000);
    const refusal = /Done: 1 update[^]*b@cloud: refused by its policy apply; only full-control allows/;
    expect(await reviewer.commentsOn(pull)).toEqual([plan, expect.stringMatching(refusal)]);

    const unrelated = await forge.propose('other', { README: 'Hello' });
    await reviewer.merge();
    await reviewer.pulls.poll();
    await reviewer.push(shop({ a: 'with no pull request' }));
    expect([await reviewer.commentsOn(unrelated), reviewer.warnings]).toEqual([[], []]);
  });

  it("runs none of a fork's code, even where branches are trusted, and runs a branch's", async () => {
    const reviewer = await Reviewer.of(await host(), undefined, { pullRequests: 'trust-branches' });
    const script = `import { writeFileSync } from 'node:fs';\nwriteFileSync(${JSON.stringify(reviewer.marker)}, '');\n`;
    const command = shop(
      { a: '${{ secrets.it }}' },
      { secrets: { it: { command: `touch ${reviewer.marker}; echo text` } } },
    );
    const attempts: [Files, string][] = [
      [command, '? update a@cloud'],
      [{ ...shop({}, { plugins: ['./plugin.mjs'] }), 'shop/plugin.mjs': script }, 'may not load the plug-in'],
      [{ 'shop/trueup.yaml': null, 'shop/trueup.ts': script }, 'may not run a stack that is written in TypeScript'],
    ];
    for (const [files, said] of attempts)
      expect(await reviewer.review('theirs', files, { isFromFork: true })).toEqual([expect.stringContaining(said)]);
    expect([reviewer.hasMarker, reviewer.bed.cloud.calls]).toEqual([false, []]);
    expect(await reviewer.review('ours', command)).toEqual([expect.stringContaining('The targets were read.')]);
    expect(reviewer.hasMarker).toBe(true);
  });
}
