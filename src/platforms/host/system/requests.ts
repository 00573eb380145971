import { messageOf } from '../../../model/diagnostic.ts';
import { type Discovered, type Found, type LeftOut, notObserved } from '../../../model/platform.ts';
import {
  type Absent,
  type FieldTraits,
  type Handle,
  type ObjectType,
  type Observation,
  type Present,
  type ReadRequest,
  type StackFacts,
  Untouched,
} from '../../../model/resource-type.ts';
import type { PlainMap } from '../../../model/value.ts';

export function traitsOf(traits: Readonly<Record<string, FieldTraits>>): NonNullable<ObjectType['traits']> {
  const byField = new Map<unknown, FieldTraits>(Object.entries(traits));
  return ([field]) => byField.get(field);
}

/** An identity less its first word, which names the type. */
export function nameIn({ identity }: Handle): string {
  if (identity === undefined) throw new Untouched('the name is not known');
  return identity.slice(identity.indexOf(' ') + 1);
}

/** Answers each request from one look at the host. If that fails, none is observed. */
export function observeAll<Seen>(
  requests: readonly ReadRequest[],
  look: Promise<Seen>,
  observe: (seen: Seen, request: ReadRequest, index: number) => Observation | Promise<Observation>,
): Promise<Observation[]> {
  return Promise.all(
    requests.map((request, index) => look.then((seen) => observe(seen, request, index)).catch(notObserved)),
  );
}

/** A `review` is not shown the spec, so the read leaves what it found wrong with that in the live value. */
export function refusalIn(live: Present | Absent): string | undefined {
  return live.status === 'present' ? (live.value.refusal as string | undefined) : undefined;
}

/** An object as somebody would declare it, or why it cannot be. */
export type Sighting = { readonly identity: string } & ({ readonly spec: PlainMap } | { readonly reason: string });

/** `sight` throws for a name that leads to nothing. */
export async function discover(
  type: string,
  names: readonly string[],
  stack: StackFacts,
  sight: (name: string) => Promise<readonly Sighting[]>,
): Promise<Discovered> {
  const [found, leftOut, unread]: [Found[], LeftOut[], LeftOut[]] = [[], [], []];
  const results = await Promise.allSettled(names.map(sight));
  const sightings = new Map<string, Sighting>();
  for (const [index, result] of results.entries()) {
    if (result.status === 'rejected') unread.push({ what: names[index] as string, reason: messageOf(result.reason) });
    else for (const sighting of result.value) sightings.set(sighting.identity, sighting);
  }
  for (const [identity, sighting] of sightings) {
    if (stack.names(identity)) leftOut.push({ what: identity, reason: 'the stack already has it' });
    else if ('reason' in sighting) leftOut.push({ what: identity, reason: sighting.reason });
    else found.push({ type, identity, spec: sighting.spec });
  }
  return { found, leftOut, unread };
}
