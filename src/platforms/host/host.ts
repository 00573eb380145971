import type { Content } from '../../model/bytes.ts';
import type { Environment } from '../../model/context.ts';
import type { Connection } from '../../model/platform.ts';
import { Untouched } from '../../model/resource-type.ts';
import type { Command, Ended, Reply } from './command.ts';
import type { HostFacts } from './facts.ts';

/**
 * A machine, this one or another. Types are written against this alone. Paths are absolute.
 * Calls made together are sent together, so a caller need not batch.
 * A write that is sure to have changed nothing throws `Untouched`.
 */
export interface Host extends Connection {
  /** Where relative identities start. */
  readonly root: string;
  /** The folders that exist only to hold something declared, as far as this run has learnt. */
  readonly madeFolders: Set<string>;
  readonly facts: HostFacts;
  /** Who it acts as. */
  readonly uid: number;
  /** The connection as the host sees it. Left out where there is none. */
  readonly route?: Route | undefined;
  /** Of the machine that runs trueup, for what that asks on this one's behalf. */
  readonly ownEnv: Environment;
  /** The same machine through `sudo`, or itself if it is root. */
  asRoot(): Promise<Host>;

  /** Rejects unless the path is surely there or surely not. */
  inspect(path: string, options?: { readonly follow: boolean }): Promise<Inspection>;
  /** The content of a file of at most `MAX_TEXT_BYTES`, which must still have that digest. */
  read(path: string, size: number, digest: string): Promise<Buffer>;
  stream(path: string): AsyncIterable<Uint8Array>;
  /** The relative names of all but the folders, down to `depth` levels. Symlinks inside are not followed. */
  list(folder: string, depth: number): Promise<readonly string[]>;

  /** Builds the draft out of sight and renames it over `expected`, or into an empty place. Makes missing parents. */
  put(draft: Draft, expected: State | undefined): Promise<Attributes>;
  /** Writes into the file that is there. The draft holds only the attributes that must be set. */
  overwrite(draft: FileDraft, expected: State): Promise<Attributes>;
  adjust(path: string, wanted: WantedAttributes, expected: State): Promise<Attributes>;
  /**
   * Throws `NotEmpty` rather than take along what a directory holds.
   * Prunes `parents` in the same step, as no later run comes back to a path that is gone.
   */
  remove(path: string, expected: State, parents: readonly string[]): Promise<void>;
  /** Removes those of a path's parents, given nearest first, that are empty. */
  prune(folders: readonly string[]): Promise<void>;

  run(command: Command): Promise<Ended>;
  /**
   * Runs a quick script of trueup's own, in the C locale and with the `sbin` folders on the `PATH`, and gives all that it
   * prints. Queries made together share a round trip. Each holds up those after it, so what may take long is for `run`.
   */
  query(script: string): Promise<Reply>;
}

export interface Route {
  readonly clientAddress: string;
  readonly serverAddress: string;
  readonly serverPort: number;
}

/** Reads the value of `SSH_CONNECTION` that follows `lead`, which is a plain word. */
export function routeAfter(lead: string, text: string): Route | undefined {
  const [, clientAddress, serverAddress = '', port] =
    new RegExp(String.raw`${lead}(\S+) \d+ (\S+) (\d+)`).exec(text) ?? [];
  return clientAddress === undefined ? undefined : { clientAddress, serverAddress, serverPort: Number(port) };
}

export type Kind = 'file' | 'directory' | 'symlink' | 'special';

/** What a write is conditional on. */
export interface State {
  readonly kind: Kind;
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  /** Of a readable file's bytes or a symlink's text. */
  readonly digest?: string | undefined;
}

export interface Attributes {
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  /** Left out for an id that has no name. */
  readonly userName?: string | undefined;
  readonly groupName?: string | undefined;
}

export interface Entry extends State, Attributes {
  readonly size: number;
  /** Seconds since 1970. */
  readonly changedAt: number;
  readonly linkText?: string | undefined;
  /** Why a file has no digest. */
  readonly unreadable?: string | undefined;
}

export interface Location {
  /** With the symlinks among its parents resolved. */
  readonly canonical: string;
  readonly missingParents: number;
}

export interface Inspection extends Location {
  /** Left out if nothing is there. */
  readonly entry: Entry | undefined;
}

/** A name or an id. */
export type Account = string | number;

export interface WantedAttributes {
  readonly owner?: Account | undefined;
  readonly group?: Account | undefined;
  readonly mode?: number | undefined;
}

export interface FileDraft extends WantedAttributes {
  readonly kind: 'file';
  readonly path: string;
  readonly content: Content;
  /** Is given the finished file, under its real name in a private folder, and throws to call the write off. */
  readonly approve?: ((staged: string) => Promise<void>) | undefined;
}

export type Draft =
  | FileDraft
  | (WantedAttributes & { readonly kind: 'directory'; readonly path: string })
  | (WantedAttributes & { readonly kind: 'symlink'; readonly path: string; readonly linkText: string });

/** The path is no longer as the plan saw it. */
export class Moved extends Untouched {
  constructor(path: string, expected: State | undefined) {
    super(`${path} has ${expected === undefined ? 'appeared' : 'changed'} since it was read; plan again`);
  }
}

/** Somebody wrote to the path between two looks of one read. */
export class Restless extends Error {
  constructor(path: string) {
    super(`${path} changed while it was being read`);
  }
}

/** A rename cannot replace the file, though writing into it may work. The message is the reason. */
export class Unswappable extends Untouched {}

export class NotEmpty extends Untouched {
  constructor(path: string) {
    super(`${path} is not empty, and trueup never removes what a directory holds`);
  }
}

export function versionOf({ kind, mode, uid, gid, digest }: State): string {
  return `${kind} ${mode} ${uid} ${gid} ${digest ?? ''}`;
}

export function stateOf(version: string): State {
  const [kind, mode, uid, gid, digest] = version.split(' ');
  return { kind: kind as Kind, mode: Number(mode), uid: Number(uid), gid: Number(gid), digest: digest || undefined };
}

/** The bits of `st_mode` that give each kind. */
export const KIND_BITS = { file: 0o100000, directory: 0o040000, symlink: 0o120000, special: 0 } as const;

export function splitMode(statMode: number): { kind: Kind; mode: number } {
  const bits = statMode & 0o170000;
  const kind = (['file', 'directory', 'symlink'] as const).find((candidate) => KIND_BITS[candidate] === bits);
  return { kind: kind ?? 'special', mode: statMode & 0o7777 };
}

/** While a file is written in place it holds old and new bytes, so only those who may read both get to. */
export function modeWhileOverwriting(old: number, wanted: number | undefined): number {
  return old & ((wanted ?? old) | 0o200);
}

export interface MachineFacts {
  readonly machineId: string;
  readonly bootId: string;
  /** The device and inode of `/`, which tell apart containers on one kernel. */
  readonly rootInode: string;
  readonly hostname: string;
}

export function identify({ machineId, bootId, rootInode, hostname }: MachineFacts): Pick<Connection, 'pin' | 'place'> {
  // An image that has never booted holds an empty id, or the word "uninitialized".
  const pin = /^[\da-f]{32}$/.test(machineId) ? machineId : undefined;
  return { pin, place: [pin, bootId, rootInode, hostname].join('/') };
}
