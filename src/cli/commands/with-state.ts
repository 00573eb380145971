import { fail } from '../../model/diagnostic.ts';
import type { Ledger } from '../../state/ledger.ts';
import { locate } from '../../workflows/locate.ts';
import { Stores } from '../../workflows/stores/stores.ts';
import { withLedgerIn } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';

/** Opens the state without loading the source, so that it can be looked at and mended while the source is broken. */
export async function withState(
  invocation: Invocation,
  writer: string | undefined,
  work: (ledger: Ledger) => Promise<number> | number,
): Promise<number> {
  const { request } = invocation;
  return Stores.with(request, await locate(request), async (stores) => {
    if (request.environment !== undefined && (await (await stores.own()).load()).entries.length === 0) {
      // Its state may be in another place, which opening it tells.
      await withLedgerIn(stores, invocation.opening(), async () => {});
      fail(`environment "${request.environment}" has no state`, 'Check its name, or apply it first.');
    }
    return withLedgerIn(stores, invocation.opening(writer), async (ledger) => work(ledger));
  });
}
