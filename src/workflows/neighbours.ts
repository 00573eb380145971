import { basename, dirname, join } from 'node:path';
import { storedOutputs } from '../engine/stack-outputs.ts';
import { defaultStackName } from '../formats/cloudformation/stack-name.ts';
import type { LoadRequest, RecordedGroup } from '../model/format.ts';
import { Secret } from '../model/value.ts';
import type { Entry } from '../state/entries.ts';
import { Ledger } from '../state/ledger.ts';
import { State } from '../state/state.ts';
import type { Location, StackRequest } from './locate.ts';

const TEMPLATE_STATE = /^cloudformation-([^+]+)(?:\+(.+))?$/;

/** The states of templates, of apps, and of the stack files that may include them. */
const MAY_HAVE_GROUPS = /^(?:cloudformation-|cdk-|file-|default)/;

async function foldersIn(home: string, { files }: StackRequest['context']): Promise<readonly string[]> {
  return (await files.kind(home)) === 'folder' ? files.list(home) : [];
}

/** It needs no key, so a neighbour's may be another. One that cannot be read is its own stack's concern. */
export function recordedGroups(
  { context, openStore }: StackRequest,
  { stateFolder }: Location,
): LoadRequest['recordedGroups'] {
  const home = dirname(stateFolder);
  async function groupsIn(folder: string): Promise<RecordedGroup[]> {
    const { records, intents } = new State((await openStore(join(home, folder)).load()).entries as readonly Entry[]);
    const elsewhere = folder === basename(stateFolder) ? undefined : join(home, folder);
    const groups = new Map<string, RecordedGroup>();
    for (const { group, target, pin } of [...records.values(), ...Array.from(intents.values(), ({ record }) => record)])
      if (group) groups.set([group.name, group.scope, target, pin].join('\0'), { ...group, target, pin, elsewhere });
    return [...groups.values()];
  }
  return () =>
    context.once(`groups beside ${stateFolder}`, async () => {
      const folders = (await foldersIn(home, context)).filter((folder) => MAY_HAVE_GROUPS.test(folder));
      return (await Promise.all(folders.map((folder) => groupsIn(folder).catch(() => [])))).flat();
    });
}

/** Reads the outputs that other templates' states, in the same `.trueup` folder, have stored. */
export function neighbourOutputs(
  { context, openStore }: StackRequest,
  { stateFolder }: Location,
): LoadRequest['outputsOf'] {
  return async (stackName, pin) => {
    const home = dirname(stateFolder);
    for (const folder of await foldersIn(home, context)) {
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
