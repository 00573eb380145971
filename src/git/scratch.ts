import { closeSync, mkdtempSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import type { Environment } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { systemReason } from '../support/source-files.ts';

const PREFIX = 'trueup-git-';

/** A private folder. Its process holds a lock in it, by which the next one tells those that a kill has left. */
export class Scratch {
  readonly folder: string;
  readonly #lock: number;
  #count = 0;

  constructor(env: Environment) {
    const parent = env.TMPDIR || tmpdir();
    try {
      for (const name of readdirSync(parent)) if (name.startsWith(PREFIX)) removeIfLeft(join(parent, name));
      this.folder = mkdtempSync(join(parent, PREFIX));
      this.#lock = openSync(join(this.folder, 'unlocked'), 'wx');
      if (tryLock(this.#lock)) renameSync(join(this.folder, 'unlocked'), join(this.folder, 'lock'));
    } catch (error) {
      fail(`cannot work in ${parent}: ${systemReason(error)}`, 'Set TMPDIR to a folder that can be written to.');
    }
  }

  /** `work` may keep texts in files, which go when it ends. */
  async withFiles<T>(work: (keep: (text: string) => string) => Promise<T>): Promise<T> {
    const paths: string[] = [];
    try {
      return await work((text) => {
        const path = join(this.folder, `kept-${this.#count++}`);
        paths.push(path);
        // ssh refuses a key that others can read, that has CRLF, or that lacks its last line break.
        writeFileSync(path, `${text.trim().replaceAll('\r\n', '\n')}\n`, { mode: 0o600 });
        return path;
      });
    } finally {
      for (const path of paths) rmSync(path, { force: true });
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
    closeSync(this.#lock);
  }
}

function removeIfLeft(folder: string): void {
  let lock: number | undefined;
  try {
    lock = openSync(join(folder, 'lock'), 'r+');
    if (tryLock(lock)) rmSync(folder, { recursive: true });
  } catch {
    // It is another user's, or is only being made.
  } finally {
    if (lock !== undefined) closeSync(lock);
  }
}
