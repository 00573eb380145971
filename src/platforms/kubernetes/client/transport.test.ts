import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  answer,
  apiFor,
  apiIn,
  contextWith,
  kubeconfigText,
  listen,
  serve,
} from '../../../../test/kubernetes/loopback.ts';
import { Unreachable } from '../../../model/platform.ts';
import { ApiError } from './api.ts';
import { endpointOf } from './endpoint.ts';
import { sharedPool } from './pool.ts';

const GET = { path: '/api' };
const POST = { method: 'POST', path: '/api', body: {} } as const;
const TOKEN = { token: 'a-token' };
const IMPATIENT = { TRUEUP_REQUEST_TIMEOUT: '0.05' };

const ok = answer(200, { kind: 'Thing' });
const busy = (wait: string) => answer(429, { kind: 'Status', message: 'slow down' }, { 'retry-after': wait });
const hangUp: RequestListener = (request) => request.socket.destroy();
const cutShort: RequestListener = (request, response) =>
  response.writeHead(200).write('{"items":[]}', () => request.socket.destroy());

async function served(...handlers: RequestListener[]) {
  const stub = await serve(...handlers);
  return { ...stub, api: await apiFor({ server: stub.server }) };
}

/** Neither "nothing was sent" nor "the server refused". */
async function expectUncertain(request: Promise<unknown>, message: string) {
  await expect(request).rejects.toThrow(message);
  await expect(request).rejects.not.toBeInstanceOf(Unreachable);
  await expect(request).rejects.not.toBeInstanceOf(ApiError);
}

describe('a request', () => {
  it('goes under the path of the server, with its query and body', async () => {
    const { address, server, requests } = await serve((request, response) => {
      void text(request).then((body) => response.end(body));
    });
    const api = await apiFor({ server: `http://me:hidden@${address}/k8s/c-1/` }, { ...TOKEN, as: 'zoë' });
    const body = { big: 2n ** 63n - 1n, text: 'é' };
    const query = { labelSelector: 'a in (b+c)', continue: undefined };
    expect(await api.request({ method: 'DELETE', path: '/api', query, body })).toEqual({
      body,
      warnings: [],
      date: expect.stringMatching(/GMT$/),
    });
    expect(api.server).toBe(`${server}/k8s/c-1`);
    const { url, headers } = requests[0]!;
    expect(url).toBe('/k8s/c-1/api?labelSelector=a%20in%20(b%2Bc)');
    expect(Buffer.from(headers['impersonate-user'] as string, 'latin1').toString()).toBe('zoë');
    expect(headers.authorization, 'a credential in clear').toBeUndefined();
    expect(headers['accept-encoding']).toBeUndefined();
  });

  it('gives each warning', async () => {
    const warning = ['299 - "unknown field \\"a, b\\""', '299 - "old"'];
    const { api } = await served(answer(200, {}, { warning }));
    expect((await api.request(GET)).warnings).toEqual(['unknown field "a, b"', 'old']);
  });

  it('shares a few connections with the others', async () => {
    const { api, sockets } = await served(ok);
    await Promise.all(Array.from({ length: 300 }, () => api.request(GET)));
    expect(sockets).toHaveLength(32);
  });

  it('is not sent once the client is closed', async () => {
    const { api, sockets } = await served(ok);
    await api.close();
    await expect(api.request(POST)).rejects.toBeInstanceOf(Unreachable);
    expect(sockets).toEqual([]);
  });
});

describe('a busy server', () => {
  it('is asked again, also for a write', async () => {
    const { api, requests } = await served(busy('0'), busy(new Date(0).toUTCString()), ok);
    expect((await api.request(POST)).body).toEqual({ kind: 'Thing' });
    expect(requests).toHaveLength(3);
  });

  it('is given up on in the end', async () => {
    const { api, requests } = await served(busy('0'));
    await expect(api.request(GET)).rejects.toMatchObject({ status: 429, message: 'slow down' });
    expect(requests).toHaveLength(11);
  });

  it('is left alone for as long as it asks, or until the run stops', async () => {
    const { server, requests } = await serve(busy('60'), ok);
    const stop = new AbortController();
    const api = await apiIn({ ...contextWith(), signal: stop.signal }, { server });
    const waiting = api.request(GET);
    await expect.poll(() => requests).toHaveLength(1);
    await api.request(GET);
    stop.abort();
    await expect(waiting).rejects.toMatchObject({ status: 429 });
    expect(requests).toHaveLength(2);
  });

  it('gets a read again after a 503 with Retry-After, but no write', async () => {
    const starting = answer(503, '', { 'retry-after': '0' });
    const { api } = await served(starting, starting, ok);
    await expect(api.request(POST)).rejects.toMatchObject({ status: 503 });
    expect((await api.request(GET)).body).toEqual({ kind: 'Thing' });
  });
});

describe('a bad answer', () => {
  it.each([
    ['a cut body', cutShort, 'was cut short'],
    ['no answer', hangUp, 'broke'],
    ['half a document', answer(200, '{"items":[{"a":'), 'not a JSON object'],
    ['a login page', answer(200, '<html>'), 'not a JSON object'],
    ['damaged gzip', answer(200, gzipSync('{}').subarray(0, -6), { 'content-encoding': 'gzip' }), 'cut short'],
  ])('is an error: %s', async (_, handler, message) => {
    await expectUncertain((await served(handler)).api.request(GET), message);
  });

  it("has no Status when it is a gateway's", async () => {
    const { api, server } = await served(answer(502, 'no upstream\nmore', { 'content-type': 'text/plain' }));
    const message = `${server} answered 502 Bad Gateway: no upstream`;
    await expect(api.request(GET)).rejects.toMatchObject({ status: 502, body: undefined, message });
  });
});

describe('a connection that breaks', () => {
  it.each([GET, { ...POST, query: { dryRun: 'All' } }])('is replaced for %j', async (request) => {
    const { api } = await served(ok, hangUp, cutShort, ok);
    await api.request(GET);
    expect((await api.request(request)).body).toEqual({ kind: 'Thing' });
  });

  it('never causes a second write', async () => {
    const { api, requests } = await served(ok, hangUp, ok);
    await api.request(GET);
    await expectUncertain(api.request(POST), 'broke');
    expect(requests).toHaveLength(2);
  });

  it('is avoided by not writing on one that has long been idle', async () => {
    const { api, sockets } = await served(ok);
    await api.request(GET);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    sockets[0]?.destroy();
    expect((await api.request(POST)).body).toEqual({ kind: 'Thing' });
  });
});

describe('a server that', () => {
  it.each<[string, RequestListener]>([
    ['never answers', () => {}],
    ['stops in its answer', (_, response) => response.writeHead(200).write('{')],
  ])('%s times out', async (_, handler) => {
    const { server } = await serve(handler);
    const api = await apiFor({ server }, {}, { TRUEUP_REQUEST_TIMEOUT: '1' });
    await expectUncertain(api.request(POST), `${server} was silent for 1 s`);
  });

  it('never shakes hands is unreachable, and is not tried for each request in the queue', async () => {
    const { address, sockets } = await listen(createTcpServer());
    const api = await apiFor({ server: `https://${address}` }, TOKEN, IMPATIENT);
    const errors = await Promise.all(Array.from({ length: 100 }, () => api.request(POST).catch((error) => error)));
    const message = `cannot reach https://${address}: no answer in 0.05 s`;
    expect(new Set(errors.map((error) => error instanceof Unreachable && error.message))).toEqual(new Set([message]));
    expect(sockets.length).toBeLessThanOrEqual(32);
  });

  it('has stopped is unreachable', async () => {
    const stopped = createTcpServer();
    const { address } = await listen(stopped);
    await once(stopped.close(), 'close');
    const message = `cannot reach https://${address}: connection refused`;
    const api = await apiFor({ server: `https://${address}` }, TOKEN);
    await expect(api.request(POST)).rejects.toMatchObject({ reason: 'read-failed', message });
  });

  it('speaks plain HTTP at an https:// address says so', async () => {
    const api = await apiFor({ server: `https://${(await serve(ok)).address}` }, TOKEN);
    await expect(api.request(GET)).rejects.toThrow('it does not speak TLS');
  });
});

describe('an HTTP proxy', () => {
  it('gets the whole URL of a plain request, whose answer is compressed', async () => {
    const proxy = await serve(answer(200, gzipSync('{"a":1}'), { 'content-encoding': 'gzip' }));
    const api = await apiFor({ server: 'http://api.invalid:8001', 'proxy-url': `http://me:pw@${proxy.address}` });
    expect((await api.request(GET)).body).toEqual({ a: 1 });
    expect(proxy.requests[0]).toMatchObject({
      url: 'http://api.invalid:8001/api',
      headers: { host: 'api.invalid:8001', 'accept-encoding': 'gzip', 'proxy-authorization': `Basic ${btoa('me:pw')}` },
    });
  });

  it('that refuses is named without its password', async () => {
    const refusing = createServer().on('connect', (_, client) => client.end('HTTP/1.1 407 Who\r\n\r\n'));
    const { address } = await listen(refusing);
    const api = await apiFor({ server: 'https://api.invalid', 'proxy-url': `http://me:hidden@${address}` }, TOKEN);
    const message = `cannot reach https://api.invalid through the proxy http://${address}: the proxy answered 407 Who`;
    await expect(api.request(POST)).rejects.toMatchObject({ reason: 'read-failed', message });
  });
});

it.each(['http', 'https', 'socks5'])('gives up on a silent %s proxy', async (protocol) => {
  const { address } = await listen(createTcpServer());
  const api = await apiFor(
    { server: 'https://api.invalid', 'proxy-url': `${protocol}://${address}` },
    TOKEN,
    IMPATIENT,
  );
  await expect(api.request(GET)).rejects.toThrow(`through the proxy ${protocol}://${address}: no answer`);
});

describe('runs that share connections', () => {
  const runOn = (server: string) =>
    apiIn({ ...contextWith({ config: kubeconfigText({ server }) }), sharesConnections: true });

  it("use one after another, and a run's end cuts only its own requests", async () => {
    const { server, sockets, requests } = await serve(ok, ok, () => {}, ok);
    for (const api of [await runOn(server), await runOn(server)]) {
      await api.request(GET);
      await api.close();
    }
    expect(sockets).toHaveLength(1);
    const [ending, other] = [await runOn(server), await runOn(server)];
    const hanging = ending.request(POST).catch((error: unknown) => error);
    await expect.poll(() => requests.length).toBe(3);
    const answered = other.request(POST);
    await ending.close();
    expect(await hanging).toBeInstanceOf(Error);
    expect((await answered).body).toEqual({ kind: 'Thing' });
  });

  it('share none between accounts, or ways of trusting the server', () => {
    const poolOf = (authorization: string, more = {}) => {
      const cluster = { entry: { server: 'https://127.0.0.1:1', ...more }, label: 'it', folder: '/' };
      return sharedPool(endpointOf(cluster, contextWith()), { authorization });
    };
    expect(poolOf('a')).toBe(poolOf('a'));
    expect(poolOf('a')).not.toBe(poolOf('b'));
    expect(poolOf('a')).not.toBe(poolOf('a', { 'insecure-skip-tls-verify': true }));
  });
});
