import { setTimeout as sleep } from 'node:timers/promises';
import type { ZodType } from 'zod';
import type { Environment } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { fetchIn } from '../../support/proxied.ts';
import { systemReason } from '../../support/source-files.ts';

const TIMEOUT_MS = 60_000;
const ATTEMPTS = 3;
const LONGEST_WAIT_SECONDS = 60;
const MOST_PAGES = 400;

const pageOf = (path: string, query: Record<string, string>, page: number): string =>
  `${path}?${new URLSearchParams({ ...query, page: String(page) }).toString()}`;
const hasNext = ({ headers }: Response): boolean => headers.get('link')?.includes('rel="next"') === true;

/** A forge's JSON API, for one repository. */
export class Rest {
  readonly #root: string;
  readonly #token: string;
  readonly #env: Environment;
  readonly #signal: AbortSignal | undefined;
  readonly #followed = new Map<string, { readonly etag: string; readonly items: unknown[] }>();

  constructor(root: string, token: string, env: Environment, signal?: AbortSignal) {
    this.#root = root;
    this.#token = token;
    this.#env = env;
    this.#signal = signal;
  }

  /** The API whose root lacks that ending. */
  above(ending: RegExp): Rest {
    return new Rest(this.#root.replace(ending, ''), this.#token, this.#env, this.#signal);
  }

  async call<T>(method: 'GET' | 'POST' | 'PATCH' | 'PUT', path: string, schema: ZodType<T>, body?: object): Promise<T> {
    return this.#read(await this.#send(method, path, body), schema);
  }

  /** Undefined if the forge has no such thing. */
  async find<T>(path: string, schema: ZodType<T>): Promise<T | undefined> {
    const response = await this.#send('GET', path);
    return response.status === 404 ? response.body?.cancel().then(() => undefined) : this.#read(response, schema);
  }

  /** For a list that is read again and again. GitHub confirms a page that has not changed free of its hourly limit. */
  async follow<T>(path: string, query: Record<string, string>, schema: ZodType<T[]>): Promise<T[]> {
    const first = pageOf(path, query, 1);
    const known = this.#followed.get(first);
    const response = await this.#send('GET', first, undefined, known && { 'if-none-match': known.etag });
    if (known && response.status === 304) return known.items as T[];
    this.#followed.delete(first);
    const [items, etag] = [await this.#read(response, schema), response.headers.get('etag')];
    if (hasNext(response)) return [...items, ...(await this.list(path, query, schema, 2))];
    if (etag) this.#followed.set(first, { etag, items });
    return items;
  }

  /** Every page of a list. All three forges name the next one in `Link`, and take `page`. */
  async list<T>(path: string, query: Record<string, string>, schema: ZodType<T[]>, from = 1): Promise<T[]> {
    const items: T[] = [];
    for (let page = from; page <= MOST_PAGES; page++) {
      const response = await this.#send('GET', pageOf(path, query, page));
      items.push(...(await this.#read(response, schema)));
      if (!hasNext(response)) return items;
    }
    return fail(
      `${this.#root} has more than ${MOST_PAGES} pages of pull requests to look through`,
      'Use --push instead.',
    );
  }

  async #send(method: string, path: string, body?: object, more?: Record<string, string>): Promise<Response> {
    const headers = {
      ...more,
      authorization: `Bearer ${this.#token}`,
      accept: 'application/json',
      'content-type': 'application/json',
      'user-agent': 'trueup',
    };
    for (let attempt = 1; ; attempt++) {
      const response = await this.#fetch(path, { method, headers, body: body ? JSON.stringify(body) : null });
      const seconds = Number(response.headers.get('retry-after') ?? Number.NaN);
      // GitHub answers 403 to a client that is too quick. A POST that met a 5xx may have had its effect.
      const isLimited = response.status === 429 || (response.status === 403 && seconds >= 0);
      const mayRepeat = isLimited || (response.status >= 500 && method !== 'POST');
      if (!mayRepeat || attempt === ATTEMPTS || seconds > LONGEST_WAIT_SECONDS) return response;
      await response.body?.cancel();
      await sleep(1000 * (seconds >= 0 ? seconds : attempt), undefined, { signal: this.#signal });
    }
  }

  /** Not `AbortSignal.any`, by which Node 20 keeps something of each request for as long as the lasting signal lives. */
  async #fetch(path: string, request: RequestInit): Promise<Response> {
    this.#signal?.throwIfAborted();
    const [ending, timeout] = [new AbortController(), AbortSignal.timeout(TIMEOUT_MS)];
    const end = (): void => ending.abort(timeout.reason);
    for (const signal of [timeout, this.#signal]) signal?.addEventListener('abort', end);
    return fetchIn(this.#env)(this.#root + path, { ...request, signal: ending.signal })
      .catch((error: Error) =>
        fail(`cannot reach ${this.#root}: ${systemReason(error.cause ?? error)}`, 'Check --forge-url.'),
      )
      .finally(() => this.#signal?.removeEventListener('abort', end));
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
