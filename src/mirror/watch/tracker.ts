import { hash } from 'node:crypto';
import { withValueAt } from '../../model/field-path.ts';
import type { PlainMap } from '../../model/value.ts';
import { nameIn } from '../../platforms/kubernetes/find.ts';
import { localName } from '../../platforms/kubernetes/names.ts';
import { numberAt, textAt } from '../../support/pick.ts';
import { stringifyJson } from '../../support/json.ts';
import { contentOf } from '../content.ts';
import type { LiveChange, Mirrored, Named, Sighted, Snapshot } from '../model.ts';
import type { Chosen } from './selection.ts';
import {
  type Applier,
  isOwnWrite,
  isScaled,
  rivalOf,
  type Writer,
  writerBetween,
  writersOf,
  wroteLast,
} from './writers.ts';

/** A list, and what of it is not mirrored. */
export interface Listed extends Snapshot {
  readonly bytes: number;
  readonly leftOut: readonly LeftOut[];
}

export interface LeftOut extends Named {
  /** Undefined if it is gone, or is mirrored after all. */
  readonly reason: string | undefined;
}

export interface Seen {
  readonly change: LiveChange;
  readonly bytes: number;
  readonly writer: Writer | undefined;
}

/** No content is kept, so memory follows the number of objects and not their size. */
interface Known {
  /** Of its content, less the replicas. */
  readonly digest: string;
  readonly replicas: number | undefined;
  readonly writers: readonly Writer[];
}

const REPLICAS = ['spec', 'replicas'];
const OVERHEAD_BYTES = 200;
const MOST_DELETIONS_KEPT = 10_000;

/** Remembers one collection, and so tells which of its events are changes. */
export class Tracker {
  readonly #chosen: Chosen;
  readonly #applier: Applier | undefined;
  #known = new Map<string, Known>();
  #spared = new Map<string, string>();
  /** Their documents have gone with them, so even the applier's own create is news. */
  readonly #deleted = new Set<string>();

  constructor(chosen: Chosen, applier: Applier | undefined) {
    this.#chosen = chosen;
    this.#applier = applier;
  }

  /** A list that fails leaves no trace. */
  async list(
    pages: AsyncIterable<{ readonly objects: readonly PlainMap[]; readonly resourceVersion: string }>,
  ): Promise<Listed> {
    const { collection } = this.#chosen;
    const [known, reasons] = [new Map<string, Known>(), new Map<string, string>()];
    const listed = {
      collection,
      resourceVersion: '',
      bytes: 0,
      objects: [] as Mirrored[],
      spared: [] as Named[],
      leftOut: [] as LeftOut[],
    };
    for await (const page of pages) {
      listed.resourceVersion = page.resourceVersion;
      for (const object of page.objects.filter((each) => !isEnding(each))) {
        const [sighted, reason] = [this.#sighted(object), this.#objectionTo(object)];
        const key = localName(sighted);
        if (reason !== undefined) {
          reasons.set(key, reason);
          listed.spared.push(sighted);
          listed.leftOut.push({ ...sighted, reason });
          continue;
        }
        const { content, bytes, ...facts } = examine(object);
        known.set(key, facts);
        // Git may be ahead of what the applier has written.
        if (this.#applier && wroteLast(this.#applier, facts.writers) && !this.#deleted.has(key))
          listed.spared.push(sighted);
        else {
          listed.objects.push(Object.assign(sighted, { content }));
          listed.bytes += bytes;
        }
      }
    }
    [this.#known, this.#spared] = [known, reasons];
    return { ...listed, keepsMissing: !this.#chosen.follows('DELETE', collection.namespace) };
  }

  see(
    object: PlainMap,
    isDeleted: boolean,
  ): { readonly seen?: Seen | undefined; readonly leftOut?: LeftOut | undefined } {
    const sighted = this.#sighted(object);
    const key = localName(sighted);
    const isGone = isDeleted || isEnding(object);
    const [before, reason] = [this.#known.get(key), isGone ? undefined : this.#objectionTo(object)];
    const leftOut = this.#spared.get(key) === reason ? undefined : { ...sighted, reason };
    if (reason === undefined) this.#spared.delete(key);
    else this.#spared.set(key, reason);
    // What a controller has taken over still has its document, which is to go with it. Another applier's is not.
    if (isGone || (reason !== undefined && this.#chosen.objectionTo(object) === undefined)) this.#known.delete(key);

    const seen = isGone
      ? before && this.#deletion(sighted)
      : reason === undefined
        ? this.#write(object, sighted, before)
        : undefined;
    return { seen: seen && this.#chosen.follows(seen.change.operation, sighted.namespace) ? seen : undefined, leftOut };
  }

  #deletion(sighted: Sighted): Seen {
    if (this.#applier) this.#deleted.add(localName(sighted));
    const [oldest = ''] = this.#deleted;
    if (this.#deleted.size > MOST_DELETIONS_KEPT) this.#deleted.delete(oldest);
    return { change: { ...sighted, operation: 'DELETE' }, bytes: OVERHEAD_BYTES, writer: undefined };
  }

  #write(object: PlainMap, sighted: Sighted, before: Known | undefined): Seen | undefined {
    const key = localName(sighted);
    const { content, bytes, ...now } = examine(object);
    this.#known.set(key, now);
    const isSameBesides = before?.digest === now.digest;
    if (isSameBesides && before.replicas === now.replicas) return undefined;
    const writer = writerBetween(before?.writers ?? [], now.writers);
    if (this.#applier && !this.#deleted.delete(key) && writer && isOwnWrite(this.#applier, writer)) return undefined;
    if (!isSameBesides || now.replicas === undefined || !isScaled(now.writers))
      return { change: { ...sighted, operation: before ? 'UPDATE' : 'CREATE', content }, bytes, writer };
    const patch = { label: `${sighted.collection.resource}/scale`, fields: [{ path: REPLICAS, value: now.replicas }] };
    return { change: { ...sighted, operation: 'UPDATE', patch }, bytes: OVERHEAD_BYTES, writer };
  }

  #sighted(object: PlainMap): Sighted {
    const { namespace, name } = nameIn(object);
    return {
      collection: this.#chosen.collection,
      namespace,
      name,
      uid: textAt(object, 'metadata', 'uid') ?? '',
      resourceVersion: textAt(object, 'metadata', 'resourceVersion') ?? '',
      generation: numberAt(object, 'metadata', 'generation') ?? 0,
    };
  }

  #objectionTo(object: PlainMap): string | undefined {
    const rival = this.#applier && rivalOf(this.#applier, object);
    return this.#chosen.objectionTo(object) ?? (rival && `it belongs to ${rival}`);
  }
}

function isEnding(object: PlainMap): boolean {
  return textAt(object, 'metadata', 'deletionTimestamp') !== undefined;
}

function examine(object: PlainMap): Known & { readonly content: PlainMap; readonly bytes: number } {
  const content = contentOf(object);
  const replicas = numberAt(content, ...REPLICAS);
  const text = stringifyJson(replicas === undefined ? content : withValueAt(content, REPLICAS, undefined));
  return {
    content,
    bytes: text.length + OVERHEAD_BYTES,
    digest: hash('sha256', text, 'base64'),
    replicas,
    writers: writersOf(object),
  };
}
