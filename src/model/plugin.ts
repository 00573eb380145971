import type { Address } from './address.ts';
import type { Bytes } from './bytes.ts';
import type { UserError } from './diagnostic.ts';
import type { Format } from './format.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { notObserved, Platform, Unreachable } from './platform.ts';
import type { InvalidSpec, Transient, Unfinished, Untouched } from './resource-type.ts';
import type { Deferred, hasUnknown, Secret, Unknown } from './value.ts';

/** The default export of a plug-in. It is called once a run, and changes nothing. */
export type Plugin = (toolkit: Toolkit) => Contribution | Promise<Contribution>;

export interface Contribution {
  /** The name of each type starts with its platform's and a dot. */
  readonly platforms?: readonly Platform[] | undefined;
  readonly formats?: readonly Format[] | undefined;
}

/**
 * The engine tells errors and values apart by their class. A plug-in is handed the classes of the very trueup that
 * runs it, as one that it imported could be another copy.
 */
export interface Toolkit {
  readonly InvalidSpec: typeof InvalidSpec;
  readonly Transient: typeof Transient;
  readonly Unfinished: typeof Unfinished;
  readonly Unreachable: typeof Unreachable;
  readonly Untouched: typeof Untouched;
  readonly UserError: typeof UserError;
  readonly notObserved: typeof notObserved;

  readonly Address: typeof Address;
  readonly Bytes: typeof Bytes;
  readonly Deferred: typeof Deferred;
  readonly Secret: typeof Secret;
  readonly UNKNOWN: Unknown;
  readonly hasUnknown: typeof hasUnknown;
  readonly DEFAULT_LIFECYCLE: Lifecycle;
}
