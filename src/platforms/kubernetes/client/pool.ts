import { setMaxListeners } from 'node:events';
import { Agent, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import type { SecureContext } from 'node:tls';
import { callbackify } from 'node:util';
import { sha256 } from '../../../model/bytes.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';
import { systemReason } from '../../../support/source-files.ts';
import { type ClientCertificate, dial, isForwarded, secureContextFor } from './dial.ts';
import type { Endpoint } from './endpoint.ts';
import type { Credential } from './login.ts';

export interface Outgoing {
  readonly method: string;
  readonly path: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer | undefined;
  readonly lastCheck?: (() => void) | undefined;
  /** A success is then handed over at its head, and its caller reads the rest. */
  readonly stream?: { readonly signal: AbortSignal; readonly silentSeconds: number };
}

export interface Incoming {
  readonly head: IncomingMessage;
  readonly data: Buffer;
}

/** The connection ended before the whole answer had come. The request may have had its effect. */
export class BrokenConnection extends Error {}

/**
 * Servers and balancers drop idle connections, some of them silently, and a write that is lost on one cannot be sent
 * again. So a connection is given up well before any of them would.
 */
const LONGEST_IDLE_MS = 4000;
/** The server sends up to 256 kB of warnings. */
const MAX_HEADER_BYTES = 1024 * 1024;

/** Kept-alive connections to one server, under one client certificate. The caller limits how many are in use. */
export class Pool {
  readonly #endpoint: Endpoint;
  readonly #agent = new Agent({ keepAlive: true, timeout: LONGEST_IDLE_MS });
  readonly #closing = new AbortController();
  #lastUse = 0;

  constructor(endpoint: Endpoint, certificate: ClientCertificate | undefined) {
    this.#endpoint = endpoint;
    const tls = endpoint.isTls ? loadCertificates(endpoint, certificate) : undefined;
    setMaxListeners(0, this.#closing.signal);
    const createConnection = callbackify((_options: unknown) => dial(endpoint, tls, this.#closing.signal));
    Object.assign(this.#agent, { createConnection });
  }

  /** `closed` ends this request alone. */
  send({ method, path, headers, body, stream, lastCheck }: Outgoing, closed?: AbortSignal): Promise<Incoming> {
    const { host, port, server, pathPrefix } = this.#endpoint;
    const timeoutSeconds = stream?.silentSeconds ?? this.#endpoint.timeoutSeconds;
    this.#dropIdle();
    return new Promise((resolve, reject) => {
      const outgoing = request({
        agent: this.#agent,
        host,
        port,
        method,
        path: (isForwarded(this.#endpoint) ? server : pathPrefix) + path,
        headers,
        timeout: timeoutSeconds * 1000,
        maxHeaderSize: MAX_HEADER_BYTES,
        signal: stream?.signal ?? closed,
      });
      const onError = (error: Error): void => {
        if (error instanceof Unreachable) reject(error);
        else reject(new BrokenConnection(`the connection to ${server} broke: ${systemReason(error)}`));
      };
      outgoing.on('error', onError).on('timeout', () => {
        reject(new Error(`${server} was silent for ${timeoutSeconds} s. TRUEUP_REQUEST_TIMEOUT allows it more`));
        outgoing.destroy();
      });
      outgoing.on('response', (head) => {
        if (stream && head.statusCode === 200) return resolve({ head, data: Buffer.alloc(0) });
        const chunks: Buffer[] = [];
        head.on('data', (chunk: Buffer) => chunks.push(chunk));
        head.on('error', () => reject(new BrokenConnection(`the answer from ${server} was cut short`)));
        head.on('end', () => {
          this.#lastUse = Date.now();
          resolve({ head, data: Buffer.concat(chunks) });
        });
      });
      outgoing.once('socket', () => {
        try {
          lastCheck?.();
          outgoing.end(body);
        } catch (error) {
          reject(error);
          outgoing.destroy();
        }
      });
    });
  }

  close(): void {
    this.#closing.abort();
    this.#agent.destroy();
  }

  /** The agent's own timers have not run yet if the process was busy or asleep all that time. */
  #dropIdle(): void {
    if (Date.now() - this.#lastUse < LONGEST_IDLE_MS) return;
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}

const MOST_SHARED = 100;
/** The one that was used last comes last. */
const shared = new Map<string, Pool>();

/**
 * For all runs that reach a server alike and as one account, as handshakes are half the cost of a small sync.
 * It needs no closing: its idle connections soon end, and keep no process alive.
 */
export function sharedPool(endpoint: Endpoint, { authorization, certificate }: Credential): Pool {
  const key = sha256(JSON.stringify([endpoint, authorization, certificate]));
  const pool = shared.get(key) ?? new Pool(endpoint, certificate);
  shared.delete(key);
  shared.set(key, pool);
  const [oldest = ''] = shared.keys();
  if (shared.size > MOST_SHARED) shared.delete(oldest);
  return pool;
}

function loadCertificates(endpoint: Endpoint, certificate: ClientCertificate | undefined): SecureContext {
  try {
    return secureContextFor(endpoint, certificate);
  } catch (error) {
    const why = messageOf(error).split(':').at(-1);
    throw new Unreachable('no-credentials', `cannot use the client certificate and key for ${endpoint.server}: ${why}`);
  }
}
