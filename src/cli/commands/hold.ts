import { Catalog } from '../../engine/catalog.ts';
import { candidatesOf, hasSelectors } from '../../engine/selection.ts';
import type { Stack } from '../../engine/stack.ts';
import { fail, UserError } from '../../model/diagnostic.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { printable, table } from '../../report/text.ts';
import type { Entry } from '../../state/entries.ts';
import type { State } from '../../state/state.ts';
import { parseDuration, timeText } from '../../support/time.ts';
import { loadStack } from '../../workflows/load.ts';
import { locate } from '../../workflows/locate.ts';
import { whoami } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';
import { bareCandidates, choose } from './choose.ts';
import { withState } from './with-state.ts';

export async function hold(invocation: Invocation, selector?: string): Promise<number> {
  const { flags, context, selectors } = invocation;
  const isAsked = flags.for !== undefined || flags.reason !== undefined || flags.release;
  if (selector === undefined && !isAsked)
    return withState(invocation, undefined, ({ state }) => listHolds(invocation, state));
  if (selector === undefined && !hasSelectors(selectors))
    fail('no resource is named', 'Give its address, as in `trueup hold app-config --for 2h`.');
  const until = new Date(context.now().getTime() + millisecondsOf(flags.for ?? '1h')).toISOString();
  const stack = await loadIfSound(invocation);
  return withState(invocation, 'hold', async (ledger) => {
    const { state } = ledger;
    const candidates = [...candidatesOf(stack, state), ...(flags.release ? bareCandidates(state.holds.keys()) : [])];
    const named = [...choose(candidates, selectors, selector)];
    const former = new Map(
      candidates.flatMap(({ address, formerly }) => (formerly ? [[address.text, formerly.text]] : [])),
    );
    const everKnownAs = new Set(named.flatMap((address) => [address, former.get(address) ?? address]));
    const addresses = flags.release ? [...everKnownAs].filter((address) => state.holds.has(address)) : named;
    const placed = flags.release ? undefined : { until, by: whoami(context), reason: flags.reason };
    await ledger.record(addresses.map((address): Entry => ({ op: 'hold', address, hold: placed })));
    const news = placed ? `is held until ${timeText(until)}.` : 'is released.';
    invocation.result({ formatVersion: FORMAT_VERSION, addresses, hold: placed ?? null }, () =>
      addresses.length === 0 ? ['It was not held.'] : addresses.map((address) => `${printable(address)} ${news}`),
    );
    return 0;
  });
}

function listHolds(invocation: Invocation, state: State): number {
  const now = invocation.context.now();
  const chosen = choose(
    [...candidatesOf(undefined, state), ...bareCandidates(state.holds.keys())],
    invocation.selectors,
  );
  const holds = [...state.holds]
    .filter(([address]) => chosen.has(address) && state.activeHold(address, now))
    .map(([address, held]) => ({ address, ...held }));
  const rows = holds.map(({ address, until, by, reason = '-' }) => [address, timeText(until), by, reason]);
  invocation.result({ formatVersion: FORMAT_VERSION, holds }, () =>
    rows.length === 0
      ? ['Nothing is held.']
      : table(['ADDRESS', 'UNTIL', 'BY', 'REASON'], rows, invocation.terminal.paint),
  );
  return 0;
}

function millisecondsOf(time: string): number {
  return parseDuration(time) ?? fail(`--for ${time} is not a length of time`, 'Write it as 90m, 2h, 1h30m or 3d.');
}

/** A hold is wanted in a hurry, and the record alone is enough for one. */
async function loadIfSound({ request }: Invocation): Promise<Stack | undefined> {
  return loadStack(request, await locate(request), new Catalog(request.registry, request.options), {
    secrets: 'skipped',
  }).catch((error: unknown) => {
    if (error instanceof UserError) return undefined;
    throw error;
  });
}
