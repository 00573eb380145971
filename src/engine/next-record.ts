import { randomUUID } from 'node:crypto';
import type { Plain, PlainMap } from '../model/value.ts';
import type { ProbeRecord, ResourceRecord } from '../state/entries.ts';
import type { Keys } from './compare.ts';
import type { Change } from './plan.ts';
import { fieldRecords, keptOf, lifecycleRecord, sealKept } from './records.ts';

/** What a change has found out or brought about. What is left out stays as `from` has it. */
export interface News {
  /** The record that it carries on. Without one it gets a new key. */
  readonly from: ResourceRecord | undefined;
  readonly key?: string | undefined;
  readonly standing?: ResourceRecord['standing'];
  readonly readBack?: PlainMap | undefined;
  readonly id?: string | undefined;
  readonly data?: Plain | undefined;
  readonly outputs?: PlainMap | undefined;
  readonly parts?: readonly string[] | undefined;
  readonly probe?: ProbeRecord | undefined;
  /** Conflicts that were not written become plain drift. */
  readonly acceptsLive?: boolean | undefined;
}

/** All that a read adds to a record. */
export function sightedIn(
  live: NonNullable<Change['situation']>['live'] | undefined,
): Pick<News, 'id' | 'outputs' | 'data' | 'parts'> {
  return live?.status === 'present' ? { id: live.id, outputs: live.outputs, data: live.data, parts: live.parts } : {};
}

/** The record of a declared resource once its change is made. */
export function nextRecord(change: Change, news: News, keys: Keys): ResourceRecord {
  const { address, type, target, identity, resource, place } = change;
  const { from, standing = from?.standing ?? (change.situation?.isOwn ? 'created' : 'adopted') } = news;
  const kept = keptOf(from, keys.cipher);
  const live = change.situation?.live;
  const { group } = resource?.declaration ?? {};
  // A new object has nothing of what the old one was declared with.
  const fields = from ? change.fields : change.fields.filter(({ isDeclared }) => isDeclared);
  const dependsOn = resource?.dependencies ?? [];
  return {
    key: news.key ?? from?.key ?? randomUUID(),
    address,
    type,
    variant: resource?.kind.variant,
    target,
    pin: place?.pin ?? from?.pin,
    identity,
    within: live?.status === 'present' || live?.status === 'absent' ? live.within : from?.within,
    id: news.id ?? from?.id,
    standing,
    group: group && { name: group.name, scope: group.scope },
    lifecycle: resource && lifecycleRecord(resource.declaration.lifecycle),
    dependsOn: dependsOn.length > 0 ? dependsOn : undefined,
    parts: news.parts ?? from?.parts,
    fields:
      standing === 'absent'
        ? {}
        : fieldRecords({ fields, writes: change.writes }, news.readBack, news.acceptsLive ?? false, keys),
    probe: news.probe ?? from?.probe,
    kept: sealKept(
      { data: news.data ?? kept.data, outputs: unpredictable(change, kept.outputs, news.outputs) },
      from,
      keys.cipher,
    ),
  };
}

/** What follows from the spec needs no keeping, nor what is read each time and used by nothing. */
function unpredictable(
  { situation, resource }: Change,
  before: PlainMap | undefined,
  now: PlainMap | undefined,
): PlainMap | undefined {
  if (before === undefined && now === undefined) return undefined;
  const predicted = (situation?.resolved && situation.kind.type.predict?.(situation.resolved.spec)) ?? {};
  const isNeeded = (name: string): boolean => {
    const { fleeting, onDemand } = situation?.kind.type.outputs[name] ?? {};
    return !Object.hasOwn(predicted, name) && !fleeting && (resource?.isUsed || !onDemand);
  };
  return Object.fromEntries(
    [...Object.entries(before ?? {}), ...Object.entries(now ?? {})].filter(([name]) => isNeeded(name)),
  );
}
