import { type FieldPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import type { Written } from '../../../model/resource-type.ts';
import type { PlainMap, Value } from '../../../model/value.ts';
import { LostReply } from '../client/errors.ts';
import { declaredAs } from '../schemas/conform.ts';
import { words } from '../schemas/schema.ts';
import { noteIamWrite } from './iam-delay.ts';
import { anchorsOf, stored, withoutSecrets } from './kept.ts';
import { picked } from './kind.ts';
import { digestsOf } from './referring.ts';
import { partsOf } from './parts.ts';
import { versionOf, viewerOf } from './read.ts';
import { type Depth, isOwnTag, type Reading, tagsIn } from './reading.ts';
import { withReferencesResolved } from './references.ts';
import { dropsIn } from './route.ts';
import type { Visit } from './visit.ts';

/** Of one operation. */
const TRIES = 4;

/** After a lost reply `work` is told so, looks at what has happened, and does what is left. */
export async function despiteLostReplies<T>(work: (isAgain: boolean) => Promise<T>): Promise<T> {
  for (const lost: string[] = []; ; ) {
    try {
      return await work(lost.length > 0);
    } catch (error) {
      if (!(error instanceof LostReply)) throw error;
      lost.push(error.operation);
      if (lost.filter((operation) => operation === error.operation).length === TRIES) throw error;
    }
  }
}

export function without(properties: PlainMap, paths: readonly FieldPath[]): PlainMap {
  return paths.reduce<Value | undefined>((rest, path) => withValueAt(rest, path, undefined), properties) as PlainMap;
}

/** Sets what the provider is to send: the references resolved last of all, and less what it may drop. */
export async function aimAt(visit: Visit, written: PlainMap, wanted: PlainMap = written): Promise<void> {
  const { kind, aws } = visit;
  const drops = visit.kept.route === 'sdk' ? dropsIn(kind, written).map(({ path }) => path) : [];
  const dropped = drops.length > 0 ? [...new Set(drops.map(([name]) => name as string))] : undefined;
  const resolved = await withReferencesResolved(aws, without(wanted, drops), kind.type);
  visit.written = written;
  visit.props = declaredAs(kind.schema, resolved) as PlainMap;
  visit.kept = { ...visit.kept, dropped };
}

/** Writes each facet that has a changed property. Says whether there was any. */
export async function writeFacets(visit: Visit, isNew: boolean): Promise<boolean> {
  const { provider } = visit;
  const due = (provider.facets ?? []).filter(
    ({ properties, isCreated, ...facet }) =>
      facet.write && !(isNew && isCreated) && visit.call().changed(...words(properties)),
  );
  for (const facet of due) {
    if (provider.settles) await visit.settled(true, isNew);
    await facet.write?.(visit.call());
  }
  return due.length > 0;
}

export async function writeTags(visit: Visit): Promise<void> {
  const { provider, kind, live, props } = visit;
  const property = kind.schema.tags?.property ?? 'Tags';
  const on = visit.call();
  if (provider.tags === undefined || !on.changed(property)) return;
  const before = new Map(tagsIn(live[property]).map(({ Key, Value = '' }) => [Key, Value]));
  const wanted = tagsIn(props[property]).map(({ Key, Value = '' }) => ({ Key, Value }));
  const gone = [...before.keys()].filter((key) => !isOwnTag(key) && !wanted.some(({ Key }) => Key === key));
  const set = wanted.filter(({ Key, Value }) => before.get(Key) !== Value);
  if (gone.length > 0) await provider.tags.remove(on, gone);
  if (set.length > 0) await provider.tags.add(on, set);
}

/** What a write has come to. `left` is still there and is none of AWS's defaults, so no baseline takes it in. */
export function concluded(visit: Visit, reading: Reading, depth: Depth, left: readonly FieldPath[] = []): Written {
  const { kind, aws, id, written, props, kept: before } = visit;
  const { secrets } = aws.context;
  if (kind.type.startsWith('AWS::IAM::')) noteIamWrite(aws);
  const applied = withoutSecrets(kind, written, secrets);
  visit.kept = { ...visit.kept, applied, anchors: anchorsOf(kind, props, secrets), id: undefined, progress: undefined };
  const unread = picked(
    before.baseline ?? {},
    (name) => !(name in reading.whole) && depth.properties !== 'all' && !depth.properties.includes(name),
  );
  const extras = left.reduce<Value | undefined>(
    (rest, path) => withValueAt(rest, path, valueAt(before.baseline, path)),
    { ...unread, ...viewerOf(visit).extras(reading.properties) },
  );
  visit.kept = { ...visit.kept, baseline: withoutSecrets(kind, extras as PlainMap, secrets) };
  const kept = {
    ...visit.kept,
    resolved: digestsOf(applied, props),
    fingerprint: versionOf(visit, reading),
    writtenAt: aws.context.now().toISOString(),
  };
  const value = viewerOf(visit).view(reading.properties);
  return { id, value, outputs: reading.attributes, data: stored(kept), parts: partsOf(kind, id, props) };
}
