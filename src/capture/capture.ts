import type { Plan } from '../engine/plan.ts';
import { type Content, digestOf } from '../model/bytes.ts';
import type { Context } from '../model/context.ts';
import { type Loader, Prover } from './proof.ts';
import { Search } from './search.ts';
import { sensitivityOf } from './sensitivity.ts';
import type { View } from './view.ts';
import { type CaptureOptions, type Refusal, refuse, type Want, type Wanted } from './wants.ts';

export interface FileEdit {
  /** Its real path. */
  readonly file: string;
  /** As it was read, and proven against. */
  readonly before: Content;
  readonly after: Content;
}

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
  const refusals = [...wanted.refusals];
  const wants: Want[] = [];
  for (const want of wanted.wants) {
    const refusal = await sensitivityOf(want, context.secrets, options);
    if (refusal) refusals.push(refusal);
    else wants.push(want);
  }
  if (wants.length === 0) return { plan, captured: [], refusals, files: [] };

  const prover = new Prover(plan, wants, loader, options);
  const obstacle = await prover.prepare(context.files);
  if (obstacle !== undefined) {
    const unproven = wants.map((want) => refuse(want, `no edit can be proven, as ${obstacle}`, 'Mend that first.'));
    return { plan, captured: [], refusals: [...refusals, ...unproven], files: [] };
  }
  const found = await new Search(prover, context, options).run(wants);
  const files: FileEdit[] = [];
  for (const [file, after] of found.edited) files.push({ file, before: await context.files.content(file), after });
  return {
    plan,
    captured: wants.filter((want) => found.met.has(want)),
    refusals: [...refusals, ...found.refusals],
    files: files.filter(({ before, after }) => digestOf(before) !== digestOf(after)),
    views: [prover.original, found.view],
  };
}
