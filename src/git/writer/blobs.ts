import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { GitFailure, type Repository } from '../repository.ts';

interface Asked {
  readonly resolve: (content: Buffer) => void;
  readonly reject: (error: Error) => void;
}

/** Reads blobs through one `git cat-file`, since a process for each would cost more than the rest of an edit. */
export class Blobs {
  readonly #repository: Repository;
  #running: { readonly child: ChildProcess; readonly asked: Asked[] } | undefined;

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  read(id: string): Promise<Buffer> {
    const { child, asked } = (this.#running ??= this.#start());
    child.stdin?.write(`${id}\n`);
    return new Promise((resolve, reject) => asked.push({ resolve, reject }));
  }

  /** The next read starts another process. */
  async stop(): Promise<void> {
    const child = this.#running?.child;
    if (child === undefined) return;
    child.stdin?.end();
    await once(child, 'close');
  }

  #start(): { child: ChildProcess; asked: Asked[] } {
    const child = this.#repository.start(['cat-file', '--batch']);
    const asked: Asked[] = [];
    let chunks: Buffer[] = [];
    let [held, needed] = [0, 1];
    // Each answer is a line `ID TYPE SIZE`, then that many bytes and a line break.
    child.stdout?.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      if ((held += chunk.length) < needed) return;
      let rest = Buffer.concat(chunks);
      for (needed = 1; rest.includes('\n'); needed = 1) {
        const start = rest.indexOf('\n') + 1;
        const size = Number(rest.toString('latin1', 0, start).split(' ')[2]);
        needed = Number.isNaN(size) ? start : start + size + 1;
        if (rest.length < needed) break;
        if (Number.isNaN(size)) asked.shift()?.reject(new GitFailure('the clone lacks a file of its own commit'));
        else asked.shift()?.resolve(rest.subarray(start, start + size));
        rest = rest.subarray(needed);
      }
      [chunks, held] = [[rest], rest.length];
    });
    child.stdin?.on('error', () => {});
    child.on('error', () => {});
    child.on('close', () => {
      this.#running = undefined;
      for (const { reject } of asked) reject(new GitFailure('git cat-file ended before it had answered'));
    });
    return { child, asked };
  }
}
