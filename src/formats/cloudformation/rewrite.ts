import { fail } from '../../model/diagnostic.ts';
import {
  contains,
  isList,
  isMap,
  member,
  type Plain,
  type PlainMap,
  reveal,
  Unknown,
  type Value,
} from '../../model/value.ts';
import { isDynamic, parsedDocument } from '../../platforms/aws/schemas/conform.ts';
import { allOf, type Candidates, candidatesOf } from '../../support/candidates.ts';
import { stringifyJson } from '../../support/json.ts';
import { retemplate } from '../../support/retemplate.ts';
import { branchOf, computed, inside, located, mappingEntry, piecesOf, pieceValue, type Spot } from './evaluate.ts';
import { textOf } from './functions.ts';
import { callIn } from './template.ts';

const BY_HAND = 'Edit the template by hand.';
const NO_VALUE = { Ref: 'AWS::NoValue' };

/** Edits that are made elsewhere than the value itself: at a parameter, or in a mapping. */
type Elsewhere = (() => Candidates | Promise<Candidates>)[];

/** The edits after which what is written at a place comes to `wanted`. Its functions stay. */
export async function change(spot: Spot, wanted: Plain | undefined): Promise<Candidates> {
  const { scope, path } = spot;
  const elsewhere: Elsewhere = [];
  const written = scope.template.editableAt(path);
  const next = new Rewriting(elsewhere).value(scope.template.at(path), written, wanted, spot);
  const changes: Candidates[] = next === written ? [] : [scope.template.write(path, next)];
  for (const edit of elsewhere) changes.push(await edit());
  return allOf(changes);
}

/** As CloudFormation would take them: `"60"` is 60, and a document may be text. */
function isSame(a: Value | undefined, b: Value | undefined): boolean {
  if (a instanceof Unknown || b instanceof Unknown) return a === b;
  if (typeof a === 'string' && typeof b === 'object') return a !== parsedDocument(a) && isSame(parsedDocument(a), b);
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => isSame(item, b[index]));
  if (isMap(a)) return isMap(b) && Object.keys({ ...a, ...b }).every((key) => isSame(member(a, key), member(b, key)));
  if (a === null || a === undefined || b === undefined || typeof b === 'object') return (a ?? null) === (b ?? null);
  const [one, other] = [textOf(a as Plain, 'it'), String(b)];
  return (
    one === other ||
    (typeof b === 'number' && one !== '' && Number(one) === b) ||
    (typeof b === 'boolean' && one.toLowerCase() === other)
  );
}

const current = (node: Plain | undefined, spot: Spot): Value | undefined => {
  const value = node === undefined ? undefined : computed(node, spot);
  return value === undefined ? value : reveal(value);
};

/** Each method takes a node, the same as `Template.editableAt` has it, and what it should come to, and gives the new form. */
class Rewriting {
  readonly #elsewhere: Elsewhere;

  constructor(elsewhere: Elsewhere) {
    this.#elsewhere = elsewhere;
  }

  value(node: Plain | undefined, written: Plain | undefined, wanted: Plain | undefined, spot: Spot): Plain | undefined {
    const now = current(node, spot);
    if (isSame(now, wanted)) return written;
    if (isDynamic(now) && wanted !== undefined)
      located(spot, () => fail('it comes from a dynamic reference', 'Change the value that this refers to.'));
    const [name, argument] = callIn(node) ?? [];
    // In a policy, one thing may come to be a list of several.
    if (isList(wanted) && typeof now === 'string' && parsedDocument(now) === now && name !== 'Fn::If')
      return wanted.map((item) => (isSame(now, item) ? node : literal(undefined, item)) as Plain);
    if (name !== undefined && (wanted !== undefined || name === 'Fn::If')) {
      const isLong = isMap(written) && Object.hasOwn(written, name);
      const own = isLong ? (written[name] as Plain) : (written as Plain);
      if (name === 'Ref' && argument === NO_VALUE.Ref) return literal(undefined, wanted);
      const next = located(spot, () => this.#call(name, argument as Plain, own, wanted, inside(spot, name)));
      return next === own ? written : isLong ? { [name]: next } : next;
    }
    if (isMap(node) && isMap(wanted)) return this.#map(node, written as PlainMap, wanted, spot);
    if (isList(node) && isList(wanted)) return this.#list(node, written as Plain[], wanted, spot);
    return located(spot, () => literal(node, wanted));
  }

  #map(node: PlainMap, written: PlainMap, wanted: PlainMap, spot: Spot): Plain {
    const entries = Object.keys({ ...node, ...wanted }).map(
      (key) =>
        [key, this.value(member(node, key), member(written, key), member(wanted, key), inside(spot, key))] as const,
    );
    if (entries.every(([key, value]) => value === member(written, key))) return written;
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as PlainMap;
  }

  #list(node: readonly Plain[], written: readonly Plain[], wanted: readonly Plain[], spot: Spot): Plain {
    const values = node.map((item, index) => current(item, inside(spot, index)));
    const free = new Set([...values.keys()].filter((index) => values[index] !== undefined));
    const take = (fits: (value: Value) => boolean): number | undefined => {
      const found = [...free].find((index) => fits(values[index] as Value));
      if (found !== undefined) free.delete(found);
      return found;
    };
    const same = wanted.map((item) => take((value) => isSame(value, item)));
    // Of the rest, each is taken for a version of the item that has most in common with it, or else of the next in line.
    const isEven = free.size === same.filter((index) => index === undefined).length;
    const pairs = wanted.map((item, position) => {
      const best = Math.max(0, ...[...free].map((index) => sharedFields(values[index], item)));
      const isAnother = isMap(item) && Object.keys(item).length > 1;
      return same[position] ?? take((value) => (best > 0 ? sharedFields(value, item) === best : isEven && !isAnother));
    });
    const items = wanted.map((item, position) => {
      const index = pairs[position];
      return index === undefined
        ? literal(undefined, item)
        : this.value(node[index], written[index], item, inside(spot, index));
    });
    // What comes to no value now stays about where it is.
    for (const [index, value] of values.entries()) if (value === undefined) items.splice(index, 0, written[index]);
    return items.length === written.length && items.every((item, index) => item === written[index])
      ? written
      : (items as Plain[]);
  }

  #call(name: string, argument: Plain, written: Plain, wanted: Plain | undefined, spot: Spot): Plain {
    const within = (index: number, value: Plain | undefined): Plain => {
      const [node, own] = [(argument as Plain[])[index], (written as Plain[])[index]];
      const next = this.value(node, own, value, inside(spot, index)) ?? NO_VALUE;
      return next === own ? written : (written as Plain[]).with(index, next);
    };
    const valueOf = (index: number): Plain => current((argument as Plain[])[index], inside(spot, index)) as Plain;
    const text = typeof wanted === 'object' ? stringifyJson(wanted) : String(wanted);
    switch (name) {
      case 'Ref':
        this.#parameter(argument as string, wanted as Plain, spot);
        return written;
      case 'Fn::If':
        return within(branchOf(argument, spot.scope) as number, wanted);
      case 'Fn::FindInMap': {
        const { path } = mappingEntry([0, 1, 2].map(valueOf), (argument as Plain[])[3], spot);
        if (path === undefined) return within(3, { DefaultValue: wanted as Plain });
        this.#elsewhere.push(() => change({ ...spot, path }, wanted));
        return written;
      }
      case 'Fn::Sub':
        return this.#substitution(argument, written, text, spot);
      case 'Fn::Join':
        return within(1, rejoined(valueOf(1) as string[], valueOf(0) as string, text));
      case 'Fn::Split':
        return within(1, (wanted as string[]).join(valueOf(0) as string));
      case 'Fn::Select':
        return within(1, (valueOf(1) as Plain[]).with(Number(valueOf(0)), wanted as Plain));
      case 'Fn::Base64':
        return this.value(argument, written, Buffer.from(text, 'base64').toString(), spot) as Plain;
      case 'Fn::ToJsonString':
        return this.value(argument, written, parsedDocument(text), spot) as Plain;
      default:
        return fail(`it comes from ${name}, which has no place for another value`, BY_HAND);
    }
  }

  #parameter(name: string, wanted: Plain, spot: Spot): void {
    const { parameters, request } = spot.scope;
    if (!parameters.has(name)) fail(`it comes from ${name}, which has no place for another value`, BY_HAND);
    if (parameters.isHidden(name))
      fail(`it comes from parameter ${name}, which is NoEcho`, 'Give it the live value with --param.');
    if (parameters.isLookedUp(name)) fail(`parameter ${name} takes it from Parameter Store`, 'Change it there.');
    const setting = parameters.settingOf(name);
    const value = isList(wanted) ? (wanted as string[]).join() : wanted;
    if ('path' in setting) {
      const written = setting.scope.template.at(setting.path);
      this.#elsewhere.push(() =>
        change({ ...spot, scope: setting.scope, path: setting.path }, isList(written) ? wanted : value),
      );
    } else if (setting.from === 'given' && request.parent) {
      const { parent } = request;
      this.#elsewhere.push(async () => candidatesOf(await parent.proposeParam([name], value)));
    } else {
      const source = setting.from === 'given' ? 'given by --param' : 'set on the stack in CloudFormation';
      fail(`it comes from parameter ${name}, which is ${source}`, 'Give it the live value there.');
    }
  }

  #substitution(argument: Plain, written: Plain, wanted: string, spot: Spot): Plain {
    const [template, variables = {}] = [argument].flat() as [string, PlainMap?];
    const parts = piecesOf(template)
      .map((piece) => ({
        ...piece,
        isExpression: piece.name !== undefined,
        text: textOf(reveal(pieceValue(piece, variables, spot)) as Plain, piece.source),
      }))
      .filter(({ source }) => source !== '');
    const result = retemplate(parts, wanted, (text) => text.replaceAll('${', () => '${!'));
    if ('refusal' in result) fail(result.refusal, BY_HAND);
    if (referencesIn(result.template) > referencesIn(template)) refuseReference();
    let own = (isList(written) ? written[1] : undefined) as PlainMap | undefined;
    for (const { part, text } of result.changed) {
      const name = part.name as string;
      if (own && Object.hasOwn(variables, name))
        own = { ...own, [name]: this.value(variables[name], own[name], text, inside(spot, 1, name)) as Plain };
      else this.#parameter(name, text, spot);
    }
    return isList(written) ? [result.template, ...(own ? [own] : [])] : result.template;
  }
}

const referencesIn = (text: string): number => text.split('{{resolve:').length;

function refuseReference(): never {
  return fail('the live text would be read as a dynamic reference', BY_HAND);
}

/** In the style of what it takes the place of: a number that was in quotes stays in them, and a document stays text. */
function literal(old: Plain | undefined, wanted: Plain | undefined): Plain | undefined {
  if (contains(wanted, (part) => isDynamic(part) || callIn(part as Plain) !== undefined)) refuseReference();
  if (typeof old === 'string' && wanted !== undefined && wanted !== null)
    return typeof wanted === 'object'
      ? stringifyJson(wanted, old.includes('\n') ? 2 : undefined) + (old.endsWith('\n') ? '\n' : '')
      : String(wanted);
  if (typeof old === 'number' && String(Number(wanted)) === wanted) return Number(wanted);
  return typeof old === 'boolean' && (wanted === 'true' || wanted === 'false') ? wanted === 'true' : wanted;
}

function sharedFields(a: Value | undefined, b: Plain): number {
  return isMap(a) && isMap(b) ? Object.keys(a).filter((key) => isSame(a[key], member(b, key))).length : 0;
}

/** The items that give `wanted`: with the one changed in which all the difference lies, or else split anew. */
function rejoined(given: readonly Plain[], glue: string, wanted: string): Plain[] {
  const items = given.map((item) => textOf(item, 'each item of Fn::Join'));
  const fitting = [...items.keys()].flatMap((index) => {
    const before = items
      .slice(0, index)
      .map((item) => item + glue)
      .join('');
    const after = items
      .slice(index + 1)
      .map((item) => glue + item)
      .join('');
    const fits = wanted.length >= before.length + after.length && wanted.startsWith(before) && wanted.endsWith(after);
    const middle = wanted.slice(before.length, wanted.length - after.length);
    return fits && (glue === '' || middle.split(glue).length === items[index]?.split(glue).length)
      ? [items.with(index, middle)]
      : [];
  });
  return (
    fitting[0] ??
    (glue === '' ? fail('the live text differs in several parts of its Fn::Join', BY_HAND) : wanted.split(glue))
  );
}
