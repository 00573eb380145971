import * as z from 'zod';
import {
  type CreateRequest,
  type DeleteRequest,
  type Handle,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Operation,
  type ReadRequest,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../../model/resource-type.ts';
import { type PlainMap, type ValueMap } from '../../../../model/value.ts';
import type { Host } from '../../host.ts';
import { appearedSinceRead, changedSinceRead } from '../../untouched.ts';
import { nameIn, observeAll, traitsOf } from '../requests.ts';
import { ANYWHERE, normalNetwork } from './addresses.ts';
import { loginOf } from './login.ts';
import { Revision } from './revision.ts';
import { isEntryOf, isGuard, type Match, matchText, parseMatch, type Rule } from './rules.ts';
import { isOn, readUfw, runUfw, type Ufw } from './ufw.ts';

const HIGHEST_PORT = 65_535;

export const firewallType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.firewall',
  description: `A ufw rule for incoming traffic, known by its port, protocol and source. ufw takes the first rule that
matches, and a new rule goes last, or before a later declared one that would hide it.

The SSH login in use is never shut out: its port is allowed before ufw is turned on, and a rule or a deletion that would
cut it is refused.`,
  example: `port: 5432
from: 10.0.0.0/8
comment: database`,
  schema: z.lazy(() =>
    z.strictObject({
      port: z
        .union([z.number(), z.string()])
        .refine((port) => normalPort(port), `must be a port from 1 to ${HIGHEST_PORT}, or a range such as "6000:6010"`)
        .describe('A port, or a range such as `"6000:6010"`.'),
      protocol: z.enum(['tcp', 'udp', 'any']).optional().describe('`tcp` by default.'),
      action: z.enum(['allow', 'deny', 'reject', 'limit']).optional().describe('`allow` by default.'),
      from: z
        .string()
        .refine(
          (from) => from === 'any' || normalNetwork(from),
          'must be "any", an IP address or a network such as 10.0.0.0/8',
        )
        .optional()
        .describe('An address or a network. By default `any`, which is both `0.0.0.0/0` and `::/0`.'),
      comment: z
        .string()
        .regex(/^[^'\p{Cc}]+$/u, 'must be one line of text with no apostrophe, which ufw refuses')
        .refine((comment) => !/^(?:in|out|log|log-all)$/.test(comment), 'is a word that ufw takes for its own')
        .optional()
        .describe('Shown by `ufw status`. Left out, an existing rule keeps its own.'),
      enable: z
        .boolean()
        .optional()
        .describe('By default ufw is turned on once the rule is in place. `false` leaves it on or off, as it is.'),
    }),
  ),
  outputs: {},
  // ufw rewrites its whole list for each rule, and what is safe depends on all of it.
  parallelism: 1,
  identity: { fields: [['port'], ['protocol'], ['from']], of: (spec) => identityOf(spec as ValueMap & Match) },
  traits: traitsOf({ comment: { exposed: true } }),
  prepare(spec) {
    const { port = null, protocol = 'tcp', from = 'any' } = spec;
    const ports = typeof port === 'string' || typeof port === 'number' ? (normalPort(port) as string) : port;
    if (typeof ports === 'string' && ports.includes(':') && protocol === 'any')
      throw new InvalidSpec(
        ['protocol'],
        'ufw takes a range of ports only for one protocol',
        'Declare one rule for tcp and one for udp.',
      );
    const source = typeof from === 'string' ? (normalNetwork(from) ?? from) : from;
    return { action: 'allow', enable: true, ...spec, port: ports, protocol, from: source };
  },
  read: (host, requests) => observeAll(requests, readUfw(host), observe),
  async create(host, request, operation) {
    const ufw = await readUfw(host);
    if (!entriesFor(ufw, request).every(isGuard)) throw appearedSinceRead(request.identity);
    return write(host, ufw, request, operation);
  },
  async update(host, request, operation) {
    const ufw = await readUfw(host);
    if (versionOf(entriesFor(ufw, request)) !== request.live.version) throw changedSinceRead(request.identity);
    return write(host, ufw, request, operation);
  },
  delete: remove,
};

export function identityOf(match: Match): string {
  return `firewall ${matchText(match)}`;
}

export function normalPort(port: string | number): string | undefined {
  const ends = /^\d+(?:[:-]\d+)?$/.test(String(port)) ? String(port).split(/[:-]/).map(Number) : [];
  const [low = 0, high = low] = ends;
  if (low < 1 || low > high || high > HIGHEST_PORT) return undefined;
  return low === high ? String(low) : `${low}:${high}`;
}

function entriesFor({ rules }: Ufw, request: Handle): Rule[] {
  const match = parseMatch(nameIn(request));
  return rules.filter((rule) => isEntryOf(rule, match));
}

function versionOf(entries: readonly Rule[]): string {
  return JSON.stringify(entries.map(({ family, action, comment }) => [family, action, comment]));
}

/** Of twins that differ, it reports what is not as in `like`. */
function valueOf(ufw: Ufw, entries: readonly Rule[], like: ValueMap): PlainMap {
  const telling = (field: 'action' | 'comment'): Rule =>
    entries.find((entry) => entry[field] !== like[field]) ?? (entries[0] as Rule);
  const { comment } = telling('comment');
  return {
    action: telling('action').action,
    ...(comment !== undefined && { comment }),
    enable: like.enable !== false && isOn(ufw),
  };
}

function observe(ufw: Ufw, request: ReadRequest): Observation {
  const match = parseMatch(nameIn(request));
  const entries = entriesFor(ufw, request);
  // The guard only holds the place of a declared rule, whose create takes it over.
  if (entries.length === 0 || (entries.every(isGuard) && !request.absentSpec)) return { status: 'absent' };
  const lacksTwin = match.from === 'any' && entries.length < ufw.families.length;
  return {
    status: 'present',
    value: { ...match, ...valueOf(ufw, entries, request.spec ?? request.recorded()) },
    version: versionOf(entries),
    outdated: lacksTwin ? 'it holds for only one of IPv4 and IPv6' : undefined,
  };
}

async function write(
  host: Host,
  ufw: Ufw,
  request: CreateRequest | UpdateRequest,
  operation: Operation,
): Promise<Written> {
  const { spec } = request;
  const match = parseMatch(nameIn(request));
  const old = entriesFor(ufw, request).find((entry) => !isGuard(entry));
  const comment = (spec.comment as string | undefined) ?? old?.comment;
  const isDeclaredLater = ({ port, protocol, from, family }: Rule): boolean =>
    [from, ...(from === ANYWHERE[family] ? ['any'] : [])].some((source) =>
      operation.precedes?.(identityOf(match), identityOf({ port, protocol, from: source })),
    );
  const revision = new Revision(ufw, await loginOf(host, ufw), isDeclaredLater);
  revision.declare(match, { action: spec.action as string, log: old?.log, comment }, spec.enable === true);
  await runUfw(host, revision.calls);
  for (const notice of revision.notices) operation.notice(notice);

  const after = await readUfw(host);
  const entries = entriesFor(after, request);
  if (entries.length === 0) throw new Error('ufw reported no failure, but does not have the rule');
  if (spec.enable === true && !isOn(after))
    throw new Error("ufw was turned on, but the kernel's INPUT chain does not lead to its rules");
  return { value: { ...match, ...valueOf(after, entries, spec) } };
}

async function remove(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const ufw = await readUfw(host);
  const entries = entriesFor(ufw, request);
  if (entries.length === 0) return;
  if (versionOf(entries) !== request.live.version) throw changedSinceRead(request.identity);

  // The rule for `any` shares each of its entries with the rule for all of one family.
  const match = parseMatch(nameIn(request));
  const isShared = ({ from, family }: Rule): boolean =>
    from === ANYWHERE[family] &&
    operation.wants?.(identityOf({ ...match, from: match.from === 'any' ? from : 'any' })) === true;
  const revision = new Revision(ufw, await loginOf(host, ufw));
  const cut = revision.remove(entries.filter((entry) => request.declaredAbsent || !isShared(entry)));
  if (cut === undefined) await runUfw(host, revision.calls);
  else if (request.declaredAbsent) throw new Untouched(`deleting this rule would shut out ${cut}`);
  else operation.notice(`the rule stays, as deleting it would shut out ${cut}`);
}
