import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Writable } from 'node:stream';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { fail } from '../model/diagnostic.ts';
import type { Plain } from '../model/value.ts';
import { stringifyJson } from './json.ts';
import { systemReason } from './source-files.ts';

export interface Listening {
  /** `HOST:PORT`. Port 0 takes a free one. */
  readonly listen: string;
  /** The paths of PEM files. With them it speaks HTTPS. */
  readonly certificate?: string | undefined;
  readonly key?: string | undefined;
}

export interface Answer {
  readonly status?: number;
  /** A text is sent as it is, and anything else as JSON. */
  readonly body: unknown;
  readonly contentType?: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** The answer stays open after its body, and this writes the rest. */
  readonly stream?: (output: Writable) => void;
}

export interface Server {
  readonly url: string;
  close(): Promise<void>;
}

/** Its message is the answer. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const ADDRESS: RegExp = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i;

const MOST_CONNECTIONS = 256;
const REQUEST_MS = 30_000;
const CERTIFICATE_LIFE_MS = 60_000;
const LEAST_COMPRESSED = 8192;

/** The signal comes if the client goes away before it has its answer. */
export async function serve(
  { listen, certificate, key }: Listening,
  handle: (request: IncomingMessage, signal: AbortSignal) => Promise<Answer>,
): Promise<Server> {
  const [, bracketed, host = bracketed, port] = ADDRESS.exec(listen) ?? [];
  const readPair = (): { cert: Buffer; key: Buffer } => ({
    cert: readFileSync(certificate ?? ''),
    key: readFileSync(key ?? ''),
  });
  let tls: ReturnType<typeof createTlsServer> | undefined;
  try {
    tls = certificate === undefined ? undefined : createTlsServer(readPair());
  } catch (error) {
    fail(
      `cannot use ${certificate} with the key ${key}: ${systemReason(error)}`,
      'Give a PEM certificate and its key.',
    );
  }
  const server = Object.assign(tls ?? createServer(), {
    maxConnections: MOST_CONNECTIONS,
    requestTimeout: REQUEST_MS,
    headersTimeout: REQUEST_MS,
  });
  server.on('request', (request, response) => {
    const gone = new AbortController();
    response.on('close', () => response.writableEnded || gone.abort());
    void handle(request, gone.signal)
      .catch(failureAnswer)
      .then((answer) => send(answer, request, response))
      .catch(() => response.destroy());
  });
  try {
    await once(server.listen(Number(port), host || undefined), 'listening');
  } catch (error) {
    fail(`cannot listen on ${listen}: ${systemReason(error)}`, 'Choose another address.');
  }
  const renewal = setInterval(() => {
    try {
      tls?.setSecureContext(readPair());
    } catch {
      // Its two files may be halfway through being replaced.
    }
  }, CERTIFICATE_LIFE_MS).unref();
  return {
    url: `${tls ? 'https' : 'http'}://${listen.replace(/^:/, 'localhost:').replace(/\d+$/, String((server.address() as AddressInfo).port))}`,
    async close() {
      clearInterval(renewal);
      const closed = once(server.close(), 'close');
      // Answers that have just been settled are still sent.
      await new Promise(setImmediate);
      server.closeAllConnections();
      await closed;
    },
  };
}

/** Only an `HttpError` is quoted, as nothing here could mask a secret in another. */
export function failureAnswer(error: unknown): Answer {
  if (error instanceof HttpError) return { status: error.status, body: { error: error.message } };
  return { status: 500, body: { error: 'a fault in trueup' } };
}

async function send(answer: Answer, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { status = 200, body, contentType = typeof body === 'string' ? 'text/plain' : 'application/json' } = answer;
  const text = typeof body === 'string' ? body : stringifyJson(body);
  const isCompressed = text.length >= LEAST_COMPRESSED && takesGzip(request);
  const content = isCompressed ? await promisify(gzip)(text, { level: 1 }) : text;
  if (response.destroyed) return;
  response.writeHead(status, {
    ...answer.headers,
    'content-type': contentType,
    ...(isCompressed && { 'content-encoding': 'gzip', vary: 'accept-encoding' }),
    ...(!request.complete && { connection: 'close' }),
  });
  if (answer.stream === undefined) response.end(content);
  else {
    response.write(content);
    answer.stream(response);
  }
}

function takesGzip({ headers }: IncomingMessage): boolean {
  return /\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i.test(headers['accept-encoding'] ?? '');
}

/** The body as it comes. It throws as soon as that is known to pass the limit. */
export async function* chunksOf(request: IncomingMessage, mostBytes: number): AsyncGenerator<Buffer> {
  const tooLarge = new HttpError(413, `the body is larger than the limit of ${mostBytes} bytes`);
  if (Number(request.headers['content-length']) > mostBytes) throw tooLarge;
  let size = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > mostBytes) break;
      yield chunk;
    }
  } catch {
    throw new HttpError(400, 'the body was cut short');
  }
  if (size > mostBytes) throw tooLarge;
}

/** `ifEmpty` stands for a body that may be left out. */
export async function readJson(request: IncomingMessage, mostBytes: number, ifEmpty?: Plain): Promise<Plain> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksOf(request, mostBytes)) chunks.push(chunk);
  if (chunks.length === 0 && ifEmpty !== undefined) return ifEmpty;
  try {
    return JSON.parse(Buffer.concat(chunks).toString()) as Plain;
  } catch {
    throw new HttpError(400, 'the body is not JSON');
  }
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer (\S+)$/i.exec(headers.authorization ?? '')?.[1];
}
