import { fail } from '../../model/diagnostic.ts';
import type { Ledger } from '../../state/ledger.ts';
import { locate } from '../../workflows/locate.ts';
import { withLedger } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';

/** Opens the state without loading the source, so that it can be looked at and mended while the source is broken. */
export async function withState(
  invocation: Invocation,
  writer: string | undefined,
  work: (ledger: Ledger) => Promise<number> | number,
): Promise<number> {
  const { request } = invocation;
  const location = await locate(request);
  if (
    request.environment !== undefined &&
    (await request.openStore(location.stateFolder).load()).entries.length === 0
  ) {
    fail(`environment "${request.environment}" has no state`, 'Check its name, or apply it first.');
  }
  return withLedger(request, location, invocation.opening(writer), async (ledger) => work(ledger));
}
