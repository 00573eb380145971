import type { Context } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import { isList, isMap, type Plain, type PlainMap } from '../../../model/value.ts';
import { ownContext } from '../../../support/confinement.ts';
import { parseJson, stringifyJson } from '../../../support/json.ts';
import { listAt, mapAt, textAt } from '../../../support/pick.ts';
import { fetchIn } from '../../../support/proxied.ts';
import { systemReason } from '../../../support/source-files.ts';
import { pause } from '../../../support/time.ts';

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

/** The server has turned a request down, which therefore changed nothing. */
export class Refusal extends Unreachable {
  readonly status: number;

  constructor(status: number, message: string) {
    super(status === 401 || status === 403 ? 'no-credentials' : 'read-failed', message);
    this.status = status;
  }
}

/** There is no telling whether the request had its effect. */
export class Unanswered extends Error {}

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Refusal) || error.status !== 404) throw error;
  return undefined;
}

export const hrefOf = (object: PlainMap, rel: string): string | undefined =>
  textAt(
    listAt(object, 'links').find((link) => mapAt(link).rel === rel),
    'href',
  );

const TIMEOUT_MS = 60_000;
const TRIES_WHEN_BUSY = 10;
const TRIES_WHEN_BROKEN = 4;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 20_000;

interface Answer {
  readonly status: number;
  readonly body: Plain | undefined;
  readonly retryAfterMs: number;
}

/** One of Control Plane's services, which all speak alike. */
export class Api {
  readonly url: string;
  readonly #token: string;
  readonly #context: Context;

  constructor(url: string, token: string, context: Context) {
    this.url = url;
    this.#token = token;
    this.#context = context;
  }

  sibling(url: string): Api {
    return new Api(url, this.#token, this.#context);
  }

  async get(path: string): Promise<PlainMap> {
    const body = await this.send('GET', path);
    if (!isMap(body)) throw new Error(`GET ${this.url}${path} did not answer as Control Plane does`);
    return body;
  }

  /** Every page, or an error. */
  async list(path: string): Promise<PlainMap[]> {
    const [pages, seen]: [(readonly Plain[])[], Set<string>] = [[], new Set()];
    for (let next: string | undefined = path; next !== undefined; ) {
      if (seen.has(next)) throw new Error(`the pages of ${this.url}${path} go round in a circle`);
      seen.add(next);
      const page = await this.get(next);
      if (!isList(page.items)) throw new Error(`GET ${this.url}${next} answered with no items`);
      pages.push(page.items);
      const href = hrefOf(page, 'next');
      next = href === undefined ? undefined : this.#pathOf(href, next);
    }
    return pages.flat().filter((item) => isMap(item));
  }

  /** Whichever host a link names, the token goes only to this one. */
  #pathOf(href: string, from: string): string {
    const { pathname, search } = new URL(href, this.url + from);
    const prefix = new URL(this.url).pathname.replace(/\/$/, '');
    return (pathname.startsWith(`${prefix}/`) ? pathname.slice(prefix.length) : pathname) + search;
  }

  /** Sends again what is safe to. Throws a `Refusal` or `Unanswered`. */
  async send(method: Method, path: string, body?: PlainMap): Promise<Plain | undefined> {
    const { signal } = this.#context;
    for (let tried = 1; ; tried++) {
      const answer = await this.#exchange(method, path, body);
      const { status } = answer;
      if (status >= 200 && status < 300) return answer.body;
      const said = textAt(answer.body, 'message') ?? '';
      if (status === 401) throw new Refusal(status, `the token is not accepted by ${this.url}${said && `: ${said}`}`);
      const isBusy = status === 429 && !/quota/i.test(said);
      const isBroken = status === 0 || status >= 500;
      const tries = isBusy ? TRIES_WHEN_BUSY : isBroken && method === 'GET' ? TRIES_WHEN_BROKEN : 1;
      if (tried >= tries || signal.aborted) {
        const message = `${method} ${this.url}${path} ${status ? `answered ${status}` : 'got no answer'}${said && `: ${said}`}`;
        throw isBroken ? new Unanswered(message) : new Refusal(status, message);
      }
      const backOff = FIRST_PAUSE_MS * 2 ** (tried - 1) * (0.5 + Math.random());
      await pause(
        Math.min(Number.isNaN(answer.retryAfterMs) ? backOff : answer.retryAfterMs, LONGEST_PAUSE_MS),
        signal,
      );
    }
  }

  /** The status is 0 if no whole answer came. */
  async #exchange(method: Method, path: string, body: PlainMap | undefined): Promise<Answer> {
    try {
      const response = await fetchIn(ownContext(this.#context).env)(this.url + path, {
        method,
        headers: {
          authorization: `Bearer ${this.#token}`,
          accept: 'application/json',
          'user-agent': 'trueup',
          ...(body && { 'content-type': 'application/json' }),
        },
        ...(body && { body: stringifyJson(body) }),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const retryAfterMs = 1000 * Number(response.headers.get('retry-after') ?? Number.NaN);
      return { status: response.status, body: jsonIn(await response.text()), retryAfterMs };
    } catch (error) {
      return { status: 0, body: { message: systemReason((error as Error).cause ?? error) }, retryAfterMs: Number.NaN };
    }
  }
}

function jsonIn(text: string): Plain | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
