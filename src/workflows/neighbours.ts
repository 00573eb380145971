import { storedOutputs } from '../engine/stack-outputs.ts';
import type { LoadRequest, RecordedGroup } from '../model/format.ts';
import { defaultStackName } from '../model/stack-name.ts';
import { Secret } from '../model/value.ts';
import { Ledger } from '../state/ledger.ts';
import { stateOf } from '../state/state.ts';
import { ownContext } from '../support/confinement.ts';
import type { StackRequest } from './locate.ts';
import type { Neighbour, Stores } from './stores/stores.ts';

const TEMPLATE_STATE = /^cloudformation-([^+]+)(?:\+(.+))?$/;

/** The states of templates, of apps, and of the stack files that may include them. */
const MAY_HAVE_GROUPS = /^(?:cloudformation-|cdk-|file-|default)/;

/** It needs no key, so a neighbour's may be another. One that cannot be read is its own stack's concern. */
export function recordedGroups({ context }: StackRequest, stores: Stores): LoadRequest['recordedGroups'] {
  async function groupsIn({ open, isOwn }: Neighbour): Promise<RecordedGroup[]> {
    const store = await open();
    const { records, intents } = await stateOf(store);
    const elsewhere = isOwn ? undefined : store.location;
    const groups = new Map<string, RecordedGroup>();
    for (const { group, target, pin } of [...records.values(), ...Array.from(intents.values(), ({ record }) => record)])
      if (group) groups.set([group.name, group.scope, target, pin].join('\0'), { ...group, target, pin, elsewhere });
    return [...groups.values()];
  }
  return () =>
    context.once(`groups beside ${stores.location.stateFolder}`, async () => {
      const neighbours = (await stores.neighbours()).filter(({ name }) => MAY_HAVE_GROUPS.test(name));
      return (await Promise.all(neighbours.map((neighbour) => groupsIn(neighbour).catch(() => [])))).flat();
    });
}

/** Reads the outputs that the states of neighbouring templates have stored. */
export function neighbourOutputs({ context }: StackRequest, stores: Stores): LoadRequest['outputsOf'] {
  return async (stackName, pin) => {
    for (const neighbour of await stores.neighbours()) {
      const [, path, name] = TEMPLATE_STATE.exec(neighbour.name) ?? [];
      if (path === undefined || (name ?? defaultStackName(decodeURIComponent(path))) !== stackName) continue;
      const ledger = await Ledger.open(await neighbour.open(), ownContext(context).env, undefined);
      if (![...ledger.state.records.values()].some((record) => record.pin === pin)) continue;
      const outputs = storedOutputs(ledger.state, ledger.cipher);
      return Object.fromEntries(
        Array.from(outputs, ([key, { value, secret }]) => [key, secret ? new Secret(value) : value]),
      );
    }
    return undefined;
  };
}
