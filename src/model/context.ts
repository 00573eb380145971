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

/** The bounds of a run whose source is not trusted. Its `files`, `env` and `spawn` keep within them already. */
export interface Confinement {
  /** The real path of the checkout. */
  readonly root: string;
  /** Used where a target names no cluster. Only a trusted one may name programs or other files. */
  readonly kubeconfig?: { readonly file: string; readonly isTrusted: boolean } | undefined;
  /** This process's own, with the state's keys. */
  readonly own: Pick<Context, 'env' | 'spawn'>;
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
  /** Runs follow one another in this process, so a connection may be left open for the next that has the same account. */
  readonly sharesConnections?: boolean | undefined;
  /** If set, nothing that the source chooses may use this process's files, programs or credentials. */
  readonly confinement?: Confinement | undefined;
  /** The child gets the run's folder and environment, less the state's keys, unless `options` says otherwise. */
  spawn(this: void, command: string, args: readonly string[], options?: SpawnOptions): ChildProcess;
  /** Computes a thing once a run, such as a secret's command, however often capture loads the source. */
  once<T>(key: string, compute: () => Promise<T>): Promise<T>;
}
