import * as fs from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path/posix';
import { sha256 } from '../../../model/bytes.ts';
import { systemReason } from '../../../support/source-files.ts';
import {
  type Attributes,
  type Draft,
  type FileDraft,
  type Host,
  Moved,
  modeWhileOverwriting,
  NotEmpty,
  type State,
  Unswappable,
  type WantedAttributes,
} from '../host.ts';
import { scratchName } from '../paths.ts';
import type { Accounts } from './accounts.ts';
import { hasCode, isAbsence, untouched } from './errors.ts';
import type { Flusher } from './flush.ts';
import { attributesOf, confirm, FOR_READING, statOf } from './read.ts';
import { changesOwner, clearScratch, makeParents, type Owner, stage } from './stage.ts';

type Writer = Pick<Host, 'put' | 'overwrite' | 'adjust' | 'remove' | 'prune'>;

export function localWriter(accounts: Accounts, flush: Flusher, madeFolders: Set<string>): Writer {
  async function ownerOf({ owner, group }: WantedAttributes): Promise<Owner> {
    return { uid: await accounts.idOf('passwd', owner), gid: await accounts.idOf('group', group) };
  }

  async function put(draft: Draft, expected: State | undefined): Promise<Attributes> {
    const { path } = draft;
    const scratch = scratchBeside(path);
    let stats: fs.Stats;
    try {
      const owner = await ownerOf(draft);
      if (expected === undefined) makeParents(path, madeFolders);
      const staged = await stage(draft, owner, scratch, flush);
      stats = fs.lstatSync(staged);
      if (expected === undefined) moveIntoEmptyPlace(staged, draft);
      else await replace(staged, path, expected);
    } catch (error) {
      // The last is how /proc refuses a new name.
      const forbidsOnlyTheSwap = hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'EBUSY', 'EXDEV', 'ENOENT');
      if (expected?.kind === 'file' && forbidsOnlyTheSwap) throw new Unswappable(systemReason(error));
      if (expected !== undefined && isAbsence(error)) throw new Moved(path, expected);
      throw untouched('write', path, error);
    } finally {
      tidy(scratch);
    }
    await flush.folder(dirname(path));
    return attributesOf(stats, accounts);
  }

  /** Runs `write` between a change of owner and the final mode, and works out whether a failure changed anything. */
  async function inPlace(
    path: string,
    wanted: WantedAttributes,
    expected: State,
    write?: (size: number, touch: () => void) => Promise<void>,
  ): Promise<Attributes> {
    let isTouched = false;
    const touch = (): void => {
      isTouched = true;
    };
    try {
      const owner = await ownerOf(wanted);
      const { size } = await confirm(path, expected);
      if (changesOwner(owner)) {
        fs.lchownSync(path, owner.uid, owner.gid);
        touch();
      }
      await write?.(size, touch);
      if (wanted.mode !== undefined) fs.chmodSync(path, wanted.mode);
    } catch (error) {
      if (!isTouched) throw untouched('change', path, error);
      throw new Error(`${path} was changed only in part: ${systemReason(error)}`, { cause: error });
    }
    return attributesOf(fs.lstatSync(path), accounts);
  }

  async function overwrite(draft: FileDraft, expected: State): Promise<Attributes> {
    const { path } = draft;
    // The whole content is at hand, and approved, before the first byte of the old is lost.
    const scratch = join(tmpdir(), scratchName(sha256(path)));
    try {
      const staged = await stage({ ...draft, mode: undefined }, { uid: -1, gid: -1 }, scratch, flush).catch(
        (error: unknown) => {
          throw untouched('write', path, error);
        },
      );
      return await inPlace(path, draft, expected, async (size, touch) => {
        const mode = modeWhileOverwriting(expected.mode, draft.mode);
        if (mode !== expected.mode) {
          fs.chmodSync(path, mode);
          touch();
        }
        await copyInto(path, size, staged, touch);
      });
    } finally {
      tidy(scratch);
    }
  }

  async function remove(path: string, expected: State, parents: readonly string[]): Promise<void> {
    try {
      await confirm(path, expected);
      if (expected.kind === 'directory') fs.rmdirSync(path);
      else fs.unlinkSync(path);
    } catch (error) {
      throw hasCode(error, 'ENOTEMPTY', 'EEXIST') ? new NotEmpty(path) : untouched('remove', path, error);
    } finally {
      tidy(scratchBeside(path));
    }
    await flush.folder(dirname(prune(parents) ?? path));
  }

  return { put, overwrite, adjust: inPlace, remove, prune: async (folders) => void prune(folders) };
}

function scratchBeside(path: string): string {
  return join(dirname(path), scratchName(path));
}

function tidy(scratch: string): void {
  try {
    clearScratch(scratch);
  } catch {
    // What happened to the real path matters more, and the next write clears this.
  }
}

function moveIntoEmptyPlace(staged: string, { kind, path }: Draft): void {
  // Unlike a rename, a link fails if the name is taken. Only Linux links to a symlink itself.
  if (kind === 'file' || (kind === 'symlink' && process.platform === 'linux')) {
    try {
      fs.linkSync(staged, path);
      return;
    } catch {
      // Either the name is taken, or the file system has no hard links.
    }
  }
  if (statOf(path) !== undefined) throw new Moved(path, undefined);
  fs.renameSync(staged, path);
}

async function replace(staged: string, path: string, expected: State): Promise<void> {
  const { nlink } = await confirm(path, expected);
  if (expected.kind === 'file' && nlink > 1) throw new Unswappable('it has other hard links');
  // Freeing a file's blocks waits for the disk. While it is open, that is left to the close, which need not block.
  const old = expected.kind === 'file' && expected.digest !== undefined ? fs.openSync(path, FOR_READING) : undefined;
  try {
    fs.renameSync(staged, path);
  } finally {
    if (old !== undefined) await new Promise((closed) => fs.close(old, closed));
  }
}

/** Grows the file before it overwrites any of it, so that a full disk leaves the old content whole. */
async function copyInto(path: string, oldSize: number, source: string, touch: () => void): Promise<void> {
  const { size } = fs.statSync(source);
  const file = await open(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  async function copy(start: number, end: number): Promise<void> {
    if (start >= end) return;
    let position = start;
    for await (const chunk of fs.createReadStream(source, { start, end: end - 1 }) as AsyncIterable<Buffer>) {
      for (let done = 0; done < chunk.length; )
        done += (await file.write(chunk, done, chunk.length - done, position + done)).bytesWritten;
      position += chunk.length;
    }
  }

  try {
    await copy(oldSize, size).catch(async (error: unknown) => {
      await file.truncate(oldSize).catch(touch);
      throw error;
    });
    touch();
    await copy(0, Math.min(oldSize, size));
    await file.truncate(size);
    await file.sync().catch((error: unknown) => {
      // The kernel's own files cannot be flushed.
      if (!hasCode(error, 'EINVAL')) throw error;
    });
  } finally {
    await file.close();
  }
}

/** Gives the outermost folder that is gone. */
function prune(folders: readonly string[]): string | undefined {
  let gone: string | undefined;
  for (const folder of folders) {
    try {
      fs.rmdirSync(folder);
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) break;
    }
    gone = folder;
  }
  return gone;
}
