import { request } from '@octokit/request';
import type { Context } from '../../../model/context.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';
import { ownContext } from '../../../support/confinement.ts';
import { type Fetch, fetchIn } from '../../../support/proxied.ts';
import { pause } from '../../../support/time.ts';
import { AnswerCache } from './cache.ts';
import { type Credential, credentialFor, TIMEOUT_MS } from './credentials.ts';
import { type Headers, Pace, waitAskedBy } from './pace.ts';
import { apiUrlOf, type Settings, writePauseOf } from './settings.ts';

export type Method = 'POST' | 'PUT' | 'PATCH' | 'DELETE';

interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly data: unknown;
}

/** What tells the items of a list apart. Each has one at least. */
type Named = Partial<Record<'id' | 'name' | 'login', string | number>>;

/** GitHub has answered, and not with a success. */
export class Refusal extends Error {
  readonly status: number;
  /** GitHub's own words. */
  readonly said: string;
  /** Where a redirect leads. None is followed, as it means that the name is no longer the object's. */
  readonly location: string | undefined;

  constructor(what: string, { status, headers, data }: Answer) {
    const said = wordsIn(data);
    super(`GitHub answered ${status} to ${what}${said && `: ${said}`}`);
    this.status = status;
    this.said = said;
    this.location = headers.location;
  }
}

function wordsIn(data: unknown): string {
  type Said = { message?: string; field?: string; code?: string; errors?: (string | Said)[] | string };
  const { message, errors = [] } = (data ?? {}) as Said;
  const details = [errors]
    .flat()
    .map((each) => (typeof each === 'string' ? each : (each.message ?? `${each.field} ${each.code}`)));
  return [message, ...details].filter(Boolean).join('; ');
}

/** For a `catch`: gives undefined for a refusal with one of these statuses. GitHub's own 404 is never wordless. */
export const unless =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof Refusal && statuses.includes(error.status))) throw error;
    if (error.status === 404 && error.said === '') throw error;
    return undefined;
  };

const [TRIES_WHEN_BROKEN, TRIES_WHEN_LIMITED] = [3, 6];
const FIRST_DELAY_MS = 300;

/** GitHub's REST API, as one credential. */
export class Api {
  readonly url: string;
  readonly #credential: Credential;
  readonly #cache: AnswerCache;
  readonly #pace: Pace;
  readonly #writePause: number;
  readonly #signal: AbortSignal;
  readonly #fetch: Fetch;

  private constructor(
    url: string,
    credential: Credential,
    cache: AnswerCache,
    pace: Pace,
    writePause: number,
    context: Context,
  ) {
    this.url = url;
    this.#credential = credential;
    this.#cache = cache;
    this.#pace = pace;
    this.#writePause = writePause;
    this.#signal = context.signal;
    this.#fetch = fetchIn(ownContext(context).env);
  }

  static async open(settings: Settings, context: Context): Promise<Api> {
    const url = apiUrlOf(settings.url, context.env);
    const credential = await credentialFor(settings, url, context);
    if (credential === undefined)
      throw new Unreachable(
        'no-credentials',
        'there is no token for GitHub; set GITHUB_TOKEN, or give the target "token" or "app"',
      );
    const cache = await AnswerCache.open(credential.secret, `${url} ${settings.org.toLowerCase()}`, context);
    const pace = await context.once(`pace ${url} ${credential.secret}`, async () => new Pace(context));
    return new Api(url, credential, cache, pace, writePauseOf(settings, context.env), context);
  }

  async get<T>(path: string): Promise<T> {
    return (await this.#page(path)).body as T;
  }

  /** Every page, or an error. `key` is where an answer that is no list has its items. */
  async list<T>(path: string, key?: string): Promise<T[]> {
    const size = key === 'variables' ? 30 : 100;
    const [base = '', given] = path.split('?');
    const query = new URLSearchParams(given);
    query.set('per_page', String(size));
    const items = new Map<string, T>();
    /** Says whether a page follows, and by which query if GitHub names one. */
    const take = async (search: string): Promise<string | boolean> => {
      const { body, link, isConfirmed } = await this.#page(`${base}?${search}`);
      const some = key === undefined ? body : (body as Record<string, unknown>)[key];
      if (!Array.isArray(some)) throw new Error(`${this.url} did not answer ${base} with a list`);
      for (const item of some as (T & Named)[]) items.set(`${item.id} ${item.name} ${item.login}`, item);
      // Only the query of the next page is taken, so the token never follows a link elsewhere.
      const next = /<[^>?]*\?([^>]*)>;\s*rel="next"/.exec(link ?? '')?.[1];
      // A last page that is full stays as it is when the list grows.
      return some.length > 0 && (next ?? (isConfirmed && some.length >= size));
    };
    const earlier: string[] = [];
    for (let search = query.toString(), next = await take(search); next; next = await take(search)) {
      query.set('page', String(earlier.push(search) + 1));
      search = next === true ? query.toString() : next;
    }
    // Pages go by position, so a deletion moves an item onto one that has been read. Going back finds it.
    for (const search of earlier.toReversed()) await take(search);
    return [...items.values()];
  }

  async send<T = unknown>(method: Method, path: string, body?: object): Promise<T> {
    return (await this.#pace.write(this.#writePause, () => this.#exchange(method, path, {}, body))).data as T;
  }

  close(): Promise<void> {
    return this.#cache.close();
  }

  async #page(path: string): Promise<{ body: unknown; link: string | undefined; isConfirmed: boolean }> {
    const cached = this.#cache.get(path);
    const conditional = cached ? { 'if-none-match': cached.etag } : {};
    const { status, headers, data } = await this.#pace.read(() => this.#exchange('GET', path, conditional));
    const same = status === 304 ? cached : undefined;
    const [etag, link, body] = [same?.etag ?? headers.etag, headers.link ?? same?.link, same ? same.body : data];
    if (typeof body !== 'object' || body === null) throw new Error(`${this.url} does not answer as GitHub does`);
    if (etag !== undefined) this.#cache.keep(path, { etag, link, body });
    return { body, link, isConfirmed: same !== undefined };
  }

  async #exchange(method: string, path: string, headers: Headers, body?: object): Promise<Answer> {
    let refused: string | undefined;
    for (let limited = 0, broken = 0; ; ) {
      await this.#pace.whenAllowed();
      const token = await this.#credential.token(refused);
      if (token === refused) throw new Unreachable('no-credentials', 'GitHub does not accept the token');
      const answer = await this.#once(method, path, { ...headers, authorization: `Bearer ${token}` }, body);
      const status = answer instanceof Error ? 500 : answer.status;
      if (!(answer instanceof Error) && (status < 300 || status === 304)) return answer;

      // The try that broke has deleted it.
      if (status === 404 && method === 'DELETE' && broken > 0) return answer as Answer;
      const error = answer instanceof Error ? answer : new Refusal(`${method} ${path.split('?')[0]}`, answer);
      const wait = answer instanceof Error ? undefined : waitAskedBy(status, answer.headers, error.message, limited);
      if (status === 401 && refused === undefined) refused = token;
      else if (wait !== undefined && ++limited < TRIES_WHEN_LIMITED) this.#pace.holdFor(wait);
      // A POST that broke may have had its effect.
      else if (status >= 500 && method !== 'POST' && ++broken < TRIES_WHEN_BROKEN)
        await pause(FIRST_DELAY_MS * 2 ** broken, this.#signal);
      else throw error;
    }
  }

  async #once(method: string, url: string, headers: Headers, data: object | undefined): Promise<Answer | Error> {
    try {
      return (await request(`${method} ${url}`, {
        baseUrl: this.url,
        headers: {
          ...headers,
          accept: 'application/vnd.github+json',
          'user-agent': 'trueup',
          'x-github-api-version': '2022-11-28',
        },
        request: {
          fetch: this.#fetch,
          redirect: 'manual',
          signal: AbortSignal.timeout(TIMEOUT_MS),
          log: { warn: () => {} },
        },
        ...(data && { data }),
      })) as Answer;
    } catch (error) {
      return (error as { response?: Answer }).response ?? new Error(`cannot reach ${this.url}: ${messageOf(error)}`);
    }
  }
}
