import { type FileHandle, mkdir, mkdtemp, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../../../model/bytes.ts';
import type { Context } from '../../../model/context.ts';
import { type Connection, Unreachable } from '../../../model/platform.ts';
import { cached } from '../../../support/collections.ts';
import { cacheFolder } from '../../../support/home.ts';
import { Limiter } from '../../../support/limiter.ts';
import { sendSignal } from '../../../support/process.ts';
import { findProgram } from '../../../support/programs.ts';

/** The file in a scratch folder that says: an apply has begun here, so this may hold the only copy of a state. */
export const PRECIOUS = 'applying';

export const USUAL_BINARIES: readonly string[] = ['tofu', 'terraform'];

/** After this, a long apply keeps no other workspace from its `init`. */
const STARTING_MS = 30_000;
const POLL_MS = 20;

export const exists = (path: string): Promise<boolean> =>
  stat(path).then(
    () => true,
    () => false,
  );

type Store = 'providers' | 'mirrors';

export interface Binary {
  readonly path: string;
  /** Changes when it is upgraded. */
  readonly stamp: string;
}

/** The folders in which the binary works on this machine: a cache that all stacks share, and scratch folders. */
export class Workshop implements Connection {
  readonly context: Context;
  /** The stack's folder. */
  readonly root: string;
  /** Most of a plan is waiting for a provider to start, or for its service. */
  readonly slots: Limiter = new Limiter(2 * availableParallelism());
  readonly #home: string;
  readonly #scratch = new Set<string>();
  readonly #alone = new Limiter(1);
  readonly #made = new Map<string, Promise<string>>();

  private constructor(root: string, context: Context) {
    this.context = context;
    this.root = root;
    this.#home = cacheFolder(context.env, 'terraform');
  }

  static async open(root: string, context: Context): Promise<Workshop> {
    const workshop = new Workshop(root, context);
    for (const name of ['runs', 'providers']) await mkdir(workshop.path(name), { recursive: true, mode: 0o700 });
    // Plans hold secrets in clear, so those of a run that was killed go.
    for (const name of await readdir(workshop.path('runs')))
      if (!sendSignal(Number.parseInt(name, 10), 0)) await sweep(workshop.path('runs', name));
    return workshop;
  }

  path(...names: string[]): string {
    return join(this.#home, ...names);
  }

  /** Only its owner can enter it, and it goes when the run ends. */
  async scratchFolder(): Promise<string> {
    const folder = await mkdtemp(this.path('runs', `${process.pid}-`));
    this.#scratch.add(folder);
    return folder;
  }

  /** The cache's folder for `key`. If there is none, `fill` makes it out of sight. */
  cachedFolder(kind: string, key: string, fill: (draft: string) => Promise<unknown>): Promise<string> {
    const folder = this.path(kind, sha256(key).slice(0, 32));
    return cached(this.#made, folder, async () => {
      if (await exists(folder)) return folder;
      const draft = await this.scratchFolder();
      await fill(draft);
      await mkdir(dirname(folder), { recursive: true });
      await rename(draft, folder).catch(async (error: unknown) =>
        (await exists(folder)) ? undefined : Promise.reject(error),
      );
      return folder;
    });
  }

  /** Neither the cache of providers nor a mirror takes two writers, of this process or another. */
  alone<T>(store: Store, work: () => Promise<T>): Promise<T> {
    return this.#alone.run(async () => {
      const lock = await this.#lock(store, { shared: false });
      return work().finally(() => lock.close());
    });
  }

  /** An `init` with no lock file replaces a provider in the cache, so none runs while `work` is starting providers. */
  async undisturbed<T>(work: () => Promise<T>): Promise<T> {
    const lock = await this.#lock('providers', { shared: true });
    const timer = setTimeout(() => {
      lock.close().catch(() => {});
    }, STARTING_MS);
    return work().finally(() => {
      clearTimeout(timer);
      return lock.close();
    });
  }

  /** It polls, as a wait would take up one of Node's few threads, which the holder may need. */
  async #lock(store: Store, kind: { readonly shared: boolean }): Promise<FileHandle> {
    const { tryLock } = await import('fs-native-extensions');
    const lock = await open(this.path(`${store}.lock`), 'a+');
    try {
      while (!tryLock(lock.fd, kind)) {
        if (this.context.signal.aborted) throw new Error('it was interrupted');
        await sleep(POLL_MS);
      }
      return lock;
    } catch (error) {
      await lock.close();
      throw error;
    }
  }

  binary(given: string | undefined): Promise<Binary> {
    const names = given ? [given] : USUAL_BINARIES;
    return this.context.once(`binary ${names.join()}`, async () => {
      const path = await findProgram(names, this.context.env, this.root);
      if (path === undefined)
        throw new Unreachable('no-binding', `there is no ${names.join(' or ')} to run; install it, or set "binary"`);
      const { size, mtimeMs } = await stat(path);
      return { path, stamp: `${path} ${size} ${mtimeMs}` };
    });
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#scratch, sweep));
  }
}

async function sweep(folder: string): Promise<void> {
  if (!(await exists(join(folder, PRECIOUS)))) await rm(folder, { recursive: true, force: true });
}
