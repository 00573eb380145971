import { join, resolve } from 'node:path/posix';
import { sha256 } from '../../model/bytes.ts';
import { parseGlob } from './glob.ts';
import type { Entry, Host } from './host.ts';
import { isAtOrBelow, isTrueupsOwn } from './paths.ts';

/** A digest for each name as it was declared; null for one that is missing. */
export type Digests = Record<string, string | null>;

export function digestOutputs(host: Host, cwd: string, outputs: readonly string[]): Promise<Digests> {
  return digestEach(outputs, (name) => digestPath(host, resolve(cwd, name), () => true));
}

/** Leaves out the task's own outputs, or running it would make it stale. */
export function digestInputs(
  host: Host,
  cwd: string,
  inputs: readonly string[],
  outputs: readonly string[],
): Promise<Digests> {
  const produced = outputs.map((name) => resolve(cwd, name));
  const counts = (path: string): boolean => !produced.some((output) => isAtOrBelow(path, output));
  return digestEach(
    inputs.filter((name) => counts(resolve(cwd, name))),
    // A file that is really called `[id].tsx` is meant before the pattern.
    async (name) => (await digestPath(host, resolve(cwd, name), counts)) ?? digestGlob(host, cwd, name, counts),
  );
}

type Filter = (path: string) => boolean;

async function digestEach(
  names: readonly string[],
  digest: (name: string) => Promise<string | null>,
): Promise<Digests> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await digest(name)] as const)));
}

async function entryBehind(host: Host, path: string): Promise<Entry | undefined> {
  return (await host.inspect(path, { follow: true })).entry;
}

function digestEntry(path: string, { kind, digest, unreadable }: Entry): string {
  if (unreadable !== undefined) throw new Error(`cannot read ${path}: ${unreadable}`);
  return digest ?? kind;
}

async function digestPath(host: Host, path: string, counts: Filter): Promise<string | null> {
  const entry = await entryBehind(host, path);
  if (entry === undefined) return null;
  if (entry.kind !== 'directory') return digestEntry(path, entry);
  return sha256(`folder\0${await describeFiles(host, path, await host.list(path, Number.POSITIVE_INFINITY), counts)}`);
}

async function digestGlob(host: Host, cwd: string, text: string, counts: Filter): Promise<string | null> {
  const glob = parseGlob(cwd, text);
  if (glob === undefined || (await entryBehind(host, glob.base))?.kind !== 'directory') return null;
  const matches = (await host.list(glob.base, glob.depth)).filter((name) => glob.matches(name));
  const description = await describeFiles(host, glob.base, matches, counts);
  return description === '' ? null : sha256(description);
}

/** Names and digests in one order, whatever order the host lists them in. */
async function describeFiles(host: Host, folder: string, names: readonly string[], counts: Filter): Promise<string> {
  const counted = names.filter((name) => !isTrueupsOwn(name) && counts(join(folder, name))).toSorted();
  const lines = await Promise.all(counted.map(async (name) => `${name}\0${await digestMember(host, folder, name)}\0`));
  return lines.join('');
}

/** A symlink to a file counts as that file's bytes, and any other as its own text. */
async function digestMember(host: Host, folder: string, name: string): Promise<string> {
  const path = join(folder, name);
  const behind = await entryBehind(host, path);
  const entry = behind?.kind === 'file' ? behind : (await host.inspect(path)).entry;
  if (entry !== undefined) return `${entry.kind} ${digestEntry(path, entry)}`;
  if (name.includes('\uFFFD')) throw new Error(`cannot read ${path}: its name is not UTF-8`);
  return 'gone';
}
