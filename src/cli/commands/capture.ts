import { type CaptureDocument, captureDocument, editsText, refusalsText } from '../../report/capture-report.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { showText } from '../../report/shown.ts';
import { count } from '../../report/text.ts';
import { prepareCapture, writeCapture } from '../../workflows/capture.ts';
import type { Pack } from '../../workflows/review/delivery.ts';
import { Workbench } from '../../workflows/workbench.ts';
import type { Flags } from '../flags.ts';
import type { Invocation } from '../invocation.ts';
import { whileBusy } from '../progress.ts';
import { checkDelivery, type Delivery, deliveryText } from './delivery.ts';
import { planOptions } from './plan.ts';
import { enforceRules, warnOfEdit } from './rules.ts';

interface Captured extends CaptureDocument, Delivery {
  readonly status: 'written' | 'proposed' | 'dry-run' | 'declined' | 'nothing';
}

export function capture(invocation: Invocation): Promise<number> {
  const { flags, terminal } = invocation;
  checkDelivery(flags);
  const opening = invocation.opening(flags.dryRun || flags.pr ? undefined : 'capture');
  return Workbench.with(invocation.request, opening, async (bench) => {
    const work = (pack: Pack): Promise<Captured> => captureInto(invocation, bench, false, pack);
    const captured = await (flags.commit || flags.push || flags.pr
      ? (await import('../../workflows/review/delivery.ts')).withDelivery(
          bench,
          { ...flags, allEnvironments: flags.allEnvs },
          work,
        )
      : work(inPlace(bench)));
    invocation.result(captured, () => [
      terminal.paint('bold', summaryOf(captured, flags)),
      ...deliveryText(captured),
      ...nextStep(invocation, captured),
    ]);
    return isComplete(captured) ? 0 : 1;
  });
}

export function sync(invocation: Invocation): Promise<number> {
  const { flags, terminal, context } = invocation;
  return Workbench.with(invocation.request, invocation.opening('sync'), async (bench) => {
    const { appliedText, carryOut } = await import('./apply.ts');
    const { appliedDocument } = await import('../../workflows/apply.ts');
    // Chosen first, as pruning may take away what a selector names.
    const options = planOptions(invocation, bench);
    await enforceRules(invocation, bench, options, 'errors');
    const captured = await captureInto(invocation, bench, true, inPlace(bench));
    if (!flags.json && (captured.status !== 'nothing' || !isComplete(captured)))
      terminal.print([terminal.paint('bold', summaryOf(captured, flags)), '']);
    if (captured.status === 'declined' || context.signal.aborted) {
      invocation.result({ formatVersion: FORMAT_VERSION, capture: captured, apply: null }, () => []);
      return 1;
    }
    if (captured.status === 'written') await bench.reload();
    await enforceRules(invocation, bench, options);
    const applied = await carryOut(invocation, bench, 'sync', bench.plan(options));
    invocation.result(
      flags.json && { formatVersion: FORMAT_VERSION, capture: captured, apply: appliedDocument(bench, applied) },
      () => appliedText(invocation, applied),
    );
    return isComplete(captured) && applied.status === 'succeeded' ? 0 : 1;
  });
}

function inPlace(bench: Workbench): Pack {
  return async (prepared) => ({ capture: prepared, deliver: () => writeCapture(bench, prepared).then(() => ({})) });
}

async function captureInto(invocation: Invocation, bench: Workbench, byPolicy: boolean, pack: Pack): Promise<Captured> {
  const { flags, terminal, context, selectors } = invocation;
  const preparing = prepareCapture(bench, { ...flags, selectors, allEnvironments: flags.allEnvs, byPolicy });
  const parcel = await whileBusy(terminal, 'Reading the targets and proving the edits', preparing.then(pack));
  const { capture: prepared, withheld } = parcel;
  const document = { ...(await captureDocument(prepared, context.secrets)), ...(withheld && { withheld }) };
  if (!flags.json) terminal.print(editsText(document, terminal.paint, context.cwd));
  else if (!flags.yes && !flags.dryRun) terminal.note(editsText(document, terminal.paintNote, context.cwd));
  terminal.note(refusalsText(document, terminal.paintNote, context.cwd));
  await warnOfEdit(invocation, bench, prepared.views);

  const hasEdits = prepared.captured.length > 0;
  if (flags.dryRun) return { ...document, status: hasEdits ? 'dry-run' : 'nothing' };
  const verb = flags.pr ? 'Propose' : flags.push ? 'Commit and push' : flags.commit ? 'Commit' : 'Write';
  if (hasEdits && !(await invocation.confirm(`${verb} these edits?`))) return { ...document, status: 'declined' };
  const { pullRequest: proposed, ...delivered } = await invocation.gently(() => parcel.deliver());
  if (proposed === undefined) return { ...document, ...delivered, status: hasEdits ? 'written' : 'nothing' };

  const { refusals, ...pullRequest } = proposed;
  const late = refusals.map((refusal) => ({ ...refusal, reason: showText(refusal.reason, context.secrets) }));
  terminal.note(refusalsText({ ...document, refused: late }, terminal.paintNote, context.cwd));
  const captured = document.captured.filter(
    ({ address, path }) => !late.some((each) => each.address === address && (each.path ?? null) === path),
  );
  return {
    ...document,
    captured,
    refused: [...document.refused, ...late],
    pullRequest,
    status: captured.length > 0 ? 'proposed' : 'nothing',
  };
}

function isComplete({ status, refused }: Captured): boolean {
  return status !== 'declined' && refused.length === 0;
}

function summaryOf({ status, captured, files, refused }: Captured, { from }: Flags): string {
  const edits = `${count(captured.length, 'edit')} into ${count(files.length, 'file')}`;
  const rest = refused.length > 0 ? `; ${refused.length} refused.` : '.';
  if (status === 'declined') return 'Nothing was changed.';
  if (status === 'nothing' && refused.length > 0) return `Nothing was captured${rest}`;
  if (status === 'proposed') return `Proposed ${count(captured.length, 'edit')}${rest}`;
  if (status === 'nothing') return `Nothing to capture${from === undefined ? '' : ` from ${from}`}.`;
  return status === 'written' ? `Captured ${edits}${rest}` : `Dry run: would capture ${edits}${rest}`;
}

/** Values from history, or from one target of several, are not live everywhere yet. */
function nextStep(invocation: Invocation, { status }: Captured): string[] {
  const { fromHistory, from } = invocation.flags;
  if (status !== 'written' || (fromHistory ?? from) === undefined) return [];
  return [`Only the source has changed: ${invocation.suggest('apply')} brings the targets into line with it.`];
}
