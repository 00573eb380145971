import { Catalog } from '../../engine/catalog.ts';
import { candidatesOf, hasSelectors, matchAddress, select } from '../../engine/selection.ts';
import type { Stack } from '../../engine/stack.ts';
import { Address } from '../../model/address.ts';
import { fail, UserError } from '../../model/diagnostic.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { printable, table, timeText } from '../../report/text.ts';
import type { Entry } from '../../state/entries.ts';
import type { State } from '../../state/state.ts';
import { loadStack } from '../../workflows/load.ts';
import { locate } from '../../workflows/locate.ts';
import { whoami } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';
import { withState } from './with-state.ts';

const MILLISECONDS_IN: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export async function hold(invocation: Invocation, selector?: string): Promise<number> {
  const { flags, context, selectors } = invocation;
  if (selector === undefined) {
    if (flags.for !== undefined || flags.release)
      fail('no resource is named', 'Give its address, as in `trueup hold app-config --for 2h`.');
    return withState(invocation, undefined, ({ state }) => listHolds(invocation, state));
  }
  const until = new Date(context.now().getTime() + millisecondsOf(flags.for ?? '1h')).toISOString();
  const stack = await loadIfSound(invocation);
  return withState(invocation, 'hold', async (ledger) => {
    const held = Array.from(ledger.state.holds.keys(), (text) => ({ address: Address.from(text), tags: [] }));
    const candidates = [...candidatesOf(stack, ledger.state), ...(flags.release ? held : [])];
    const chosen = hasSelectors(selectors) ? select(candidates, selectors) : undefined;
    const addresses = [...new Set(matchAddress(candidates, selector))].filter(
      (address) => chosen?.has(address) ?? true,
    );
    if (addresses.length === 0) fail(`"${selector}" matches none of the selected resources`, 'Leave a selector out.');
    const placed = flags.release ? undefined : { until, by: whoami(context), reason: flags.reason };
    await ledger.record(addresses.map((address): Entry => ({ op: 'hold', address, hold: placed })));
    invocation.result({ formatVersion: FORMAT_VERSION, addresses, hold: placed ?? null }, () =>
      addresses.map((address) =>
        printable(placed ? `${address} is held until ${timeText(until)}.` : `${address} is released.`),
      ),
    );
    return 0;
  });
}

function listHolds(invocation: Invocation, state: State): number {
  const now = invocation.context.now();
  const holds = [...state.holds]
    .filter(([address]) => state.activeHold(address, now))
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
  const parts = /^(?:\d{1,5}(?:\.\d+)?[smhd]){1,4}$/.test(time) ? [...time.matchAll(/([\d.]+)(\w)/g)] : [];
  const total = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (MILLISECONDS_IN[unit] ?? 0), 0);
  return total > 0 ? total : fail(`--for ${time} is not a length of time`, 'Write it as 90m, 2h, 1h30m or 3d.');
}

/** A hold is wanted in a hurry, and the record alone is enough for one. */
async function loadIfSound({ request }: Invocation): Promise<Stack | undefined> {
  return loadStack(request, await locate(request), new Catalog(request.registry), { secrets: 'skipped' }).catch(
    (error: unknown) => {
      if (error instanceof UserError) return undefined;
      throw error;
    },
  );
}
