import type { Diagnostic } from '../model/diagnostic.ts';
import type { Finding } from '../model/documents.ts';

/** A call was refused for a reason that its user can mend. All its text is masked. */
export class TrueupError extends Error {
  override readonly name = 'TrueupError';
  readonly diagnostics: readonly Diagnostic[];
  /** The broken rules, if those stopped it. */
  readonly findings: readonly Finding[];

  constructor(diagnostics: readonly Diagnostic[], findings: readonly Finding[] = []) {
    super(diagnostics.find(({ severity }) => severity === 'error')?.message);
    this.diagnostics = diagnostics;
    this.findings = findings;
  }
}
