import type { Peer } from '../../model/platform.ts';
import type { Wanted } from '../../model/resource-type.ts';
import { cached, groupBy } from '../../support/collections.ts';
import { KINDS, kindOfType } from './kinds.ts';
import { identityOf, type Mention, mentionsIn, type Name, nameIn } from './links.ts';
import type { Org } from './org.ts';
import { gvcIn } from './spec.ts';

export interface Declared extends Name {
  readonly peer: Peer;
  readonly position: number;
}

const indexes = new WeakMap<readonly Peer[], Map<string, Declared[]>>();

/** The resources of that kind and name, in any GVC. */
function namesakesOf(peers: readonly Peer[], { kind, name }: Name): readonly Declared[] {
  const index = cached(indexes, peers, () => {
    const named = peers.flatMap((peer, position) =>
      peer.identity && !peer.absent ? { ...nameIn(peer.identity), peer, position } : [],
    );
    return groupBy(named, (each) => `${each.kind} ${each.name}`);
  });
  return index.get(`${kind} ${name}`) ?? [];
}

/** Those that it may mean: a GVC that is not named may be any. */
export function meantBy(peers: readonly Peer[], link: Name): readonly Declared[] {
  const namesakes = namesakesOf(peers, link);
  const exact = namesakes.filter(({ gvc }) => gvc === link.gvc);
  return exact.length > 0 ? exact : namesakes.filter(({ gvc }) => gvc === undefined || link.gvc === undefined);
}

const mentions = new WeakMap<object, Mention[]>();

export const mentionsOf = ({ spec }: Peer): Mention[] =>
  cached(mentions, spec, () => mentionsIn(spec, { gvc: gvcIn(spec) }));

const users = new WeakMap<readonly Wanted[], Map<string, string>>();

/** To grant or allow something to an object is not to need it. */
const isNeed = ({ type }: Peer, { key }: Mention): boolean =>
  type !== 'cpln.policy' && type !== 'cpln.group' && key !== 'inboundAllowWorkload';

/** The address of a declaration that needs the object. */
export function userOf(wanted: readonly Wanted[], name: Name, org: Pick<Org, 'name' | 'gvc'>): string | undefined {
  const needsOf = (peer: Wanted): (readonly [string, string])[] =>
    mentionsIn(peer.spec, { gvc: gvcIn(peer.spec) ?? org.gvc })
      .filter((link) => (link.org ?? org.name) === org.name && isNeed(peer, link))
      .map((link) => [identityOf(link), peer.address]);
  return cached(users, wanted, () => new Map(wanted.flatMap(needsOf))).get(identityOf(name));
}

const rankOf = ({ type }: Peer): number => KINDS.indexOf(kindOfType(type));

/**
 * Each comes after its GVC and what it links to. A link to a kind that comes later, or from one workload to another,
 * need not lead anywhere yet.
 */
export function* orgEdges(peers: readonly Peer[]): Iterable<readonly [number, number]> {
  const gvcs = [...peers.keys()].filter((position) => peers[position]?.type === 'cpln.gvc');
  const grants = grantsIn(peers);
  for (const [position, peer] of peers.entries()) {
    const [gvc, rank] = [gvcIn(peer.spec), rankOf(peer)];
    const homes = gvc === undefined ? gvcs : meantBy(peers, { kind: 'gvc', name: gvc }).map((each) => each.position);
    for (const home of kindOfType(peer.type).isInGvc ? homes : []) yield [position, home];
    for (const link of mentionsOf(peer)) {
      for (const other of meantBy(peers, link)) {
        if (rankOf(other.peer) < rank) yield [position, other.position];
        // It cannot start before its identity may read its secrets.
        if (peer.type === 'cpln.workload' && link.key === 'identityLink')
          for (const { policy } of grants.get(other.position) ?? []) yield [position, policy];
      }
    }
  }
}

/** The policies for each identity, less those that have to wait for a workload. */
function grantsIn(peers: readonly Peer[]): Map<number, { readonly policy: number }[]> {
  const grants = peers.flatMap((peer, policy) => {
    const links = peer.type === 'cpln.policy' ? mentionsOf(peer) : [];
    if (links.some(({ kind }) => kind === 'workload')) return [];
    return links.flatMap((link) => meantBy(peers, link)).map(({ position }) => ({ policy, position }));
  });
  return groupBy(grants, ({ position }) => position);
}
