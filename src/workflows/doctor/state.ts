import { constants, existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Environment } from '../../model/context.ts';
import { messageOf, UserError } from '../../model/diagnostic.ts';
import type { Need } from '../../model/need.ts';
import type { Store } from '../../model/store.ts';
import { count } from '../../report/text.ts';
import { keyFile, requireSharedKey } from '../../state/keys.ts';
import { Ledger, refuseIfMoved } from '../../state/ledger.ts';
import { stateOf } from '../../state/state.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { systemReason } from '../../support/source-files.ts';
import { checkSignpost } from '../stores/signpost.ts';
import { refuseIfStale, revisionOf } from '../stores/stale.ts';
import type { Stores } from '../stores/stores.ts';

type Finding = Pick<Need, 'status' | 'detail' | 'hint'>;

const store = (finding: Finding): Need => ({ kind: 'state', name: 'store', ...finding });
const key = (finding: Finding): Need => ({ kind: 'state', name: 'key', ...finding });

/** The store and its key, and the state if both are there. */
export async function stateNeeds(
  stores: Stores,
): Promise<{ readonly needs: readonly Need[]; readonly ledger?: Ledger }> {
  const { env } = stores.request.context;
  let read: Store;
  let found: Need[];
  try {
    const own = await stores.own();
    const journal = await own.load();
    read = { ...own, location: own.location, load: async () => journal };
    found = await storeNeeds(stores, read);
  } catch (error) {
    return { needs: [store(lackIn(error)), key(await keyWithoutStore(stores))] };
  }
  try {
    const ledger = await Ledger.open(read, env);
    return { ledger, needs: [...found, key(await keyFinding(ledger.state.envelope?.keyId, env))] };
  } catch (error) {
    return { needs: [...found, key(lackIn(error))] };
  }
}

/** Throws if a command would refuse the store, whatever its key. */
async function storeNeeds(stores: Stores, own: Store): Promise<Need[]> {
  const state = await stateOf(own);
  refuseIfMoved(state, own);
  const detail = `${own.location}, ${state.envelope ? `with ${count(state.records.size, 'record')}` : 'still empty'}`;
  if (!own.isShared) {
    const unwritable = await whyUnwritable(stores.location.stateFolder);
    const hint = 'A plan works. To write, run as a user who may write there.';
    return [store(unwritable ? { status: 'warning', detail: unwritable, hint } : { status: 'ok', detail })];
  }
  const warnings = await checkSignpost(await stores.at('local'), await stores.address(), state);
  const [{ context }, { root }] = [stores.request, stores.location];
  const stale = await refuseIfStale(stores.request, root, await revisionOf(context, root), state.applied).then(
    () => [],
    diagnosticsOf,
  );
  return [
    store({ status: 'ok', detail }),
    ...[...warnings, ...stale].map(
      ({ message, hint }): Need => ({ kind: 'state', name: 'checkout', status: 'warning', detail: message, hint }),
    ),
  ];
}

async function keyWithoutStore(stores: Stores): Promise<Finding> {
  const address = await stores.address().catch(() => 'local');
  try {
    if (address !== 'local') requireSharedKey(address, stores.request.context.env);
    return { status: 'unchecked', detail: 'the store names it' };
  } catch (error) {
    return lackIn(error);
  }
}

function lackIn(error: unknown): Finding {
  const hint = error instanceof UserError ? error.diagnostics[0]?.hint : undefined;
  return {
    status: 'missing',
    detail: messageOf(error),
    hint: hint ?? 'Check where the state is, and who may read it.',
  };
}

async function keyFinding(id: string | undefined, env: Environment): Promise<Finding> {
  if (env['TRUEUP_STATE_KEY']?.trim()) return { status: 'ok', detail: 'from TRUEUP_STATE_KEY' };
  if (id !== undefined) return { status: 'ok', detail: `from ${keyFile(env, id)}` };
  const folder = dirname(keyFile(env, ''));
  const detail = await whyUnwritable(folder);
  return detail === undefined
    ? { status: 'ok', detail: `the first apply makes one in ${folder}` }
    : { status: 'missing', detail, hint: 'Set TRUEUP_STATE_KEY, such as to the output of `openssl rand -base64 32`.' };
}

/** A folder that is not there yet would be made in the nearest one that is. */
async function whyUnwritable(folder: string): Promise<string | undefined> {
  if (!existsSync(folder) && dirname(folder) !== folder) return whyUnwritable(dirname(folder));
  return access(`${folder}/.`, constants.W_OK).then(
    () => undefined,
    (error: unknown) => `cannot write in ${folder}: ${systemReason(error)}`,
  );
}
