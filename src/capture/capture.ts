import type { Plan } from '../engine/plan.ts';
import { digestOf } from '../model/bytes.ts';
import type { Context } from '../model/context.ts';
import type { FileEdit } from './edits.ts';
import { type Loader, originalViews, Prover } from './proof.ts';
import { referrersOf } from './referrers.ts';
import { Search } from './search.ts';
import { sensitivityOf } from './sensitivity.ts';
import type { View } from './view.ts';
import { type CaptureOptions, type Refusal, refuse, type Want, type Wanted } from './wants.ts';

/** Proven edits. Nothing has been written yet. */
export interface Capture {
  readonly plan: Plan;
  readonly captured: readonly Want[];
  readonly refusals: readonly Refusal[];
  readonly files: readonly FileEdit[];
  /** The source before and after, if there is an edit. */
  readonly views?: readonly [View, View] | undefined;
}

export async function proveCapture(
  plan: Plan,
  wanted: Wanted,
  loader: Loader,
  context: Context,
  options: CaptureOptions,
): Promise<Capture> {
  const nothing = { plan, captured: [], refusals: wanted.refusals, files: [] };
  if (wanted.wants.length === 0) return nothing;
  // This comes first, as loading the other environments makes their secrets known.
  const original = await originalViews(plan, loader, context.files);
  if (typeof original === 'string') {
    const unproven = (want: Want): Refusal => refuse(want, `no edit can be proven, as ${original}`, 'Mend that first.');
    return { ...nothing, refusals: [...wanted.refusals, ...wanted.wants.map(unproven)] };
  }

  const refusals = [...wanted.refusals];
  const referrerOf = referrersOf(plan.stack, wanted.wants);
  const wants: Want[] = [];
  for (const want of wanted.wants) {
    const refusal = referrerOf(want) ?? (await sensitivityOf(want, context.secrets, options));
    if (refusal) refusals.push(refusal);
    else wants.push(want);
  }
  const found = await new Search(new Prover(plan, original, loader, options), wants, context, options).run();
  return {
    plan,
    captured: wants.filter((want) => found.met.has(want)),
    refusals: [...refusals, ...found.refusals],
    files: [...found.edited.values()].filter(
      ({ before, after }) => after === null || digestOf(before) !== digestOf(after),
    ),
    views: [original.own, found.views.own],
  };
}
