import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { DataPaths } from '../../controller/data-folder.ts';
import { fail } from '../../model/diagnostic.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { count, printable } from '../../report/text.ts';
import { migrateState, type Place } from '../../state/migrate.ts';
import { locate } from '../../workflows/locate.ts';
import { settingsAt } from '../../workflows/stores/address.ts';
import { normalised } from '../../workflows/stores/choose.ts';
import { placeSignpost } from '../../workflows/stores/signpost.ts';
import { Stores } from '../../workflows/stores/stores.ts';
import { whoami } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';
import { whileBusy } from '../progress.ts';

export async function migrate(invocation: Invocation, ...addresses: string[]): Promise<number> {
  const { flags, context, terminal } = invocation;
  const request = { ...invocation.request, stateFolder: servedFolder(invocation, addresses) };
  const location = await locate(request);
  return Stores.with(request, location, async (stores) => {
    const placeAt = async (address: string): Promise<Place> => ({ address, store: await stores.at(address) });
    const [from, to] = (await Promise.all(addresses.map((given) => normalised(given).then(placeAt)))) as [Place, Place];
    const moving = migrateState(from, to, context.env, `trueup state migrate by ${whoami(context)}`);
    const moved = await whileBusy(terminal, 'Moving the state', moving);
    if (to.store.isShared) await placeSignpost(await stores.at('local'), to.address);

    const isNamed = (await stores.address().catch(() => undefined)) === to.address;
    const how = location.format.name === 'stack' ? '"state" in the stack file, or with --state' : '--state';
    const next =
      settingsAt(to.address).stateName !== undefined
        ? "A Stack of that namespace and name takes it up, once the state has the operator's key."
        : `From now on, name that place with ${flags.served === undefined ? how : '"state" in the config of serve, or with its --state'}.`;
    invocation.result({ formatVersion: FORMAT_VERSION, from: from.address, to: to.address, ...moved }, () => [
      printable(`Moved ${count(moved.records, 'record')} and their history to ${to.store.location}.`),
      ...(isNamed ? [] : [next]),
    ]);
    return 0;
  });
}

/** Where `serve` keeps the local state of a stack from Git. */
function servedFolder(
  { flags: { served, data }, context }: Invocation,
  addresses: readonly string[],
): string | undefined {
  if (served === undefined) return data === undefined ? data : fail('--data needs --served', 'Name the stack with it.');
  if (!addresses.includes('local'))
    fail('--served says which state "local" is', 'Give local as one of the two places.');
  const folder = resolve(context.cwd, data ?? join('.trueup', 'serve'));
  const paths = new DataPaths(folder);
  if (!existsSync(dirname(paths.memoryOf(served)))) {
    fail(
      `serve has no stack "${served}" in ${folder}`,
      'Give its folder with --data, and the name as its page and its log show it.',
    );
  }
  return paths.stateOf(served);
}
