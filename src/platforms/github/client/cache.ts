import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { Cipher } from '../../../support/cipher.ts';
import { ownContext } from '../../../support/confinement.ts';
import { cacheFolder } from '../../../support/home.ts';

export interface Cached {
  readonly etag: string;
  readonly link: string | undefined;
  readonly body: unknown;
}

const DAY_MS = 86_400_000;
const DAYS_KEPT = 14;

/**
 * One credential's answers, which GitHub confirms free of the hourly limit. None is used unconfirmed. They hold
 * variables and private files, so they are encrypted under that credential. Losing them only costs requests.
 */
export class AnswerCache {
  readonly #cipher: Cipher;
  readonly #file: string;
  readonly #today: number;
  #entries = new Map<string, Cached & { readonly day: number }>();
  #isChanged = false;

  private constructor(secret: string, subject: string, { env, now }: Context) {
    this.#cipher = new Cipher(Buffer.from(secret));
    this.#file = join(cacheFolder(env, 'github'), this.#cipher.digest(subject));
    this.#today = Math.floor(now().getTime() / DAY_MS);
  }

  static async open(secret: string, subject: string, context: Context): Promise<AnswerCache> {
    const cache = new AnswerCache(secret, subject, ownContext(context));
    await cache.#load().catch(() => {});
    return cache;
  }

  get(path: string): Cached | undefined {
    return this.#entries.get(path);
  }

  keep(path: string, answer: Cached): void {
    const before = this.#entries.get(path);
    this.#isChanged ||= before?.etag !== answer.etag || before.link !== answer.link || before.day !== this.#today;
    this.#entries.set(path, { etag: answer.etag, link: answer.link, body: answer.body, day: this.#today });
  }

  async close(): Promise<void> {
    if (this.#isChanged) await this.#save().catch(() => {});
  }

  async #load(): Promise<void> {
    this.#entries = new Map(JSON.parse(this.#cipher.decrypt(await readFile(this.#file)).toString()) as []);
  }

  async #save(): Promise<void> {
    const [folder, draft] = [dirname(this.#file), `${this.#file}.${randomUUID()}`];
    const recent = [...this.#entries].filter(([, { day }]) => this.#today - day <= DAYS_KEPT);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(draft, this.#cipher.encrypt(Buffer.from(JSON.stringify(recent))), { mode: 0o600 });
    await rename(draft, this.#file);
    // Those of tokens that have been replaced.
    for (const path of (await readdir(folder)).map((name) => join(folder, name)))
      if (Date.now() - (await stat(path)).mtimeMs > DAYS_KEPT * DAY_MS) await rm(path);
  }
}
