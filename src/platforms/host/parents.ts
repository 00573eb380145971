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

/** The nearest `levels` folders above `path` and the made ones beyond them, up to one that the stack looks after. */
function madeParents(host: Host, path: string, stack: StackFacts, levels: number): string[] {
  const folders: string[] = [];
  for (const folder of ancestorsOf(path)) {
    const isMade = folders.length < levels || host.madeFolders.has(folder);
    if (!isMade || stack.names(folder) || stack.names(relativeIdentity(host.root, folder))) break;
    folders.push(folder);
  }
  return folders;
}

/** Shares what one record knows, so that a made folder goes with its last object, whichever came first. */
export function noteMadeParents(host: Host, path: string, data: Plain | undefined): void {
  let levels = ownedLevels(data);
  for (const folder of ancestorsOf(path)) {
    if (levels-- === 0) return;
    host.madeFolders.add(folder);
  }
}

export function dataBeforeCreate(
  host: Host,
  path: string,
  stack: StackFacts,
  missingParents: number,
  earlier: Plain | undefined,
): Plain | undefined {
  const parents = ownedLevels(earlier);
  const expected = madeParents(host, path, stack, missingParents).length;
  return parents + expected === 0 ? undefined : { parents, expected };
}

/** A folder that was missing at the plan may since have been made by a task or a person. That one is not ours. */
export function dataAfterCreate(
  host: Host,
  path: string,
  stack: StackFacts,
  before: Plain | undefined,
): Plain | undefined {
  const parents = madeParents(host, path, stack, count(before, 'parents')).length;
  return parents === 0 && before === undefined ? undefined : { parents };
}

/** The folders that go with `path`, if they are empty by then. */
export function parentsToPrune(host: Host, path: string, stack: StackFacts, data: Plain | undefined): string[] {
  return madeParents(host, path, stack, ownedLevels(data));
}
