import { Bytes } from '../../../model/bytes.ts';
import { hasSecret, isList, member, type OutputLookup, type Plain, resolve, reveal } from '../../../model/value.ts';
import { type Attempt, allOf, anyOf, type Candidates, candidatesOf } from '../../../support/candidates.ts';
import { retemplate, type TemplatePart } from '../../../support/retemplate.ts';
import type { Config } from '../config.ts';
import type { Entry } from '../entry.ts';
import { RESOURCE } from '../shapes.ts';
import { type Names, type Piece, piecesOf } from '../templates/render.ts';

type Known = Piece & TemplatePart;

/** A template that gives a live text, once the changes to what it reads are made. */
interface Fitted {
  readonly template: string;
  readonly changes: readonly Candidates[];
}

/** Finds the edits that make a place stand for a live value. Templates stay, and what they read is edited. */
export class Rewriter {
  readonly #config: Config;
  readonly #outputs: OutputLookup;

  constructor(config: Config, outputs: OutputLookup) {
    this.#config = config;
    this.#outputs = outputs;
  }

  /** Undefined removes the key. */
  async change(place: Entry, names: Names, live: Plain | undefined): Promise<Candidates> {
    if (live === undefined) return place.file.write(place.path, undefined);
    if (isList(live))
      return this.#changeList(
        place,
        names,
        live.map((item) => textOf(place, item)),
      );
    const { template, changes } = await this.#fit(place, names, textOf(place, live));
    return combine(place, template === place.text ? changes : [write(place, template), ...changes]);
  }

  /** Items that are still there keep their spelling and their order. The rest are paired by name, or else in turn. */
  async #changeList(place: Entry, names: Names, live: readonly string[]): Promise<Candidates> {
    const arrivals = new Set(live);
    const items: { entry: Entry; text: string }[] = [];
    for (const entry of place.items) {
      items.push({ entry, text: (await this.#piecesOf(entry, names)).map(({ text }) => text).join('') });
    }
    const gone = new Set(items.filter(({ text }) => !arrivals.delete(text)));
    const isOneForOne = gone.size === 1 && arrivals.size === 1 && place.name !== 'environment';

    const written: Plain[] = [];
    const changes: Candidates[] = [];
    for (const item of items) {
      const name = /^[^=\s]+=/.exec(item.text)?.[0];
      const isSuccessor = (text: string): boolean => isOneForOne || (name !== undefined && text.startsWith(name));
      const successor = gone.has(item) ? [...arrivals].find(isSuccessor) : undefined;
      if (!gone.has(item)) written.push(item.entry.written ?? null);
      if (successor === undefined) continue;
      arrivals.delete(successor);
      const fitted = await this.#fit(item.entry, names, successor);
      written.push(fitted.template);
      changes.push(...fitted.changes);
    }
    written.push(...[...arrivals].map((text) => literal(place, text)));
    return combine(place, [place.file.write(place.path, written), ...changes]);
  }

  async #fit(place: Entry, names: Names, live: string): Promise<Fitted> {
    const pieces = await this.#piecesOf(place, names);
    const fitted = retemplate(pieces, live, (text, isBefore) => literal(place, text, isBefore));
    if ('refusal' in fitted) return place.fail(fitted.refusal, 'Edit the template by hand.');
    const changes: Candidates[] = [];
    for (const { part, text } of fitted.changed) changes.push(await this.#follow(place, part, text));
    return { template: fitted.template, changes };
  }

  async #piecesOf(place: Entry, names: Names): Promise<Known[]> {
    return (await piecesOf(place, names)).map((piece) => {
      const text = reveal(resolve(piece.value, this.#outputs));
      if (typeof text === 'string') return { ...piece, text, isExpression: piece.inner !== undefined };
      return place.fail('the value of a template here is not known', 'Provide what it reads, and capture again.');
    });
  }

  #follow(place: Entry, { value, home, inner = '' }: Known, live: string): Promise<Candidates> {
    if (hasSecret(value)) {
      place.fail('the value comes from a secret', 'Change the secret where it is kept, or apply to undo the change.');
    }
    if (home !== undefined) {
      return 'param' in home ? this.#changeParam(place, home.param, live) : this.change(home.input, home.names, live);
    }
    // A call is not named, as it could spell out a value.
    const source = /^[\w.-]+$/.test(inner) ? `{{${inner}}}` : 'a function';
    return place.fail(`the value comes from ${source}, which capture does not edit`, 'Edit it by hand.');
  }

  /** A param is not a template, so it may hold any text. */
  async #changeParam(place: Entry, name: string, live: string): Promise<Candidates> {
    const { request, params, environment } = this.#config;
    const { parent } = request;
    const given = member(request.params, name);
    if (given !== undefined && parent === undefined) {
      const hint = 'Pass the live value instead, or capture without that --param.';
      place.fail(`param "${name}" is given by --param, so no file holds its value`, hint);
    }
    const [common, own] = [params.get(name), environment?.at('params').at(name)];
    const inParent: Attempt[] = parent
      ? [async () => candidatesOf(await parent.proposeParam([name], spelled(given ?? common?.written, live)))]
      : [];
    if (given !== undefined) return anyOf(inParent);
    const places = own?.written === undefined ? [common, own] : [own];
    const here = places.flatMap((entry) => (entry ? [() => write(entry, live, entry.written ?? common?.written)] : []));
    return anyOf([...here, ...inParent]);
  }
}

function combine(place: Entry, changes: readonly Candidates[]): Candidates {
  const candidates = allOf(changes);
  if (candidates.length > 0) return candidates;
  return place.fail('one value is used several times here, and its uses now differ', 'Edit it by hand.');
}

function textOf(place: Entry, live: Plain): string {
  if (live instanceof Bytes) {
    place.fail('the live content is binary, or too large to be written here', 'Put it in a file, as "source".');
  }
  return typeof live === 'object' ? place.fail('the live value is not text', 'Edit it by hand.') : String(live);
}

function literal(place: Entry, text: string, isBeforeBraces = false): string {
  if (!text.includes('{{') && !(isBeforeBraces && text.endsWith('{'))) return text;
  const hint = 'Put the text in a file, and give that as "source".';
  return place.fail('the live text holds "{{", for which forjar has no escape', hint);
}

/** `like` is a value of the kind that belongs there. */
function write(place: Entry, text: string, like: Plain | undefined = place.written ?? exampleFor(place)): Candidates {
  return place.file.write(place.path, spelled(like, text));
}

/** forjar refuses text where it expects a number or a truth value, and the other way round. */
function exampleFor({ path, name }: Entry): Plain | undefined {
  if (path.at(-2) === 'inputs') return 0;
  const kind = member(RESOURCE.keys, name);
  if (kind === 'number') return 0;
  return kind === 'flag' ? true : undefined;
}

function spelled(like: unknown, text: string): Plain {
  if (typeof like === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  return typeof like === 'number' && /^-?\d/.test(text) && String(Number(text)) === text ? Number(text) : text;
}
