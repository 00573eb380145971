/** Brings drift into the source, by the way that the stack's definition names. */
import type { Plan } from '../../engine/plan.ts';
import { isForgeKnown } from '../../git/forges/choose.ts';
import { fail } from '../../model/diagnostic.ts';
import type { CaptureDocument } from '../../model/documents.ts';
import { captureDocument } from '../../report/capture-report.ts';
import { prepareCapture, writeCapture } from '../../workflows/capture.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { credentialsOf } from '../source/checkouts.ts';
import type { StackSettings } from '../definition.ts';
import type { Run } from './run.ts';

export interface Captured {
  /** How many edits have gone out that had not before. */
  readonly edits: number;
  readonly refusals: readonly { readonly address: string; readonly reason: string }[];
  /** The source is now another. */
  readonly hasMoved: boolean;
  /** While it is open. */
  readonly pullRequest?: string | undefined;
}

function wayOf({ definition: { captures, source, forge }, files }: Run): NonNullable<StackSettings['captures']> {
  if (source.kind === 'folder') return captures ?? (files?.commit === undefined ? 'files' : 'commit');
  if (captures === 'commit' || captures === 'files')
    fail(`captures: ${captures} would leave the edits in a checkout that does not last`, 'Use push or pull-request.');
  return captures ?? (isForgeKnown(source.url, forge) ? 'pull-request' : 'push');
}

export async function previewCapture(
  run: Run,
  bench: Workbench,
  addresses: readonly string[] | undefined,
): Promise<CaptureDocument> {
  const capture = await run.whole(prepareCapture(bench, { selectors: { only: addresses } }));
  const { refused, files, ...document } = await captureDocument(capture, bench.keys.secrets);
  return {
    ...document,
    refused: refused.map(({ reason, origin, ...refusal }) => ({
      ...refusal,
      reason: run.shown(reason),
      origin: origin && { ...origin, file: run.pathOf(origin.file) },
    })),
    files: files.map((file) => ({ ...file, file: run.pathOf(file.file) })),
  };
}

/** Under the lock. With no addresses, of all resources. `check` sees the plan first, and may throw. */
export async function deliverCapture(
  run: Run,
  bench: Workbench,
  addresses: readonly string[] | undefined,
  check?: (plan: Plan) => void,
): Promise<Captured> {
  const { source, forge, signingKey } = run.definition;
  const way = wayOf(run);
  const capture = await run.whole(prepareCapture(bench, { selectors: { only: addresses } }));
  check?.(capture.plan);
  const edits = capture.captured.length;
  if (way === 'files' || (way !== 'pull-request' && edits === 0)) {
    await writeCapture(bench, capture);
    return { edits, refusals: capture.refusals, hasMoved: edits > 0 };
  }

  const { withDelivery } = await import('../../workflows/review/delivery.ts');
  const options = {
    ...forge,
    signingKey,
    push: way === 'push',
    pr: way === 'pull-request',
    gitContext: { ...run.around.context, secrets: bench.keys.secrets },
    ...(source.kind === 'git' && {
      branch: run.files?.branch,
      credentials: await credentialsOf(source),
      isCheckoutShared: true,
    }),
  };
  return run.feed.delivering.run(() =>
    withDelivery(bench, options, async (pack): Promise<Captured> => {
      const parcel = await run.whole(pack(capture));
      const { pullRequest } = await parcel.deliver();
      const refusals = [...capture.refusals, ...(parcel.withheld ?? []), ...(pullRequest?.refusals ?? [])];
      if (pullRequest === undefined) return { edits, refusals, hasMoved: true };
      const { action, url } = pullRequest;
      return {
        edits: action === 'opened' || action === 'updated' ? parcel.capture.captured.length : 0,
        refusals,
        hasMoved: false,
        pullRequest: action === 'closed' ? undefined : url,
      };
    }),
  );
}
