import { sha256 } from '../../model/bytes.ts';
import { type Origin, UserError } from '../../model/diagnostic.ts';
import {
  canonical,
  contains,
  Deferred,
  hasSecret,
  hasUnknown,
  type Plain,
  referencesOf,
  resolve,
  reveal,
  Secret,
  UNKNOWN,
  Unknown,
  type Value,
} from '../../model/value.ts';

export interface Recipe {
  /** Equal for two recipes only if they compute the same. */
  readonly name: string;
  compute(input: Plain, isSecret: boolean): Plain;
  /** For the errors of `compute`, which may come long after loading. */
  locate(): Origin;
}

/** Whether a value hides what it is, so that only `derive` can look inside. */
export function isOpaque(value: Value | undefined): boolean {
  return value instanceof Secret || value instanceof Deferred || value instanceof Unknown;
}

export function hasDeferred(value: Value | undefined): boolean {
  return contains(value, (part) => part instanceof Deferred);
}

/** Applies a pure function. The result is secret, deferred or unknown if a part of the input is. */
export function derive(input: Value, recipe: Recipe): Value {
  const isSecret = hasSecret(input);
  let result: Value;
  if (hasDeferred(input)) {
    // A digest stays short however many deferred values are built on one another.
    const signature = sha256(canonical([recipe.name, input]));
    result = new Deferred([...new Set(referencesOf(input))], signature, (outputs) => {
      const computed = derive(resolve(input, outputs), recipe);
      return isSecret ? reveal(computed) : computed;
    });
  } else if (hasUnknown(input)) {
    result = UNKNOWN;
  } else {
    try {
      result = recipe.compute(reveal(input) as Plain, isSecret);
    } catch (error) {
      throw located(error, () => recipe.locate());
    }
  }
  return isSecret ? new Secret(result) : result;
}

/** Gives an origin to the diagnostics of a `UserError` that have none. */
export function located(error: unknown, locate: () => Origin): unknown {
  if (!(error instanceof UserError)) return error;
  return new UserError(error.diagnostics.map((each) => (each.origin ? each : { ...each, origin: locate() })));
}
