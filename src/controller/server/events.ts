import type { Writable } from 'node:stream';
import type { Clock } from '../../support/clock.ts';
import { type Answer, HttpError } from '../../support/http-server.ts';
import { stringifyJson } from '../../support/json.ts';
import type { ControllerEvent } from '../status.ts';

const MOST_READERS = 64;
/** Room for every step of 10,000 resources at once. */
const MOST_UNREAD_BYTES = 4 * 2 ** 20;
const HEARTBEAT_MS = 15_000;

/** Server-sent events. */
export class EventStreams {
  readonly #readers = new Set<Writable>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get size(): number {
    return this.#readers.size;
  }

  /** `isWelcome` is asked at each heartbeat, so that a stream does not outlive its token. */
  open(isWelcome: () => boolean): Answer {
    if (this.size >= MOST_READERS) throw new HttpError(429, `${MOST_READERS} event streams are open already`);
    return {
      body: ': open\n\n',
      contentType: 'text/event-stream',
      // Or nginx would hold the events back.
      headers: { 'x-accel-buffering': 'no' },
      stream: (reader) => {
        const wait = (): (() => void) =>
          this.#clock.at(this.#clock.now() + HEARTBEAT_MS, () => {
            if (!isWelcome()) return this.#drop(reader);
            cancel = wait();
            return this.#write(reader, ':\n\n');
          });
        let cancel = wait();
        this.#readers.add(reader);
        reader.once('close', () => {
          cancel();
          this.#readers.delete(reader);
        });
      },
    };
  }

  send(event: ControllerEvent): void {
    if (this.size === 0) return;
    const bytes = Buffer.from(`data: ${stringifyJson(event)}\n\n`);
    for (const reader of this.#readers) this.#write(reader, bytes);
  }

  close(): void {
    for (const reader of this.#readers) reader.end();
    this.#readers.clear();
  }

  #write(reader: Writable, content: string | Buffer): void {
    if (reader.writableLength > MOST_UNREAD_BYTES) this.#drop(reader);
    else if (this.#readers.has(reader)) reader.write(content);
  }

  #drop(reader: Writable): void {
    this.#readers.delete(reader);
    reader.destroy();
  }
}
