/** Sends requests: a limited number at a time, logged in, and again where that is safe. */
import { setMaxListeners } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bytes } from '../../../model/bytes.ts';
import type { Context } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import { contains, type Plain, type PlainMap } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { stringifyJson } from '../../../support/json.ts';
import { Limiter } from '../../../support/limiter.ts';
import type { Access } from './access.ts';
import { readAnswer, readEvents } from './answer.ts';
import type { ApiRequest, ApiResponse } from './api.ts';
import { credentialSource, impersonationHeaders } from './credentials.ts';
import { isForwarded } from './dial.ts';
import type { Endpoint } from './endpoint.ts';
import { type Credential, Login } from './login.ts';
import { BrokenConnection, type Incoming, type Outgoing, Pool, sharedPool } from './pool.ts';
import { proxyHeaders } from '../../../support/proxy.ts';

const CONNECTIONS = 32;
const RESENDS_AFTER_A_BREAK = 2;
const RESENDS_WHEN_BUSY = 10;
const LONGEST_PAUSE_SECONDS = 60;
const WATCH_SECONDS = 300;
const JSON_TYPE = 'application/json';
/** JSON allows these in a string. YAML takes them for line breaks, or refuses them. */
const UNFIT_FOR_YAML = /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g;

function textOf(body: Plain, contentType: string | undefined): string {
  const json = stringifyJson(body);
  if (!contentType?.endsWith('+yaml')) return json;
  return json.replace(UNFIT_FOR_YAML, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export class Transport {
  readonly #endpoint: Endpoint;
  readonly #context: Context;
  readonly #account: string;
  readonly #headers: OutgoingHttpHeaders;
  readonly #login: Login;
  readonly #limiter = new Limiter(CONNECTIONS);
  readonly #closing = new AbortController();
  /** By client certificate, as a connection keeps the one that it was opened with. */
  readonly #pools = new Map<string | undefined, Pool>();
  #lastFailureToConnect: Unreachable | undefined;

  constructor(access: Access, endpoint: Endpoint, context: Context) {
    this.#endpoint = endpoint;
    this.#context = context;
    this.#account = access.user.label;
    this.#headers = {
      host: endpoint.url.host,
      'user-agent': 'trueup',
      ...(endpoint.wantsGzip && { 'accept-encoding': 'gzip' }),
      ...(endpoint.proxy && isForwarded(endpoint) && proxyHeaders(endpoint.proxy)),
      ...impersonationHeaders(access.user),
    };
    const obtain = credentialSource(access, endpoint, context);
    this.#login = new Login(
      () => obtain(this.#closing.signal),
      () => context.now(),
    );
    setMaxListeners(0, this.#closing.signal);
  }

  request(request: ApiRequest): Promise<ApiResponse> {
    const knownFailure = this.#lastFailureToConnect;
    return this.#limiter.run(async () => {
      // Otherwise a long queue would wait out the timeout again and again.
      if (this.#lastFailureToConnect && this.#lastFailureToConnect !== knownFailure) throw this.#lastFailureToConnect;
      const onlyReads = (request.method ?? 'GET') === 'GET' || request.query?.dryRun === 'All';
      const incoming = await this.#sendPatiently(this.#prepare(request), onlyReads);
      return readAnswer(incoming, this.#endpoint.server, this.#context.secrets);
    });
  }

  /** It takes no place among the connections, as it holds its own for minutes. */
  async *watch(request: ApiRequest, signal: AbortSignal): AsyncGenerator<PlainMap> {
    const query = { ...request.query, watch: 'true', timeoutSeconds: String(WATCH_SECONDS) };
    const { headers, ...outgoing } = this.#prepare({ ...request, query });
    const stream = { signal, silentSeconds: WATCH_SECONDS + 30 };
    const plain = { ...headers, 'accept-encoding': 'identity' };
    const incoming = await this.#sendPatiently({ ...outgoing, headers: plain, stream }, true);
    if (incoming.head.statusCode !== 200) {
      await readAnswer(incoming, this.#endpoint.server, this.#context.secrets);
      return;
    }
    yield { type: 'OPENED' };
    yield* readEvents(incoming, this.#endpoint.server);
  }

  async bearerToken(): Promise<string | undefined> {
    const { authorization, certificate } = await this.#login.current();
    return certificate || 'impersonate-user' in this.#headers
      ? undefined
      : /^Bearer (.+)/.exec(authorization ?? '')?.[1];
  }

  close(): void {
    this.#closing.abort();
    for (const pool of this.#pools.values()) pool.close();
  }

  #prepare({ method = 'GET', path, query = {}, body, contentType, accept, lastCheck }: ApiRequest): Outgoing {
    if (contains(body, (part) => part instanceof Bytes)) {
      throw new Unreachable('read-failed', 'binary or very large content cannot be sent as JSON');
    }
    const pairs = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
    );
    const headers: OutgoingHttpHeaders = { ...this.#headers, accept: accept ?? JSON_TYPE };
    // Beside a string, Node would encode the headers as UTF-8 a second time.
    const data = body === undefined ? undefined : Buffer.from(textOf(body, contentType));
    if (data) Object.assign(headers, { 'content-type': contentType ?? JSON_TYPE, 'content-length': data.length });
    return { method, path: pairs.length === 0 ? path : `${path}?${pairs.join('&')}`, headers, body: data, lastCheck };
  }

  /** It keeps its place among the connections while it waits, so that a busy server gets less. */
  async #sendPatiently(outgoing: Outgoing, onlyReads: boolean): Promise<Incoming> {
    for (let [breaks, pauses] = [0, 0]; ; ) {
      try {
        const incoming = await this.#sendLoggedIn(outgoing);
        const seconds = this.#pauseAskedFor(incoming, onlyReads);
        if (seconds === undefined || pauses++ === RESENDS_WHEN_BUSY || !(await this.#pause(seconds))) return incoming;
      } catch (error) {
        if (!(error instanceof BrokenConnection) || !onlyReads || breaks++ === RESENDS_AFTER_A_BREAK) throw error;
      }
    }
  }

  #pauseAskedFor({ head: { statusCode = 0, headers } }: Incoming, onlyReads: boolean): number | undefined {
    const asked = headers['retry-after'];
    if (statusCode !== 429 && !(statusCode >= 500 && onlyReads && asked)) return undefined;
    const secondsUntil = (date: string): number => (Date.parse(date) - this.#context.now().getTime()) / 1000;
    const seconds = asked && /^\d+$/.test(asked) ? Number(asked) : secondsUntil(asked ?? '');
    return Number.isNaN(seconds) ? 1 : Math.min(Math.max(seconds, 0), LONGEST_PAUSE_SECONDS);
  }

  /** False if the run was asked to stop. */
  async #pause(seconds: number): Promise<boolean> {
    const signal = AbortSignal.any([this.#context.signal, this.#closing.signal]);
    return sleep(seconds * 1000, true, { signal }).catch(() => false);
  }

  async #sendLoggedIn(outgoing: Outgoing): Promise<Incoming> {
    let credential: Credential | undefined = await this.#login.current();
    for (let isFirst = true; credential; isFirst = false) {
      const incoming = await this.#send(outgoing, credential);
      if (incoming.head.statusCode !== 401) {
        this.#login.noteAccepted(credential);
        return incoming;
      }
      credential = isFirst ? await this.#login.replace(credential) : undefined;
    }
    const { server, isTls } = this.#endpoint;
    const fault = isTls
      ? `did not accept the credentials of ${this.#account}. They may have expired: log in again`
      : 'asks for credentials, which are sent only over https://';
    throw new Unreachable('no-credentials', `${server} ${fault}`);
  }

  async #send(outgoing: Outgoing, { authorization, certificate }: Credential): Promise<Incoming> {
    if (this.#closing.signal.aborted) {
      throw new Unreachable('read-failed', `the connection to ${this.#endpoint.server} is closed`);
    }
    const isShared = this.#context.sharesConnections === true && !outgoing.stream;
    const pool = isShared
      ? sharedPool(this.#endpoint, { authorization, certificate })
      : cached(this.#pools, certificate?.cert, () => new Pool(this.#endpoint, certificate));
    try {
      return await pool.send(
        authorization ? { ...outgoing, headers: { ...outgoing.headers, authorization } } : outgoing,
        isShared ? this.#closing.signal : undefined,
      );
    } catch (error) {
      if (error instanceof Unreachable) this.#lastFailureToConnect = error;
      throw error;
    }
  }
}
