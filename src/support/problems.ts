import { type Diagnostic, isError, UserError } from '../model/diagnostic.ts';

/** Gives up on a part whose cause is already reported. */
export function abandon(): never {
  throw new UserError([]);
}

export function placeOf({ origin }: Pick<Diagnostic, 'origin'>): string {
  return `${origin?.file}:${origin?.line}:${origin?.column}`;
}

/** The diagnostics of a load, each once. */
export class Problems {
  readonly #byText = new Map<string, Diagnostic>();
  readonly #outer: Problems | undefined;
  #hasErrors = false;

  constructor(outer?: Problems) {
    this.#outer = outer;
  }

  /** Here, or in a file that includes this one. */
  get hasErrors(): boolean {
    return this.#hasErrors || this.#outer?.hasErrors === true;
  }

  get all(): Diagnostic[] {
    return [...this.#byText.values()];
  }

  add(diagnostics: Iterable<Diagnostic>): void {
    for (const diagnostic of diagnostics) {
      this.#byText.set(`${placeOf(diagnostic)} ${diagnostic.message}`, diagnostic);
      this.#hasErrors ||= isError(diagnostic);
    }
  }

  /** Reports the `UserError` that `work` throws, and then gives undefined. */
  async attempt<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.add(diagnosticsOf(error));
      return undefined;
    }
  }
}

/** Any other error is a bug, and goes on its way. */
export function diagnosticsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof UserError) return error.diagnostics;
  throw error;
}

/** Does each piece of work in turn, and throws the problems of all of them together. */
export async function together<const T extends readonly unknown[]>(
  work: { readonly [K in keyof T]: () => T[K] | Promise<T[K]> },
): Promise<T> {
  const results: unknown[] = [];
  const failures: (readonly Diagnostic[])[] = [];
  for (const piece of work) {
    try {
      results.push(await piece());
    } catch (error) {
      failures.push(diagnosticsOf(error));
    }
  }
  if (failures.length > 0) throw new UserError(failures.flat());
  return results as unknown as T;
}
