import { quote } from '../../command.ts';
import { type Host, type Route, routeAfter } from '../../host.ts';
import { queryText } from '../../tools.ts';
import { ANYWHERE, contains, familyOf } from './addresses.ts';
import { coversPort, letsIn, type Rule } from './rules.ts';
import type { Ufw } from './ufw.ts';

/** `sudo` drops the variable, so it is sought in the processes that led to this one. */
const FIND_CONNECTION = String.raw`pid=$$
while [ -n "$pid" ] && [ "$pid" -gt 1 ]; do
  tr '\0' '\n' 2>/dev/null </proc/$pid/environ | grep '^SSH_CONNECTION=' && break
  pid=$(sed -n 's/^PPid:[[:space:]]*//p' /proc/$pid/status)
done; :`;

/** The way by which trueup, or whoever runs it on `local`, came in. */
export interface Login extends Route {
  readonly device: string | undefined;
}

/** Undefined if there is none that a firewall could cut. */
export async function loginOf(host: Host, { rules }: Ufw): Promise<Login | undefined> {
  const route = host.route ?? (await inheritedRoute(host));
  if (route === undefined) return undefined;
  const [clientAddress = '', serverAddress = ''] = [route.clientAddress, route.serverAddress].map((address) =>
    address.replace(/%.*/, ''),
  );
  if (clientAddress === serverAddress || /^127\.|^::1$/.test(clientAddress)) return undefined;
  const way = rules.some(({ device }) => device) ? await host.query(`ip route get ${quote(clientAddress)}`) : undefined;
  const device = / dev (\S+)/.exec(way?.stdout.toString() ?? '')?.[1];
  return { clientAddress, serverAddress, serverPort: route.serverPort, device };
}

async function inheritedRoute(host: Host): Promise<Route | undefined> {
  return routeAfter('=', await queryText(host, FIND_CONNECTION));
}

/** Where that cannot be told, a rule that shuts out is taken to apply, and one that lets in is not. */
export function appliesTo(rule: Rule, login: Login): boolean {
  if (!rule.isIncoming || rule.family !== familyOf(login.clientAddress)) return false;
  const holds = (network: string, address: string): boolean | undefined =>
    network === ANYWHERE[rule.family] || contains(network, address);
  const tests = [
    rule.protocol === 'tcp' || rule.protocol === 'any',
    coversPort(rule, login.serverPort),
    holds(rule.from, login.clientAddress),
    holds(rule.to, login.serverAddress),
    rule.fromPort === 'any' || undefined,
    rule.device === undefined || isDevice(rule.device, login.device),
  ];
  return tests.every((result) => result ?? !letsIn(rule));
}

/** A `+` at the end stands for any ending. */
function isDevice(pattern: string, device: string | undefined): boolean | undefined {
  if (device === undefined) return undefined;
  return pattern.endsWith('+') ? device.startsWith(pattern.slice(0, -1)) : device === pattern;
}

/** Whether a new connection would get in, were ufw on with these rules. */
export function admits(ufw: Ufw, rules: readonly Rule[], login: Login): boolean {
  // With IPV6=no, ufw drops all of IPv6.
  if (!ufw.families.includes(familyOf(login.clientAddress))) return false;
  const first = rules.find((rule) => appliesTo(rule, login));
  return first ? letsIn(first) : ufw.admitsByDefault;
}

export function loginText({ clientAddress, serverPort }: Login): string {
  return `SSH from ${clientAddress} to port ${serverPort}`;
}
