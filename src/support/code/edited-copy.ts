import { constants } from 'node:fs';
import { access, copyFile, mkdir, mkdtemp, readdir, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Content } from '../../model/bytes.ts';
import type { SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { homeOf } from '../home.ts';
import { realPath } from '../source-files.ts';

/** Large, and not written by a program that only describes things. The copy has links to them. */
const LINKED = new Set(['.git', '.venv', '.terraform']);
const LEFT_OUT = new Set(['cdk.out', '.trueup', '.cache']);
const MOST_FILES = 200_000;
export const CODE: RegExp = /\.(?:[cm]?[jt]s|json)$/;

export interface Copy {
  /** Where a path of the project is in the copy. */
  pathOf(original: string): string;
  /** The text, with the project's paths for the copy's. */
  restore(this: void, text: string): string;
}

/** All that may be edited: the repository around the folder, or else the folder. */
export function projectOf(folder: string): string {
  return homeOf(realPath(folder), folder);
}

export function isEditable(project: string, file: string): boolean {
  const parts = relative(project, realPath(file)).split(sep);
  return parts[0] !== '..' && !parts.includes('node_modules');
}

/** How the files differ from the disk, within the project around `folder`. */
export async function editsIn(folder: string, files: SourceFiles): Promise<Map<string, Content | null>> {
  const all = [...((await files.differences?.()) ?? []), ...(files.edits ?? [])];
  const project = all.length > 0 ? projectOf(folder) : folder;
  const isCopied = (file: string): boolean =>
    !relative(project, file)
      .split(sep)
      .some((name) => LEFT_OUT.has(name));
  return new Map(all.filter(([file]) => isEditable(project, file) && isCopied(file)));
}

/** Copies the project around `folder`, with the edits of `files`, for as long as `use` takes. */
export async function inEditedCopy<T>(folder: string, files: SourceFiles, use: (copy: Copy) => Promise<T>): Promise<T> {
  const project = projectOf(folder);
  const scratch = realPath(await mkdtemp(join(tmpdir(), 'trueup-copy-')));
  // At the same depth and under the same names, as a program may look at its own path.
  const pathOf = (original: string): string => join(scratch, realPath(original));
  try {
    await copyTree(project, pathOf(project), { project, scratch, files: 0 });
    for (let path = project; dirname(path) !== path; path = dirname(path))
      await linkSiblings(path, join(scratch, dirname(path)));
    for (const [file, content] of await editsIn(folder, files)) {
      await rm(pathOf(file), { force: true });
      await mkdir(dirname(pathOf(file)), { recursive: true });
      if (content !== null) await writeFile(pathOf(file), typeof content === 'string' ? content : content.chunks());
    }
    return await use({ pathOf, restore: (text) => text.replaceAll(scratch, '') });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** What lies around the project is there to be read, such as a `node_modules` further up. */
async function linkSiblings(path: string, into: string): Promise<void> {
  const names = await readdir(dirname(path)).catch(() => []);
  const others = names.filter((name) => name !== basename(path));
  await Promise.all(others.map((name) => symlink(join(dirname(path), name), join(into, name))));
}

interface Copying {
  readonly project: string;
  readonly scratch: string;
  files: number;
}

async function copyTree(from: string, to: string, copying: Copying, inPackages = false): Promise<void> {
  await mkdir(to, { recursive: true });
  const entries = await readdir(from, { withFileTypes: true });
  copying.files += entries.length;
  if (copying.files > MOST_FILES)
    fail(`${copying.project} has more than ${MOST_FILES} files, too many to try an edit in a copy`, 'Edit it by hand.');
  const copies = entries.map(async (entry) => {
    const { name } = entry;
    const [source, target] = [join(from, name), join(to, name)];
    if (LEFT_OUT.has(name) || source === copying.scratch) return;
    if (entry.isSymbolicLink()) return symlink(await linkInCopy(source, copying), target);
    // Packages are linked one by one, so that those of a workspace lead to their copies.
    if (name === 'node_modules' || (inPackages && name.startsWith('@'))) return copyTree(source, target, copying, true);
    if (inPackages || LINKED.has(name)) return symlink(source, target);
    // Such as a container's volume. The program cannot read it either.
    if (!(await isReadable(source))) return symlink(source, target);
    if (entry.isDirectory()) return copyTree(source, target, copying);
    if (entry.isFile()) await copyFile(source, target, constants.COPYFILE_FICLONE);
  });
  // Nothing may still be writing when the copy is removed.
  await Promise.allSettled(copies);
  await Promise.all(copies);
}

function isReadable(path: string): Promise<boolean> {
  return access(path, constants.R_OK).then(
    () => true,
    () => false,
  );
}

async function linkInCopy(link: string, { project, scratch }: Copying): Promise<string> {
  const written = await readlink(link);
  return isAbsolute(written) && isEditable(project, written) ? join(scratch, resolve(written)) : written;
}
