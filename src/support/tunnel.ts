import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { type Address, type Proxy, proxyHeaders } from './proxy.ts';

/** Turns a connection to a proxy into one to `destination`. The proxy looks up the name. */
export async function openTunnel(socket: Socket, proxy: Proxy, { host, port }: Address): Promise<void> {
  if (proxy.protocol === 'socks5') {
    const { SocksClient } = (await import('socks')).default;
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: proxy.host, port: proxy.port, userId: proxy.username, password: proxy.password },
      destination: { host, port },
    });
    return;
  }
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const headers = { host: path, connection: 'keep-alive', ...proxyHeaders(proxy) };
  const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode, statusMessage }] = (await once(asking, 'connect')) as [IncomingMessage];
  if (statusCode !== 200) throw new Error(`the proxy answered ${statusCode} ${statusMessage}`);
}

export async function reach(socket: Socket, event: string): Promise<Socket> {
  // Whoever uses the socket hears of an error too. Between two users, it must not end the process.
  socket.on('error', () => {});
  await once(socket, event);
  return socket;
}
