import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path/posix';
import type { Draft, FileDraft } from '../host.ts';
import type { Flusher } from './flush.ts';
import { statOf } from './read.ts';

/** -1 leaves an id as it is. */
export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

export function changesOwner({ uid, gid }: Owner): boolean {
  return uid !== -1 || gid !== -1;
}

export function clearScratch(scratch: string): void {
  const stats = statOf(scratch);
  if (stats?.isDirectory()) fs.rmSync(scratch, { recursive: true, force: true });
  else if (stats !== undefined) fs.unlinkSync(scratch);
}

/** Builds the draft at or in `scratch`, and gives its path. */
export async function stage(draft: Draft, owner: Owner, scratch: string, flush: Flusher): Promise<string> {
  clearScratch(scratch);
  if (draft.kind === 'file') return stageFile(draft, owner, scratch, flush);
  if (draft.kind === 'symlink') fs.symlinkSync(draft.linkText, scratch);
  else makeFolder(scratch);
  if (changesOwner(owner)) fs.lchownSync(scratch, owner.uid, owner.gid);
  if (draft.kind === 'directory' && draft.mode !== undefined) fs.chmodSync(scratch, draft.mode);
  return scratch;
}

async function stageFile(
  { path, content, mode, approve }: FileDraft,
  owner: Owner,
  scratch: string,
  flush: Flusher,
): Promise<string> {
  // Many validators go by a file's name, so one that is to be approved gets its real name, in a folder of its own.
  if (approve !== undefined) fs.mkdirSync(scratch, 0o700);
  const staged = approve === undefined ? scratch : join(scratch, basename(path));
  const descriptor = fs.openSync(staged, 'wx', 0o600);
  try {
    if (typeof content === 'string') fs.writeFileSync(descriptor, content);
    else for await (const chunk of content.chunks()) fs.writeFileSync(descriptor, chunk);
    if (changesOwner(owner)) fs.fchownSync(descriptor, owner.uid, owner.gid);
    if (mode !== undefined) fs.fchmodSync(descriptor, mode);
    await flush.file(staged, descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  await approve?.(staged);
  return staged;
}

export function makeParents(path: string, made: Set<string>): void {
  const folder = dirname(path);
  if (statOf(folder) !== undefined) return;
  makeParents(folder, made);
  makeFolder(folder);
  made.add(folder);
}

/** With mode 0755 whatever the umask, and with the setgid bit if it inherits one. */
function makeFolder(path: string): void {
  fs.mkdirSync(path, 0o755);
  const { mode } = fs.statSync(path);
  if ((mode & 0o755) !== 0o755) fs.chmodSync(path, (mode & 0o7000) | 0o755);
}
