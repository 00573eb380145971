/** What somebody asks of single resources. None of it is retried, as they are there to see how it ends. */
import { isSourceChanged } from '../../engine/compare.ts';
import type { Change, Plan } from '../../engine/plan.ts';
import { fail, problem, UserError } from '../../model/diagnostic.ts';
import type { Reason } from '../../model/verdict.ts';
import { changeDocument } from '../../report/plan-document.ts';
import { count } from '../../report/text.ts';
import type { Entry } from '../../state/entries.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { deletionsIn } from './approval.ts';
import type { Request, Seen } from '../contract.ts';
import type { Choices, Knowledge, Pass } from './pass.ts';
import type { Run } from './run.ts';
import { withDependants } from './task.ts';
import { seenOf } from '../steward/view.ts';

export type Errand = Exclude<Request, { kind: 'sync' | 'approve' }>;

/** What the sender saw is no longer so. */
export class Outdated extends UserError {
  constructor(message: string) {
    super([problem(message, 'Nothing was changed. Look again.')]);
  }
}

const FOLLOWING: readonly Reason[] = ['triggered', 'propagated', 'check'];

/** Gives a summary, where the pass has none. */
export async function runErrand(errand: Errand, run: Run, pass: Pass, known: Knowledge): Promise<string | undefined> {
  if (errand.kind === 'hold' || errand.kind === 'release') return setHolds(errand, run, known);
  if (errand.kind === 'revert') await revert(errand, run, pass, known);
  else {
    const { seen, addresses = seen && Object.keys(seen) } = errand;
    await run.open({ writer: 'capture' }, (bench) =>
      pass.capture(bench, addresses, (plan) => asSeen(plan, seen ?? {}, bench)),
    );
  }
  return undefined;
}

/** The changes that the sender saw. Throws unless each still is what they saw. */
function asSeen({ changes }: Plan, seen: Seen, { keys }: Workbench): Change[] {
  const declared = new Map(changes.flatMap((change) => (change.resource ? [[change.address, change]] : [])));
  return Object.entries(seen).map(([address, digest]) => {
    const change = declared.get(address);
    if (!change?.drift) throw new Outdated(`${address} has no drift`);
    if (seenOf(changeDocument(change, keys)) !== digest)
      throw new Outdated(`${address} has changed since it was shown`);
    return change;
  });
}

async function revert(
  { seen, mayReplace }: Extract<Errand, { kind: 'revert' }>,
  run: Run,
  pass: Pass,
  known: Knowledge,
): Promise<void> {
  const { requireApproval, maxDeletes } = run.definition;
  const isSourceUnapproved = requireApproval || known.memory.pending !== undefined;
  const reverted = new Set(Object.keys(seen));
  if (reverted.size === 0) fail('no resource is named');
  await run.open({ writer: 'serve' }, async (bench) => {
    const choices: Choices = {
      adopt: run.definition.adopt,
      reverted,
      selected: withDependants(bench, [...reverted]),
      ceiling: ({ address, resolved }, reason) =>
        (resolved && reverted.has(address)) || FOLLOWING.includes(reason) ? 'full-control' : 'observe',
    };
    await pass.upholdRules(bench, choices);
    const plan = await run.whole(bench.plan(choices));
    for (const change of asSeen(plan, seen, bench)) {
      const { address } = change;
      if (change.action === 'blocked' || change.action === 'none') fail(`cannot revert ${address}: ${change.detail}`);
      if (isSourceUnapproved && change.fields.some(isSourceChanged))
        fail(`cannot revert ${address}: it also has a change of the source that is not approved`, 'Approve the plan.');
      if (change.action !== 'delete' && deletionsIn({ changes: [change] }) > 0 && !mayReplace)
        fail(
          `reverting ${address} would replace it, or a part of it`,
          'Nothing was changed. Ask again, and allow that.',
        );
    }
    const deletions = deletionsIn(plan);
    // One resource cannot be reverted in parts.
    if (deletions > maxDeletes && reverted.size > 1) {
      const message = `it would delete or replace ${count(deletions, 'resource')}, and maxDeletes is ${maxDeletes}`;
      fail(message, 'Revert fewer at a time.');
    }
    await pass.apply(bench, plan, true);
    await pass.publish(bench);
  });
}

function setHolds(
  errand: Extract<Errand, { kind: 'hold' | 'release' }>,
  run: Run,
  { view }: Knowledge,
): Promise<string> {
  const { addresses, by } = errand;
  return run.openState('hold', async (ledger, context) => {
    const { records, holds } = ledger.state;
    const recorded = new Set(Array.from(records.values(), ({ address }) => address));
    const stray = addresses.find((address) => !view.get(address) && !recorded.has(address) && !holds.has(address));
    if (stray !== undefined) fail(`"${stray}" matches no resource`);
    const hold =
      errand.kind === 'hold'
        ? { until: new Date(context.now().getTime() + errand.forMs).toISOString(), by, reason: errand.reason }
        : undefined;
    await ledger.record(addresses.map((address): Entry => ({ op: 'hold', address, hold })));
    view.holds = new Map(holds);
    return `${count(addresses.length, 'resource')} ${hold ? 'held' : 'released'}`;
  });
}
