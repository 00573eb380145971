import { sha256 } from '../../model/bytes.ts';
import { Limiter } from '../../support/limiter.ts';
import type { Memories } from '../contract.ts';
import type { StackDefinition } from '../definition.ts';
import type { Keeper } from './keeper.ts';
import { memoryText } from './memory.ts';

/** A sync that comes this often may as well come early after a restart, so its time alone is not worth a write. */
const SHORT_PERIOD_SECONDS = 600;

/** One stack's memory, written in order and only when there is news. */
export class MemoryStore {
  readonly #memories: Memories;
  readonly #stack: string;
  readonly #writing = new Limiter(1);
  #saved: string | undefined;
  #isClosed = false;

  constructor(memories: Memories, stack: string) {
    this.#memories = memories;
    this.#stack = stack;
  }

  load(): Promise<string | undefined> {
    return this.#memories.load(this.#stack);
  }

  save({ memory, timings }: Keeper, { timing }: StackDefinition): Promise<void> {
    if (this.#isClosed) return Promise.resolve();
    return this.#writing.run(async () => {
      const isFrequent = [timing, ...timings.values()].every(
        (each) => 'periodSeconds' in each && each.periodSeconds <= SHORT_PERIOD_SECONDS,
      );
      const digest = sha256(memoryText(isFrequent ? { ...memory, syncedAt: new Map() } : memory));
      if (digest === this.#saved) return;
      await this.#memories.save(this.#stack, memoryText(memory));
      this.#saved = digest;
    });
  }

  /** A run that has outlasted its grace must not write over the memory of whoever came after it. */
  close(): void {
    this.#isClosed = true;
  }

  forget(): Promise<void> {
    return this.#writing.run(() => this.#memories.forget(this.#stack));
  }
}
