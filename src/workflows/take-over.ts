import { randomUUID } from 'node:crypto';
import { targetEntries } from '../engine/bookkeeping.ts';
import { nextRecord, sightedIn } from '../engine/next-record.ts';
import { type Change, isUnobserved, type Plan } from '../engine/plan.ts';
import { fail } from '../model/diagnostic.ts';
import type { LeftOut } from '../model/platform.ts';
import { hasUnknown } from '../model/value.ts';
import type { Entry } from '../state/entries.ts';
import type { Workbench } from './workbench.ts';

/** What another tool has deployed of the source. Nothing has been recorded yet. */
export interface Takeover {
  readonly plan: Plan;
  readonly managers: readonly string[];
  readonly taken: readonly Change[];
  /** If there is any, nothing is taken over: half a stack would leave two tools at work on it. */
  readonly refused: readonly LeftOut[];
  /** What the other tool has deployed and the source does not declare. */
  readonly leftOut: readonly LeftOut[];
}

export async function prepareTakeover(
  bench: Workbench,
  tool: string,
  targets: readonly string[] | undefined,
): Promise<Takeover> {
  const plan = await bench.plan({ asIs: true, selected: bench.select({ targets }, 'with-dependencies') });
  const isTheirs = ({ resource }: Change): boolean => resource?.declaration.legacy?.tool === tool;
  const unread = plan.changes.filter(
    (change) => isUnobserved(change) && (isTheirs(change) || change.resource?.declaration.obstacle),
  );
  if (!plan.changes.some(isTheirs) && unread.length === 0)
    fail(
      `--from-${tool} finds nothing of this source deployed`,
      'Check the account and region and, for a template, --stack-name.',
    );
  const taken = plan.changes.filter((change) => isTheirs(change) && change.isBaseline);
  const blind = taken.filter(({ resource }) => hasUnknown(resource?.declaration.spec));
  const refused = [
    ...unread.map(({ address, detail }) => ({ what: address, reason: detail })),
    ...blind.map(({ address }) => ({ what: address, reason: 'it uses a NoEcho parameter; give that with --param' })),
  ];
  const managers = new Set(
    plan.changes.filter(isTheirs).flatMap(({ resource }) => resource?.declaration.legacy?.manager ?? []),
  );
  const strays = new Set(
    plan.changes.filter(isTheirs).map(({ resource }) => resource?.declaration.legacy?.strays ?? []),
  );
  const leftOut = [...strays].flat().map((what) => ({ what, reason: 'the source does not declare it' }));
  return { plan, managers: [...managers], taken, refused, leftOut };
}

/** Changes nothing live. From now on the objects count as trueup's own, to be deleted when their declarations go. */
export async function recordTakeover({ ledger, keys }: Workbench, { plan, taken }: Takeover): Promise<void> {
  const results = taken.map((change): Entry => {
    const { record: from, live } = change.situation ?? {};
    return {
      op: 'result',
      put: nextRecord(
        { ...change, writes: [] },
        { ...sightedIn(live), from, key: randomUUID(), standing: 'created' },
        keys,
      ),
    };
  });
  await ledger.record([...targetEntries(taken, plan.stack.root, ledger.state, keys.cipher), ...results]);
}
