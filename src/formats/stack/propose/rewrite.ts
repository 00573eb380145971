import { fail, type Origin } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import {
  equal,
  hasSecret,
  hasUnknown,
  isList,
  isMap,
  member,
  type Plain,
  type PlainMap,
} from '../../../model/value.ts';
import type { Locate } from '../../../support/expressions/evaluator.ts';
import { hasExpression, wholeExpression } from '../../../support/expressions/scan.ts';
import { escapeTemplate, type Retemplated, retemplate, type TemplatePart } from '../../../support/retemplate.ts';
import { holdsExpression } from '../written.ts';
import { evaluateAt, literal, present, type Scope } from './scope.ts';

/** An expression that has to give another value. */
export interface Demand {
  readonly expression: string;
  readonly value: Plain;
  readonly locate: () => Origin;
}

interface Piece extends TemplatePart {
  readonly expression: string;
  readonly isSecret: boolean;
  readonly locate: () => Origin;
}

export function refuseSecret(origin: Origin): never {
  return fail(
    'the value comes from a secret',
    'Change the secret where it is kept, or apply to undo the change.',
    origin,
  );
}

function refuseUnknown(origin: Origin): never {
  const hint = 'Apply what it rests on, or provide its secret. Then capture again.';
  return fail('the value of an expression here is not known yet', hint, origin);
}

/**
 * Works out what to write in place of a value so that it stands for a live one. Expressions that still hold are kept.
 * Of the others, `keep` leaves each in place and makes a demand of it; `replace` writes the live value instead.
 */
export class Rewriter {
  readonly demands: Demand[] = [];
  readonly #scope: Scope;
  readonly #mode: 'keep' | 'replace';

  constructor(scope: Scope, mode: 'keep' | 'replace') {
    this.#scope = scope;
    this.#mode = mode;
  }

  async value(place: FieldPath, written: Plain | undefined, live: Plain): Promise<Plain> {
    // A list or a param is copied whole when one part of it changes, and the other parts may not be known.
    if (hasUnknown(live)) refuseUnknown(this.#scope.module.file.locate(place));
    if (written === undefined || !holdsExpression(written)) return literal(live);
    if (isMap(written) && isMap(live)) return this.#map(place, written, live);
    if (isList(written) && isList(live)) return this.#list(place, written, live);

    const { module } = this.#scope;
    const locate = (): Origin => module.file.locate(place);
    const expression = typeof written === 'string' ? wholeExpression(module.stack.evaluator.parts(written)) : undefined;
    if (typeof written === 'string' && expression === undefined && typeof live === 'string') {
      return this.text(written, live, locate);
    }
    const current = await evaluateAt(this.#scope, place, written);
    if (equal(present(this.#scope, current), live)) return written;
    if (hasSecret(current)) refuseSecret(locate());
    if (this.#mode === 'replace') return literal(live);
    if (expression === undefined) {
      fail('the live value is of another kind, so the expressions here would be lost', 'Edit it by hand.', locate());
    }
    this.demands.push({ expression, value: live, locate });
    return written;
  }

  async text(template: string, live: string, locate: Locate): Promise<string> {
    if (!hasExpression(template)) return escapeTemplate(live);
    const pieces = await this.#piecesOf(template, locate);
    const { template: rewritten, changed } = fit(pieces, live, locate);
    for (const { part } of changed) if (part.isSecret) refuseSecret(part.locate());
    if (this.#mode === 'keep') {
      for (const { part, text } of changed) {
        this.demands.push({ expression: part.expression, value: text, locate: part.locate });
      }
      return rewritten;
    }
    const spelledOut = pieces.map((piece) => {
      const text = changed.find(({ part }) => part === piece)?.text;
      return text === undefined ? piece : { ...piece, isExpression: false, source: escapeTemplate(text), text };
    });
    return changed.length === 0 ? rewritten : fit(spelledOut, live, locate).template;
  }

  async #piecesOf(template: string, locateAt: Locate): Promise<Piece[]> {
    const { module, subject } = this.#scope;
    const { evaluator } = module.stack;
    const pieces: Piece[] = [];
    for (const part of evaluator.parts(template)) {
      const locate = (): Origin => locateAt(part.offset);
      const value = await evaluator.piece(part, module.names(subject), locate);
      const text = present(this.#scope, value);
      if (typeof text !== 'string') refuseUnknown(locate());
      const isExpression = part.kind === 'expression';
      const expression = isExpression ? part.expression : '';
      pieces.push({ source: part.source, text, isExpression, expression, isSecret: hasSecret(value), locate });
    }
    return pieces;
  }

  async #map(place: FieldPath, written: PlainMap, live: PlainMap): Promise<PlainMap> {
    const entries: [string, Plain][] = [];
    for (const [key, part] of Object.entries(live)) {
      entries.push([key, await this.value([...place, key], member(written, key), part)]);
    }
    return Object.fromEntries(entries);
  }

  /** Items that are still there keep their spelling wherever they stand. The rest are paired in order. */
  async #list(place: FieldPath, written: readonly Plain[], live: readonly Plain[]): Promise<Plain[]> {
    const current = present(this.#scope, await evaluateAt(this.#scope, place, written));
    const unpaired = new Set(written.keys());
    const take = (item: Plain, at: number): number | undefined =>
      [at, ...unpaired].find((index) => isList(current) && equal(current[index], item) && unpaired.delete(index));
    const kept = live.map(take);
    const leftOver = [...unpaired];
    const arrivals = kept.filter((index) => index === undefined).length;
    const isPaired = arrivals === leftOver.length;
    const doubtful = leftOver.find((index) => holdsExpression(written[index]));
    if (!isPaired && arrivals > 0 && doubtful !== undefined) {
      const message = 'it is not clear which item of the live list stands for this expression';
      this.#scope.module.fail([...place, doubtful], message, 'Edit the list by hand.');
    }

    const items: Plain[] = [];
    for (const [position, item] of live.entries()) {
      const index = kept[position] ?? (isPaired ? leftOver.shift() : undefined);
      items.push(index === undefined ? literal(item) : await this.value([...place, index], written[index], item));
    }
    return items;
  }
}

function fit(
  pieces: readonly Piece[],
  live: string,
  locate: Locate,
): Extract<Retemplated<Piece>, { template: string }> {
  const fitted = retemplate(pieces, live);
  return 'refusal' in fitted ? fail(fitted.refusal, 'Edit the template by hand.', locate(0)) : fitted;
}
