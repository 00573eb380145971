import { createHmac, randomUUID } from 'node:crypto';
import type { Environment } from '../../model/context.ts';
import { codeOf } from '../../model/diagnostic.ts';
import { printable } from '../../report/text.ts';
import type { Clock } from '../../support/clock.ts';
import { fetchIn } from '../../support/proxied.ts';
import type { Log } from './log.ts';
import type { News } from './news.ts';
import type { Secrets } from './secrets.ts';

const MOST_WAITING = 100;
const ATTEMPTS = 5;
const TIMEOUT_MS = 10_000;
const LONGEST_WAIT_SECONDS = 60;
const LAST_WORDS_MS = 3000;
const LONGEST_TEXT = 1000;

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

export interface NotifierSettings {
  readonly secrets: Secrets;
  readonly clock: Clock;
  readonly log: Log;
  readonly publicUrl: string | undefined;
  readonly env: Environment;
}

/** `retryAfter`, in seconds, is there if another attempt may do better. */
type Setback = { readonly reason: string; readonly retryAfter?: number };

/** Posts news to the notification webhook, in order, with nobody waiting for it. */
export class Notifier {
  readonly totals = { sent: 0, failed: 0, dropped: 0 };
  readonly #settings: NotifierSettings;
  readonly #waiting: string[] = [];
  readonly #stop = new AbortController();
  #sending: Promise<void> | undefined;
  #wake: (() => void) | undefined;
  #isClosing = false;

  constructor(settings: NotifierSettings) {
    this.#settings = settings;
  }

  send(news: News): void {
    const { secrets, clock, log, publicUrl } = this.#settings;
    if (secrets.get('notify-url') === undefined) return;
    const slack = { text: textOf(news, publicUrl), mrkdwn: false, unfurl_links: false };
    this.#waiting.push(JSON.stringify({ ...slack, id: randomUUID(), time: new Date(clock.now()), ...news }));
    if (this.#waiting.length > MOST_WAITING) {
      this.#waiting.shift();
      if (this.totals.dropped++ % MOST_WAITING === 0)
        log.warn('too many notifications wait, so the oldest are dropped');
    }
    this.#sending ??= this.#sendAll();
  }

  /** What waits gets one more attempt, within a few seconds. */
  async close(): Promise<void> {
    this.#isClosing = true;
    this.#wake?.();
    const timer = setTimeout(() => this.#stop.abort(), LAST_WORDS_MS);
    await this.#sending;
    clearTimeout(timer);
  }

  async #sendAll(): Promise<void> {
    for (let body = this.#waiting.shift(); body !== undefined; body = this.#waiting.shift()) {
      let setback = await this.#post(body);
      for (let attempt = 1; attempt < ATTEMPTS && setback?.retryAfter !== undefined && !this.#isClosing; attempt++) {
        await this.#pause(1000 * Math.min(Math.max(setback.retryAfter, 3 ** (attempt - 1)), LONGEST_WAIT_SECONDS));
        setback = await this.#post(body);
      }
      this.totals[setback ? 'failed' : 'sent']++;
      if (setback) this.#settings.log.warn(`a notification was not delivered: ${setback.reason}`);
    }
    this.#sending = undefined;
  }

  /** No reason quotes an error's message, which could hold the URL. */
  async #post(body: string): Promise<Setback | undefined> {
    const { secrets } = this.#settings;
    const secret = secrets.get('notify-secret');
    const signature = secret && `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
    const attempt = new AbortController();
    const abort = (): void => attempt.abort();
    const timer = setTimeout(abort, TIMEOUT_MS);
    this.#stop.signal.addEventListener('abort', abort);
    try {
      this.#stop.signal.throwIfAborted();
      const response = await fetchIn(this.#settings.env)(secrets.get('notify-url') ?? '', {
        method: 'POST',
        body,
        redirect: 'manual',
        signal: attempt.signal,
        headers: {
          'content-type': 'application/json',
          'user-agent': 'trueup',
          ...(signature && { 'x-trueup-signature-256': signature }),
        },
      });
      await response.body?.cancel();
      const { ok, status, headers } = response;
      if (ok) return undefined;
      const mayPass = status === 408 || status === 429 || status >= 500;
      return {
        reason: `the answer was ${status}`,
        ...(mayPass && { retryAfter: Number(headers.get('retry-after')) || 0 }),
      };
    } catch (error) {
      return { reason: codeOf((error as Error).cause) ?? 'there was no answer', retryAfter: 0 };
    } finally {
      clearTimeout(timer);
      this.#stop.signal.removeEventListener('abort', abort);
    }
  }

  #pause(milliseconds: number): Promise<void> {
    const { clock } = this.#settings;
    return new Promise((resume) => {
      const cancel = clock.at(clock.now() + milliseconds, resume);
      this.#wake = () => {
        cancel();
        resume();
      };
    });
  }
}

/** Slack makes links and mentions of `<...>`, and others of a word that starts with `@`. */
function textOf({ stack, message, pullRequest }: News, publicUrl: string | undefined): string {
  const line = printable(`${stack}: ${message}`);
  const cut = line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT)}…` : line;
  return [cut.replace(/(?<=^|\W|\\[nr])@/g, '@\u200b'), pullRequest ?? publicUrl]
    .filter(Boolean)
    .join('\n')
    .replace(/[&<>]/g, (sign) => ENTITIES[sign] ?? '');
}
