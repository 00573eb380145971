import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path/posix';
import { MAX_TEXT_BYTES, sha256 } from '../../../model/bytes.ts';
import { batcher } from '../../../support/batcher.ts';
import { systemReason } from '../../../support/source-files.ts';
import {
  type Attributes,
  type Entry,
  type Host,
  type Location,
  Moved,
  Restless,
  type State,
  splitMode,
} from '../host.ts';
import { asPrefix, scratchName } from '../paths.ts';
import type { Accounts } from './accounts.ts';
import { isAbsence } from './errors.ts';

// Small files are read synchronously, which is several times faster than a trip through the thread pool for each call.

/** Should a pipe take the file's place after it was looked at, opening it must not wait for a writer. */
export const FOR_READING: number = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

type Contents = Pick<Entry, 'digest' | 'linkText' | 'unreadable'>;

export function localReader(accounts: Accounts): Pick<Host, 'inspect' | 'read' | 'stream' | 'list'> {
  // Calls made together share what is known of their folders. Later ones look again, as a write may have moved them.
  const locate = batcher(async (paths: readonly string[]) => {
    const folders = new Map<string, Location>();
    return paths.map((path) => locationOf(path, folders));
  });

  return {
    async inspect(path, options) {
      try {
        const { canonical, missingParents } = await locate(path);
        const stats = statOf(path, options?.follow);
        if (stats === undefined) return { canonical, missingParents, entry: undefined };
        if (stats.nlink > 1 && !stats.isDirectory()) dropScratchLink(path, stats);
        const contents = await contentsOf(path, stats);
        const attributes = await attributesOf(stats, accounts);
        const { kind } = splitMode(stats.mode);
        const changedAt = Math.floor(stats.ctimeMs / 1000);
        const entry = Object.assign({ kind, size: stats.size, changedAt }, attributes, contents);
        return { canonical, missingParents, entry };
      } catch (error) {
        throw new Error(`cannot read ${path}: ${systemReason(error)}`, { cause: error });
      }
    },
    async read(path, size, digest) {
      const data = readSmall(path, size);
      if (sha256(data) !== digest) throw new Restless(path);
      return data;
    },
    stream,
    list,
  };
}

export function statOf(path: string, follow = false): fs.Stats | undefined {
  try {
    return (follow ? fs.statSync : fs.lstatSync)(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

export async function attributesOf({ mode, uid, gid }: fs.Stats, accounts: Accounts): Promise<Attributes> {
  const userName = await accounts.nameOf('passwd', uid);
  const groupName = await accounts.nameOf('group', gid);
  return { mode: mode & 0o7777, uid, gid, userName, groupName };
}

/** Throws `Moved` unless the path is in the expected state. */
export async function confirm(path: string, expected: State): Promise<fs.Stats> {
  const stats = statOf(path);
  if (stats === undefined) throw new Moved(path, expected);
  const { kind, mode } = splitMode(stats.mode);
  const isSame =
    kind === expected.kind && mode === expected.mode && stats.uid === expected.uid && stats.gid === expected.gid;
  if (!isSame) throw new Moved(path, expected);
  if (expected.digest === undefined) return stats;

  const { digest } = await contentsOf(path, stats);
  // A large file takes long enough to digest for an edit to land behind the part that was read.
  const after = statOf(path);
  if (digest !== expected.digest || after?.ino !== stats.ino || after.mtimeMs !== stats.mtimeMs)
    throw new Moved(path, expected);
  return stats;
}

function locationOf(path: string, folders: Map<string, Location>): Location {
  const parent = dirname(path);
  const folder = folders.get(parent) ?? locateFolder(parent);
  folders.set(parent, folder);
  return { canonical: asPrefix(folder.canonical) + basename(path), missingParents: folder.missingParents };
}

function locateFolder(folder: string): Location {
  try {
    return { canonical: fs.realpathSync.native(`${folder}/`), missingParents: 0 };
  } catch {
    const above = locateFolder(dirname(folder));
    return { canonical: join(above.canonical, basename(folder)), missingParents: above.missingParents + 1 };
  }
}

/** A create links the scratch name to the real one and then unlinks it. Killed in between, it has no rerun to do that. */
function dropScratchLink(path: string, { ino }: fs.Stats): void {
  const scratch = join(dirname(path), scratchName(path));
  try {
    if (statOf(scratch)?.ino === ino) fs.unlinkSync(scratch);
  } catch {
    // A reader need not have the right to tidy up.
  }
}

async function contentsOf(path: string, stats: fs.Stats): Promise<Contents> {
  if (stats.isSymbolicLink()) {
    const text = fs.readlinkSync(path, 'buffer');
    return { digest: sha256(text), linkText: text.toString() };
  }
  if (!stats.isFile()) return {};
  try {
    return { digest: stats.size <= MAX_TEXT_BYTES ? sha256(readSmall(path, stats.size)) : await digestLarge(path) };
  } catch (error) {
    return { unreadable: systemReason(error) };
  }
}

function readSmall(path: string, size: number): Buffer {
  const descriptor = fs.openSync(path, FOR_READING);
  try {
    const data = Buffer.allocUnsafe(size + 1);
    // The size may be out of date, and under /proc it means nothing.
    const isWhole = fs.readSync(descriptor, data, 0, size + 1, 0) === size;
    return isWhole ? data.subarray(0, size) : fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** One file after another, so that a folder of large files takes no more memory or descriptors than one does. */
let digesting: Promise<unknown> = Promise.resolve();

function digestLarge(path: string): Promise<string> {
  const digest = digesting.then(async () => {
    const hash = createHash('sha256');
    for await (const chunk of stream(path)) hash.update(chunk);
    return hash.digest('hex');
  });
  digesting = digest.catch(() => undefined);
  return digest;
}

async function* stream(path: string): AsyncGenerator<Uint8Array> {
  yield* fs.createReadStream(path, { fd: fs.openSync(path, FOR_READING), highWaterMark: 256 * 1024 });
}

async function list(folder: string, depth: number): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new Error(`cannot read ${folder}: ${systemReason(error)}`, { cause: error });
  });
  const names = entries.map(async (entry) => {
    if (!entry.isDirectory()) return [entry.name];
    const inside = depth > 1 ? await list(join(folder, entry.name), depth - 1) : [];
    return inside.map((name) => `${entry.name}/${name}`);
  });
  return (await Promise.all(names)).flat();
}
