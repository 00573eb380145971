import { Address } from '../model/address.ts';
import { Bytes } from '../model/bytes.ts';
import { UserError } from '../model/diagnostic.ts';
import { DEFAULT_LIFECYCLE } from '../model/lifecycle.ts';
import { notObserved, Unreachable } from '../model/platform.ts';
import type { Toolkit } from '../model/plugin.ts';
import { InvalidSpec, Transient, Unfinished, Untouched } from '../model/resource-type.ts';
import { Deferred, hasUnknown, Secret, UNKNOWN } from '../model/value.ts';

export const TOOLKIT: Toolkit = Object.freeze({
  InvalidSpec,
  Transient,
  Unfinished,
  Unreachable,
  Untouched,
  UserError,
  notObserved,
  Address,
  Bytes,
  Deferred,
  Secret,
  UNKNOWN,
  hasUnknown,
  DEFAULT_LIFECYCLE,
});
