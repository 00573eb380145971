import { createHash } from 'node:crypto';
import { createReadStream, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { Bytes, type Content, contentOf, MAX_TEXT_BYTES } from '../model/bytes.ts';
import type { SourceFiles } from '../model/context.ts';
import { codeOf, fail, messageOf, UserError } from '../model/diagnostic.ts';
import { LIMITS } from '../model/limits.ts';
import { addTo, cached } from './collections.ts';

/** The system's own words for an error, without the call and the path that Node adds. */
export function systemReason(error: unknown): string {
  const errno = error instanceof Error && 'errno' in error && typeof error.errno === 'number' ? error.errno : 0;
  return getSystemErrorMap().get(errno)?.[1] ?? messageOf(error);
}

/** Reads a file now, whatever was read before. */
export async function readContent(path: string, known?: Stats): Promise<Content> {
  try {
    const stats = known ?? statSync(path);
    if (!stats.isFile()) fail(`cannot read ${path}: it is not a regular file`, 'Give the path of a file.');
    // Thousands of small files read several times faster without a trip through the thread pool each.
    if (stats.size <= MAX_TEXT_BYTES) return contentOf(readFileSync(path));
    const hash = createHash('sha256');
    let size = 0;
    for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      size += chunk.length;
    }
    return new Bytes(hash.digest('hex'), size, () => createReadStream(path));
  } catch (error) {
    if (error instanceof UserError) throw error;
    return fail(`cannot read ${path}: ${systemReason(error)}`, 'Check the path and its permissions.');
  }
}

function refuseOversize(path: string, size: number): void {
  if (size <= LIMITS.sourceBytes) return;
  fail(`${path} is larger than the limit of ${LIMITS.sourceBytes / 2 ** 20} MiB`, 'Split it, or use contentFile.');
}

export async function textOf(path: string, content: Content): Promise<string> {
  if (typeof content === 'string') return content;
  refuseOversize(path, content.size);
  return decodeText(path, await buffer(content.chunks()));
}

/** For telling formats apart: a file that cannot be read looks like none, and loading says why. */
export function textOrNothing(path: string, files: SourceFiles): Promise<string> {
  return files.text(path).catch((error: unknown) => (error instanceof UserError ? '' : Promise.reject(error)));
}

export function isUtf16(data: Buffer): boolean {
  return ['fffe', 'feff'].includes(data.toString('hex', 0, 2));
}

/** A byte order mark stays in the text. */
export function decodeText(path: string, data: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(data);
  } catch {
    const origin = { file: path, line: 1, column: 1 };
    if (!isUtf16(data)) return fail(`${path} is not UTF-8 text`, 'Save it with the UTF-8 encoding.', origin);
    const hint = 'Save it as UTF-8. In Windows PowerShell, use "| Out-File -Encoding utf8" in place of ">".';
    return fail(`${path} is UTF-16, not UTF-8 text`, hint, origin);
  }
}

/** A file that holds one value, less what an editor puts around it. */
export function bareValue(text: string): string {
  return text.replace(/^\uFEFF|\r?\n$/g, '');
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

const LEADS_NOWHERE = ['ENOENT', 'ENOTDIR', 'ELOOP'];

/** Fails if what is at a path, or in it, cannot be looked at, which must not pass for there being nothing. */
export function refuseHidden(path: string): void {
  try {
    statSync(`${path}/.`);
  } catch (error) {
    if (LEADS_NOWHERE.includes(codeOf(error) ?? '')) return;
    fail(`cannot read ${path}: ${systemReason(error)}`, 'Check the path and its permissions.');
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    return fail(`cannot read ${folder}: ${systemReason(error)}`, 'Check the path and its permissions.');
  }
}

/** The disk as one run sees it: a file is read once, so that a plan and its proof rest on the same bytes. */
export function diskFiles(): SourceFiles {
  const seen = new Map<string, Promise<Content>>();
  const listed = new Map<string, readonly string[]>();
  // Between finding a file and reading it.
  const found = new Map<string, Stats | undefined>();
  const look = (path: string): Stats | undefined => cached(found, path, () => statsOf(path));
  const content = (path: string): Promise<Content> => {
    const read = cached(seen, path, () => readContent(path, found.get(path)));
    found.delete(path);
    return read;
  };
  return {
    content,
    async text(path) {
      refuseOversize(path, look(path)?.size ?? 0);
      return textOf(path, await content(path));
    },
    async kind(path) {
      const stats = look(path);
      // A listed name may be a folder full of declarations, whose objects would be pruned if it were passed over.
      if (!stats && listed.get(dirname(path))?.includes(basename(path))) refuseHidden(path);
      return stats && (stats.isDirectory() ? 'folder' : 'file');
    },
    list: async (folder) => cached(listed, folder, () => namesIn(folder)),
  };
}

/** The path with its symbolic links followed, so that two names of one file are one. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** `base` with new content for some files, which are given by their real paths. Null is a file that is deleted. */
export function overlayFiles(base: SourceFiles, edited: ReadonlyMap<string, Content | null>): SourceFiles {
  // A new file may bring new folders.
  const added = new Map<string, string[]>();
  for (const file of edited.keys())
    for (let path = file; dirname(path) !== path; path = dirname(path)) addTo(added, dirname(path), basename(path));
  const contentAt = (path: string): Content | undefined => {
    const content = edited.get(realPath(path));
    return content === null ? fail(`cannot read ${path}: it would be deleted`, 'Keep the file.') : content;
  };
  return {
    edits: new Map([...(base.edits ?? []), ...edited]),
    differences: base.differences,
    content: async (path) => contentAt(path) ?? base.content(path),
    async text(path) {
      const content = contentAt(path);
      return content === undefined ? base.text(path) : textOf(path, content);
    },
    async kind(path) {
      const real = realPath(path);
      if (edited.has(real)) return edited.get(real) === null ? undefined : 'file';
      return (await base.kind(path)) ?? (added.has(real) ? 'folder' : undefined);
    },
    async list(folder) {
      const real = realPath(folder);
      const isNew = added.has(real) && (await base.kind(folder)) === undefined;
      const names = new Set([...(isNew ? [] : await base.list(folder)), ...(added.get(real) ?? [])]);
      return [...names].filter((name) => edited.get(join(real, name)) !== null).toSorted();
    },
  };
}
