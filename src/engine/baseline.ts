import { UserError } from '../model/diagnostic.ts';
import { hasUnknown, type Plain } from '../model/value.ts';
import type { FieldRecord, ResourceRecord } from '../state/entries.ts';
import { toStored } from '../state/stored.ts';
import { comparableAt } from './fields.ts';
import { declaredNames, nameKey } from './matching.ts';
import type { Planning } from './planning.ts';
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
