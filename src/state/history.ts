import { Bytes } from '../model/bytes.ts';
import { fail, messageOf } from '../model/diagnostic.ts';
import type { Plain } from '../model/value.ts';
import { batcher } from '../support/batcher.ts';
import { parseJson, stringifyJson } from '../support/json.ts';
import type { RunRecord } from './entries.ts';
import type { Ledger } from './ledger.ts';

/** Older runs are dropped, but never one that kept a live value. */
const RUNS_KEPT = 100;
const PIECE_BYTES = 8 * 1024 * 1024;

export interface RunChange {
  readonly address: string;
  readonly action: string;
  /** `planned` until the run ends. */
  readonly result: string;
  readonly detail?: string | undefined;
}

/** A live value as it was before a run wrote over it. Undefined means that the field was unset. */
export interface Overwritten {
  readonly address: string;
  /** They find the object again after a rename. */
  readonly target?: string | undefined;
  readonly identity?: string | undefined;
  readonly path: string;
  readonly value: Plain | undefined;
  /** It stands for the order of a keyed list: each item is only its key, unless no key tells it apart. */
  readonly isShape?: true | undefined;
}

export interface RunDetails {
  readonly run: RunRecord;
  readonly changes: readonly RunChange[];
  readonly overwritten: readonly Overwritten[];
}

interface StoredDetails {
  readonly changes: readonly RunChange[];
  readonly overwritten: readonly (Overwritten & { readonly bytes?: StoredBytes })[];
}

/** Content is kept in pieces, so that a large file costs no memory. */
interface StoredBytes {
  readonly sha256: string;
  readonly size: number;
  readonly pieces: readonly string[];
}

export interface OpenRun {
  readonly id: number;
  /** How many live values it has kept. */
  readonly kept: number;
  /** For values that turn up during the run. Resolves once they are durable. */
  keep(overwritten: readonly Overwritten[]): Promise<void>;
  finish(outcome: RunRecord['outcome'], changes: readonly RunChange[]): Promise<void>;
}

/** Resolves once `overwritten` is durable, so call it before the first write. */
export async function beginRun(
  ledger: Ledger,
  header: Pick<RunRecord, 'command' | 'by' | 'startedAt'>,
  planned: readonly RunChange[],
  overwritten: readonly Overwritten[],
): Promise<OpenRun> {
  const id = [...ledger.state.runs.keys()].reduce((highest, other) => Math.max(highest, other), 0) + 1;
  const kept: StoredDetails['overwritten'][number][] = [];
  const add = async (items: readonly Overwritten[]): Promise<void> => {
    for (const item of items) {
      const { value, address } = item;
      const bytes = value instanceof Bytes && (await keepBytes(ledger, `run-${id}-${kept.length}`, value, address));
      kept.push(bytes ? { ...item, value: undefined, bytes } : item);
    }
    await save('unfinished', planned);
  };
  const save = async (outcome: RunRecord['outcome'], changes: readonly RunChange[]): Promise<void> => {
    const counts: Record<string, number> = {};
    for (const { action, result } of changes) if (result === 'done') counts[action] = (counts[action] ?? 0) + 1;
    const details: StoredDetails = { changes, overwritten: kept };
    await ledger.writeBlob(`run-${id}`, Buffer.from(stringifyJson(details)));
    await ledger.record([{ op: 'run', run: { id, ...header, outcome, counts, overwritten: kept.length } }]);
  };
  await add(overwritten);
  const addLater = batcher((lists: readonly (readonly Overwritten[])[]) => add(lists.flat()).then(() => lists));
  return {
    id,
    get kept() {
      return kept.length;
    },
    async keep(items) {
      if (items.length > 0) await addLater(items);
    },
    async finish(outcome, changes) {
      await save(outcome, changes);
      for (const old of [...ledger.state.runs.values()].filter(
        (run) => run.id <= id - RUNS_KEPT && run.overwritten === 0,
      )) {
        await ledger.record([{ op: 'expire-run', id: old.id }]);
        await ledger.deleteBlob(`run-${old.id}`);
      }
    },
  };
}

export async function readRun(ledger: Ledger, name: string): Promise<RunDetails> {
  const run = ledger.state.runs.get(Number(name));
  if (run === undefined) fail(`there is no run "${name}"`, '`trueup history` lists the runs by number.');
  const { changes, overwritten } = parseJson(
    (await readPiece(ledger, `run-${run.id}`)).toString(),
  ) as unknown as StoredDetails;
  return {
    run,
    changes,
    overwritten: overwritten.map(({ value, bytes, ...place }) => ({
      ...place,
      value: bytes === undefined ? value : restoreBytes(ledger, bytes),
    })),
  };
}

async function keepBytes(ledger: Ledger, prefix: string, content: Bytes, address: string): Promise<StoredBytes> {
  const pieces: string[] = [];
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  const flush = async (): Promise<void> => {
    const name = `${prefix}-${pieces.length}`;
    await ledger.writeBlob(name, Buffer.concat(held));
    pieces.push(name);
    [held, heldBytes] = [[], 0];
  };
  try {
    for await (const chunk of content.chunks()) {
      held.push(chunk);
      heldBytes += chunk.length;
      if (heldBytes >= PIECE_BYTES) await flush();
    }
    await flush();
  } catch (error) {
    fail(`cannot keep a copy of what ${address} holds now: ${messageOf(error)}`, 'Nothing was changed. Try again.');
  }
  return { sha256: content.sha256, size: content.size, pieces };
}

function restoreBytes(ledger: Ledger, { sha256, size, pieces }: StoredBytes): Bytes {
  return new Bytes(sha256, size, async function* () {
    for (const name of pieces) yield await readPiece(ledger, name);
  });
}

async function readPiece(ledger: Ledger, name: string): Promise<Buffer> {
  return (await ledger.readBlob(name)) ?? fail(`the state has lost "${name}"`, 'Restore the state from a copy.');
}
