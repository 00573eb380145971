import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import { fail } from '../../model/diagnostic.ts';
import { systemReason } from '../../support/source-files.ts';

const TIMEOUT_MS = 60_000;
const ATTEMPTS = 3;
const LONGEST_WAIT_SECONDS = 60;
const MOST_PAGES = 400;

/** A forge's JSON API, for one repository. */
export class Rest {
  readonly #root: string;
  readonly #token: string;

  constructor(root: string, token: string) {
    this.#root = root;
    this.#token = token;
  }

  async call<T>(method: 'POST' | 'PATCH' | 'PUT', path: string, schema: ZodType<T>, body: object): Promise<T> {
    return this.#read(await this.#send(method, path, body), schema);
  }

  /** Every page of a list. All three forges name the next one in `Link`, and take `page`. */
  async list<T>(path: string, query: Record<string, string>, schema: ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const response = await this.#send(
        'GET',
        `${path}?${new URLSearchParams({ ...query, page: String(page) }).toString()}`,
      );
      items.push(...(await this.#read(response, schema)));
      if (!response.headers.get('link')?.includes('rel="next"')) return items;
    }
    return fail(
      `${this.#root} has more than ${MOST_PAGES} pages of pull requests to look through`,
      'Use --push instead.',
    );
  }

  async #send(method: string, path: string, body?: object): Promise<Response> {
    const headers = {
      authorization: `Bearer ${this.#token}`,
      accept: 'application/json',
      'content-type': 'application/json',
      'user-agent': 'trueup',
    };
    for (let attempt = 1; ; attempt++) {
      const request = {
        method,
        headers,
        body: body ? JSON.stringify(body) : null,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      };
      const response = await fetch(this.#root + path, request).catch((error: Error) =>
        fail(`cannot reach ${this.#root}: ${systemReason(error.cause ?? error)}`, 'Check --forge-url.'),
      );
      const seconds = Number(response.headers.get('retry-after') ?? Number.NaN);
      // GitHub answers 403 to a client that is too quick. A POST that met a 5xx may have had its effect.
      const isLimited = response.status === 429 || (response.status === 403 && seconds >= 0);
      const mayRepeat = isLimited || (response.status >= 500 && method !== 'POST');
      if (!mayRepeat || attempt === ATTEMPTS || seconds > LONGEST_WAIT_SECONDS) return response;
      await response.body?.cancel();
      await sleep(1000 * (seconds >= 0 ? seconds : attempt));
    }
  }

  async #read<T>(response: Response, schema: ZodType<T>): Promise<T> {
    const body = (await response.json().catch(() => undefined)) as { message?: unknown; errors?: unknown } | undefined;
    const parsed = schema.safeParse(body);
    if (response.ok && parsed.success) return parsed.data;
    if (response.ok) fail(`${this.#root} did not answer as that forge does`, 'Check --forge and --forge-url.');
    const said = [body?.message, body?.errors]
      .filter(Boolean)
      .map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
    const hint =
      response.status < 405
        ? 'Check that the token may read and write the pull requests of this repository.'
        : undefined;
    return fail([`${this.#root} answered ${response.status}`, ...said].join(': '), hint);
  }
}
