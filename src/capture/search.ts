import type { Context } from '../model/context.ts';
import type { Proposal } from '../model/format.ts';
import { blame } from './blame.ts';
import { canStack, EditSet, editedFiles, type FileEdits, type isApart } from './edits.ts';
import { advised, explain, explainStrays } from './explain.ts';
import type { Finding, Prover, Views } from './proof.ts';
import { countSecrets, gainsSecret } from './sensitivity.ts';
import { groupsOf, propose, type Trial, trialOf } from './trial.ts';
import { type CaptureOptions, type Refusal, refuse, type Want } from './wants.ts';

/** A source with edits that have been proven. */
export interface Proven {
  readonly edited: FileEdits;
  readonly views: Views;
  readonly met: ReadonlySet<Want>;
}

/**
 * Finds the edits that can be proven. Loading the source is what costs, so candidates are tried all together. When
 * that fails the culprits are taken out, or if none can be named the batch is halved.
 */
export class Search {
  readonly #prover: Prover;
  readonly #context: Context;
  readonly #options: CaptureOptions;
  readonly #wants: readonly Want[];
  readonly #refusals = new Map<Want, Refusal>();
  readonly #advice = new Map<Want, Proposal['advice']>();
  #proven: Proven;
  /** The source that this round's candidates were made for, those of them that hold, and those still to be tried. */
  #base: Proven;
  #accepted: readonly Trial[] = [];
  #open = new Set<Trial>();

  constructor(prover: Prover, wants: readonly Want[], context: Context, options: CaptureOptions) {
    this.#prover = prover;
    this.#wants = wants;
    this.#context = context;
    this.#options = options;
    this.#proven = { edited: new Map(), views: prover.original, met: new Set() };
    this.#base = this.#proven;
  }

  async run(): Promise<Proven & { readonly refusals: readonly Refusal[] }> {
    for (let open = this.#wants; open.length > 0; ) {
      const removals = this.#unmet(this.#wants).filter(({ field }) => field === undefined);
      const displaced = await this.#round(open);
      // One removal may clear the way for another, such as of what it referred to.
      const left = this.#unmet(removals);
      const cleared = left.length < removals.length ? left : [];
      for (const want of cleared) this.#refusals.delete(want);
      open = [...new Set([...displaced, ...cleared])];
    }
    const refusalOf = (want: Want): Refusal =>
      advised(this.#refusals.get(want) ?? refuse(want, 'no edit was found for it'), this.#advice.get(want));
    return { ...this.#proven, refusals: this.#unmet(this.#wants).map(refusalOf) };
  }

  #unmet(wants: readonly Want[]): Want[] {
    return wants.filter((want) => !this.#proven.met.has(want));
  }

  /** Returns the wants whose edits ran into accepted ones, to be proposed again for the edited source. */
  async #round(wants: readonly Want[]): Promise<Want[]> {
    [this.#base, this.#accepted] = [this.#proven, []];
    this.#open = new Set((await Promise.all(wants.map((want) => this.#propose(want)))).flat());
    const stacked = this.#nextBatch(canStack);
    if (stacked.length > this.#nextBatch().length) await this.#acceptIfProven(stacked);
    for (let batch = this.#nextBatch(); batch.length > 0; batch = this.#nextBatch()) await this.#settle(batch);
    return this.#unmet(Array.from(this.#open, ({ want }) => want));
  }

  async #propose(want: Want): Promise<Trial[]> {
    const { field, value } = want;
    const { perTarget, allowOverride } = this.#options;
    const holdsSecret = want.comparisons.some(({ secret }) => secret) || countSecrets(value, this.#context.secrets) > 0;
    const asked = { key: this.#prover.keyOf(want), path: field?.path, value, holdsSecret, perTarget, allowOverride };
    const { candidates, refusal, advice } = await propose(this.#base.views.own, asked);
    if (advice) this.#advice.set(want, advice);
    if (refusal && !this.#refusals.has(want)) {
      const located = refuse(want, refusal.message, refusal.hint);
      this.#refusals.set(want, { ...located, origin: refusal.origin ?? located.origin });
    }
    return trialOf(want, candidates);
  }

  /** As many open trials as fit beside the accepted ones and each other. */
  #nextBatch(fit?: typeof isApart): Trial[] {
    const taken = new EditSet(this.#accepted.map(({ edits }) => edits));
    return [...this.#open].filter(({ want, edits }) => {
      const fits = !this.#proven.met.has(want) && taken.admits(edits, fit);
      if (fits) taken.add(edits);
      return fits;
    });
  }

  /** Accepts or rejects at least one of the trials. */
  async #settle(trials: readonly Trial[]): Promise<void> {
    const batch = trials.filter((trial) => this.#open.has(trial) && !this.#proven.met.has(trial.want));
    const finding = batch.length > 0 ? await this.#acceptIfProven(batch) : undefined;
    if (finding === undefined) return;

    const tried = new Set(batch);
    const waiting = [...this.#open].filter((trial) => !tried.has(trial));
    const blamed = await blame(finding.loads ? finding.strays : [], this.#base.views, batch, waiting);
    for (const [trial, strays] of blamed) this.#reject(trial, () => explainStrays(trial.want, strays));
    if (blamed.size > 0) return;

    const groups = groupsOf(batch);
    // With nothing astray, edits after which their fields are as before have done nothing.
    const isIdle = (group: Trial[]): boolean =>
      finding.loads && finding.strays.length === 0 && group.every(({ want }) => !finding.met.has(want));
    const idle = groups.filter(isIdle).flat();
    for (const trial of idle) this.#reject(trial, () => explain(trial.want, finding));
    if (idle.length > 0) return;
    if (groups.length === 1) {
      for (const trial of batch) this.#reject(trial, () => explain(trial.want, finding));
      return;
    }
    const half = Math.ceil(groups.length / 2);
    await this.#settle(groups.slice(0, half).flat());
    await this.#settle(groups.slice(half).flat());
  }

  /** Returns what is wrong otherwise. */
  async #acceptIfProven(batch: readonly Trial[]): Promise<Finding | undefined> {
    const { files, secrets } = this.#context;
    const trials = [...this.#accepted, ...batch];
    const edited = await new EditSet(trials.map(({ edits }) => edits)).applyTo(files, this.#base.edited);
    if (await gainsSecret(edited, secrets)) return { loads: false, problem: 'the edit would write a secret' };

    const finding = await this.#prover.examine(editedFiles(files, edited), this.#wants);
    const needed = [...this.#proven.met, ...batch.map(({ want }) => want)];
    if (!finding.loads || finding.strays.length > 0 || !needed.every((want) => finding.met.has(want))) return finding;
    this.#accepted = trials;
    this.#proven = { edited, views: finding.views, met: finding.met };
    return undefined;
  }

  /** The reason that stands is the best candidate's. */
  #reject(trial: Trial, why: () => Refusal): void {
    this.#open.delete(trial);
    for (const next of trialOf(trial.want, trial.later)) this.#open.add(next);
    if (!this.#refusals.has(trial.want)) this.#refusals.set(trial.want, why());
  }
}
