import { setTimeout as sleep } from 'node:timers/promises';
import { type FieldPath, formatPath, valueAt } from '../../../model/field-path.ts';
import { equal, type PlainMap } from '../../../model/value.ts';
import { words } from '../schemas/schema.ts';
import { dotted, isAmong } from './kind.ts';
import { completed, type Depth, type Reading } from './reading.ts';
import { Viewer } from './view.ts';
import type { Visit } from './visit.ts';

const PAUSES_MS = [250, 500, 1000, 2000, 4000, 8000];

/**
 * Many services show an update only after some seconds, and a value that has just been removed must not be taken for a
 * default of theirs. `lagging` are the fields that still read as they did `before`.
 */
export async function readBack(
  visit: Visit,
  before: PlainMap,
  depth: Depth,
  waits: boolean,
): Promise<{ reading: Reading; lagging: FieldPath[] }> {
  const { kind, kept, changes, props } = visit;
  const viewer = new Viewer(kind, kept.route, props, undefined);
  const old = viewer.view(before);
  const unsure = [
    ...kind.unread,
    ...words(kind.native?.chosen),
    ...kind.needsBaseline.filter((name) => !(name in props)),
  ];
  const due = changes.filter(
    (path) => !isAmong(dotted(path), unsure) && !equal(valueAt(old, path), valueAt(props, path)),
  );
  for (const pauses = waits && kept.route === 'sdk' ? [...PAUSES_MS] : []; ; ) {
    const reading = await completed(visit, await visit.settled(waits), depth);
    const now = viewer.view(reading.properties);
    const lagging = kept.route === 'sdk' ? due.filter((path) => equal(valueAt(now, path), valueAt(old, path))) : [];
    const isLast = pauses.length === 0 || visit.aws.context.signal.aborted;
    if (waits && isLast && lagging.length > 0)
      visit.notice(`AWS does not show the new ${lagging.map(formatPath).join(', ')}`);
    if (lagging.length === 0 || isLast) return { reading, lagging };
    await sleep(pauses.shift());
  }
}
