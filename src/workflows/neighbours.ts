import { dirname, join } from 'node:path';
import { storedOutputs } from '../engine/stack-outputs.ts';
import { defaultStackName } from '../formats/cloudformation/stack-name.ts';
import type { LoadRequest } from '../model/format.ts';
import { Secret } from '../model/value.ts';
import { Ledger } from '../state/ledger.ts';
import type { Location, StackRequest } from './locate.ts';

const TEMPLATE_STATE = /^cloudformation-([^+]+)(?:\+(.+))?$/;

/** Reads the outputs that other templates' states, in the same `.trueup` folder, have stored. */
export function neighbourOutputs(
  { context, openStore }: StackRequest,
  { stateFolder }: Location,
): LoadRequest['outputsOf'] {
  return async (stackName, pin) => {
    const home = dirname(stateFolder);
    for (const folder of (await context.files.kind(home)) === 'folder' ? await context.files.list(home) : []) {
      const [, path, name] = TEMPLATE_STATE.exec(folder) ?? [];
      if (path === undefined || (name ?? defaultStackName(decodeURIComponent(path))) !== stackName) continue;
      const ledger = await Ledger.open(openStore(join(home, folder)), context.env, undefined);
      if (![...ledger.state.records.values()].some((record) => record.pin === pin)) continue;
      const outputs = storedOutputs(ledger.state, ledger.cipher);
      return Object.fromEntries(
        Array.from(outputs, ([key, { value, secret }]) => [key, secret ? new Secret(value) : value]),
      );
    }
    return undefined;
  };
}
