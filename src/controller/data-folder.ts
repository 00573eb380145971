import { closeSync, mkdirSync, openSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryLock, unlock } from 'fs-native-extensions';
import { sha256 } from '../model/bytes.ts';
import { fail } from '../model/diagnostic.ts';
import { realPath, systemReason } from '../support/source-files.ts';

/**
 * One controller's own folder:
 *
 *     clones/NAME/            a branch's objects, and its checkouts. Its pull requests have another
 *     stacks/NAME/memory.json
 *     stacks/NAME/state/      of a stack from Git that names no other store
 */
export class DataPaths {
  readonly #folder: string;

  /** It must exist. */
  constructor(folder: string) {
    this.#folder = realPath(folder);
  }

  cloneOf(label: string, key: string): string {
    return join(this.#folder, 'clones', fileName(label, key));
  }

  memoryOf(stack: string): string {
    return join(this.#folder, 'stacks', fileName(stack), 'memory.json');
  }

  stateOf(stack: string): string {
    return join(this.#folder, 'stacks', fileName(stack), 'state', 'default');
  }
}

/** The same, made and locked. */
export class DataFolder extends DataPaths {
  readonly #lock: number;

  constructor(folder: string) {
    let lock: number;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      if (readdirSync(folder).length === 0) writeFileSync(join(folder, '.gitignore'), '*\n');
      lock = openSync(join(folder, 'lock'), 'a', 0o600);
    } catch (error) {
      fail(`cannot work in ${folder}: ${systemReason(error)}`, 'Give a folder that can be written to.');
    }
    super(folder);
    this.#lock = lock;
    if (tryLock(lock)) return;
    closeSync(lock);
    fail(`another trueup is running in ${folder}`, 'Stop it, or give this one a folder of its own.');
  }

  close(): void {
    unlock(this.#lock);
    closeSync(this.#lock);
  }
}

function fileName(label: string, key: string = label): string {
  return `${label.replace(/[^\w-]+/g, '-').slice(0, 60)}-${sha256(key).slice(0, 16)}`;
}
