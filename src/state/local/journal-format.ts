/**
 * The bytes of a journal:
 *
 *     {"format":"trueup-journal","version":1,"snapshot":2}
 *     [CHECKSUM,2,3,{"an":"entry"}]
 *     [CHECKSUM,3,3,{"an":"entry"}]
 *     [CHECKSUM,4,3,"the seal"]
 *     [CHECKSUM,5,4,{"an":"appended entry"}]
 *
 * After its checksum a line gives its own number, and the last line that was durable before this one could be read.
 * A disk may keep any part of a flush that a crash cut off. So a bad line is a harmless tail unless some other line,
 * or the header, vouches that it had been durable.
 */
import { crc32 } from 'node:zlib';
import { fail } from '../../model/diagnostic.ts';
import type { Journal, StoredEntry } from '../../model/store.ts';

const FORMAT = 'trueup-journal';
const VERSION = 1;
const NEWLINE = 0x0a;

/** Stands between a snapshot and the end of the file, so that a chopped tail costs no entry. */
const SEAL = JSON.stringify('End of the snapshot. The lines that follow were appended after it was written.');

/** A line starts with a checksum of all that follows it: `["0123abcd",`. */
const CHECKSUM_BYTES = 12;
const LINE_START = /\["[0-9a-f]{8}",/g;

const RESTORE =
  'Restore the file from a backup. Failing that, move it away and apply again: ' +
  'objects that match their declarations are adopted, but trueup will no longer know that it created them.';

/** How far the sound part of a journal reaches. No lines means no file. */
export interface Extent {
  readonly lines: number;
  readonly bytes: number;
}

export interface ParsedJournal extends Journal {
  readonly extent: Extent;
  /** The bytes past the sound part. */
  readonly tail?: Buffer | undefined;
}

export interface Encoded {
  readonly text: string;
  readonly lines: number;
}

/** A whole journal. Entries are given as JSON. */
export function* encodeSnapshot(entries: readonly string[]): Generator<Encoded> {
  const all = [...entries, SEAL];
  for (let first = 0; first < all.length; first += LINES_IN_A_PIECE) {
    const piece = all.slice(first, first + LINES_IN_A_PIECE);
    const lines = piece.map((json, index) => encodeLine(first + index + 2, all.length, json));
    if (first === 0) lines.unshift(headerOf(entries.length));
    yield { text: lines.join(''), lines: lines.length };
  }
}

/** One flush, to follow that many durable lines. */
export function encodeFlush(entries: readonly string[], durable: number): Encoded {
  const lines = entries.map((json, index) => encodeLine(durable + index + 1, durable, json));
  return { text: lines.join(''), lines: lines.length };
}

export function parseJournal(data: Buffer, file: string): ParsedJournal {
  const entries: StoredEntry[] = [];
  let bytes = data.indexOf(NEWLINE) + 1;
  let lines = 1;
  const snapshotEnd = 1 + snapshotSize(data.toString('utf8', 0, bytes), file);

  for (let line = lineAt(data, bytes); line?.number === lines + 1; line = lineAt(data, bytes)) {
    if (typeof line.content !== 'string') entries.push(line.content);
    bytes = line.end;
    lines++;
  }

  const extent = { lines, bytes };
  const tail = data.subarray(bytes);
  const origin = { file, line: lines + 1, column: 1 };
  if (lines < snapshotEnd) {
    const what = tail.includes(NEWLINE) ? 'damaged' : 'cut short';
    fail(`the state's journal is ${what} inside its snapshot`, RESTORE, origin);
  }
  if (tail.length === 0) return { entries, extent };
  if (vouchesFor(origin.line, tail)) fail("the state's journal is damaged before its last write", RESTORE, origin);
  const damage = `passed over a half-written tail of ${tail.length} bytes at ${file}:${origin.line}`;
  return { entries, extent, tail, damage };
}

function headerOf(snapshot: number): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, snapshot })}\n`;
}

function snapshotSize(header: string, file: string): number {
  const origin = { file, line: 1, column: 1 };
  const version = Number(/"version":\s*(\d+)/.exec(header)?.[1]);
  if (version > VERSION) {
    const message = `the state has format version ${version}, and this trueup reads version ${VERSION}`;
    fail(message, 'A newer trueup wrote it. Upgrade trueup.', origin);
  }
  const size = Number(/"snapshot":(\d+)/.exec(header)?.[1]);
  if (header !== headerOf(size) || Number.isNaN(size)) fail("the state's journal has no header", RESTORE, origin);
  return size;
}

function checksumOf(rest: string | Buffer): string {
  return `["${crc32(rest).toString(16).padStart(8, '0')}",`;
}

function encodeLine(number: number, durable: number, json: string): string {
  const rest = `${number},${durable},${json}]\n`;
  return checksumOf(rest) + rest;
}

interface Line {
  readonly number: number;
  readonly durable: number;
  readonly content: StoredEntry | string;
  /** The offset of the next line. */
  readonly end: number;
}

/** Undefined unless a whole and unaltered line starts there. */
function lineAt(data: Buffer, start: number): Line | undefined {
  const rest = start + CHECKSUM_BYTES;
  const end = data.indexOf(NEWLINE, rest) + 1;
  if (end === 0 || data.toString('latin1', start, rest) !== checksumOf(data.subarray(rest, end))) return undefined;
  const fields = JSON.parse(data.toString('utf8', start, end)) as [string, number, number, Line['content']];
  return { number: fields[1], durable: fields[2], content: fields[3], end };
}

/** Looks for sound lines at every offset, as the damage may have taken a line break. */
function vouchesFor(number: number, tail: Buffer): boolean {
  const starts = [...tail.toString('latin1').matchAll(LINE_START)];
  return starts.some(({ index }) => (lineAt(tail, index)?.durable ?? 0) >= number);
}
/** A snapshot is written in pieces, so that a large one is never in memory twice. */
const LINES_IN_A_PIECE = 1000;
