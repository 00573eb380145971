import { randomUUID } from 'node:crypto';
import { Address } from '../model/address.ts';
import type { Connection } from '../model/platform.ts';
import {
  type ObjectType,
  type Operation,
  type Present,
  type StackFacts,
  type TaskType,
  Transient,
  Unfinished,
  Untouched,
  type Written,
} from '../model/resource-type.ts';
import type { Plain, PlainMap } from '../model/value.ts';
import type { Effects, Entry, Intent, ResourceRecord } from '../state/entries.ts';
import type { Ledger } from '../state/ledger.ts';
import { isFoundById } from './catalog.ts';
import { isDrifted, isSourceChanged, type Keys } from './compare.ts';
import { firstDifference, probeRecord } from './decide-task.ts';
import { type News, nextRecord, sightedIn } from './next-record.ts';
import { type Change, isInTheWay, type Situation } from './plan.ts';
import { checkpointOf, handleOf, keptOf, sealKept } from './records.ts';
import { againMark, againMarks } from './repeats.ts';
import { retrying } from './retry.ts';
import { specToWrite } from './spec-to-write.ts';

export interface Means {
  readonly ledger: Ledger;
  readonly keys: Keys;
  readonly link: Connection;
  readonly facts: StackFacts;
  readonly shares: (part: string) => boolean;
  readonly signal: AbortSignal;
  readonly acceptsLive: boolean;
  readonly patience: Patience;
  readonly notice: (text: string) => void;
}

export interface Patience {
  readonly waits: boolean;
  /** Left out, each type has its own. */
  readonly timeoutMs?: number | undefined;
}

export const DEFAULT_TIMEOUT_MS = 300_000;

/** Makes one change on its target, with its intent journaled before and its result after. */
export class Performance {
  readonly #change: Change;
  readonly #situation: Situation;
  readonly #means: Means;
  readonly #spec: PlainMap;
  #checkpoint: Plain | undefined;
  #written: Written | undefined;

  constructor(change: Change, means: Means) {
    this.#change = change;
    this.#situation = change.situation as Situation;
    this.#means = means;
    this.#spec = (this.#situation.resolved?.spec ?? {}) as PlainMap;
  }

  /** Gives the record that it leaves, if any. */
  async perform(): Promise<ResourceRecord | undefined> {
    const { action, record, displaces } = this.#change;
    const { kind, live } = this.#situation;
    const { type } = kind;
    if (type.kind === 'task') return this.#run(type);
    if (action === 'update') return this.#update(type, live as Present);
    if (action === 'delete') return this.#delete(type, live as Present);
    if (action === 'create' || live.status !== 'present')
      return this.#create(type, { drop: record?.key, supersede: displaces });
    if (isFoundById(kind) && !isInTheWay(this.#change)) {
      const made = await this.#create(type, { supersede: record?.key });
      if (live.id && made.id) this.#means.notice(`${made.id} replaces ${live.id}`);
      return made;
    }
    await type.rehearse?.(this.#means.link, this.#spec);
    await this.#delete(type, live);
    return this.#create(type, {});
  }

  /** As the write gave them, with those that no record keeps. */
  get outputs(): PlainMap | undefined {
    return this.#written?.outputs;
  }

  /** Waits until what was written is ready, and gives its record with the outputs that it has then. */
  async awaitReadiness(record: ResourceRecord | undefined): Promise<ResourceRecord | undefined> {
    const { ledger, patience } = this.#means;
    if (this.#written?.whenReady === undefined || record === undefined || !patience.waits) return record;
    const outputs = await this.#written.whenReady();
    const put = { ...record, kept: this.#record({ from: record, outputs, data: this.#written.dataWhenReady }).kept };
    if (put.kept !== record.kept) await ledger.record([{ op: 'result', put }]);
    return put;
  }

  async #create(type: ObjectType, displaced: Effects): Promise<ResourceRecord> {
    const { address, identity, fields, action, place } = this.#change;
    const { record, live, preview } = this.#situation;
    const { keys, link } = this.#means;
    const resumed = action === 'create' && record?.unfinished && !fields.some(isSourceChanged) ? record : undefined;
    this.#checkpoint = resumed && checkpointOf(resumed, keys.cipher);
    const found = live.status === 'absent' || (live.status === 'present' && resumed) ? live.data : undefined;
    const data = found ?? handleOf(resumed, identity, keys.cipher).data;

    const news = { from: resumed, standing: 'created', data } as const;
    const intent: Intent = {
      action: 'create',
      record: this.#record(news),
      effects: { ...displaced, ...this.#signals() },
      checkpoint: resumed?.unfinished?.checkpoint,
    };
    const { key: token, id } = intent.record;
    const label = { stack: place?.destination.stack ?? '', id: Address.from(address).id };
    const request = { identity, id, data, token, label, spec: this.#spec, preview };
    const written = await this.#attempt(intent, (operation) =>
      type.create(link, { ...request, checkpoint: this.#checkpoint }, operation),
    );
    this.#written = written;
    return this.#conclude(intent, this.#record({ ...news, ...newsOf(written, news), key: token }));
  }

  async #update(type: ObjectType, live: Present): Promise<ResourceRecord> {
    const { identity, fields, writes, record: displaced } = this.#change;
    const { record, preview, trigger } = this.#situation;
    const { keys, link, acceptsLive } = this.#means;
    const data = live.data ?? handleOf(record, identity, keys.cipher).data;
    const news = { from: record, ...sightedIn(live), data, acceptsLive };
    const intent: Intent = {
      action: 'update',
      record: this.#record(news),
      writes: writes.map(({ field }) => field.key),
      effects: { drop: record ? undefined : displaced?.key, supersede: this.#change.displaces, ...this.#signals() },
    };
    const spec = specToWrite(this.#spec, live.value, this.#change);
    const changed = writes.map(({ field }) => field.path);
    const request = {
      identity,
      id: intent.record.id,
      data,
      spec,
      changed,
      live,
      triggered: trigger !== undefined,
      leavesDrift: fields.some((each) => isDrifted(each) && !writes.includes(each)),
      preview,
    };
    const written = await this.#attempt(intent, (operation) => type.update(link, request, operation));
    this.#written = written;
    const { key } = intent.record;
    const next = { ...news, ...newsOf(written, news) };
    if (!written.isAnother) return this.#conclude(intent, this.#record({ ...next, key }));
    this.#means.notice(`${written.id} replaces ${live.id}`);
    const effects = { ...intent.effects, supersede: key };
    return this.#conclude({ ...intent, effects }, this.#record({ ...next, key: randomUUID() }));
  }

  async #delete(type: ObjectType, live: Present): Promise<ResourceRecord | undefined> {
    const { identity, resource, record: displaced } = this.#change;
    const { record } = this.#situation;
    const { keys, link } = this.#means;
    const declaredAbsent = resource?.declaration.absent ?? false;
    const tombstone = resource && this.#record({ from: undefined, standing: 'absent' });
    const intent: Intent = {
      action: 'delete',
      record: (record ?? tombstone) as ResourceRecord,
      effects: {
        drop: displaced?.key,
        fire: this.#signals().fire,
        clear: declaredAbsent ? this.#signals().clear : undefined,
      },
    };
    const handle = handleOf(record, identity, keys.cipher);
    const absentSpec = declaredAbsent ? this.#spec : undefined;
    const request = {
      identity,
      id: live.id ?? handle.id,
      data: live.data ?? handle.data,
      live,
      declaredAbsent,
      absentSpec,
      isReplaced: this.#change.reason === 'superseded',
      lastSpec: this.#situation.lastSpec,
    };
    await this.#attempt(intent, (operation) => type.delete(link, request, operation));
    return this.#conclude(intent, declaredAbsent ? tombstone : undefined);
  }

  async #run(type: TaskType): Promise<ResourceRecord> {
    const { address, record: displaced } = this.#change;
    const { record, live } = this.#situation;
    const { keys, link } = this.#means;
    const signals = this.#signals();
    const news = { from: record, standing: 'created' } as const;
    // Cut short, a task with no check has to run again. One with a check may not, so its dependants are told now.
    const mayNotRerun = type.isManual(this.#spec) || (live.status === 'probed' && live.checkPassed !== undefined);
    const intent: Intent = {
      action: 'run',
      record: this.#record(news),
      effects: { fire: mayNotRerun ? signals.fire : [address] },
    };
    const ran = await this.#attempt(intent, (operation) => type.run(link, this.#spec, operation));

    const probe = probeRecord(ran.probe, keys.cipher);
    const before = record?.probe?.outputs ?? {};
    const isRepeat = Object.keys(before).length > 0 && firstDifference(before, probe.outputs) === undefined;
    const effects = {
      drop: record ? undefined : displaced?.key,
      clear: signals.clear,
      fire: isRepeat ? this.#hookMarks() : signals.fire,
    };
    return this.#conclude(
      { ...intent, effects },
      this.#record({ ...news, key: intent.record.key, probe, outputs: ran.outputs }),
    );
  }

  #record(news: News): ResourceRecord {
    return nextRecord(this.#change, news, this.#means.keys);
  }

  #signals(): Effects {
    const { address, resource, record } = this.#change;
    const { state } = this.#means.ledger;
    const triggers = [address, record?.address ?? address].filter((owing) => state.triggered.has(owing));
    const clear = triggers.concat(againMarks(state, address, record?.address));
    const fire = resource?.fires.concat(this.#hookMarks() ?? []);
    return { fire: fire?.length ? fire : undefined, clear: clear.length > 0 ? clear : undefined };
  }

  /** A hook that comes after the write is due from the moment that it is made. */
  #hookMarks(): string[] | undefined {
    const { address, resource } = this.#change;
    return resource?.declaration.after && [againMark(address)];
  }

  async #attempt<T>(intent: Intent, call: (operation: Operation) => Promise<T>): Promise<T> {
    const { ledger, keys, facts, signal, notice, patience } = this.#means;
    const { key } = intent.record;
    const checkpoint = async (value: Plain): Promise<void> => {
      await ledger.record([{ op: 'checkpoint', key, checkpoint: keys.cipher.seal(value) }]);
      this.#checkpoint = value;
    };
    await ledger.record([{ op: 'intent', intent }]);
    // The second half of a replacement relies on the first.
    const isFirstHalf = this.#change.action === 'replace' && (intent.action === 'delete' || !!intent.effects.supersede);
    const waits = patience.waits || isFirstHalf;
    const operation = {
      ...facts,
      shares: this.#means.shares,
      notice,
      checkpoint,
      keep: (data: Plain) => this.#keep(key, data),
      lastCheck(): void {
        if (!ledger.isLockSure) throw new Transient('it was not sent, as the lock on the state may have run out');
      },
      waits,
      timeoutMs: patience.timeoutMs ?? this.#situation.kind.type.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      signal,
    };
    try {
      // The intent has vouched for the lock only until the first try.
      let tries = 0;
      return await retrying(async () => {
        if (tries++ > 0) await ledger.confirmLock();
        return call(operation);
      }, signal);
    } catch (error) {
      if (ledger.isBroken) throw error;
      if (error instanceof Untouched) await ledger.record([{ op: 'result', close: key }]);
      else if (error instanceof Unfinished) await ledger.record([this.#halfMade(intent, error.id)]);
      else if (intent.action === 'run') await ledger.record([{ op: 'result', close: key, ...intent.effects }]);
      throw error;
    }
  }

  /** The open intent gets it too, as that is what the next run reads the object by. */
  async #keep(key: string, data: Plain): Promise<void> {
    const {
      ledger,
      keys: { cipher },
    } = this.#means;
    const [record, intent] = [ledger.state.records.get(key), ledger.state.intents.get(key) as Intent];
    const kept = sealKept({ ...keptOf(intent.record, cipher), data }, undefined, cipher);
    const unfinished = record?.unfinished && { checkpoint: cipher.seal(data) };
    const amended = { ...intent, record: { ...intent.record, kept, ...(intent.record.unfinished && { unfinished }) } };
    await ledger.record([
      ...(record ? [{ op: 'result', put: { ...record, kept, unfinished } } as const] : []),
      { op: 'intent', intent: amended },
    ]);
  }

  #halfMade({ record, effects: { drop, supersede } }: Intent, id: string | undefined): Entry {
    const checkpoint = this.#checkpoint === undefined ? undefined : this.#means.keys.cipher.seal(this.#checkpoint);
    return { op: 'result', close: record.key, drop, supersede, put: { ...record, id, unfinished: { checkpoint } } };
  }

  async #conclude<R extends ResourceRecord | undefined>({ record, effects }: Intent, put: R): Promise<R> {
    const result: Entry = { op: 'result', close: record.key, ...effects, put };
    await this.#means.ledger.record([result]);
    return put;
  }
}

function newsOf(written: Written, before: Pick<News, 'id' | 'data' | 'outputs'>): Partial<News> {
  const { value, id, data, outputs, parts } = written;
  return { readBack: value, parts, id: id ?? before.id, data: data ?? before.data, outputs: outputs ?? before.outputs };
}
