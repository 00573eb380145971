import type { Catalog } from '../engine/catalog.ts';
import { type Diagnostic, problem, UserError } from '../model/diagnostic.ts';
import type { Declaration, Registry, Source } from '../model/format.ts';
import type { Finding } from '../model/rule.ts';
import type { OutputLookup, ValueMap } from '../model/value.ts';
import { cached } from '../support/collections.ts';
import { Conditions } from '../support/expressions/condition.ts';
import { celCheck } from './cel-check.ts';
import type { Check, Subject, Verdict } from './check.ts';
import { checkTypes, scopeTest } from './scope.ts';

/** The rules of one source, compiled. */
export class Rulebook {
  readonly #checks: readonly { readonly check: Check; readonly covers: (declaration: Declaration) => boolean }[];

  constructor(checks: readonly Check[]) {
    this.#checks = checks.map((check) => ({ check, covers: scopeTest(check.scope) }));
  }

  /** Throws a `UserError` with the faults of all rules. */
  static async of({ rules = [], declarations }: Source, catalog: Catalog, registry: Registry): Promise<Rulebook> {
    const conditions = new Conditions();
    const declared = [...new Set(declarations.map(({ type }) => type))];
    const checks: Check[] = [];
    const faults: Diagnostic[] = [];
    for (const rule of rules) {
      try {
        await checkTypes(rule.scope, declared, catalog, registry);
        checks.push(celCheck(rule, conditions));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        for (const { message, hint } of error.diagnostics) faults.push(faultOf(rule, message, hint));
      }
    }
    if (faults.length > 0) throw new UserError(faults);
    return new Rulebook(checks);
  }

  /** One finding for each rule, declaration and place. Throws a `UserError` for rules that turn out not to be valid. */
  findings(subjects: readonly Subject[]): Finding[] {
    const findings: Finding[] = [];
    const faults = new Map<Check, Diagnostic>();
    for (const { check, covers } of this.#checks) {
      const shared = new Map<string, string[]>();
      for (const subject of subjects) {
        const verdict = covers(subject.declaration) ? check.judge(subject) : undefined;
        if (verdict === undefined) continue;
        const { outcome, reason, hint = check.hint, path } = verdict;
        if (outcome === 'invalid') {
          cached(faults, check, () => faultOf(check, reason, hint));
          continue;
        }
        const { address, site } = subject.declaration;
        const origin = site.locate(path);
        const key = [address.declaration, outcome, reason, origin.file, origin.line].join('\0');
        cached(shared, key, () => {
          const { id: rule, severity, message } = check;
          const addresses: string[] = [];
          findings.push({
            rule,
            severity,
            outcome,
            message,
            reason,
            hint,
            address: address.declaration,
            addresses,
            origin,
          });
          return addresses;
        }).push(address.text);
      }
    }
    if (faults.size > 0) throw new UserError([...faults.values()]);
    return findings;
  }

  /**
   * Why a resource must not be written with this prepared spec: an error rule that it is not shown to keep to. Pure.
   * While `isFinal` is false, a rule that needs a value that is still unknown is no objection.
   */
  objection(declaration: Declaration, spec: ValueMap, outputs: OutputLookup, isFinal: boolean): string | undefined {
    for (const { check, covers } of this.#checks) {
      if (check.severity !== 'error' || !covers(declaration)) continue;
      const verdict = check.judge({ declaration, spec, outputs });
      if (verdict !== undefined && (isFinal || verdict.outcome !== 'undecided')) return objectionText(check, verdict);
    }
    return undefined;
  }
}

function faultOf(rule: Pick<Check, 'id' | 'locate'>, message: string | undefined, hint?: string): Diagnostic {
  return problem(`rule ${rule.id}: ${message}`, hint, rule.locate());
}

function objectionText({ id, message }: Check, { outcome, reason = 'a value is not known' }: Verdict): string {
  return outcome === 'broken' ? `it breaks rule ${id}: ${message}` : `rule ${id} cannot be evaluated: ${reason}`;
}
