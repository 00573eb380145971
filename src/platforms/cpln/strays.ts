import { messageOf } from '../../model/diagnostic.ts';
import type { Stray } from '../../model/platform.ts';
import type { StackFacts } from '../../model/resource-type.ts';
import { textAt } from '../../support/pick.ts';
import { Refusal } from './client/api.ts';
import { KINDS, typeOf } from './kinds.ts';
import { nameIn } from './links.ts';
import { GVCS, gvcsUsed, isOfRepository, originOf } from './marks.ts';
import { Sighting } from './observe.ts';
import type { Org } from './org.ts';

export async function findStrays(org: Org, facts: StackFacts): Promise<Stray[]> {
  const used = gvcsUsed(org, facts);
  const failures: string[] = [];
  const lists = KINDS.filter(({ madeBy, staysAs }) => !madeBy && !staysAs).map(async (kind) => {
    const listing = await org.listing(kind, facts).catch((error: unknown) => {
      // Many tokens may see only some kinds.
      if (!(error instanceof Refusal) || error.status > 404) failures.push(messageOf(error));
    });
    return [...(listing?.byIdentity ?? [])].flatMap(([identity, object]): Stray | [] => {
      const sighting = new Sighting(org, nameIn(identity), object);
      const { name, id } = sighting;
      if (originOf(sighting) !== 'created' || id === undefined || org.knownAs(name, facts)) return [];
      const gvcs = kind.name === 'gvc' ? [name.name] : name.gvc ? [name.gvc] : textAt(object, 'tags', GVCS)?.split(',');
      const elsewhere = gvcs?.some((gvc) => used.includes(gvc)) ? undefined : 'it is of no GVC that the stack uses';
      return {
        type: typeOf(kind),
        identity,
        id,
        label: { id: kind.name, key: identity.slice(kind.name.length + 1) },
        references: sighting.references(),
        staysAs: isOfRepository(sighting) ? elsewhere : 'it may be of another repository whose stack has the same name',
      };
    });
  });
  const strays = (await Promise.all(lists)).flat();
  if (failures[0]) org.context.notice?.(`Leftovers may have been missed: ${failures[0]}`);
  return strays;
}
