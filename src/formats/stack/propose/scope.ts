import type { FieldPath } from '../../../model/field-path.ts';
import { mapLeaves, type OutputLookup, type Plain, resolve, reveal, type Value } from '../../../model/value.ts';
import { escapeTemplate } from '../../../support/retemplate.ts';
import type { Module, Subject } from '../module.ts';
import type { Instance } from '../instances.ts';
import type { Resource } from '../resources.ts';
import type { Spec } from '../spec.ts';

/** What it takes to read the expressions at some place in a file. */
export interface Scope {
  readonly module: Module;
  readonly outputs: OutputLookup;
  readonly subject?: Subject;
  /** What `subject` is an instance of. */
  readonly resource?: Pick<Resource, 'path'>;
}

export interface InstanceScope extends Scope {
  readonly subject: Instance;
  readonly resource: Resource;
  readonly spec: Spec;
}

/** The scope of params and of `forEach`, where `each` and `target` have no value. */
export function fileScope({ module, outputs }: Scope): Scope {
  return { module, outputs };
}

/** What a value comes to now, revealed. Parts may be unknown. */
export function present(scope: Scope, value: Value): Value {
  return reveal(resolve(value, scope.outputs));
}

export function evaluateAt({ module, subject }: Scope, place: FieldPath, written: Plain): Promise<Value> {
  return module.evaluate(place, written, subject);
}

/** How to write a value so that none of it is read as an expression. */
export function literal(value: Plain): Plain {
  return mapLeaves(value, (leaf) => (typeof leaf === 'string' ? escapeTemplate(leaf) : leaf)) as Plain;
}

/** Live text in the type of the value that it replaces, so that a port stays a number, and then as it is. */
export function spellings(current: Value | undefined, live: Plain): Plain[] {
  if (typeof live !== 'string') return [live];
  if (typeof current === 'boolean' && (live === 'true' || live === 'false')) return [live === 'true', live];
  const number = Number(live);
  return typeof current === 'number' && Number.isFinite(number) && String(number) === live ? [number, live] : [live];
}
