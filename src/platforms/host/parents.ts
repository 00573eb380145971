import type { StackFacts } from '../../model/resource-type.ts';
import { isMap, type Plain } from '../../model/value.ts';
import type { Host } from './host.ts';
import { ancestorsOf, relativeIdentity } from './paths.ts';

// An object's private data says how many of the folders above it trueup made for it, so that they can go with it:
// `parents` in a record, and before a create also `expected`, which counts those that are still to be made.

function count(data: Plain | undefined, key: 'parents' | 'expected'): number {
  const levels = isMap(data) ? data[key] : undefined;
  return typeof levels === 'number' ? levels : 0;
}

/** A create that was cut short may have made all that it expected to. */
function ownedLevels(data: Plain | undefined): number {
  return Math.max(count(data, 'parents'), count(data, 'expected'));
}

/** The folders above `path` that pass `test`, nearest first, up to one that fails or that the stack looks after. */
function implicitParents(
  host: Host,
  path: string,
  stack: StackFacts,
  test: (folder: string, level: number) => boolean,
): string[] {
  const folders: string[] = [];
  for (const folder of ancestorsOf(path)) {
    if (!test(folder, folders.length) || stack.names(folder) || stack.names(relativeIdentity(host.root, folder))) break;
    folders.push(folder);
  }
  return folders;
}

export function dataBeforeCreate(
  host: Host,
  path: string,
  stack: StackFacts,
  missingParents: number,
  earlier: Plain | undefined,
): Plain | undefined {
  const parents = ownedLevels(earlier);
  const expected = implicitParents(host, path, stack, (_, level) => level < missingParents).length;
  return parents + expected === 0 ? undefined : { parents, expected };
}

/** A folder that was missing at the plan may since have been made by a task or a person. That one is not ours. */
export function dataAfterCreate(
  host: Host,
  path: string,
  stack: StackFacts,
  before: Plain | undefined,
): Plain | undefined {
  const isOurs = (folder: string, level: number): boolean =>
    level < count(before, 'parents') || host.parents.made.has(folder);
  const parents = implicitParents(host, path, stack, isOurs).length;
  return parents === 0 && before === undefined ? undefined : { parents };
}

/** Removes the empty folders above `path` that were made for it, or for a neighbour that went before it. */
export async function releaseParents(
  host: Host,
  path: string,
  stack: StackFacts,
  data: Plain | undefined,
): Promise<void> {
  const { released } = host.parents;
  const folders = implicitParents(
    host,
    path,
    stack,
    (folder, level) => level < ownedLevels(data) || released.has(folder),
  );
  for (const folder of folders) released.add(folder);
  if (folders.length > 0) await host.prune(folders);
}
