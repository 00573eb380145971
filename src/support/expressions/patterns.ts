import { createContext, Script } from 'node:vm';
import { cached } from '../collections.ts';

const TIME_LIMIT_MS = 2000;
/** A match that cannot take more steps than this is not worth a watchdog, which is a thread. */
const FEW_STEPS = 1e7;
const REPEATED_GROUP_OR_BACKREFERENCE = /\)[*+{]|\\[1-9k]/;

/** Its message quotes neither the pattern nor the text, as either may be secret. */
export class PatternError extends Error {}

interface Pattern {
  readonly expression: RegExp;
  /** The most places at which a match can go back and try again. */
  readonly choices: number;
  /** It is not tried again, so that a thousand resources do not each wait for the limit. */
  isTooSlow: boolean;
}

/** Matches users' regular expressions, which may backtrack without end. */
export class Patterns {
  readonly #patterns = new Map<string, Pattern>();
  readonly #script = new Script('match()');
  #sandbox: { match?: () => boolean } | undefined;

  /** Throws a `PatternError` unless it is valid. */
  compile(source: string): Pattern {
    return cached(this.#patterns, source, () => patternOf(source));
  }

  /** Throws a `PatternError`. */
  test(source: string, text: string): boolean {
    const pattern = this.compile(source);
    if ((text.length + 2) ** (pattern.choices + 1) <= FEW_STEPS) return pattern.expression.test(text);
    if (!pattern.isTooSlow) {
      try {
        return this.#watch(() => pattern.expression.test(text));
      } catch (error) {
        // What a sandbox throws is no instance of this realm's `Error`.
        if ((error as { code?: string }).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
        pattern.isTooSlow = true;
      }
    }
    throw new PatternError(`a pattern takes more than ${TIME_LIMIT_MS / 1000} seconds to match`);
  }

  #watch(match: () => boolean): boolean {
    this.#sandbox ??= createContext();
    this.#sandbox.match = match;
    return this.#script.runInContext(this.#sandbox, { timeout: TIME_LIMIT_MS }) === true;
  }
}

function patternOf(source: string): Pattern {
  const choices = REPEATED_GROUP_OR_BACKREFERENCE.test(source) ? Infinity : source.replace(/[^*+?{|]/g, '').length;
  try {
    return { expression: new RegExp(source), choices, isTooSlow: false };
  } catch {
    throw new PatternError('a pattern is not a valid regular expression');
  }
}
