/**
 * The bytes of a shared state. Its log is the head's `pieces`, joined, and then the head's `tail`. A line of the log is
 * a journal entry, or news of a blob:
 *
 *     {"an":"entry"}
 *     ["small","BASE64"]
 *     ["large",["PIECE","PIECE"]]
 *     ["deleted"]
 *
 * The head and each piece are gzipped, which also gives them a checksum.
 */
import { gunzipSync, gzipSync } from 'node:zlib';
import { fail } from '../../model/diagnostic.ts';
import { patiently, type Shelf } from './shelf.ts';

const FORMAT = 'trueup-shared-state';
const VERSION = 1;

/** Half of what a Kubernetes Secret holds. */
export const PIECE_BYTES: number = 512 * 1024;

/** The lock and the log are in one object, so that the server refuses each write of a holder that has been replaced. */
export interface Head {
  /** New with every write, so that a writer whose reply was lost can tell whether it landed. */
  readonly stamp: string;
  readonly fence: number;
  readonly lock?: Claim | undefined;
  /** There may be pieces that nothing names. */
  readonly isUntidy?: boolean | undefined;
  readonly pieces: readonly string[];
  readonly tail: string;
}

export interface Claim {
  readonly token: string;
  readonly holder: string;
  /** It only informs. */
  readonly since: string;
  /** The lock has run out once the head has not been written for this long. */
  readonly lengthMs: number;
}

export interface FoundHead {
  readonly head: Head;
  readonly version: string;
  readonly ageMs: number;
}

/** Its bytes in base64, or the names of its pieces. */
export type KeptBlob = string | readonly string[];

export interface Contents {
  /** As JSON. */
  readonly entries: readonly string[];
  readonly blobs: ReadonlyMap<string, KeptBlob>;
}

export function encodeHead(head: Head): Buffer {
  return pack(Buffer.from(JSON.stringify({ format: FORMAT, version: VERSION, head })));
}

export async function readHead(shelf: Shelf): Promise<FoundHead | undefined> {
  const fetched = await shelf.readHead();
  if (fetched === undefined) return undefined;
  let stored: { format?: unknown; version: number; head: Head } | undefined;
  try {
    stored = JSON.parse(gunzipSync(fetched.data).toString()) as typeof stored;
  } catch {
    // It is told below.
  }
  if (stored?.format !== FORMAT) return damaged(shelf, 'its head cannot be read');
  if (stored.version > VERSION) {
    fail(
      `the state in ${shelf.location} has format version ${stored.version}, and this trueup reads version ${VERSION}`,
      'A newer trueup wrote it. Upgrade trueup.',
    );
  }
  if (!isWhole(stored.head)) return damaged(shelf, 'its head cannot be read');
  return { head: stored.head, version: fetched.version, ageMs: fetched.ageMs };
}

function isWhole(head: Head | undefined): boolean {
  return Array.isArray(head?.pieces) && typeof head.tail === 'string' && typeof head.fence === 'number';
}

export function pack(data: Uint8Array): Buffer {
  return gzipSync(data, { level: 1 });
}

export async function readPiece(shelf: Shelf, name: string): Promise<Buffer | undefined> {
  const data = await patiently(() => shelf.readPiece(name));
  try {
    return data && gunzipSync(data, { maxOutputLength: PIECE_BYTES });
  } catch {
    return damaged(shelf, `its piece ${name} cannot be read`);
  }
}

export function damaged({ location }: Shelf, how: string): never {
  return fail(`the state in ${location} is damaged: ${how}`, 'Restore it from a backup.');
}

/** It tells which holder wrote the piece. */
export function pieceName(fence: number, count: number): string {
  return `${fence}-${count}`;
}

/** Not a number for a name that `pieceName` did not give. */
export function fenceOf(piece: string): number {
  return Number(/^(\d+)-\d+$/.exec(piece)?.[1]);
}

export function piecesOf(blob: KeptBlob | undefined): readonly string[] {
  return typeof blob === 'object' ? blob : [];
}

export function blobLine(name: string, blob: KeptBlob | undefined): string {
  return `${JSON.stringify(blob === undefined ? [name] : [name, blob])}\n`;
}

export function parseLog(text: string): Contents {
  const entries: string[] = [];
  const blobs = new Map<string, KeptBlob>();
  for (const line of text.split('\n')) {
    if (line.startsWith('{')) entries.push(line);
    if (!line.startsWith('[')) continue;
    const [name, blob] = JSON.parse(line) as [string, KeptBlob?];
    if (blob === undefined) blobs.delete(name);
    else blobs.set(name, blob);
  }
  return { entries, blobs };
}
