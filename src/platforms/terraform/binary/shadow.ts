import { copyFile, lstat, mkdir, readdir, realpath, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';

/** What belongs to another use of a module, or is written in each run. */
const NOT_LINKED = /^(?:\.git|\.terraform(?:\.lock\.hcl)?|terraform\.tfstate(?:\..*)?|errored\.tfstate)$/;

async function linkEntries(from: string, into: string): Promise<void> {
  await mkdir(into, { recursive: true });
  const names = (await readdir(from)).filter((name) => !NOT_LINKED.test(name));
  await Promise.all(names.map((name) => symlink(join(from, name), join(into, name))));
}

/** Makes each folder on the way to `path` a real one, so that nothing that is written there lands in the original. */
async function openUp(start: string, path: string): Promise<string> {
  let folder = start;
  for (const name of path.split(sep).filter((each) => each !== '' && each !== '.')) {
    folder = join(folder, name);
    const found = await lstat(folder).catch(() => undefined);
    if (found?.isDirectory()) continue;
    const original = found && (await realpath(folder));
    await rm(folder, { force: true });
    await (original ? linkEntries(original, folder) : mkdir(folder));
  }
  return folder;
}

/** A likeness of `tree` out of links, in which `../other` still leads where it did. Gives the module's folder in it. */
export async function shadowOf(tree: string, module: string, into: string): Promise<string> {
  await linkEntries(tree, into);
  const folder = await openUp(into, module);
  // A module may write to its own files.
  const copy = async (name: string): Promise<void> => {
    const [link, original] = [join(folder, name), join(tree, module, name)];
    if (!(await stat(original).catch(() => undefined))?.isFile()) return;
    await rm(link);
    await copyFile(original, link);
  };
  await Promise.all((await readdir(folder)).map(copy));
  return folder;
}

export async function addFile(folder: string, path: string, text: string): Promise<void> {
  await openUp(folder, dirname(path));
  await rm(join(folder, path), { force: true });
  await writeFile(join(folder, path), text);
}
