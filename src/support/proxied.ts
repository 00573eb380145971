/** HTTPS by way of the proxy that the environment names, which Node itself ignores. TLS ends at the server. */
import { Agent, type AgentOptions } from 'node:https';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { callbackify } from 'node:util';
import type { Dispatcher } from 'undici';
import type { Environment } from '../model/context.ts';
import { cached } from './collections.ts';
import { type Address, addressOf, type Proxy, proxyInEnvironment } from './proxy.ts';
import { systemReason } from './source-files.ts';
import { openTunnel, reach } from './tunnel.ts';

export type Fetch = (url: string, request: RequestInit) => Promise<Response>;

const SILENCE_SECONDS = 30;

const dispatchers = new Map<string, Dispatcher>();
const agents = new Map<string, Agent>();

export function fetchIn(env: Environment): Fetch {
  return async (url, request) => {
    const proxy = url.startsWith('https:') ? proxyInEnvironment(new URL(url), env) : undefined;
    if (proxy === undefined) return fetch(url, request);
    // Node's own fetch takes only the dispatchers of its own version of this library.
    const undici = (await import('undici')).default;
    const dispatcher = cached(dispatchers, JSON.stringify(proxy), () => {
      const open = callbackify(({ host }: { host?: string }) => secured(proxy, addressOf(new URL(`https://${host}`))));
      return new undici.Agent({ connect: open as never });
    });
    return undici.fetch(url, { ...request, dispatcher } as never) as Promise<never>;
  };
}

/** For `node:https`. Runs whose environments name the same proxy share one. */
export function agentIn(env: Environment, pool: AgentOptions): Agent {
  const named = [env.HTTPS_PROXY || env.https_proxy, env.NO_PROXY || env.no_proxy];
  return cached(agents, JSON.stringify([...named, pool]), () => {
    const agent = new Agent(pool);
    const open = callbackify(async ({ host, port }: Address) => {
      const proxy = proxyInEnvironment(new URL(`https://${isIP(host) === 6 ? `[${host}]` : host}:${port}`), env);
      return proxy
        ? secured(proxy, { host, port })
        : reach(connectTls({ ...certifiedAs(host), port }), 'secureConnect');
    });
    return named[0] ? Object.assign(agent, { createConnection: open }) : agent;
  });
}

const certifiedAs = (host: string): object => ({ host, servername: isIP(host) ? undefined : host });

/** A connection to `destination` whose handshakes are done. */
async function secured(proxy: Proxy, destination: Address): Promise<Socket> {
  const wire = connect({ host: proxy.host, port: proxy.port, noDelay: true });
  const timer = setTimeout(() => wire.destroy(new Error(`no answer in ${SILENCE_SECONDS} s`)), SILENCE_SECONDS * 1000);
  const secure = (socket: Socket, host: string): Promise<Socket> =>
    reach(connectTls({ ...certifiedAs(host), socket }), 'secureConnect');
  try {
    await reach(wire, 'connect');
    const socket = proxy.protocol === 'https' ? await secure(wire, proxy.host) : wire;
    await openTunnel(socket, proxy, destination);
    return await secure(socket, destination.host);
  } catch (error) {
    wire.destroy();
    throw new Error(`${systemReason(error)} (through the proxy ${proxy.shown})`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}
