import { distance } from 'fastest-levenshtein';

/** A place in a source file. Lines and columns count from 1. */
export interface Origin {
  /** Absolute. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  /** What is wrong: starts in lower case, no full stop. */
  readonly message: string;
  /** What to do about it: whole sentences. */
  readonly hint?: string | undefined;
  readonly origin?: Origin | undefined;
}

export function problem(message: string, hint?: string, origin?: Origin): Diagnostic {
  return { severity: 'error', message, hint, origin };
}

export function warning(message: string, hint?: string, origin?: Origin): Diagnostic {
  return { severity: 'warning', message, hint, origin };
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

/** A failure that the user can mend. It is printed as its diagnostics. */
export class UserError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.find(isError)?.message);
    this.diagnostics = diagnostics;
  }
}

export function fail(message: string, hint?: string, origin?: Origin): never {
  throw new UserError([problem(message, hint, origin)]);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** `Did you mean "x"?` when one of `known` is a slip of the keyboard away from `typed`. */
export function didYouMean(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const apart = distance(typed.toLowerCase(), candidate.toLowerCase());
    if (apart < least && apart < Math.max(typed.length, candidate.length)) [best, least] = [candidate, apart];
  }
  return best === undefined ? undefined : `Did you mean "${best}"?`;
}
