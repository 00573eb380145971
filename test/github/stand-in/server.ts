/** A stand-in for GitHub, on a loopback port. Only `npm run test:github` meets the real one. */
import { createHash, createVerify, generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type Json, operation } from './description.ts';
import { Answer, Organisation, refuse, same } from './model.ts';
import { counted, created, ORG_ROUTES, type Quirks, type Routes } from './org-routes.ts';
import { REPOSITORY_ROUTES } from './repository-routes.ts';

export { Answer };

export interface Exchange {
  /** Such as `GET /orgs/acme/teams`. */
  readonly call: string;
  readonly status: number;
  readonly startedAt: number;
}

const BASE = '/api/v3';

export class GitHubStandIn {
  readonly org = new Organisation('acme');
  readonly token = `ghp_${randomUUID()}`;
  /** Those that it accepts. */
  readonly tokens = new Set([this.token]);
  readonly quirks: Quirks = {};
  readonly exchanges: Exchange[] = [];
  /** Where a request or an answer departs from GitHub's description. */
  readonly faults: string[] = [];
  pageSize = 2;
  /** The requests left of the hourly limit, which is reset at once when it has been hit. */
  remaining = Infinity;
  /** May answer in place of the stand-in. */
  intercept: (call: string) => Answer | undefined = () => undefined;
  url = '';
  #appKey = '';
  readonly #server = createServer((request, response) => {
    const startedAt = performance.now();
    void this.#answer(request)
      .catch((error: unknown) =>
        error instanceof Answer ? error : (this.faults.push((error as Error).stack!), new Answer(500)),
      )
      .then(({ status, body, headers }) => {
        this.exchanges.push({
          call: `${request.method} ${request.url!.slice(BASE.length).split('?')[0]}`,
          status,
          startedAt,
        });
        response
          .writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers })
          .end(JSON.stringify(body));
      });
  });

  readonly #appRoutes: Routes = {
    'GET /orgs/{org}/installation': () => ({ id: 7 }),
    'POST /app/installations/{installation_id}/access_tokens': () => {
      const token = `ghs_${randomUUID()}`;
      this.tokens.add(token);
      return created({
        token,
        expires_at: new Date(Date.now() + 3_600_000).toISOString(),
        repository_selection: 'all',
      });
    },
  };

  readonly #routes = Object.entries({
    ...ORG_ROUTES,
    ...REPOSITORY_ROUTES,
    ...this.#appRoutes,
    'GET /installation/repositories': () =>
      this.#appKey
        ? { ...counted('repositories', []), repository_selection: 'all' }
        : refuse(403, 'You must authenticate with an installation access token'),
  } satisfies Routes).map(([route, handle]) => {
    const pattern = new RegExp(`^${route.replace('{path}', '(?<path>.+)').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    return { route, pattern, handle: handle as Routes[string], described: operation(route) };
  });

  static async start() {
    const standIn = new GitHubStandIn();
    await once(standIn.#server.listen(0, '127.0.0.1'), 'listening');
    standIn.url = `http://127.0.0.1:${(standIn.#server.address() as AddressInfo).port}`;
    return standIn;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  /** Gives the App's private key. */
  installApp() {
    const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    this.#appKey = publicKey.export({ type: 'spki', format: 'pem' }).toString();
    return privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
  }

  async during(work: () => Promise<unknown>) {
    const start = this.exchanges.length;
    await work();
    return this.exchanges.slice(start);
  }

  async writesOf(work: () => Promise<unknown>) {
    return (await this.during(work)).map(({ call }) => call).filter((call) => !call.startsWith('GET'));
  }

  #isSigned(token: string) {
    const [header, payload, signature = ''] = token.split('.');
    return (
      this.#appKey !== '' &&
      createVerify('RSA-SHA256').update(`${header}.${payload}`).verify(this.#appKey, signature, 'base64url')
    );
  }

  async #answer(request: IncomingMessage): Promise<Answer> {
    const url = new URL(request.url!, this.url);
    const call = `${request.method} ${url.pathname.slice(BASE.length)}`;
    const found = url.pathname.startsWith(BASE) ? this.#routes.find(({ pattern }) => pattern.test(call)) : undefined;
    if (found === undefined) throw new Error(`the stand-in has no ${call}`);
    const { route, pattern, handle, described } = found;
    const sent = await text(request);
    const body = sent === '' ? undefined : JSON.parse(sent);
    this.faults.push(...described.faultsInRequest(url.searchParams, body));

    const token = request.headers.authorization?.split(' ')[1] ?? '';
    const intercepted = this.intercept(call);
    if (intercepted) return intercepted;
    if (!(route in this.#appRoutes ? this.#isSigned(token) : this.tokens.has(token))) refuse(401, 'Bad credentials');
    const path = Object.fromEntries(
      Object.entries(pattern.exec(call)!.groups ?? {}).map(([key, part]) => [key, decodeURIComponent(part)]),
    );
    if (!same(path.org ?? path.owner ?? this.org.login, this.org.login)) refuse(404);
    if (this.remaining <= 0) {
      this.remaining = Infinity;
      return new Answer(403, 'API rate limit exceeded', {
        'x-ratelimit-remaining': '0',
        'x-ratelimit-reset': String(Math.floor(Date.now() / 1000)),
      });
    }

    const given = await handle({ org: this.org, path, query: url.searchParams, body, quirks: this.quirks });
    const { status, body: whole } =
      given instanceof Answer ? given : { status: given === undefined ? 204 : 200, body: given };
    if (status >= 300) return given;
    const { page, link } = request.method === 'GET' ? this.#pageOf(whole, url) : { page: whole, link: {} };
    const answer = described.answer(status, page);
    this.faults.push(...answer.faults);
    // Like GitHub's, it is of the token and the body, and not of the links.
    const etag = `W/"${createHash('sha256')
      .update(token + JSON.stringify(answer.body))
      .digest('hex')}"`;
    if (request.headers['if-none-match'] === etag)
      return new Answer(304, undefined, { etag, ...(this.pageSize < 100 && link) });
    this.remaining--;
    return new Answer(status, answer.body, { etag, ...link });
  }

  #pageOf(whole: Json, url: URL) {
    const key = whole.total_count === undefined ? undefined : Object.keys(whole)[1];
    const items = key ? whole[key] : whole;
    if (!Array.isArray(items)) return { page: whole, link: {} };
    const size = Math.min(this.pageSize, Number(url.searchParams.get('per_page') ?? 30));
    const number = Number(url.searchParams.get('page') ?? 1);
    const some = items.slice((number - 1) * size, number * size);
    const next = new URL(url);
    next.searchParams.set('page', String(number + 1));
    return {
      page: key ? { ...whole, [key]: some } : some,
      link: number * size < items.length ? { link: `<${next.href}>; rel="next"` } : {},
    };
  }
}
