import { allOf, anyOf, type Candidates } from '../../../support/candidates.ts';
import type { Drafted } from '../drafted.ts';
import { Entry } from '../entry.ts';
import { LINK_KEYS } from '../shapes.ts';

/** Takes out one machine of several, one package or copy of several, or else the whole resource. */
export async function remove(
  { config, resource, machine, draft }: Drafted,
  isOneOfSeveral: boolean,
): Promise<Candidates> {
  const { entry, position } = resource;
  const { declaredBy } = draft;
  if (isOneOfSeveral) {
    const named = entry.at('machine');
    if (declaredBy !== undefined || position !== undefined || !named.texts.includes(machine.id)) {
      named.fail('it cannot be taken off one machine alone', 'Split the resource by hand.');
    }
    return allOf(without(named, ({ text }) => text === machine.id));
  }
  if (declaredBy !== undefined) {
    const { key, index } = declaredBy;
    return allOf(without(entry.at(key), (_, at) => index === undefined || at === index));
  }

  const copies = entry.at('count').number ?? entry.at('for_each').items.length;
  const isWhole = position === undefined || copies === 1;
  const removal = isWhole ? entry.file.write(entry.path, undefined) : removeCopy(entry, position);
  const ids = [resource.id, ...(isWhole ? [[...resource.path.slice(0, -1), entry.name].join('/')] : [])];
  const siblings = resource.path.length > 1 ? new Entry(entry.file, [], entry.file.data).at('resources').members : [];
  const mentionsIn = (resources: Iterable<Entry>, names: readonly string[]): Candidates[] =>
    [...resources]
      .filter(({ written }) => written !== entry.written)
      .flatMap((other) => LINK_KEYS.flatMap((key) => without(other.at(key), ({ text }) => names.includes(text ?? ''))));
  const mentions = [
    ...mentionsIn(config.resources.values(), ids),
    ...mentionsIn(
      siblings,
      ids.map((id) => id.slice(id.lastIndexOf('/') + 1)),
    ),
    ...config.files.flatMap((top) => without(top.at('moved'), (move) => ids.includes(move.at('to').text ?? ''))),
  ];
  // The mentions may be going with their own resources, and then the bare removal is the one that fits.
  return anyOf([() => allOf([removal, ...mentions]), () => removal]);
}

function removeCopy(entry: Entry, position: number): Candidates {
  const count = entry.at('count');
  if (!count.isSet) return allOf(without(entry.at('for_each'), (_, index) => index === position));
  if (count.number === position + 1) return entry.file.write(count.path, position);
  return count.fail('only the last copy of a plain "count" can be removed', 'Use "for_each", or edit it by hand.');
}

/** Removes some items of a list, or its key if that leaves none. */
function without(list: Entry, isGone: (item: Entry, index: number) => boolean): Candidates[] {
  const { items, file, path } = list;
  const gone = items.filter(isGone);
  if (gone.length === items.length) return gone.length === 0 ? [] : [file.write(path, undefined)];
  return gone.map((item) => file.write(item.path, undefined));
}
