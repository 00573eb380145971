import type { ChildProcess, SpawnOptions } from 'node:child_process';
import type { Content } from './bytes.ts';
import type { KnownSecrets } from './secrets.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * The files that a stack is read from: the disk, a Git commit, or either with capture's edits laid over it.
 * Paths are absolute. A file that cannot be read throws a `UserError` that has no origin yet.
 */
export interface SourceFiles {
  /** Where they differ from the disk, by real path. A program that reads for itself must be given a copy with these. */
  readonly edits?: ReadonlyMap<string, Content | null> | undefined;
  /** Likewise for a commit, where it takes work to find out. */
  readonly differences?: (() => Promise<ReadonlyMap<string, Content | null>>) | undefined;
  /** For a file that will be parsed: UTF-8 within the size limit. A byte order mark stays in the text. */
  text(path: string): Promise<string>;
  /** Any file, of any size. */
  content(path: string): Promise<Content>;
  kind(path: string): Promise<'file' | 'folder' | undefined>;
  /** The names in a folder, sorted. */
  list(folder: string): Promise<readonly string[]>;
}

/** All that a run takes from the world around it, so that many stacks can share a process. */
export interface Context {
  readonly cwd: string;
  readonly env: Environment;
  readonly files: SourceFiles;
  /** Goes up when the files are read afresh. What a program has made of them is then out of date. */
  readonly edition?: number | undefined;
  readonly secrets: KnownSecrets;
  /** Asks for a gentle stop: finish what is in flight, start nothing new. */
  readonly signal: AbortSignal;
  now(this: void): Date;
  /** Tells the user why the run takes long. */
  readonly notice?: ((text: string) => void) | undefined;
  /** No program that it starts may use this process's terminal or input. */
  readonly isUnattended?: boolean | undefined;
  /** The child gets the run's folder and environment, less the state's keys, unless `options` says otherwise. */
  spawn(command: string, args: readonly string[], options?: SpawnOptions): ChildProcess;
  /** Computes a thing once a run, such as a secret's command, however often capture loads the source. */
  once<T>(key: string, compute: () => Promise<T>): Promise<T>;
}
