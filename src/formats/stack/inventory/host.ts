import type { Diagnostic, Origin } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import type { PlainMap } from '../../../model/value.ts';

/** A host target as an inventory gives it. */
export interface InventoryHost {
  /** Labels included. Relative paths start at the stack file's folder. */
  readonly settings: PlainMap;
  /** With any of these, the settings are not the whole truth about how to reach the host. */
  readonly refusals: readonly Refusal[];
  /** The variables that did not become labels, by name. */
  readonly withheld: ReadonlyMap<string, Shortfall>;
  /** What is passed over on the safe side. */
  readonly warnings: readonly Diagnostic[];
  locate(path: FieldPath): Origin;
}

/** Something in an inventory that cannot be honoured. It never quotes a value. */
export interface Shortfall {
  readonly message: string;
  readonly hint: string;
  readonly locate: () => Origin;
}

export interface Refusal extends Shortfall {
  /** The setting that makes up for it, if the host is given that by other means. */
  readonly setting: string;
}

/** By name, in the order of their first mention. */
export type Inventory = ReadonlyMap<string, InventoryHost>;
