import { candidatesOf } from '../../engine/selection.ts';
import { type KnownSecrets, MASK } from '../../model/secrets.ts';
import { mapValues } from '../../model/value.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { NOT_KEPT, type Shown, show as showValue } from '../../report/shown.ts';
import { count, printable, table } from '../../report/text.ts';
import { yamlText } from '../../report/yaml-text.ts';
import type { ResourceRecord } from '../../state/entries.ts';
import { keyFile } from '../../state/keys.ts';
import type { State } from '../../state/state.ts';
import { isDigest, isStoredSecret, keptValue, type Stored } from '../../state/stored.ts';
import { forgetRecords, moveRecords, NOT_RECORDED } from '../../workflows/mend.ts';
import type { Invocation } from '../invocation.ts';
import { choose } from './choose.ts';
import { withState } from './with-state.ts';

function chosenIn({ selectors }: Invocation, state: State, operand?: string): Set<string> {
  return choose(candidatesOf(undefined, state), selectors, operand, NOT_RECORDED);
}

function recordsAt(state: State, addresses: ReadonlySet<string>): ResourceRecord[] {
  return [...state.records.values()]
    .filter(({ address }) => addresses.has(address))
    .toSorted((a, b) => a.address.localeCompare(b.address));
}

export function list(invocation: Invocation): Promise<number> {
  return withState(invocation, undefined, ({ state }) => {
    const records = recordsAt(state, chosenIn(invocation, state)).map(
      ({ address, type, target, identity, id, standing }) => ({ address, type, target, identity, id, standing }),
    );
    const rows = records.map(({ address, type, identity, id, standing }) => [
      address,
      type,
      identity ?? id ?? '-',
      standing,
    ]);
    invocation.result({ formatVersion: FORMAT_VERSION, records }, () =>
      rows.length === 0
        ? ['Nothing is recorded.']
        : table(['ADDRESS', 'TYPE', 'OBJECT', 'STANDING'], rows, invocation.terminal.paint),
    );
    return 0;
  });
}

export function show(invocation: Invocation, selector: string): Promise<number> {
  return withState(invocation, undefined, ({ state }) => {
    const records = recordsAt(state, chosenIn(invocation, state, selector)).map((record) =>
      recordDocument(record, invocation.context.secrets),
    );
    invocation.result({ formatVersion: FORMAT_VERSION, records }, () => yamlText(records));
    return 0;
  });
}

function recordDocument(
  { key, kept, probe, unfinished, fields, ...rest }: ResourceRecord,
  secrets: KnownSecrets,
): object {
  const shown = (stored: Stored, path: string): Shown => {
    if (isDigest(stored)) return isStoredSecret(stored) ? MASK : NOT_KEPT;
    return showValue(keptValue(stored), path, secrets);
  };
  return {
    ...rest,
    ...(unfinished && { unfinished: true }),
    fields: mapValues(fields, ({ declared, live, captured }, path) => ({
      declared: shown(declared, path),
      ...(live !== undefined && { live: shown(live, path) }),
      ...(captured && { captured: captured.map((value) => shown(value, path)) }),
    })),
  };
}

export function forget(invocation: Invocation, selector: string): Promise<number> {
  return withState(invocation, 'state forget', async (ledger) => {
    const addresses = [...chosenIn(invocation, ledger.state, selector)];
    // One address is what was typed. More than that may be a surprise.
    if (addresses.length > 1) {
      if (!invocation.flags.yes) invocation.terminal.note(addresses.map(printable));
      if (!(await invocation.confirm(`Forget these ${addresses.length} records?`))) {
        invocation.result({ formatVersion: FORMAT_VERSION, forgotten: [] }, () => ['Nothing was changed.']);
        return 1;
      }
    }
    await forgetRecords(ledger, addresses);
    invocation.result({ formatVersion: FORMAT_VERSION, forgotten: addresses }, () => [
      `Forgot ${count(addresses.length, 'record')}. Nothing live was touched.`,
    ]);
    return 0;
  });
}

export function move(invocation: Invocation, from: string, to: string): Promise<number> {
  return withState(invocation, 'state move', async (ledger) => {
    const moved = Array.from(await moveRecords(ledger, from, to), ([old, now]) => ({ from: old, to: now }));
    invocation.result({ formatVersion: FORMAT_VERSION, moved }, () =>
      moved.map((one) => printable(`Moved ${one.from} to ${one.to}.`)),
    );
    return 0;
  });
}

export function rekey(invocation: Invocation): Promise<number> {
  const { env } = invocation.context;
  return withState(invocation, 'state rekey', async (ledger) => {
    const given = env['TRUEUP_NEW_STATE_KEY']?.trim() || undefined;
    const { keyId } = await ledger.rekey(given);
    const file = given === undefined ? keyFile(env, keyId) : null;
    const next =
      file === null
        ? 'From now on, set TRUEUP_STATE_KEY to it.'
        : `It is in ${file}.${env['TRUEUP_STATE_KEY'] ? ' Unset TRUEUP_STATE_KEY to use it.' : ''}`;
    invocation.result({ formatVersion: FORMAT_VERSION, keyId, file }, () => [
      `The state now has the key with id ${keyId}. ${next}`,
    ]);
    return 0;
  });
}
