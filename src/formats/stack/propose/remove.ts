import { Address, type AddressParts, parseAddress } from '../../../model/address.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import { isList, type Plain } from '../../../model/value.ts';
import { allOf, anyOf, type Candidates } from '../../../support/candidates.ts';
import type { StackFile } from '../stack-file.ts';
import { change } from './change.ts';
import { fileScope, type InstanceScope } from './scope.ts';

/** Gives the ways to take a name out. */
type Mention = () => Promise<Candidates>;

const ORDERING_KEYS = ['dependsOn', 'triggers'];

/** Takes an instance out of the source: with `perTarget` its target, or else its item, or else its whole entry. */
export async function removeInstance(scope: InstanceScope, perTarget: boolean): Promise<Candidates> {
  const { module, resource, subject } = scope;
  const { scope: includes, id, key, target } = subject.address;
  const isOneOfSeveral = perTarget && targetsOfItem(scope).length > 1;
  const gone = { scope: includes, id, ...(isOneOfSeveral ? { target } : { key }) };

  let removal: Candidates;
  if (isOneOfSeveral) removal = await removeTarget(scope);
  else removal = key === undefined ? await module.file.edit(resource.path, undefined) : await removeItem(scope);

  const files = [module.file, ...(module.includer?.chain.toReversed() ?? [])];
  const mentions = files.flatMap((file, height) =>
    removeMentions(file, { ...gone, scope: includes.slice(includes.length - height) }),
  );
  // The mentions may be going with their own resources, and then the bare removal is the one that fits.
  return anyOf([async () => allOf([removal, ...(await Promise.all(mentions.map((edit) => edit())))]), () => removal]);
}

function targetsOfItem({ resource, subject }: InstanceScope): string[] {
  return resource.instances.filter(({ item }) => item === subject.item).map(({ target }) => target);
}

async function removeTarget(scope: InstanceScope): Promise<Candidates> {
  const { module, resource, subject } = scope;
  if (resource.entry.target === undefined) {
    const hint = 'Give it a "target" or a "when" of its own, by hand.';
    module.fail(resource.path, `resource "${resource.id}" gets its targets from the include entry`, hint);
  }
  if (resource.isSelected) {
    const hint = `Change the labels of ${subject.target}, or leave it out with "when", by hand.`;
    module.fail([...resource.path, 'target'], `resource "${resource.id}" gets its targets by their labels`, hint);
  }
  const position = targetsOfItem(scope).indexOf(subject.target);
  const removal = await change(scope, [...resource.path, 'target'], [position], undefined);

  const path = [...resource.path, 'overrides'];
  const overridden = Object.keys(module.file.section(...path));
  if (!overridden.includes(subject.target)) return removal;
  return allOf([
    removal,
    await module.file.edit(overridden.length === 1 ? path : [...path, subject.target], undefined),
  ]);
}

function removeItem(scope: InstanceScope): Promise<Candidates> {
  const { module, resource, subject } = scope;
  const path = [...resource.path, 'forEach'];
  const { item } = subject;
  if (item?.position !== undefined) return change(fileScope(scope), path, [item.position], undefined);
  if (item === undefined || item !== resource.instances.at(-1)?.item) {
    return module.fail(
      path,
      'only the last item of a count can be removed',
      'Use a list or a map, or leave it out with "when".',
    );
  }
  // Items count from 0, so the last one's key is the count without it.
  return change(fileScope(scope), path, [], item.key);
}

/** For each place in `file` that names nothing but what is `gone`, the ways to take that name out. */
function removeMentions(file: StackFile, gone: AddressParts): Mention[] {
  const places = ['resources', 'include'].flatMap((section) =>
    Object.keys(file.section(section)).flatMap((id) => ORDERING_KEYS.map((key) => [section, id, key])),
  );
  const own = gone.scope.length === 0 && gone.key === undefined && gone.target === undefined ? gone.id : undefined;
  return [
    ...places.flatMap((place) => (place[1] === own ? [] : removeWhere(file, place, (name) => lies(name, gone)))),
    ...removeMoves(file, gone),
  ];
}

/** A rename that led to what is gone would lead nowhere, and so would those that led to it. */
function removeMoves(file: StackFile, gone: AddressParts): Mention[] {
  const { moved } = file.data;
  const ends = [gone];
  const dangling = new Set<number>();
  for (const end of ends) {
    for (const index of isList(moved) ? moved.keys() : []) {
      const { from, to } = file.section('moved', index);
      const start = typeof from === 'string' ? parseAddress(from) : undefined;
      if (dangling.has(index) || start === undefined || !lies(to, end)) continue;
      dangling.add(index);
      ends.push(start);
    }
  }
  return removeWhere(file, ['moved'], (_, index) => dangling.has(index));
}

/** Whether all that `name` selects is within `gone`. */
function lies(name: Plain | undefined, gone: AddressParts): boolean {
  const parts = typeof name === 'string' && name.includes(gone.id) ? parseAddress(name) : undefined;
  if (parts === undefined || (gone.target !== undefined && parts.target === undefined)) return false;
  return new Address(parts).matches(gone);
}

/** Removes some items of a list, or its key if that leaves none. A lone value counts as a list of one. */
function removeWhere(file: StackFile, place: FieldPath, test: (item: Plain, index: number) => boolean): Mention[] {
  const written = file.at(place) ?? [];
  const items = isList(written) ? written : [written];
  const kept = items.filter((item, index) => !test(item, index));
  return kept.length === items.length ? [] : [() => file.edit(place, kept.length === 0 ? undefined : kept)];
}
