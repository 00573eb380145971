/** Chooses a proxy by the rules of Go's HTTP client, which kubectl, gh and tofu follow. */
import { BlockList, isIP, isIPv4 } from 'node:net';
import { unescape } from 'node:querystring';
import type { Environment } from '../model/context.ts';
import { Unreachable } from '../model/platform.ts';
import { isLoopback } from './loopback.ts';

export interface Address {
  /** An IPv6 address has no brackets. */
  readonly host: string;
  readonly port: number;
}

export interface Proxy extends Address {
  readonly protocol: 'http' | 'https' | 'socks5';
  /** Its URL, with no user or password. */
  readonly shown: string;
  readonly username: string;
  readonly password: string;
}

const DEFAULT_PORTS: Readonly<Record<string, number>> = { 'http:': 80, 'https:': 443 };
const SOCKS_PORT = 1080;

export function addressOf({ hostname, port, protocol }: URL): Address {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || (DEFAULT_PORTS[protocol] ?? SOCKS_PORT)) };
}

export function proxyHeaders({ username, password }: Proxy): Record<string, string> {
  return username || password ? { 'proxy-authorization': basicAuthorization(username, password) } : {};
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

export function proxyInEnvironment(server: URL, env: Environment): Proxy | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const name = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = addressOf(server);
  if (!variable(name) || isLoopback(address.host)) return undefined;
  const exceptions = variable('NO_PROXY').toLowerCase().split(',');
  return exceptions.some((rule) => covers(rule.trim(), address)) ? undefined : parseProxy(variable(name), name);
}

export function parseProxy(text: string, source: string): Proxy {
  const whole = text.includes('://') ? text : `http://${text}`;
  const protocol = /^(https?|socks5(?=h?:))h?:/i.exec(whole)?.[1]?.toLowerCase() as Proxy['protocol'] | undefined;
  if (protocol === undefined || !URL.canParse(whole)) {
    throw new Unreachable('no-binding', `${source} is not an http://, https:// or socks5:// URL`);
  }
  const url = new URL(whole);
  const [username, password] = [unescape(url.username), unescape(url.password)];
  return { ...addressOf(url), protocol, shown: `${url.protocol}//${url.host}`, username, password };
}

/** A rule is `*`, a network, or an address or domain with an optional port. A leading dot leaves out the domain itself. */
function covers(rule: string, { host, port }: Address): boolean {
  if (rule === '*') return true;
  const network = /^(.+)\/(\d+)$/.exec(rule);
  if (network) return isInNetwork(host, network[1] ?? '', Number(network[2]));
  const [, name = rule, rulePort] = /^\[(.+)\]:(\d+)$/.exec(rule) ?? /^([^:]+):(\d+)$/.exec(rule) ?? [];
  if (name === '' || (rulePort !== undefined && Number(rulePort) !== port)) return false;
  if (isIP(name) || isIP(host)) return isInNetwork(host, name, isIPv4(name) ? 32 : 128);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function isInNetwork(host: string, base: string, bits: number): boolean {
  const [family, mostBits] = isIPv4(base) ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (!isIP(base) || isIP(host) !== isIP(base) || bits > mostBits) return false;
  const network = new BlockList();
  network.addSubnet(base, bits, family);
  return network.check(host, family);
}
