import { createHash } from 'node:crypto';
import { FILE_MODE, type FileChange } from '../import-stream.ts';

export interface TreeEntry {
  readonly kind: 'file' | 'symlink' | 'submodule';
  readonly mode: string;
  /** Equal for equal content. */
  readonly id: string;
}

/** A branch's files, with the edits that await a push. Paths start at the repository's root. */
export interface Tree {
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** Stands for the tree as it is now. */
  mark(): number;
  /** The paths that may differ from when `mark` was taken, by anybody's doing. Undefined if that is too long ago. */
  changedSince(mark: number): readonly string[] | undefined;
  read(path: string): Promise<Buffer | undefined>;
  /** Why no file can be at this path: Git would not check it out, or something else is in the way. */
  obstacleTo(path: string): string | undefined;
  write(path: string, content: string): void;
  remove(path: string): void;
}

const LONGEST_LOG = 100_000;
const KINDS: Readonly<Record<string, TreeEntry['kind']>> = { 120000: 'symlink', 160000: 'submodule' };
/** Some file systems take `git~1` for `.git`. */
const UNFIT_SEGMENT = /^(?:\.{0,2}|\.git[. ]*|git~1)$|[\0\\]/i;

function* foldersAbove(path: string): Generator<string> {
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) yield path.slice(0, end);
}

/** No edit costs more as the tree grows. */
export class MemoryTree implements Tree {
  readonly entries: Map<string, TreeEntry> = new Map();
  readonly #readBlob: (id: string) => Promise<Buffer>;
  /** How many files each folder holds, at any depth. */
  readonly #folders = new Map<string, number>();
  /** By id, until the repository has them. */
  readonly #unstored = new Map<string, Buffer>();
  /** What the write under way found at each path that it has edited. */
  readonly #before = new Map<string, TreeEntry | undefined>();
  #log: string[] = [];
  #logStart = 0;

  constructor(readBlob: (id: string) => Promise<Buffer>) {
    this.#readBlob = readBlob;
  }

  mark(): number {
    return this.#logStart + this.#log.length;
  }

  changedSince(mark: number): readonly string[] | undefined {
    return mark < this.#logStart ? undefined : this.#log.slice(mark - this.#logStart);
  }

  async read(path: string): Promise<Buffer | undefined> {
    const entry = this.entries.get(path);
    return entry?.kind === 'file' ? (this.#unstored.get(entry.id) ?? this.#readBlob(entry.id)) : undefined;
  }

  obstacleTo(path: string): string | undefined {
    if (path.split('/').some((segment) => UNFIT_SEGMENT.test(segment))) return `Git takes no file called ${path}`;
    if (this.#folders.has(path)) return `${path} is a folder`;
    for (const above of foldersAbove(path)) {
      if (this.entries.has(above)) return `${above} is a ${this.entries.get(above)?.kind}, not a folder`;
    }
    const kind = this.entries.get(path)?.kind ?? 'file';
    return kind === 'file' ? undefined : `${path} is a ${kind}`;
  }

  write(path: string, text: string): void {
    const obstacle = this.obstacleTo(path);
    if (obstacle !== undefined) throw new Error(obstacle);
    const content = Buffer.from(text);
    const id = createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
    this.#unstored.set(id, content);
    this.#edit(path, { kind: 'file', mode: this.entries.get(path)?.mode ?? FILE_MODE, id });
  }

  remove(path: string): void {
    this.#edit(path, undefined);
  }

  /** Ends a write, and gives what it has changed. */
  takeChanges(): FileChange[] {
    const changes = [...this.#before].flatMap(([path, before]): FileChange[] => {
      const entry = this.entries.get(path);
      return entry?.id === before?.id
        ? []
        : [{ path, mode: entry?.mode, content: entry && this.#unstored.get(entry.id) }];
    });
    this.#before.clear();
    // A removal may make room for a file or a folder of the same name.
    return changes.toSorted((a, b) => Number(a.content !== undefined) - Number(b.content !== undefined));
  }

  /** Ends a write, and undoes it. */
  rollBack(): void {
    for (const [path, before] of this.#before) this.#set(path, before);
    this.#before.clear();
  }

  /** The repository has all that has been written. */
  noteStored(): void {
    this.#unstored.clear();
  }

  /** Becomes the tree of a commit, given as `git ls-tree -r -z` prints it. */
  moveTo(listing: string): void {
    const gone = new Set(this.entries.keys());
    for (const line of listing.split('\0').filter(Boolean)) {
      const tab = line.indexOf('\t');
      const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
      const path = line.slice(tab + 1);
      const known = this.entries.get(path);
      gone.delete(path);
      if (known?.id !== id || known.mode !== mode) this.#set(path, { kind: KINDS[mode] ?? 'file', mode, id });
    }
    for (const path of gone) this.#set(path, undefined);
    this.noteStored();
  }

  #edit(path: string, entry: TreeEntry | undefined): void {
    if (!this.#before.has(path)) this.#before.set(path, this.entries.get(path));
    this.#set(path, entry);
  }

  #set(path: string, entry: TreeEntry | undefined): void {
    const growth = Number(entry !== undefined) - Number(this.entries.has(path));
    for (const folder of growth === 0 ? [] : foldersAbove(path)) {
      const count = (this.#folders.get(folder) ?? 0) + growth;
      if (count > 0) this.#folders.set(folder, count);
      else this.#folders.delete(folder);
    }
    if (entry) this.entries.set(path, entry);
    else this.entries.delete(path);
    if (this.#log.push(path) < LONGEST_LOG) return;
    this.#logStart += LONGEST_LOG / 2;
    this.#log = this.#log.slice(LONGEST_LOG / 2);
  }
}
