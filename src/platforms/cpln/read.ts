import { messageOf } from '../../model/diagnostic.ts';
import { notObserved } from '../../model/platform.ts';
import type { Losses, Observation, Present, ReadRequest, StackFacts } from '../../model/resource-type.ts';
import { equal, isMap, type PlainMap } from '../../model/value.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { authorsOf } from './audit.ts';
import { unlessMissing } from './client/api.ts';
import { KINDS, type Kind } from './kinds.ts';
import { identityOf, type Name, nameIn } from './links.ts';
import { ORIGIN, originFor, originOf } from './marks.ts';
import { type Memory, Sighting } from './observe.ts';
import type { Listing, Org } from './org.ts';
import { userOf } from './peers.ts';
import { amissInRollout } from './rollout.ts';
import { comparedIn } from './spec.ts';

export async function readObjects(
  kind: Kind,
  org: Org,
  requests: readonly ReadRequest[],
  facts: StackFacts,
): Promise<Observation[]> {
  try {
    const listing = await org.listing(kind, facts);
    return await Promise.all(requests.map((request) => observe(org, listing, request, facts).catch(notObserved)));
  } catch (error) {
    return requests.map(() => notObserved(error));
  }
}

/** A list leaves out what the token may not see, and may lag. So what has been there is asked for by name. */
async function find(
  org: Org,
  { byIdentity, adrift }: Listing,
  name: Name,
  request: ReadRequest,
): Promise<PlainMap | undefined> {
  const listed = byIdentity.get(identityOf(name));
  if (listed) return listed;
  const isKnown = request.id ?? request.pending ?? Object.keys(request.recorded())[0];
  return isKnown || adrift.has(name.name) ? org.lookUps.run(() => org.find(name)) : undefined;
}

const WITHIN = 'GVC ';

async function observe(org: Org, listing: Listing, request: ReadRequest, facts: StackFacts): Promise<Observation> {
  const { identity = '', spec, pending, isThorough } = request;
  const written = nameIn(identity);
  const name = org.whole(written, spec ? undefined : request.within?.slice(WITHIN.length));
  if (name.kind === 'org' && name.name !== org.name) throw new Error(`the target is the org ${org.name}`);
  const within = name === written ? undefined : WITHIN + name.gvc;
  const object = await find(org, listing, name, request);
  if (object === undefined) return { status: 'absent', canonical: identityOf(name), within };

  const sighting = new Sighting(org, name, object);
  const origin = originOf(sighting);
  const isMade = origin === 'created' || origin === 'kept';
  const learnt = isMade ? learntLate(sighting, request) : undefined;
  const memory = (learnt ?? request.data) as Memory | undefined;
  const present = sighting.present({ spec, recorded: () => request.recorded(), memory });
  const isWanted = spec !== undefined && !request.absentSpec;
  const isMismarked = isMade && isWanted && origin !== originFor(identity, facts);
  const differs = isThorough && spec !== undefined && !equal(present.value, comparedIn(sighting.kind, spec));
  const isAwaited = isWanted && memory?.isAwaited;
  const amiss = isAwaited && (await org.lookUps.run(() => amissInRollout(sighting)).catch(messageOf));
  const rest: Partial<Present> = {
    within,
    data: isAwaited && !amiss ? { ...mapAt(request.data), isAwaited: false } : learnt,
    outdated: isMismarked
      ? `its tag ${ORIGIN} has to say whether it may be pruned`
      : amiss
        ? `it is applied, but not rolled out: ${amiss}`
        : undefined,
    attempt: pending && isMade ? 'finished' : undefined,
    losses: lossesOf(org, name, facts),
    usedBy: () => userOf(facts.wanted?.() ?? [], name, org),
    changedBy: differs ? await authorsOf(sighting, memory) : undefined,
  };
  return Object.assign(present, rest);
}

/** What a create that was cut short would have remembered. Once the object is edited, that can no longer be told. */
function learntLate(sighting: Sighting, { pending }: ReadRequest): PlainMap | undefined {
  const [sent, { created, lastModified }] = [pending?.checkpoint, sighting.object];
  if (!isMap(sent) || created !== lastModified) return undefined;
  return { ...sighting.memoryAfter(sent), isAwaited: sighting.name.kind === 'workload' };
}

const HOLDS_DATA = ['volumeset', 'dbcluster'];

function lossesOf(org: Org, { kind, name }: Name, facts: StackFacts): Present['losses'] {
  if (HOLDS_DATA.includes(kind)) return async () => ({ summary: 'its data', identities: [], isPartial: false });
  if (kind !== 'gvc') return undefined;
  return async (): Promise<Losses> => {
    const identities = (await contentsOf(org, name)).map((child) => org.knownAs(child, facts) ?? identityOf(child));
    return { summary: identities.join(', '), identities, isPartial: false, mustGoFirst: true };
  };
}

export async function contentsOf(org: Org, gvc: string): Promise<Name[]> {
  const lists = KINDS.filter(({ isInGvc }) => isInGvc).map(async ({ name: kind }) => {
    const listing = org.api.list(org.collectionOf({ kind, gvc }));
    // Not every org has database clusters.
    const objects = await (kind === 'dbcluster' ? listing.catch(unlessMissing) : listing);
    return (objects ?? []).map((object) => ({ kind, gvc, name: textAt(object, 'name') ?? '' }));
  });
  return (await Promise.all(lists)).flat();
}
