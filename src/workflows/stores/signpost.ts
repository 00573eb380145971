/** A stack's local folder points to its shared state, so that no slip in a file or a flag starts an empty one. */
import { type Diagnostic, fail, warning } from '../../model/diagnostic.ts';
import type { Store } from '../../model/store.ts';
import type { Entry } from '../../state/entries.ts';
import type { Ledger } from '../../state/ledger.ts';
import { type State, stateOf } from '../../state/state.ts';
import { shellWord } from '../../support/shell-words.ts';

/** `ledger` is what was found at `address`. Only a writer leaves a signpost. */
export async function withSignpost<T>(
  local: Store,
  address: string,
  ledger: Ledger,
  warn: (diagnostics: readonly Diagnostic[]) => void,
  work: () => Promise<T>,
): Promise<T> {
  warn(await checkSignpost(local, address, ledger.state));
  try {
    return await work();
  } finally {
    // A checkout that cannot be written to does without.
    if (ledger.isWritable && ledger.state.envelope) await placeSignpost(local, address).catch(() => {});
  }
}

export async function checkSignpost(local: Store, address: string, shared: State): Promise<Diagnostic[]> {
  const { envelope, movedTo } = await stateOf(local);
  const migrate = (from: string): string => `\`trueup state migrate ${shellWord(from)} ${shellWord(address)}\``;
  const afresh = `To start with an empty state, remove ${local.location}.`;
  if (shared.envelope !== undefined) {
    if (movedTo !== undefined || envelope === undefined) return [];
    return [
      warning(`the state in ${local.location} is out of use, as there is one in ${address}`, 'Remove that folder.'),
    ];
  }
  if (movedTo === address) {
    fail(
      `there is no state in ${address}, though there was one`,
      `Check the account or the cluster that you are using. ${afresh}`,
    );
  }
  if (movedTo !== undefined || envelope !== undefined) {
    fail(
      `there is no state in ${address} yet, and this stack has one in ${movedTo ?? local.location}`,
      `Move it with ${migrate(movedTo ?? 'local')}, and the same -f and --env. ${afresh}`,
    );
  }
  return [];
}

/** It never takes the place of a local state. */
export async function placeSignpost(local: Store, address: string): Promise<void> {
  const isDue = ({ envelope, arrival, movedTo }: State): boolean => !envelope && !arrival && movedTo !== address;
  if (!isDue(await stateOf(local))) return;
  const lease = await local.lock('trueup, noting where the state is');
  try {
    if (isDue(await stateOf(local))) await lease.compact([{ op: 'moved', to: address } satisfies Entry]);
  } finally {
    await lease.release();
  }
}
