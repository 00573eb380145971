/** Small servers and a client for the tests of the API client. None of this needs the cluster bed. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { type AddressInfo, connect, createServer as createTcpServer, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { onTestFinished } from 'vitest';
import type { Context, Environment } from '../../src/model/context.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { connectApi } from '../../src/platforms/kubernetes/client/connect.ts';
import { createContext } from '../../src/support/context.ts';
import { scratchFolder } from '../scratch.ts';

export function kubeconfigText(cluster: object, user: object = {}, context: object = {}): string {
  return JSON.stringify({
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', ...context } }],
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user }],
  });
}

/** A run in a scratch folder that holds these files, and whose KUBECONFIG is the file `config`. */
export function contextWith(files: Record<string, string> = {}, env: Environment = {}): Context {
  const cwd = scratchFolder(files);
  return createContext({ cwd, env: { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: 'config', ...env } });
}

export function targetIn({ cwd }: Context, settings: PlainMap = {}) {
  return { name: 'cluster', settings, folder: cwd, root: cwd, stack: 'test' };
}

export async function apiIn(context: Context, settings: PlainMap = {}) {
  const api = await connectApi(targetIn(context, settings), context);
  onTestFinished(() => api.close());
  return api;
}

export function apiFor(cluster: object, user: object = {}, env: Environment = {}) {
  return apiIn(contextWith({ config: kubeconfigText(cluster, user) }, env));
}

/** Listens until the running test ends. `sockets` has every connection that it has accepted. */
export async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, sockets };
}

/** The nth request goes to the nth handler, and all later ones to the last. */
export async function serve(...handlers: RequestListener[]) {
  const requests: IncomingMessage[] = [];
  const { address, sockets } = await listen(
    createServer((request, response) => {
      handlers[Math.min(requests.push(request), handlers.length) - 1]?.(request, response);
    }),
  );
  return { server: `http://${address}`, address, requests, sockets };
}

export function answer(status: number, body: unknown = {}, headers: Record<string, string | string[]> = {}) {
  const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
  return (_: IncomingMessage, response: ServerResponse) =>
    void response.writeHead(status, headers).end(isRaw ? body : JSON.stringify(body));
}

function joinTo(port: number, client: Duplex) {
  const upstream = connect(port, '127.0.0.1').on('error', () => client.destroy());
  client.on('error', () => {}).on('close', () => upstream.destroy());
  client.pipe(upstream).pipe(client);
}

/** Whatever it is asked for, it leads to this port on loopback. `asked` has `login@host:port` for each tunnel. */
export async function startProxy(protocol: 'http' | 'https' | 'socks5', port: number, tls: ServerOptions = {}) {
  const asked: string[] = [];
  function onConnect({ url, headers }: IncomingMessage, client: Duplex) {
    const login = Buffer.from(headers['proxy-authorization']?.slice('Basic '.length) ?? '', 'base64').toString();
    asked.push(`${login}@${url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    joinTo(port, client);
  }
  async function onSocksClient(client: Socket) {
    const next = async (): Promise<Buffer> => (await once(client, 'data'))[0];
    await next();
    client.write(Buffer.of(5, 2));
    const login = await next();
    const userEnd = 2 + login.readUInt8(1);
    client.write(Buffer.of(1, 0));
    const wanted = await next();
    const destination = `${wanted.toString('utf8', 5, wanted.length - 2)}:${wanted.readUInt16BE(wanted.length - 2)}`;
    asked.push(`${login.toString('utf8', 2, userEnd)}:${login.toString('utf8', userEnd + 1)}@${destination}`);
    client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    joinTo(port, client);
  }
  const servers = {
    http: () => createServer().on('connect', onConnect),
    https: () => createTlsServer(tls).on('connect', onConnect),
    socks5: () => createTcpServer((client) => void onSocksClient(client)),
  };
  return { ...(await listen(servers[protocol]())), asked };
}
