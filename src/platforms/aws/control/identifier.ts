import type { ValueMap } from '../../../model/value.ts';
import type { Schema } from '../schemas/schema.ts';

function partIn(model: ValueMap, name: string): string | undefined {
  const value = model[name];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** Undefined if the model lacks a part. An identifier is never split, as a part may hold `|` itself. */
export function joined(names: readonly string[], model: ValueMap): string | undefined {
  const parts = names.map((name) => partIn(model, name));
  return parts.length > 0 && !parts.includes(undefined) ? parts.join('|') : undefined;
}

/** What Cloud Control knows an object by. `id` is another route's or tool's, and stands for a part that is missing. */
export function identifierOf({ identifier }: Schema, model: ValueMap, id: string): string {
  const parts = identifier.map((name) => partIn(model, name));
  if (parts.length < 2) return parts[0] ?? id;
  return id.includes('|') && parts.includes(undefined) ? id : parts.map((part) => part ?? id).join('|');
}
