import { relative } from 'node:path';
import { permitsMore } from '../model/lifecycle.ts';
import { equal, type PlainMap } from '../model/value.ts';
import type { Cipher } from '../support/cipher.ts';
import type { Entry, ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import type { Keys } from './compare.ts';
import { probeRecord } from './decide-task.ts';
import { isOnLocal } from './destinations.ts';
import { nextRecord, sightedIn } from './next-record.ts';
import type { Change, Plan } from './plan.ts';
import { lifecycleOf } from './records.ts';
import { againMark, againMarks } from './repeats.ts';
import type { Destination } from './survey.ts';

/** The journal entries of a change that leaves its target alone. There are none if the record is as it should be. */
export function recordOnly(change: Change, { stack, options }: Plan, state: State, keys: Keys): Entry[] {
  const { address, action, reason, resource, record } = change;
  if (action === 'blocked' || reason === 'postponed') return protection(change);
  if (resource === undefined) {
    if (reason === 'policy' || (action === 'none' && reason === 'kept')) return [];
    const clear =
      stack.resources.has(address) && !options.destroy ? undefined : [address, ...againMarks(state, address)];
    return [{ op: 'result', drop: record?.key, clear }];
  }
  const put = standingRecord(change, options.prefer === 'live' && reason !== 'policy', keys);
  // With no record there was nothing to apply again.
  const owed = change.situation?.record || reason === 'policy' ? [] : againMarks(state, address);
  const cleared: Entry[] = owed.length > 0 ? [{ op: 'result', clear: owed }] : [];
  if (JSON.stringify(put) === JSON.stringify(record)) return cleared;
  const moved = record && record.address !== address ? followRename(state, record.address, address) : [];
  return [...moved, { op: 'result', drop: record?.key, supersede: change.displaces, put }, ...cleared];
}

/** What guards an object is tightened in its record even while the resource can go no further. */
function protection({ resource, record }: Change): Entry[] {
  if (resource === undefined || record === undefined) return [];
  const [{ protect, policy, onRemove }, recorded] = [resource.declaration.lifecycle, lifecycleOf(record)];
  const tighter = {
    ...(protect && !recorded.protect && { protect }),
    ...(permitsMore(recorded.policy, policy) && { policy }),
    ...(onRemove === 'keep' && recorded.onRemove !== onRemove && { onRemove }),
  };
  if (Object.keys(tighter).length === 0) return [];
  return [{ op: 'result', put: { ...record, lifecycle: { ...record.lifecycle, ...tighter } } }];
}

/** The record of a declared resource as it stands, with what is agreed brought up to date. */
export function standingRecord(change: Change, acceptsLive: boolean, keys: Keys): ResourceRecord | undefined {
  const { action, situation } = change;
  const { record: from, live, absent } = situation ?? {};
  if (absent && live?.status === 'absent') {
    return nextRecord(change, { from: undefined, key: from?.key, standing: 'absent' }, keys);
  }
  if (absent || from?.unfinished) return from && { ...from, address: change.address };
  if (from === undefined && action !== 'adopt') return undefined;
  const probe = live?.status === 'probed' && from === undefined ? probeRecord(live, keys.cipher) : undefined;
  return nextRecord(change, { from, ...sightedIn(live), probe, acceptsLive }, keys);
}

/** A hold and a trigger that is owed are kept by address, so they go along with a rename. */
export function followRename({ holds, triggered }: State, from: string, to: string): Entry[] {
  const hold = holds.get(from);
  const entries: Entry[] = hold
    ? [
        { op: 'hold', address: to, hold },
        { op: 'hold', address: from },
      ]
    : [];
  const move = (old: string, now: string): Entry[] =>
    triggered.has(old) ? [{ op: 'result', clear: [old], fire: [now] }] : [];
  return [...entries, ...move(from, to), ...move(againMark(from), againMark(to))];
}

/** Keeps the settings of each target that declared resources were read on, so that they can be reached without the source. */
export function targetEntries(changes: readonly Change[], root: string, state: State, cipher: Cipher): Entry[] {
  const destinations = new Set<Destination>();
  for (const { resource, place, situation } of changes)
    if (resource && place && situation && !isOnLocal(place.destination.name, place.destination.platform))
      destinations.add(place.destination);
  return [...destinations].flatMap(({ name, platform, settings, folder }): Entry[] => {
    const stored = state.targets.get(name);
    const target = { platform: platform.name, folder: relative(root, folder) };
    const isSame = stored?.platform === target.platform && stored.folder === target.folder;
    if (isSame && equal(cipher.unseal(stored.settings) as PlainMap, settings)) return [];
    return [{ op: 'target', name, target: { ...target, settings: cipher.seal(settings) } }];
  });
}
