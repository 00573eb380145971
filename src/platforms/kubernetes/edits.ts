/** Tells an edit from a controller's or a stack's own write, by an object's metadata alone. */
import { hash } from 'node:crypto';
import type { Plain, PlainMap } from '../../model/value.ts';
import { listAt, mapAt, numberAt, textAt } from '../../support/pick.ts';
import { type Role, roleOf } from './managers.ts';

/** An entry of `managedFields`. Its time is that of its last write, to the second. A `scale` has none. */
interface Writer {
  readonly key: string;
  readonly role: Role;
  readonly isStatus: boolean;
  readonly at: string | undefined;
  /** Of the names of its fields. */
  readonly size: number;
  readonly digest: string;
}

/** All that is kept of an object. It holds no value. */
export interface Trace {
  readonly uid: string | undefined;
  readonly version: string;
  readonly generation: number | undefined;
  readonly isEnding: boolean;
  /** A digest of the labels and annotations, which the generation does not cover. */
  readonly marks: string;
  readonly writers: readonly Writer[];
}

const digestOf = (text: string): string => hash('sha256', text, 'base64');

export function traceOf(object: PlainMap, controllers: readonly string[]): Trace {
  const metadata = mapAt(object, 'metadata');
  const writerOf = (entry: Plain): Writer => {
    const [manager = '', subresource] = [textAt(entry, 'manager'), textAt(entry, 'subresource')];
    const fields = JSON.stringify(mapAt(entry, 'fieldsV1'));
    return {
      key: [manager, subresource, textAt(entry, 'operation'), textAt(entry, 'apiVersion')].join('\0'),
      role: roleOf(manager, subresource, controllers),
      isStatus: subresource === 'status',
      at: textAt(entry, 'time'),
      size: fields.length,
      digest: digestOf(fields),
    };
  };
  return {
    uid: textAt(metadata, 'uid'),
    version: textAt(metadata, 'resourceVersion') ?? '',
    generation: numberAt(metadata, 'generation'),
    isEnding: textAt(metadata, 'deletionTimestamp') !== undefined,
    marks: digestOf(JSON.stringify([metadata.labels, metadata.annotations])),
    writers: listAt(metadata, 'managedFields').map(writerOf),
  };
}

const isOutsider = ({ role }: Writer): boolean => role === 'person' || role === 'deployer';
const isStack = ({ role }: Writer): boolean => role === 'stack';
const isController = ({ role }: Writer): boolean => role === 'controller';

/** Whether the one write that lies between the two may be drift. */
export function isEdit(before: Trace | undefined, after: Trace): boolean {
  if (before === undefined) return after.writers.some(isOutsider) || !after.writers.some(isStack);
  if (before.uid !== after.uid || before.isEnding !== after.isEnding) return true;

  const authors = after.writers.filter((writer) => hasWritten(writer, before));
  if (authors.some(isOutsider)) return true;
  const stack = authors.find(isStack);
  if (stack) return before.writers.some((writer) => isStack(writer) && writer.key !== stack.key);
  // A removal names no author, and only shows in what others have lost.
  if (countingFields(before) !== countingFields(after)) return true;
  if (authors.length > 0 || isSameBody(before, after)) return false;

  // No entry has moved, so it came from one with no time, or from one that had written in that same second.
  const latest = after.writers.reduce((time, { at = '' }) => (at > time ? at : time), '');
  const suspects = after.writers.filter(
    ({ at = latest, isStatus }) => at === latest && !(isStatus && before.generation !== after.generation),
  );
  return suspects.some(isOutsider) || !suspects.some(isController);
}

/** Whether any number of writes between the two may hold an edit. */
export function mayHoldEdit(before: Trace, after: Trace): boolean {
  if (before.uid !== after.uid) return true;
  if (before.version === after.version) return false;
  return !isSameBody(before, after) || before.isEnding !== after.isEnding || isEdit(before, after);
}

/** Who loses a field to another's write keeps the time, and shrinks. */
function hasWritten({ key, at, size, digest }: Writer, { writers }: Trace): boolean {
  const was = writers.find((writer) => writer.key === key);
  return was === undefined || was.at !== at || (was.digest !== digest && size >= was.size);
}

function countingFields({ writers }: Trace): string {
  return writers
    .flatMap((writer) => (isController(writer) ? [] : writer.key + writer.digest))
    .toSorted()
    .join();
}

/** Only a kind that counts its generations can tell. */
function isSameBody(before: Trace, after: Trace): boolean {
  return before.generation !== undefined && before.generation === after.generation && before.marks === after.marks;
}
