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
  readonly isFirst: boolean;
  /** Beside a gated applier: the edits since the last event. */
  readonly missed: readonly Seen[];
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

/** Content is kept only beside a gated applier. Otherwise memory follows the number of objects and not their size. */
interface Known {
  /** Of its content, less the replicas. */
  readonly digest: string;
  readonly replicas: number | undefined;
  readonly writers: readonly Writer[];
  readonly kept?: Mirrored | undefined;
}

interface Sighting {
  readonly seen?: Seen | undefined;
  readonly leftOut?: LeftOut | undefined;
  /** The applier has written it. */
  readonly echo?: Named | undefined;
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
  #hasListed = false;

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
      echoes: [] as Mirrored[],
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
        const mirrored = Object.assign(sighted, { content });
        known.set(key, this.#applier?.isGated ? { ...facts, kept: mirrored } : facts);
        // Git may be ahead of what the applier has written.
        if (this.#applier && wroteLast(this.#applier, facts.writers) && !this.#deleted.has(key)) {
          listed.spared.push({ collection, namespace: sighted.namespace, name: sighted.name });
          if (this.#applier.isGated) listed.echoes.push(mirrored);
        } else {
          listed.objects.push(mirrored);
          listed.bytes += bytes;
        }
      }
    }
    const isFirst = !this.#hasListed;
    const missed = isFirst ? [] : this.#missed(known, reasons).filter((seen) => this.#isFollowed(seen));
    [this.#known, this.#spared, this.#hasListed] = [known, reasons, true];
    return { ...listed, isFirst, missed, keepsMissing: !this.#chosen.follows('DELETE', collection.namespace) };
  }

  see(object: PlainMap, isDeleted: boolean): Sighting {
    const sighted = this.#sighted(object);
    const key = localName(sighted);
    const isGone = isDeleted || isEnding(object);
    const [before, reason] = [this.#known.get(key), isGone ? undefined : this.#objectionTo(object)];
    const leftOut = this.#spared.get(key) === reason ? undefined : { ...sighted, reason };
    if (reason === undefined) this.#spared.delete(key);
    else this.#spared.set(key, reason);
    // What a controller has taken over still has its document, which is to go with it. Another applier's is not.
    if (isGone || (reason !== undefined && this.#chosen.objectionTo(object) === undefined)) this.#known.delete(key);

    const { seen, echo }: Sighting = isGone
      ? { seen: before && this.#deletion(sighted) }
      : reason === undefined
        ? this.#write(object, sighted, before)
        : {};
    return { seen: seen && this.#isFollowed(seen) ? seen : undefined, leftOut, echo };
  }

  #isFollowed({ change }: Seen): boolean {
    return this.#chosen.follows(change.operation, change.namespace);
  }

  #missed(known: ReadonlyMap<string, Known>, spared: ReadonlyMap<string, string>): Seen[] {
    const writes = [...known].flatMap(([key, now]) => {
      const bytes = now.kept ? stringifyJson(now.kept.content).length + OVERHEAD_BYTES : 0;
      return (now.kept && this.#compare(now.kept, bytes, this.#known.get(key), now).seen) ?? [];
    });
    const deletions = [...this.#known].flatMap(([key, { kept }]) =>
      kept && !known.has(key) && !spared.has(key) ? [this.#deletion(kept)] : [],
    );
    return [...writes, ...deletions];
  }

  #deletion(sighted: Sighted): Seen {
    if (this.#applier && !this.#applier.isGated) this.#deleted.add(localName(sighted));
    const [oldest = ''] = this.#deleted;
    if (this.#deleted.size > MOST_DELETIONS_KEPT) this.#deleted.delete(oldest);
    return {
      change: { ...sighted, operation: 'DELETE', content: undefined },
      bytes: OVERHEAD_BYTES,
      writer: undefined,
    };
  }

  #write(object: PlainMap, sighted: Sighted, before: Known | undefined): Sighting {
    const { content, bytes, ...now } = examine(object);
    const mirrored = { ...sighted, content };
    this.#known.set(localName(sighted), this.#applier?.isGated ? { ...now, kept: mirrored } : now);
    return this.#compare(mirrored, bytes, before, now);
  }

  #compare({ content, ...sighted }: Mirrored, bytes: number, before: Known | undefined, now: Known): Sighting {
    const isSameBesides = before?.digest === now.digest;
    if (isSameBesides && before.replicas === now.replicas) return {};
    const writer = writerBetween(before?.writers ?? [], now.writers);
    if (this.#applier && !this.#deleted.delete(localName(sighted)) && writer && isOwnWrite(this.#applier, writer))
      return { echo: sighted };
    const common = before?.kept ? { ...sighted, before: before.kept.content } : sighted;
    if (!isSameBesides || now.replicas === undefined || !isScaled(now.writers))
      return { seen: { change: { ...common, operation: before ? 'UPDATE' : 'CREATE', content }, bytes, writer } };
    const patch = { label: `${sighted.collection.resource}/scale`, fields: [{ path: REPLICAS, value: now.replicas }] };
    return { seen: { change: { ...common, operation: 'UPDATE', patch }, bytes: OVERHEAD_BYTES, writer } };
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
