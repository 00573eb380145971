import { didYouMean, fail, messageOf } from '../../model/diagnostic.ts';
import type { Discovered, Found, LeftOut, Search } from '../../model/platform.ts';
import type { StackFacts } from '../../model/resource-type.ts';
import { member } from '../../model/value.ts';
import { mapAt } from '../../support/pick.ts';
import { unlessMissing } from './client/api.ts';
import { KINDS, type Kind, kindNamed, typeOf } from './kinds.ts';
import { identityOf, nameIn } from './links.ts';
import { ownershipOf } from './marks.ts';
import { Sighting } from './observe.ts';
import type { Org } from './org.ts';

function kindCalled(typed: string): Kind {
  const name = typed.toLowerCase().replace(/^cpln\./, '');
  const names = KINDS.map((kind) => kind.name);
  const kind = [name, name.replace(/s$/, ''), name.replace(/ies$/, 'y')].map(kindNamed).find(Boolean);
  return (
    kind ?? fail(`Control Plane has no kind "${typed}"`, didYouMean(typed, names) ?? `Use one of: ${names.join(', ')}.`)
  );
}

function hasTags({ object }: Sighting, labels: readonly string[]): boolean {
  return labels
    .flatMap((label) => label.split(','))
    .every((label) => {
      const [tag = '', wanted] = label.split(/=(.*)/s);
      const value = member(mapAt(object.tags), tag) as string | number | undefined;
      return value !== undefined && (wanted === undefined || String(value) === wanted);
    });
}

/** A GVC, what is in it, what those link to, and what links to them. */
function around(gvc: string, all: readonly Sighting[]): Sighting[] {
  const inside = all.filter(({ name }) => (name.kind === 'gvc' ? name.name : name.gvc) === gvc);
  const [own, used] = [
    new Set(inside.map(({ name }) => identityOf(name))),
    new Set(inside.flatMap((each) => each.references())),
  ];
  const isRelated = (each: Sighting): boolean =>
    used.has(identityOf(each.name)) || each.references().some((other) => own.has(other));
  return all.filter(
    (each) => own.has(identityOf(each.name)) || (!each.kind.isInGvc && each.name.kind !== 'gvc' && isRelated(each)),
  );
}

function reasonToLeave(each: Sighting, isAskedFor: boolean, { owned }: Search, facts: StackFacts): string | undefined {
  const { standing, manager } = ownershipOf(each);
  if (each.org.knownAs(each.name, facts)) return 'declared already';
  if (owned && standing === 'foreign') return "filtered: it is not this stack's";
  if (each.object.origin === 'builtin' && !isAskedFor) return 'it is built in';
  return manager && `${manager} manages it`;
}

export async function discoverObjects(org: Org, search: Search, facts: StackFacts): Promise<Discovered> {
  if (search.namespaces.length > 0) fail('Control Plane has no namespaces', 'Choose a GVC with --gvc.');
  const isAskedFor = search.kinds.length > 0;
  const kinds = isAskedFor ? new Set(search.kinds.map(kindCalled)) : KINDS.filter(({ madeBy }) => !madeBy);
  const unread: LeftOut[] = [];
  const lists = Array.from(kinds, async (kind) => {
    const asking = org.listing(kind, facts);
    const listing = await (kind.name === 'dbcluster' && !isAskedFor ? asking.catch(unlessMissing) : asking).catch(
      (error: unknown) => {
        unread.push({ what: `each ${kind.name}`, reason: messageOf(error) });
      },
    );
    return Array.from(listing?.byIdentity ?? [], ([identity, object]) => new Sighting(org, nameIn(identity), object));
  });
  const all = (await Promise.all(lists)).flat();
  const gvc = search.allNamespaces ? undefined : org.gvc;
  const near =
    gvc === undefined ? all : isAskedFor ? all.filter(({ name }) => (name.gvc ?? gvc) === gvc) : around(gvc, all);

  const [found, leftOut]: [Found[], LeftOut[]] = [[], []];
  for (const each of near) {
    const { name, kind } = each;
    const isUnaskedLocation = kind.name === 'location' && each.object.provider !== 'byok' && !isAskedFor;
    if (
      isUnaskedLocation ||
      (search.names.length > 0 && !search.names.includes(name.name)) ||
      !hasTags(each, search.labels)
    )
      continue;
    const [identity, reason] = [identityOf(name), reasonToLeave(each, isAskedFor, search, facts)];
    if (reason) leftOut.push({ what: identity, reason });
    else
      found.push({
        type: typeOf(kind),
        identity,
        spec: { name: name.name, ...(name.gvc && { gvc: name.gvc }), ...each.view() },
      });
  }
  return { found, leftOut, unread };
}
