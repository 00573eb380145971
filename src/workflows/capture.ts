import { type Capture, proveCapture } from '../capture/capture.ts';
import { commitEdits } from '../capture/commit.ts';
import { wantsOfHistory } from '../capture/history-wants.ts';
import { captureEntries } from '../capture/marks.ts';
import type { Loader } from '../capture/proof.ts';
import { type CaptureOptions, type Want, wantsOfDrift } from '../capture/wants.ts';
import type { Selectors } from '../engine/selection.ts';
import { computeOutputs, outputEntries, storedOutputs } from '../engine/stack-outputs.ts';
import { didYouMean, fail } from '../model/diagnostic.ts';
import { canonical } from '../model/value.ts';
import type { Entry } from '../state/entries.ts';
import { readRun } from '../state/history.ts';
import { loadStack } from './load.ts';
import type { Workbench } from './workbench.ts';

export interface CaptureRequest extends CaptureOptions {
  readonly selectors: Selectors;
  /** A Git ref. */
  readonly baseline?: string | undefined;
  /** The run whose overwritten values are captured, in place of what is live. */
  readonly fromHistory?: string | undefined;
  readonly retarget?: boolean | undefined;
  readonly owned?: boolean | undefined;
}

/** Finds and proves the edits. It changes nothing. */
export async function prepareCapture(bench: Workbench, request: CaptureRequest): Promise<Capture> {
  const { selectors, fromHistory, from, retarget, owned } = request;
  const targets = [...bench.stack.targets.keys()];
  if (from !== undefined && !targets.includes(from)) {
    fail(`--from ${from} names no target`, didYouMean(from, targets) ?? `The targets are: ${targets.join(', ')}.`);
  }
  const run = fromHistory === undefined ? undefined : await readRun(bench.ledger, fromHistory);
  if (run?.overwritten.length === 0)
    fail(`run ${run.run.id} kept no live value`, '`trueup history` shows which runs did.');

  const selected = bench.select(selectors, 'exactly');
  const plan = await bench.planFrom(request.baseline, {
    asIs: true,
    offline: run !== undefined,
    selected,
    retarget,
    owned,
  });
  const wanted = run ? wantsOfHistory(plan, run.overwritten, request) : wantsOfDrift(plan, request);
  return proveCapture(plan, wanted, loaderOf(bench), bench.request.context, request);
}

/** The same capture, proven again without some of its edits. */
export async function narrowCapture(
  bench: Workbench,
  capture: Capture,
  dropped: ReadonlySet<Want>,
  options: CaptureOptions,
): Promise<Capture> {
  if (dropped.size === 0) return capture;
  const wanted = { wants: capture.captured.filter((want) => !dropped.has(want)), refusals: [...capture.refusals] };
  return proveCapture(capture.plan, wanted, loaderOf(bench), bench.request.context, options);
}

/** Writes the files first: a record that ran ahead of the source would hide the drift. */
export async function writeCapture(bench: Workbench, capture: Capture): Promise<void> {
  await commitEdits(capture.files, bench.ledger);
  await recordCapture(bench, capture);
}

/** For a capture whose edits are in the source. */
export async function recordCapture(bench: Workbench, capture: Capture): Promise<void> {
  const { ledger, keys } = bench;
  if (capture.plan.options.offline) return;
  await ledger.record([...captureEntries(capture, ledger.state, keys), ...movedOutputs(bench, capture)]);
}

function loaderOf(bench: Workbench): Loader {
  const { request, location, catalog } = bench;
  return {
    environment: request.environment,
    load: (files, environment) =>
      environment === request.environment
        ? bench.load({ files, secrets: 'required' })
        : loadStack({ ...request, environment }, location, catalog, { files, secrets: 'optional' }),
  };
}

/** An output that is made from a captured value follows it, as the world already has. */
function movedOutputs({ ledger: { state }, keys }: Workbench, { views }: Capture): Entry[] {
  const [before, after] = views?.map(({ stack, outputs }) => computeOutputs(stack, outputs, keys)) ?? [];
  const moved = [...(after ?? [])].filter(
    ([name, { value }]) => canonical(value) !== canonical(before?.get(name)?.value),
  );
  return outputEntries([...storedOutputs(state, keys.cipher).keys()], new Map(moved), state, keys.cipher);
}
