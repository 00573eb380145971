import type { Content } from '../model/bytes.ts';
import type { Context, SourceFiles } from '../model/context.ts';
import { UserError } from '../model/diagnostic.ts';
import { canonical } from '../model/value.ts';
import type { Edit, Proposal } from '../model/format.ts';
import { groupBy } from '../support/collections.ts';
import { overlayFiles } from '../support/source-files.ts';
import { EditSet } from './edits.ts';
import type { Finding, Prover, Stray } from './proof.ts';
import { countSecrets } from './sensitivity.ts';
import type { View } from './view.ts';
import { type CaptureOptions, type Refusal, refuse, type Want } from './wants.ts';

/** Up to this many candidates that fail together are tried one by one, which gives each its exact reason. */
const FEW = 8;

/** A source with edits that have been proven. */
export interface Proven {
  /** By real path. */
  readonly edited: ReadonlyMap<string, Content>;
  readonly view: View;
  readonly met: ReadonlySet<Want>;
}

/** A want, with the candidates that it has yet to try. */
interface Trial {
  readonly want: Want;
  readonly candidates: (readonly Edit[])[];
}

/**
 * Finds the edits that can be proven. Loading the source is what costs, so candidates are tried all together,
 * and split up only when that fails.
 */
export class Search {
  readonly #prover: Prover;
  readonly #context: Context;
  readonly #options: CaptureOptions;
  readonly #refusals = new Map<Want, Refusal>();
  #proven: Proven;
  /** The source that this round's candidates were made for, and those of them that hold. */
  #base: ReadonlyMap<string, Content> = new Map();
  #accepted: (readonly Edit[])[] = [];

  constructor(prover: Prover, context: Context, options: CaptureOptions) {
    this.#prover = prover;
    this.#context = context;
    this.#options = options;
    this.#proven = { edited: new Map(), view: prover.original, met: new Set() };
  }

  async run(wants: readonly Want[]): Promise<Proven & { readonly refusals: readonly Refusal[] }> {
    for (let open = wants; open.length > 0; ) open = await this.#round(open);
    const unmet = wants.filter((want) => !this.#proven.met.has(want));
    return {
      ...this.#proven,
      refusals: unmet.map((want) => this.#refusals.get(want) ?? refuse(want, 'no edit was found for it')),
    };
  }

  /** Returns the wants whose edits ran into accepted ones, to be proposed again for the edited source. */
  async #round(wants: readonly Want[]): Promise<Want[]> {
    [this.#base, this.#accepted] = [this.#proven.edited, []];
    const displaced: Want[] = [];
    let trials = await Promise.all(wants.map((want) => this.#propose(want)));
    while (trials.length > 0) {
      const [settled, together] = [new EditSet(this.#accepted), new EditSet(this.#accepted)];
      const batch: Trial[] = [];
      trials = trials.filter((trial) => {
        const [edits] = trial.candidates;
        if (edits === undefined || this.#proven.met.has(trial.want)) return false;
        if (!settled.admits(edits)) {
          displaced.push(trial.want);
          return false;
        }
        if (together.admits(edits)) {
          together.add(edits);
          batch.push(trial);
        }
        return true;
      });
      await this.#attempt(batch);
    }
    return displaced.filter((want) => !this.#proven.met.has(want));
  }

  async #propose(want: Want): Promise<Trial> {
    const { field, value } = want;
    const { view } = this.#proven;
    const site = this.#prover.find(view, want)?.resource.declaration.site;
    const request = field ? ({ kind: 'field', path: field.path, value } as const) : ({ kind: 'remove' } as const);
    const proposal = await site
      ?.propose({ ...request, perTarget: this.#options.perTarget ?? false, outputs: view.outputs })
      .catch(asProposal);
    const { refusal } = proposal ?? {};
    if (refusal && !this.#refusals.has(want)) {
      const located = refuse(want, refusal.message, refusal.hint);
      this.#refusals.set(want, { ...located, origin: refusal.origin ?? located.origin });
    }
    return { want, candidates: [...(proposal?.candidates ?? [])] };
  }

  /** Accepts or rejects the first candidate of every trial. */
  async #attempt(all: readonly Trial[]): Promise<void> {
    const batch = all.filter(({ want }) => !this.#proven.met.has(want));
    const [first] = batch;
    if (first === undefined) return;
    const candidates = [...this.#accepted, ...batch.map(({ candidates: [edits] }) => edits as readonly Edit[])];
    const before = overlayFiles(this.#context.files, this.#base);
    const changed = await new EditSet(candidates).applyTo(before);
    const edited = new Map([...this.#base, ...changed]);
    const finding =
      (await this.#leak(changed, before)) ?? (await this.#prover.examine(overlayFiles(this.#context.files, edited)));

    const needed = [...this.#proven.met, ...batch.map(({ want }) => want)];
    if (finding.loads && finding.strays.length === 0 && needed.every((want) => finding.met.has(want))) {
      this.#accepted = candidates;
      this.#proven = { edited, view: finding.view, met: finding.met };
      return;
    }
    if (batch.length === 1) return this.#reject(first, finding);
    const blamed = batch.length > FEW ? this.#rejectEvident(batch, finding) : new Set();
    if (blamed.size > 0) return this.#attempt(batch.filter((trial) => !blamed.has(trial)));
    const half = Math.ceil(batch.length / 2);
    await this.#attempt(batch.slice(0, half));
    await this.#attempt(batch.slice(half));
  }

  /** A field that has also moved on another target, or in another environment, was moved by its own edit. */
  #rejectEvident(batch: readonly Trial[], finding: Finding): Set<Trial> {
    if (!finding.loads) return new Set();
    const strays = groupBy(finding.strays, ({ address, path }) => `${address?.item}\0${canonical(path)}`);
    const blamed = new Set<Trial>();
    for (const trial of batch) {
      const { resource, field } = trial.want;
      const own = strays.get(`${resource.declaration.address.item}\0${canonical(field?.path)}`);
      if (own === undefined || !finding.met.has(trial.want)) continue;
      this.#reject(trial, { ...finding, strays: own });
      blamed.add(trial);
    }
    return blamed;
  }

  #reject({ want, candidates }: Trial, finding: Finding): void {
    candidates.shift();
    if (!this.#refusals.has(want)) this.#refusals.set(want, refusalFor(want, finding));
  }

  /** The last line of defence: whatever a format proposes, no file gains a known secret. */
  async #leak(changed: ReadonlyMap<string, Content>, before: SourceFiles): Promise<Finding | undefined> {
    const { secrets } = this.#context;
    for (const [file, content] of changed) {
      if (!secrets.foundIn(content) || countSecrets(content, secrets) <= countSecrets(await before.text(file), secrets))
        continue;
      return { loads: false, problem: 'it would hold a secret in clear' };
    }
    return undefined;
  }
}

function asProposal(error: unknown): Proposal {
  if (!(error instanceof UserError)) throw error;
  return { candidates: [], refusal: error.diagnostics[0] };
}

function refusalFor(want: Want, finding: Finding): Refusal {
  if (!finding.loads)
    return refuse(want, `the edited source would not do: ${finding.problem}`, 'Edit the source by hand.');
  const [stray] = finding.strays;
  if (stray === undefined || !finding.met.has(want))
    return refuse(want, 'no edit of the source gives the live value', 'Edit the source by hand.');
  const more = finding.strays.length > 1 ? ` and ${finding.strays.length - 1} more` : '';
  return refuse(
    want,
    `the edit would also change ${stray.what}${whereOf(stray)}${more}`,
    remedyFor(want, finding.strays),
  );
}

function whereOf({ environment }: Stray): string {
  if (environment === undefined) return '';
  return environment === null ? ' outside any environment' : ` in environment ${environment}`;
}

function remedyFor({ resource, change }: Want, strays: readonly Stray[]): string {
  if (strays.some(({ address }) => address?.item !== resource.declaration.address.item)) {
    return 'Give this resource a value of its own, or make the same change live to the others.';
  }
  return strays.some(({ environment }) => environment === undefined)
    ? `Give --from ${change.target} to use this value for all of its targets, or --per-target to write an override.`
    : 'Give --all-envs to change it in every environment, or make it a param that each environment sets.';
}
