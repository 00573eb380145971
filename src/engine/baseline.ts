import { UserError } from '../model/diagnostic.ts';
import type { Declaration, Legacy } from '../model/format.ts';
import { hasUnknown, type Plain } from '../model/value.ts';
import type { FieldRecord, ResourceRecord } from '../state/entries.ts';
import { cached } from '../support/collections.ts';
import { toStored } from '../state/stored.ts';
import { comparableAt } from './fields.ts';
import { declaredNames, nameKey } from './matching.ts';
import type { Planning } from './planning.ts';
import { sealKept } from './records.ts';
import { isSecretField, type Resolved, resolveSpec } from './resolve.ts';
import type { Resource } from './stack.ts';

/** The record that an apply of the baseline would have left. It is never stored. */
export function baselineRecord(
  planning: Planning,
  now: Resource,
  identity: string | undefined,
): ResourceRecord | undefined {
  const { address, type } = now.declaration;
  const { deployed } = planning.options;
  const baseline = deployed?.has(address.text) ? deployed.get(address.text) : planning.options.baseline;
  if (baseline === undefined) return undefined;
  const named = identity && declaredNames(baseline).get(nameKey(address.target, identity));
  const then = baseline.resources.get(named ?? address.text);
  const resolved = then?.declaration.type === type ? resolveThen(planning, then) : undefined;
  if (then === undefined || resolved === undefined || resolved.identity !== identity) return undefined;

  return standIn(planning, now, then, resolved);
}

const takenOver = new WeakMap<Planning, Set<string>>();

/** What another tool deploys has no record here. Once any of it has one, what that tool has not made is trueup's to make. */
export function legacyOf(planning: Planning, { legacy }: Declaration): Legacy | undefined {
  if (legacy === undefined || legacy.object) return legacy;
  const managers = cached(takenOver, planning, () => {
    const recorded = planning.stack.source.declarations.filter(
      ({ address }) => planning.matching.at(address.text).length > 0,
    );
    return new Set(recorded.flatMap((declaration) => declaration.legacy?.manager ?? []));
  });
  return managers.has(legacy.manager) ? undefined : legacy;
}

/** The record that the other tool would have left, and the spec that it applied. */
export function legacyRecord(
  planning: Planning,
  now: Resource,
  { object }: Legacy,
): { record: ResourceRecord; resolved: Resolved } | undefined {
  if (object === undefined) return undefined;
  const { id, spec, data, outputs, parts } = object;
  const then = { ...now, declaration: { ...now.declaration, spec }, isDeferred: true };
  // What trueup would refuse to apply is no reason to take the object for missing.
  const resolved = resolveThen(planning, then) ?? resolveThen(planning, now) ?? now.resolved;
  const kept = sealKept({ data, outputs }, undefined, planning.keys.cipher);
  return { record: { ...standIn(planning, now, then, resolved), id, kept, parts }, resolved };
}

function standIn(planning: Planning, now: Resource, then: Resource, resolved: Resolved): ResourceRecord {
  const { address, type } = now.declaration;
  const identity = typeof resolved.identity === 'string' ? resolved.identity : undefined;
  const fields: Record<string, FieldRecord> = {};
  for (const field of then.declaration.absent ? [] : then.kind.fields.leavesOf(resolved.spec)) {
    const value = comparableAt(resolved.spec, field);
    if (hasUnknown(value)) continue;
    fields[field.key] = {
      declared: toStored(field.key, value as Plain, isSecretField(field, resolved), planning.keys.cipher),
    };
  }
  const standing = then.declaration.absent ? 'absent' : 'adopted';
  return {
    key: `baseline:${address.text}`,
    address: address.text,
    type,
    target: address.target,
    identity,
    standing,
    fields,
  };
}

function resolveThen(
  { stack, lookup }: Planning,
  { declaration, kind, resolved, isDeferred }: Resource,
): Resolved | undefined {
  try {
    return isDeferred ? resolveSpec(declaration, kind, stack.root, lookup) : resolved;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
