import { ANYWHERE, familyOf, type IpFamily, normalNetwork } from './addresses.ts';

/** What tells one declared rule from another. ufw too replaces a rule that differs in nothing else. */
export interface Match {
  readonly port: string;
  readonly protocol: string;
  /** `any` stands for a rule in each family. */
  readonly from: string;
}

export interface Effect {
  readonly action: string;
  /** `log` or `log-all`. */
  readonly log?: string | undefined;
  readonly comment?: string | undefined;
}

/** One entry of ufw's list for one family. */
export interface Rule extends Match, Effect {
  readonly family: IpFamily;
  readonly to: string;
  readonly fromPort: string;
  readonly isIncoming: boolean;
  readonly device?: string | undefined;
  /** The same for all the entries that one rule for an application profile makes. */
  readonly profile?: string | undefined;
}

const GUARD_COMMENT = 'added by trueup to keep SSH open';

export const GUARD: Effect = { action: 'allow', comment: GUARD_COMMENT };

/** `### tuple ### ACTION PROTOCOL PORT TO FROM-PORT FROM [APP FROM-APP] [DIRECTION] [comment=HEX]` */
export function parseRule(line: string): Rule {
  const [tuple = '', hex] = line.trim().split(' comment=');
  const [verb = '', protocol = '', port = '', to = '', fromPort = '', from = '', ...rest] = tuple.split(/\s+/).slice(3);
  const way = rest.length % 2 === 1 ? (rest.pop() as string) : 'in';
  const [action = '', log] = verb.split('_');
  return {
    family: familyOf(to),
    action,
    log,
    protocol,
    port,
    to,
    fromPort,
    from: normalNetwork(from) ?? from,
    isIncoming: way.startsWith('in') && !action.startsWith('route:'),
    device: /^in_(.+)/.exec(way)?.[1],
    profile: rest.length > 0 ? [...rest, to, from, way].join(' ') : undefined,
    comment: hex ? Buffer.from(hex, 'hex').toString() : undefined,
  };
}

/** The entries that a declared rule makes on a host that filters these families. */
export function entriesOf(match: Match, effect: Effect, families: readonly IpFamily[]): Rule[] {
  return (match.from === 'any' ? families : [familyOf(match.from)]).map((family) => ({
    ...match,
    ...effect,
    family,
    from: match.from === 'any' ? ANYWHERE[family] : match.from,
    to: ANYWHERE[family],
    fromPort: 'any',
    isIncoming: true,
  }));
}

/** Whether it says no more than a declaration can. */
export function isPlain(rule: Rule): boolean {
  return (
    rule.isIncoming && !rule.device && !rule.profile && rule.fromPort === 'any' && rule.to === ANYWHERE[rule.family]
  );
}

export function isEntryOf(rule: Rule, { port, protocol, from }: Match): boolean {
  const source = from === 'any' ? ANYWHERE[rule.family] : from;
  return rule.port === port && rule.protocol === protocol && rule.from === source && isPlain(rule);
}

export function isGuard({ comment }: Effect): boolean {
  return comment === GUARD_COMMENT;
}

export function letsIn({ action }: Effect): boolean {
  return action === 'allow' || action === 'limit';
}

export function coversPort({ port: ports }: Match, port: number): boolean {
  const covers = ([low, high = low]: string[]): boolean => Number(low) <= port && port <= Number(high);
  return ports === 'any' || ports.split(',').some((range) => covers(range.split(':')));
}

/** Such as `22/tcp from 10.0.0.0/8`. */
export function matchText({ port, protocol, from }: Match): string {
  return `${port}/${protocol}${from === 'any' ? '' : ` from ${from}`}`;
}

export function parseMatch(text: string): Match {
  const [ports = '', from = 'any'] = text.split(' from ');
  const [port = '', protocol = ''] = ports.split('/');
  return { port, protocol, from };
}

/** A rule as arguments of `ufw`. */
export function wordsOf({ port, protocol, from }: Match, { action, log, comment }: Effect): string[] {
  const verb = log ? [action, log] : [action];
  const proto = protocol === 'any' ? [] : ['proto', protocol];
  return [...verb, ...proto, 'from', from, 'to', 'any', 'port', port, ...(comment ? ['comment', comment] : [])];
}
