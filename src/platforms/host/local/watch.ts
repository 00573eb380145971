import { type FSWatcher, watch } from 'node:fs';
import { join } from 'node:path/posix';
import type { Sighting, Watch, WatchListener } from '../../../model/platform.ts';
import { cached } from '../../../support/collections.ts';
import { systemReason } from '../../../support/source-files.ts';
import { type Host, versionOf } from '../host.ts';
import { statOf } from './read.ts';

/** An editor saves in several steps, so a path has to rest before it is read. One that never does is told of anyway. */
const [SETTLE_MS, LONGEST_SETTLE_MS] = [50, 2000];
/** The folder is missing, or is not this account's to read. */
const NO_TROUBLE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM']);

/**
 * Watches folders rather than files, since a save often puts another file in place.
 * The folders above are watched too, so that one which is made, swapped or linked elsewhere is taken up.
 */
export class PathWatch implements Watch {
  readonly #host: Host;
  readonly #root = new Spot('/', undefined);
  #looks = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  add(path: string, sighting: Sighting, listener: WatchListener): () => void {
    const spot = path.split('/').reduce((folder, name) => (name === '' ? folder : folder.child(name)), this.#root);
    spot.listen(listener);
    void this.#isMissed(path, sighting).then((isMissed) => isMissed && spot.tell(listener));
    return () => spot.leave(listener);
  }

  close(): void {
    this.#root.close();
  }

  async #isMissed(path: string, { isPresent, isWritten, version }: Sighting): Promise<boolean> {
    this.#looks++;
    try {
      if (isWritten) return true;
      const { entry } = await this.#host.inspect(path);
      return entry === undefined ? isPresent : versionOf(entry) !== version;
    } catch {
      return true;
    } finally {
      // Through `sudo` it holds a shell open.
      if (--this.#looks === 0) await this.#host.rest?.().catch(() => {});
    }
  }
}

/** A path that somebody follows, or a folder on the way to one. */
class Spot {
  readonly #path: string;
  readonly #parent: Spot | undefined;
  readonly #children = new Map<string, Spot>();
  readonly #listeners = new Set<WatchListener>();
  #watcher: FSWatcher | undefined;
  #trouble: string | undefined;
  #stamp = '';
  #settling: { readonly timer: NodeJS.Timeout; readonly since: number } | undefined;

  constructor(path: string, parent: Spot | undefined) {
    this.#path = path;
    this.#parent = parent;
  }

  child(name: string): Spot {
    if (this.#children.size === 0) this.#arm();
    return cached(this.#children, name, () => new Spot(join(this.#path, name), this));
  }

  listen(listener: WatchListener): void {
    if (this.#listeners.size === 0) this.#stamp = stampOf(this.#path);
    this.#listeners.add(listener);
    const trouble = this.#parent && this.#parent.#trouble;
    if (trouble !== undefined) listener.troubled(trouble);
  }

  tell(listener: WatchListener): void {
    if (this.#listeners.has(listener)) listener.edited();
  }

  leave(listener: WatchListener): void {
    this.#listeners.delete(listener);
    this.#prune();
  }

  close(): void {
    for (const child of this.#children.values()) child.close();
    this.#children.clear();
    this.#listeners.clear();
    this.#watcher?.close();
    clearTimeout(this.#settling?.timer);
  }

  #prune(): void {
    if (this.#children.size > 0) return;
    this.#watcher?.close();
    if (this.#listeners.size > 0 || this.#parent === undefined) return;
    this.close();
    this.#parent.#children.delete(this.#path.slice(this.#path.lastIndexOf('/') + 1));
    this.#parent.#prune();
  }

  #arm(): void {
    this.#watcher?.close();
    try {
      this.#watcher = watch(this.#path, (_event, name) => this.#heard(name));
      this.#watcher.on('error', (error) => this.#report(error));
      this.#report(undefined);
    } catch (error) {
      this.#report(error);
    }
  }

  #heard(name: string | null): void {
    for (const child of name === null ? this.#children.values() : [this.#children.get(name)]) if (child) child.#stir();
  }

  #stir(): void {
    if (this.#settling === undefined) {
      this.#settling = { timer: setTimeout(() => this.#settle(), SETTLE_MS), since: performance.now() };
    } else if (performance.now() - this.#settling.since < LONGEST_SETTLE_MS) this.#settling.timer.refresh();
  }

  #settle(): void {
    this.#settling = undefined;
    // Some file systems keep times too coarsely to show a second write.
    if (!this.#stamp.startsWith('folder')) this.#stamp = '';
    this.#review();
  }

  /** It may be another folder by now, under the same inode number too. */
  #review(): void {
    if (this.#children.size > 0) this.#arm();
    const before = this.#stamp;
    if (this.#listeners.size > 0) this.#stamp = stampOf(this.#path);
    if (this.#stamp !== before) for (const listener of this.#listeners) listener.edited();
    for (const child of this.#children.values()) child.#review();
  }

  #report(error: unknown): void {
    const isTrouble = error !== undefined && !NO_TROUBLE.has((error as NodeJS.ErrnoException).code ?? '');
    const trouble = isTrouble ? `cannot watch ${this.#path}: ${reasonOf(error)}` : undefined;
    if (trouble === this.#trouble) return;
    this.#trouble = trouble;
    for (const child of this.#children.values()) for (const listener of child.#listeners) listener.troubled(trouble);
  }
}

function reasonOf(error: unknown): string {
  const isLimit = (error as NodeJS.ErrnoException).code === 'ENOSPC';
  return isLimit ? 'the limit fs.inotify.max_user_watches is reached' : systemReason(error);
}

/** A folder's times move with what it holds, which is no edit of its own. */
function stampOf(path: string): string {
  try {
    const stats = statOf(path);
    if (stats === undefined) return 'absent';
    const { mode, uid, gid, ino, size, ctimeMs } = stats;
    return (stats.isDirectory() ? ['folder', mode, uid, gid] : [mode, uid, gid, ino, size, ctimeMs]).join(' ');
  } catch {
    return 'unreadable';
  }
}
