import type { Context, Environment } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import type { Defined } from './kubeconfig.ts';
import type { ClusterEntry } from './kubeconfig-schema.ts';
import { readPem } from './pem.ts';
import { isLoopback } from '../../../support/loopback.ts';
import { type Address, addressOf, type Proxy, parseProxy, proxyInEnvironment } from '../../../support/proxy.ts';

/** Where an API server is, and how to get there. */
export interface Endpoint extends Address {
  /** With no user, password or final slash. */
  readonly server: string;
  readonly url: URL;
  readonly pathPrefix: string;
  readonly isTls: boolean;
  readonly authority: string | undefined;
  readonly skipsVerification: boolean;
  /** The name that its certificate must have. */
  readonly certifiedName: string;
  readonly proxy: Proxy | undefined;
  readonly wantsGzip: boolean;
  /** How long it may stay silent. */
  readonly timeoutSeconds: number;
}

const DEFAULT_TIMEOUT_SECONDS = 30;
/** Timers overflow at about 25 days. */
const LONGEST_TIMEOUT_SECONDS = 86_400;

export function endpointOf(cluster: Defined<ClusterEntry>, context: Context): Endpoint {
  const { entry, label } = cluster;
  const url = serverUrl(cluster);
  const isTls = url.protocol === 'https:';
  const authority = isTls ? readPem(cluster, 'certificate-authority') : undefined;
  const skipsVerification = entry['insecure-skip-tls-verify'] ?? false;
  if (authority && skipsVerification) {
    throw new Unreachable(
      'no-binding',
      `${label} has both a certificate authority and insecure-skip-tls-verify. Remove one`,
    );
  }
  const address = addressOf(url);
  const pathPrefix = url.pathname.replace(/\/+$/, '');
  return {
    ...address,
    server: url.origin + pathPrefix,
    url,
    pathPrefix,
    isTls,
    authority,
    skipsVerification,
    certifiedName: entry['tls-server-name'] ?? address.host,
    proxy: chooseProxy(url, cluster, context),
    // On loopback, compressing takes longer than sending.
    wantsGzip: !entry['disable-compression'] && !isLoopback(address.host),
    timeoutSeconds: timeoutIn(context.env),
  };
}

export function chooseProxy(server: URL, cluster: Defined<ClusterEntry>, { env, secrets }: Context): Proxy | undefined {
  const own = cluster.entry['proxy-url'];
  const proxy = own ? parseProxy(own, `the proxy-url of ${cluster.label}`) : proxyInEnvironment(server, env);
  if (proxy) secrets.add(proxy.password);
  return proxy;
}

function serverUrl({ entry: { server }, label }: Defined<ClusterEntry>): URL {
  if (server === undefined) throw new Unreachable('no-binding', `${label} has no server`);
  // As in kubectl, a bare host and port is plain HTTP.
  const text = server.includes('://') ? server : `http://${server}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Unreachable('no-binding', `the server of ${label} is not an https:// or http:// URL`);
}

function timeoutIn({ TRUEUP_REQUEST_TIMEOUT: text }: Environment): number {
  if (!text) return DEFAULT_TIMEOUT_SECONDS;
  if (Number(text) > 0) return Math.min(Number(text), LONGEST_TIMEOUT_SECONDS);
  throw new Unreachable('read-failed', `TRUEUP_REQUEST_TIMEOUT must be a number of seconds above 0, not "${text}"`);
}
