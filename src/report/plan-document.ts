import { type Comparison, isDrifted, type Keys } from '../engine/compare.ts';
import { withoutSpelledKeys } from '../engine/field-names.ts';
import { type Action, type Change, isUnobserved, isWrite, overwrites, type Plan, stepsOf } from '../engine/plan.ts';
import {
  type ChangeDocument,
  type FieldDocument,
  FORMAT_VERSION,
  type NestedDocument,
  type PlanDocument,
} from '../model/documents.ts';
import type { Hook } from '../model/procedure.ts';
import type { NestedChange } from '../model/resource-type.ts';
import { MASK } from '../model/secrets.ts';
import type { Value } from '../model/value.ts';
import { ACTIONS } from '../model/verdict.ts';
import { isDigest, keptValue, matchesStored } from '../state/stored.ts';
import { NOT_KEPT, type Shown, show, showText } from './shown.ts';

export { FORMAT_VERSION };
export type { ChangeDocument, FieldDocument, NestedDocument, PlanDocument };

export function planDocument(plan: Plan, environment: string | undefined, keys: Keys): PlanDocument {
  const changes = plan.changes.map((change) => changeDocument(change, keys));
  const batches = plan.batches.length > 1 ? plan.batches : undefined;
  return { ...documentOf(plan, environment, changes), batches, hooks: runHooksOf(plan) };
}

function runHooksOf({ stack, options, changes }: Plan): string[] | undefined {
  const hooks = options.destroy ? [] : (stack.source.procedure?.hooks ?? []);
  const writes = hooks.length > 0 && changes.some(({ action }) => isWrite(action));
  return namesOf(hooks.filter(({ when }) => when === 'always' || (writes && when !== 'drift')));
}

function namesOf(hooks: readonly (Hook | undefined)[]): string[] | undefined {
  const names = new Set(hooks.flatMap((hook) => hook?.name ?? []));
  return names.size > 0 ? [...names] : undefined;
}

/** What has changed live, and what could not be read. */
export function driftDocument(plan: Plan, environment: string | undefined, keys: Keys): PlanDocument {
  const changes = plan.changes
    .flatMap(stepsOf)
    .filter(
      (change, index, all) =>
        (change.drift || isUnobserved(change)) && change.situation !== (all[index - 1]?.situation ?? null),
    )
    .map((change) => changeDocument({ ...change, fields: change.fields.filter(isDrifted) }, keys));
  return documentOf(plan, environment, changes);
}

function documentOf(
  { stack, options }: Plan,
  environment: string | undefined,
  changes: readonly ChangeDocument[],
): PlanDocument {
  const offline = options.offline ?? false;
  return {
    formatVersion: FORMAT_VERSION,
    stack: stack.source.name,
    environment: environment ?? null,
    offline,
    summary: summaryOf(changes),
    changes,
  };
}

export function summaryOf(changes: readonly { readonly action: Action }[]): Record<Action, number> {
  const summary = Object.fromEntries(ACTIONS.map((action) => [action, 0])) as Record<Action, number>;
  for (const { action } of changes) summary[action]++;
  return summary;
}

export function changeDocument(change: Change, keys: Keys): ChangeDocument {
  const { address, type, target, identity, action, reason, situation, origin, resource } = change;
  const drift = change.drift ?? change.replaces?.drift;
  const live = drift && situation?.live.status === 'present' ? situation.live : undefined;
  const fields = stepsOf(change).flatMap((step) => fieldDocuments(step, keys));
  const lastEdit = live?.authorOf ? latestEdit(fields) : live;
  return {
    address,
    type,
    target,
    identity,
    within: situation && 'within' in situation.live ? situation.live.within : undefined,
    action,
    reason,
    detail: reason === 'agreed' ? change.detail : showText(change.detail, keys.secrets),
    fields,
    drift,
    conditional: change.conditional || undefined,
    irreversible: isIrreversible(change) || undefined,
    unobserved: isUnobserved(change) || undefined,
    nested: situation?.preview?.changes.map((inner) => nestedDocument(inner, keys)),
    hooks: isWrite(action) ? namesOf([resource?.declaration.before, resource?.declaration.after]) : undefined,
    changedAt: lastEdit?.changedAt,
    changedBy: lastEdit?.changedBy,
    origin,
  };
}

function nestedDocument({ address, action, note, fields }: NestedChange, { secrets }: Keys): NestedDocument {
  const shown = fields?.map(({ path, before, after }) => ({
    path: showText(path, secrets),
    before: show(before, path, secrets),
    after: show(after, path, secrets),
  }));
  return { address: showText(address, secrets), action, note, fields: shown };
}

function latestEdit(fields: readonly FieldDocument[]): FieldDocument | undefined {
  const signed = fields.filter(({ changedBy }) => changedBy !== undefined);
  return signed.toSorted((a, b) => (a.changedAt ?? '').localeCompare(b.changedAt ?? '')).at(-1);
}

/** History keeps what is overwritten, but no secret. */
function isIrreversible(change: Change): boolean {
  const destroys = ({ action }: { readonly action: Action }): boolean => action === 'delete' || action === 'replace';
  if (!isWrite(change.action)) return false;
  const nested = change.situation?.preview?.changes ?? [];
  return (
    change.action === 'run' ||
    destroys(change) ||
    nested.some(destroys) ||
    change.writes.some(({ isBlind }) => isBlind) ||
    overwrites(change).some(({ secret }) => secret)
  );
}

function fieldDocuments({ fields, writes, drift, situation }: Change, keys: Keys): FieldDocument[] {
  const differing = fields.filter(({ side }) => side !== undefined);
  if (differing.length === 0) return [];
  const written = new Set(writes);
  const authorOf = situation?.live.status === 'present' ? situation.live.authorOf : undefined;
  return withoutSpelledKeys(differing).flatMap((comparison) => {
    const { field, side, declared, live, secret } = comparison;
    if (side === undefined || (field.traits.implied && (live === undefined || drift === 'deleted'))) return [];
    const shown = (value: Value | undefined): Shown =>
      secret && value !== undefined ? MASK : show(value, field.key, keys.secrets);
    const values = { declared: shown(declared), recorded: shown(recordedValue(comparison, keys)), live: shown(live) };
    const author = side === 'source' ? undefined : authorOf?.(field.path);
    const edit = { changedAt: author?.at, changedBy: author?.name };
    const marks = { secret: secret || undefined, unread: comparison.isBlind || undefined };
    return [{ path: field.key, side, ...values, written: written.has(comparison), ...marks, ...edit }];
  });
}

/** Where the record has only a digest, the side that has not moved tells what it stands for. */
function recordedValue({ recorded, declared, live }: Comparison, { cipher }: Keys): Value | undefined {
  if (recorded === undefined || !isDigest(recorded.declared)) return recorded && keptValue(recorded.declared);
  return [declared, live].find((value) => matchesStored(value, recorded.declared, cipher)) ?? NOT_KEPT;
}
