import type { Lease, StoredEntry } from '../../model/store.ts';
import { batcher } from '../../support/batcher.ts';
import { Limiter } from '../../support/limiter.ts';
import { checkBlobName } from '../blob-name.ts';
import { blobLine, fenceOf, type Head, type KeptBlob, PIECE_BYTES, pack, pieceName, piecesOf } from './format.ts';
import type { Lock } from './lock.ts';
import { PIECES_AT_A_TIME, type Reader } from './reader.ts';
import { patiently, type Shelf } from './shelf.ts';

/** Up to this, the end of the log is in the head, and a flush is one request. */
const LONGEST_TAIL = 32 * 1024;
/** A blob up to this size is a line of the log, so that most runs' details need no object of their own. */
const SMALL_BLOB_BYTES = 1024;

type Change =
  | { readonly kind: 'append' | 'compact'; readonly text: string }
  | { readonly kind: 'blob'; readonly name: string; readonly data: Uint8Array | undefined };

type Log = Pick<Head, 'pieces' | 'tail'>;

/** Each flush writes its new pieces, then the head that names them, and only then deletes those that it replaced. */
export async function leaseOf(shelf: Shelf, lock: Lock, reader: Reader): Promise<Lease> {
  const { fence } = lock.head;
  const blobs = new Map((await reader.contents()).blobs);
  const slots = new Limiter(PIECES_AT_A_TIME);
  const underWay = new Set<Promise<void>>();
  let lastPiece = reader.known(lock.head.pieces.at(-1) ?? '');
  let written = 0;
  let isUntidy = false;
  let released: Promise<void> | undefined;

  function writePieces(data: Uint8Array): Promise<string[]> {
    const write = async (_: unknown, index: number): Promise<string> => {
      const name = pieceName(fence, written++);
      const part = data.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
      await slots.run(() => {
        lock.lost.throwIfAborted();
        return patiently(() => shelf.writePiece(name, pack(part)));
      });
      return name;
    };
    return Promise.all(Array.from({ length: Math.ceil(data.length / PIECE_BYTES) }, write));
  }

  async function keep(data: Uint8Array): Promise<KeptBlob> {
    return data.length <= SMALL_BLOB_BYTES ? Buffer.from(data).toString('base64') : writePieces(data);
  }

  /** The last piece is filled up first, so that a log has as few as its size allows. */
  async function spill({ pieces, tail }: Log, spent: string[]): Promise<Log> {
    const start = pieces.length > 0 && lastPiece && lastPiece.length < PIECE_BYTES ? lastPiece : undefined;
    const whole = start ? pieces.slice(0, -1) : pieces;
    const data = Buffer.concat([start ?? Buffer.alloc(0), Buffer.from(tail)]);
    spent.push(...pieces.slice(whole.length));
    lastPiece = Buffer.from(data.subarray(-(data.length % PIECE_BYTES || PIECE_BYTES)));
    return { pieces: [...whole, ...(await writePieces(data))], tail: '' };
  }

  async function discard(names: readonly string[]): Promise<void> {
    await Promise.all(names.map((name) => slots.run(() => shelf.deletePiece(name)).catch(() => (isUntidy = true))));
  }

  /** It spares what later holders have written, so it does no harm even if the lock is lost meanwhile. */
  async function sweep(): Promise<void> {
    const named = new Set([...lock.head.pieces, ...[...blobs.values()].flatMap(piecesOf)]);
    const names = await shelf.pieceNames().catch(() => undefined);
    isUntidy = names === undefined;
    await discard(names?.filter((name) => fenceOf(name) <= fence && !named.has(name)) ?? []);
  }

  async function flush(changes: readonly Change[]): Promise<void> {
    let { pieces, tail } = lock.head;
    const spent: string[] = [];
    for (const change of changes) {
      if (change.kind === 'blob') {
        const blob = change.data && (await keep(change.data));
        spent.push(...piecesOf(blobs.get(change.name)));
        if (blob === undefined) blobs.delete(change.name);
        else blobs.set(change.name, blob);
        tail += blobLine(change.name, blob);
      } else if (change.kind === 'compact') {
        spent.push(...pieces);
        [pieces, tail] = [[], change.text + Array.from(blobs, ([name, blob]) => blobLine(name, blob)).join('')];
      } else tail += change.text;
    }
    await lock.commit(tail.length > LONGEST_TAIL ? await spill({ pieces, tail }, spent) : { pieces, tail });
    await discard(spent);
    // A holder that was replaced may have left a piece since the last sweep.
    if (changes.some(({ kind }) => kind === 'compact')) await sweep();
    await lock.keepFresh();
  }

  const enqueue = batcher<Change, void>(async (changes) => {
    await flush(changes).catch((error: unknown) => Promise.reject(lock.giveUp(error)));
    return changes.map(() => undefined);
  });

  async function submit(change: Change): Promise<void> {
    if (released) throw new Error('the lock on the state has been released');
    if (change.kind === 'blob') checkBlobName(change.name);
    const done = enqueue(change);
    underWay.add(done);
    await done.finally(() => underWay.delete(done));
  }

  if (lock.head.isUntidy) await sweep();
  return {
    fence,
    lost: lock.lost,
    append: (entries) => submit({ kind: 'append', text: linesOf(entries) }),
    compact: (entries) => submit({ kind: 'compact', text: linesOf(entries) }),
    writeBlob: (name, data) => submit({ kind: 'blob', name, data }),
    deleteBlob: (name) => submit({ kind: 'blob', name, data: undefined }),
    confirm: () => submit({ kind: 'append', text: '' }),
    isSure: () => lock.isSure,
    release: () => (released ??= Promise.allSettled(underWay).then(() => lock.release(isUntidy))),
  };
}

function linesOf(entries: readonly StoredEntry[]): string {
  return entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
}
