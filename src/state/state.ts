import { fail } from '../model/diagnostic.ts';
import type { Store } from '../model/store.ts';
import type { Sealed } from '../support/cipher.ts';
import type { Arrival, Entry, Hold, Intent, ResourceRecord, Revision, RunRecord, TargetRecord } from './entries.ts';
import type { Envelope } from './keys.ts';

/** What a journal's entries add up to. */
export class State {
  envelope: Envelope | undefined;
  /** The stack's outputs at the last apply. */
  outputs: Sealed | undefined;
  applied: Revision | undefined;
  /** With either of these, no ledger opens. */
  movedTo: string | undefined;
  arrival: Arrival | undefined;
  /** By key, as are `intents`. */
  readonly records: Map<string, ResourceRecord> = new Map();
  readonly intents: Map<string, Intent> = new Map();
  readonly targets: Map<string, TargetRecord> = new Map();
  /** Addresses that owe a restart or a rerun. */
  readonly triggered: Set<string> = new Set();
  readonly holds: Map<string, Hold> = new Map();
  readonly runs: Map<number, RunRecord> = new Map();

  constructor(entries: Iterable<Entry> = []) {
    for (const entry of entries) this.advance(entry);
  }

  advance(entry: Entry): void {
    switch (entry.op) {
      case 'key':
        this.envelope = entry.envelope;
        break;
      case 'target':
        this.targets.set(entry.name, entry.target);
        break;
      case 'intent':
        this.intents.set(entry.intent.record.key, entry.intent);
        break;
      case 'checkpoint':
        amend(this.intents, entry.key, { checkpoint: entry.checkpoint });
        break;
      case 'result':
        if (entry.close !== undefined) this.intents.delete(entry.close);
        if (entry.drop !== undefined) this.records.delete(entry.drop);
        if (entry.supersede !== undefined) amend(this.records, entry.supersede, { superseded: true });
        if (entry.put !== undefined) this.records.set(entry.put.key, entry.put);
        for (const address of entry.clear ?? []) this.triggered.delete(address);
        for (const address of entry.fire ?? []) this.triggered.add(address);
        break;
      case 'hold':
        if (entry.hold === undefined) this.holds.delete(entry.address);
        else this.holds.set(entry.address, entry.hold);
        break;
      case 'run':
        this.runs.set(entry.run.id, entry.run);
        break;
      case 'expire-run':
        this.runs.delete(entry.id);
        break;
      case 'outputs':
        this.outputs = entry.outputs;
        break;
      case 'applied':
        this.applied = entry.revision;
        break;
      case 'moved':
        this.movedTo = entry.to;
        break;
      case 'arriving':
        this.arrival = entry.arrival;
        break;
      default:
        entry satisfies never;
        fail('the state has an entry that this version of trueup does not know', 'Upgrade trueup.');
    }
  }

  activeHold(address: string, now: Date): Hold | undefined {
    const hold = this.holds.get(address);
    return hold && new Date(hold.until) > now ? hold : undefined;
  }

  /** The fewest entries that give this state again, less targets that nothing is on. */
  snapshot(): Entry[] {
    const records = [...this.records.values()];
    const intents = [...this.intents.values()];
    const used = new Set([...records, ...intents.map(({ record }) => record)].map(({ target }) => target));
    const entries: (Entry | false | undefined)[] = [
      this.envelope && { op: 'key', envelope: this.envelope },
      ...[...this.targets].map(([name, target]) => used.has(name) && ({ op: 'target', name, target } as const)),
      ...records.map((put) => ({ op: 'result', put }) as const),
      ...intents.map((intent) => ({ op: 'intent', intent }) as const),
      this.triggered.size > 0 && { op: 'result', fire: [...this.triggered] },
      ...[...this.holds].map(([address, hold]) => ({ op: 'hold', address, hold }) as const),
      ...[...this.runs.values()].map((run) => ({ op: 'run', run }) as const),
      this.outputs !== undefined && { op: 'outputs', outputs: this.outputs },
      this.applied && { op: 'applied', revision: this.applied },
    ];
    return entries.filter((entry) => typeof entry === 'object');
  }
}

/** It needs no key. */
export async function stateOf(store: Store): Promise<State> {
  return new State((await store.load()).entries as readonly Entry[]);
}

function amend<T>(map: Map<string, T>, key: string, amendment: Partial<T>): void {
  const value = map.get(key);
  if (value !== undefined) map.set(key, { ...value, ...amendment });
}
