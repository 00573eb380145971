/* oxlint-disable vitest/no-standalone-expect -- the methods of History run inside the test */
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import type { ChangeDocument } from '../../src/report/plan-document.ts';
import { type Crash, runUntilCrash } from './crashing-store.ts';
import { GRADES, ModelWorld, THINGS, type Thing } from './model-world.ts';

const thing = fc.constantFrom(...THINGS);
const grade = fc.option(fc.constantFrom(...GRADES), { freq: 2, nil: undefined });
const crash = fc.option(fc.record({ after: fc.nat(8), when: fc.constantFrom('at-once', 'before-the-next') }), {
  freq: 2,
  nil: undefined,
});
const weighted = <T extends Record<string, unknown>>(
  weight: number,
  shape: { [K in keyof T]: fc.Arbitrary<T[K]> },
) => ({ weight, arbitrary: fc.record(shape) });

const step = fc.oneof(
  weighted(6, { do: fc.constant('edit the source'), thing, grade }),
  weighted(1, { do: fc.constant('remove from the source'), thing }),
  weighted(2, { do: fc.constant('rename'), thing }),
  weighted(6, { do: fc.constant('edit live'), thing, grade }),
  weighted(1, { do: fc.constant('delete live'), thing }),
  weighted(1, { do: fc.constant('fail reads') }),
  weighted(6, { do: fc.constant('apply'), force: fc.boolean(), crash }),
  weighted(4, { do: fc.constant('capture'), force: fc.boolean(), discard: fc.boolean(), crash }),
  weighted(1, { do: fc.constant('save a plan') }),
  weighted(2, { do: fc.constant('apply the saved plan') }),
);
type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;

const WRITES = ['create', 'update', 'replace', 'delete'];
const isAbout = ({ name }: Thing, { address }: { address: string }) => address.startsWith(`${name}-`);
const isOnlyDrift = ({ action, reason, detail, fields }: ChangeDocument) =>
  action === 'none' ||
  (['drift', 'triggered'].includes(reason) &&
    fields.every(({ side }) => side === 'live') &&
    !detail.includes('renamed from'));

/** Plays a history, and keeps only such knowledge as a user would have: who made what, and who typed which text. */
class History extends ModelWorld {
  #texts = 0;
  #isBlind = false;
  #hasCrashed = false;
  #owesJob = false;
  #saved: readonly ChangeDocument[] | undefined;
  /** Live edits that the source has not had. */
  readonly #hotfixes = new Set<string>();
  readonly #everDeclared = new Set<Thing>();
  readonly #foreign = new Set<Thing>();
  /** Edited by hand between a crash and the next run, so that nobody can tell who made it. */
  readonly #disputed = new Set<Thing>();

  async play(step: Step) {
    this.project.cloud.intercept = (call) => {
      if (call === 'run job job') this.#owesJob = false;
      if (this.#isBlind && call.startsWith('read')) throw new Unreachable('read-failed', 'timed out');
    };
    if (step.do === 'fail reads') this.#isBlind = true;
    else if (step.do === 'apply') await this.#apply(step.force, step.crash);
    else if (step.do === 'capture') await this.#capture(step.force, step.discard, step.crash);
    else if (step.do === 'save a plan') this.#saved = (await this.project.json('plan', '--out', 'saved')).changes;
    else if (step.do === 'apply the saved plan') await this.#applySaved();
    else this.#edit(step);
    if (step.do === 'apply' || step.do === 'capture') this.#isBlind = false;
  }

  #edit(step: Extract<Step, { thing: Thing }>) {
    const { thing } = step;
    const [declared, [live]] = [this.declared(thing), this.live(thing)];
    const fresh = `text ${++this.#texts}: "#{'`;
    if (step.do === 'edit the source') {
      this.declare(
        thing,
        declared && step.grade ? { ...declared, grade: step.grade } : { text: fresh, grade: declared?.grade ?? '0644' },
      );
      this.#everDeclared.add(thing);
    } else if (step.do === 'rename') this.declare(thing, declared, `${thing.name}-${this.#texts}`);
    else if (step.do === 'remove from the source') this.declare(thing, undefined);
    else if (step.do === 'delete live') {
      if (live) this.setLive(thing, undefined);
      this.#foreign.delete(thing);
    } else if (live || (!this.#everDeclared.has(thing) && thing.type !== 'toy.machine')) {
      // A machine that was still being made has had no agreed state to drift from.
      if (this.#hasCrashed && thing.type === 'toy.machine') return;
      this.setLive(
        thing,
        live && step.grade ? { ...live, grade: step.grade } : { text: fresh, grade: live?.grade ?? '0644' },
      );
      this.#hotfixes.add(fresh);
      if (!live) this.#foreign.add(thing);
      if (this.#hasCrashed) this.#disputed.add(thing);
    }
    if (!this.declared(THINGS[0]!)) this.#owesJob = false;
  }

  #snapshot() {
    return new Map(THINGS.map((thing) => [thing, this.live(thing)]));
  }

  #run(crash: Crash | undefined, ...args: string[]) {
    for (const thing of THINGS) this.#hotfixes.delete(this.declared(thing)?.text ?? '');
    return runUntilCrash(this.project, crash ?? { after: Infinity, when: 'at-once' }, ...args, '--yes');
  }

  async #apply(force: boolean, crash: Crash | undefined) {
    const flags = force ? ['--prefer', 'source'] : [];
    const { changes } = await this.project.json('plan', ...flags);
    const { status, crashed, output } = await this.#write(changes, force, crash, ...flags);
    if (crashed) return;
    expect(status, output).toBe(changes.some(({ action }) => action === 'blocked') ? 1 : 0);
    if (status !== 0) return;
    this.#hasCrashed = false;
    expect(await this.project.plan(), 'a fixed point').toEqual([]);
    expect(this.#owesJob, 'no lost trigger').toBe(false);
  }

  async #applySaved() {
    if (this.#saved) await this.#write(this.#saved, false, undefined, 'saved');
  }

  /** Applies, and holds what happened to the world against the plan that was approved. */
  async #write(approved: readonly ChangeDocument[], force: boolean, crash: Crash | undefined, ...args: string[]) {
    const [before, source, calls] = [this.#snapshot(), this.project.read(), this.project.cloud.calls.length];
    const ran = await this.#run(crash, 'apply', ...args);
    this.#hasCrashed ||= ran.crashed;
    expect(this.project.read()).toBe(source);

    for (const [thing, was] of before) {
      const now = this.live(thing);
      if (JSON.stringify(now) === JSON.stringify(was)) continue;
      const allowed = approved.filter((change) => isAbout(thing, change) && WRITES.includes(change.action));
      expect(allowed, `the plan is the limit for ${thing.name}`).not.toEqual([]);
      expect(this.#foreign.has(thing) && now.length === 0, 'only its own is deleted').toBe(false);
      const hasJobRun = this.project.cloud.calls.slice(calls).includes('run job job');
      if (thing === THINGS[0] && this.declared(thing) && !hasJobRun) this.#owesJob = true;

      for (const { text } of was.filter(
        ({ text }) => this.#hotfixes.has(text) && !now.some((other) => other.text === text),
      )) {
        expect(thing.onDrift === 'revert' || force, `the drift of ${thing.name} is left`).toBe(true);
        expect(JSON.stringify(allowed), 'the plan says what it overwrites').toContain(JSON.stringify(text));
        const { runs } = await this.project.json<{ runs: { id: number }[] }>('history');
        expect(await this.project.json('history', String(runs[0]?.id)), 'history keeps it').toMatchObject({
          overwritten: expect.arrayContaining([expect.objectContaining({ value: text })]),
        });
      }
    }
    return ran;
  }

  async #capture(force: boolean, discard: boolean, crash: Crash | undefined) {
    const [before, lines, source] = [this.#snapshot(), this.lines, this.project.read()];
    const { changes } = await this.project.json('plan');
    const drift = (await this.project.json('drift')).changes;
    const drifted = THINGS.filter((thing) => drift.some((change) => isAbout(thing, change) && change.drift));
    const { status, crashed } = await this.#run(crash, 'capture', '--prune', ...(force ? ['--prefer', 'live'] : []));
    expect(this.#snapshot(), 'capture writes nothing live').toEqual(before);

    // A pruned declaration takes along what names it: a trigger, or a move.
    const isPruned = drifted.some((thing) => !this.declared(thing));
    const mayChange = (line: string) =>
      drifted.some(({ name }) => line.startsWith(`  ${name}-`)) || (isPruned && /^(?:moved| {2}job):/.test(line));
    expect(
      this.lines.filter((line) => !mayChange(line)),
      'capture is minimal',
    ).toEqual(lines.filter((line) => !mayChange(line)));

    if (!crashed && status === 0 && changes.every(isOnlyDrift)) {
      const owed = this.#hasCrashed || this.#owesJob ? /^run job/ : /^$/;
      expect(
        (await this.project.plan()).filter((line) => !owed.test(line)),
        'a fixed point',
      ).toEqual([]);
      for (const thing of drifted) expect(this.live(thing)).toEqual([this.declared(thing)].filter(Boolean));
    }
    if (discard) {
      this.project.write('trueup.yaml', source);
      const driftOf = (found: readonly ChangeDocument[]) =>
        found.map(({ address, fields }) => [address, fields.map(({ path }) => path).toSorted()]);
      expect(driftOf((await this.project.json('drift')).changes), 'a discarded capture is drift again').toEqual(
        driftOf(drift),
      );
    }
    if (!this.declared(THINGS[0]!)) this.#owesJob = false;
  }

  /** Whatever came before, the stack converges, and a destroy takes what trueup made and nothing else. */
  async finish() {
    this.#isBlind = false;
    await this.#apply(true, undefined);
    expect(await this.project.plan()).toEqual([]);
    await this.project.must('destroy', '--yes', '--prefer', 'source');
    for (const thing of THINGS.filter((other) => !this.#disputed.has(other))) {
      expect(this.live(thing), thing.name).toHaveLength(this.#foreign.has(thing) ? 1 : 0);
    }
  }
}

it('keeps its promises through random histories', { timeout: 3_600_000 }, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 0, maxLength: 60, size: 'max' }), async (steps) => {
    const history = new History();
    for (const next of steps) await history.play(next);
    await history.finish();
  });
  await fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: Number(process.env.FUZZ_RUNS ?? 40),
    includeErrorInReport: true,
  });
});
