/** A `Stack`'s state is in the operator's namespace, where no tenant can change it and it outlives the tenant's. */
import { fileWithState } from '../../../formats/stack/state.ts';
import { fail } from '../../../model/diagnostic.ts';
import type { Lease, Store } from '../../../model/store.ts';
import type { Entry } from '../../../state/entries.ts';
import { kubernetesHome, kubernetesStore, removeKubernetesState } from '../../../state/shared/kubernetes.ts';
import { State, stateOf } from '../../../state/state.ts';
import { textAt } from '../../../support/pick.ts';
import { locate, type StackRequest } from '../../../workflows/locate.ts';
import type { Host } from '../kind.ts';
import { stackName } from '../resource.ts';
import type { Stack } from './spec.ts';

/**
 * The lock lasts as long as a replica's lease, so a dead replica's has run out by the time that its stacks move.
 * A run records its intent before each change, so one whose replica has lost the stack starts no more of them.
 */
export function storeOf(stack: Stack, host: Host): Store {
  const store = kubernetesStore(host.api, host.namespace, stackName(stack), { lockMs: host.leaseMs });
  function check(): void {
    if (!host.owns(stack)) fail('this replica no longer has the stack', 'The one that has it goes on with the work.');
  }
  const guarded = (lease: Lease): Lease => ({
    ...lease,
    async append(entries) {
      // A result is still worth recording, for as long as the lock lets it.
      if (entries.some(({ op }) => op === 'intent')) check();
      return lease.append(entries);
    },
    async confirm() {
      await lease.confirm?.();
      check();
    },
  });
  return {
    ...store,
    async lock(holder) {
      check();
      return guarded(await store.lock(`${holder} (${host.replica})`));
    },
  };
}

const homeAddress = (stack: Stack, { namespace }: Host): string => `kubernetes://${namespace}/${stackName(stack)}`;

/** A state that was moved here under the name that -f or --env gives would be passed over, and all be made again. */
export async function refuseIfMisplaced(stack: Stack, host: Host): Promise<void> {
  const home = kubernetesHome(host.api, host.namespace, stackName(stack), {});
  const address = homeAddress(stack, host);
  for (const name of await home.names()) {
    if (name === 'default' || (await stateOf(home.open(name))).envelope === undefined) continue;
    fail(
      `${address} has a state called ${name}, and that of a Stack is called default`,
      `Move it with \`trueup state migrate ${address} '${address}?stateName=default'\`, and its -f and --env.`,
    );
  }
}

/** For a confined stack with no state here yet. One whose file names a shared state probably has its objects on record there. */
export async function refuseIfElsewhere(request: StackRequest, stack: Stack, host: Host): Promise<void> {
  const { path, format } = await locate(request);
  // Loading it tells what is wrong with a file.
  const file = format.name === 'stack' ? await fileWithState(path, request.context).catch(() => undefined) : undefined;
  if ((textAt(file?.data, 'state', 'type') ?? 'local') === 'local') return;
  fail(
    'the stack file names a shared state, and the operator would start another beside it',
    `Move it to '${homeAddress(stack, host)}?stateName=default' with \`trueup state migrate\`. If it is empty, take "state" out.`,
    file?.locate(['state']),
  );
}

/** How many objects it records, or may have made. */
export async function countRecords(store: Store): Promise<number> {
  const { records, intents } = new State((await store.load()).entries as readonly Entry[]);
  return new Set([...records.keys(), ...intents.keys()]).size;
}

export function removeState(stack: Stack, host: Host): Promise<void> {
  return removeKubernetesState(host.api, host.namespace, stackName(stack), { lockMs: host.leaseMs });
}
