import type { BinaryExpression, Node } from '@babel/types';
import { allOf, type Candidates } from '../candidates.ts';
import { retemplate } from '../retemplate.ts';
import type { Change } from './changes.ts';
import type { Dialect, Reading, Simple } from './dialect.ts';
import { at, type Flow, originOf, type Route, type Spot } from './flow.ts';
import { endOf, isCall, type Module, startOf } from './module.ts';
import { piecesOf, textsOf } from './pieces.ts';
import { added, replaced } from './splices.ts';
import { inTemplate, literal, literalLike, objectOf, propertyOf, scalarOf, type Writing } from './writing.ts';

/** Candidates for one origin of a value. */
export interface Rewrite {
  readonly origin: Spot;
  readonly candidates: Candidates;
  readonly whole: Writing | undefined;
}

/** In `5 * 60`, the other factor is the one that people change. */
const UNITS = new Set([7, 24, 60, 1000, 1024, 3600, 86_400]);
const DEEPEST = 6;

/** Makes expressions give other scalars. */
export class Rewriter {
  readonly flow: Flow;
  readonly #dialect: Dialect;
  readonly #callers: ReadonlySet<Module>;

  /** `callers` are the files with a call that led to the resource. */
  constructor(flow: Flow, dialect: Dialect, callers: ReadonlySet<Module>) {
    this.flow = flow;
    this.#dialect = dialect;
    this.#callers = callers;
  }

  /** Where the value is spelt out comes first, and then each place on the way from there, as others may share it. */
  async rewrites(routes: readonly Route[], change: Change<Simple>, isNamed = false, depth = 0): Promise<Rewrite[]> {
    const lacking = routes.filter(({ absent, fixed }) => absent !== undefined && fixed !== Infinity);
    const found = routes
      .filter(({ absent }) => absent === undefined)
      .map(async (route) => {
        const origin = originOf(route);
        const readings = depth > DEEPEST ? [] : await this.#read(origin, change, isNamed, depth + 1);
        return readings.map(({ inner, whole }) => {
          const passed = whole ? lacking.flatMap((each) => supplied(each, whole)) : [];
          const instead = whole ? this.aliasesOn(route).flatMap((spot) => replaced(spot, whole)) : [];
          const rivals = routes.filter(
            (other) => other !== route && other.chosen !== undefined && originOf(other).node === origin.node,
          );
          if (rivals.length > 0)
            return {
              origin: route.heir?.spot ?? route.spots.at(-2) ?? origin,
              whole,
              candidates: whole ? apart(route, rivals, whole) : [],
            };
          // A default is left as it is where the caller can pass the value.
          return {
            origin,
            whole,
            candidates: lacking.length === 1 ? [...passed, ...inner, ...instead] : [...inner, ...passed, ...instead],
          };
        });
      });
    return (await Promise.all(found)).flat(2);
  }

  /** The names on a route that a literal can replace with no logic lost, from the origin outwards. */
  aliasesOn({ spots, fixed }: Route): Spot[] {
    return spots
      .slice(Math.max(0, spots.length - fixed), -1)
      .filter(({ module }) => this.#callers.has(module))
      .toReversed();
  }

  async candidates(spot: Spot, change: Change<Simple>, depth = 0): Promise<Candidates> {
    const rewrites = await this.rewrites(await this.flow.routes(spot), change, false, depth);
    return rewrites.flatMap(({ candidates }) => candidates);
  }

  /** The numbers that an expression may come to. */
  async numbers(spot: Spot, depth = 0): Promise<number[]> {
    const routes = depth > DEEPEST ? [] : await this.flow.routes(spot);
    const found = routes.map(originOf).map(async (origin) => {
      const { node } = origin;
      if (node.type !== 'BinaryExpression') return [Number(scalarOf(node) ?? Number.NaN)];
      const [left, right] = await Promise.all(
        [node.left, node.right].map((side) => this.numbers(at(origin, side), depth + 1)),
      );
      return (left ?? []).flatMap((a) => (right ?? []).map((b) => computed(node.operator, a, b)));
    });
    return [...new Set((await Promise.all(found)).flat())].filter(Number.isFinite).slice(0, 50);
  }

  async #read(spot: Spot, change: Change<Simple>, isNamed: boolean, depth: number): Promise<Reading[]> {
    const { module, node } = spot;
    const value = scalarOf(node);
    if (value !== undefined) {
      const next = nextValue(value, change, isNamed);
      return next === undefined
        ? []
        : [{ inner: replaced(spot, literalLike(module, node, next)), whole: literal(next) }];
    }
    const isSum = node.type === 'BinaryExpression';
    if (isSum && typeof change.before === 'number' && typeof change.after === 'number')
      return this.#arithmetic(at(spot, node), change as Change<number>, depth);
    if (node.type === 'TemplateLiteral' || (isSum && node.operator === '+')) return this.#text(spot, change, depth);
    return (await this.#dialect.read?.(spot, change, isNamed, this)) ?? [];
  }

  async #arithmetic(spot: Spot<BinaryExpression>, change: Change<number>, depth: number): Promise<Reading[]> {
    const { left, right, operator } = spot.node;
    const [lefts, rights] = [await this.numbers(at(spot, left)), await this.numbers(at(spot, right))];
    const [a, b] =
      lefts
        .flatMap((x) => rights.map((y) => [x, y]))
        .find(([x = 0, y = 0]) => computed(operator, x, y) === change.before) ?? [];
    if (a === undefined || b === undefined) return [];
    const { after } = change;
    const solved = {
      '*': [after / b, after / a],
      '+': [after - b, after - a],
      '-': [after + b, a - after],
      '/': [after * b, a / after],
    };
    const [newLeft, newRight] = solved[operator as keyof typeof solved];
    const sides = [
      { node: left as Node, before: a, after: newLeft as number },
      { node: right as Node, before: b, after: newRight as number },
    ].filter((side) => Number.isInteger(side.after) && side.after >= 0);
    const isUnit = ({ before }: { before: number }): boolean => operator === '*' && UNITS.has(before);
    const chosen =
      isUnit({ before: a }) && isUnit({ before: b })
        ? sides.filter(({ node }) => node === left)
        : sides.filter((side) => !isUnit(side));
    const inner = await Promise.all(
      chosen.map((side) => this.candidates(at(spot, side.node), { ...change, ...side }, depth)),
    );
    const isAllLiteral = spot.module.within(spot.node).every(({ type }) => type !== 'Identifier');
    return [
      {
        inner: [...inner.flat(), ...(isAllLiteral ? replaced(spot, literal(after)) : [])],
        whole: isAllLiteral ? literal(after) : undefined,
      },
    ];
  }

  /** A template literal or a sum of texts keeps its expressions. */
  async #text(spot: Spot, change: Change<Simple>, depth: number): Promise<Reading[]> {
    const pieces = piecesOf(spot.node);
    const texts = textsOf(pieces, String(change.before));
    if (texts === undefined) return [];
    const { module } = spot;
    // The mark of an expression is one that no literal part can come to hold.
    const parts = pieces.map(({ text }, index) => ({
      index,
      source: '\0',
      text: texts[index] as string,
      isExpression: text === undefined,
    }));
    const result = retemplate(parts, String(change.after), (text) => JSON.stringify(text));
    const runs = 'template' in result ? result.template.split('\0').map((run) => JSON.parse(run) as string) : [];
    const expressions = parts.filter(({ isExpression }) => isExpression);
    if (!('template' in result) || runs.length !== expressions.length + 1) return [];
    const own = runs.map((run, position): Candidates => {
      const between = pieces.slice((expressions[position - 1]?.index ?? -1) + 1, expressions[position]?.index);
      const [only, other] = between;
      if (between.map(({ text }) => text).join('') === run) return [[]];
      if (only === undefined || other) return [];
      if (only.node.type !== 'TemplateElement')
        return replaced(at(spot, only.node), literalLike(module, only.node, run));
      const text = inTemplate(run, module.sourceOf(spot.node).includes('\n'));
      return [[module.splice(startOf(only.node), endOf(only.node), text)]];
    });
    const deeper = result.changed.map(({ part, text }) =>
      this.candidates(at(spot, pieces[part.index]?.node as Node), { ...change, before: part.text, after: text }, depth),
    );
    return [{ inner: allOf([...own, ...(await Promise.all(deeper))]) }];
  }
}

/** Edits for one choice alone, where its value is also that of the others. */
function apart({ spots, fixed, heir }: Route, rivals: readonly Route[], value: Writing): Candidates {
  if (heir) return added(heir.spot, propertyOf(heir.key, value));
  const isOwn = ({ node }: Spot): boolean => !rivals.some((rival) => rival.spots.some((spot) => spot.node === node));
  return spots
    .slice(-fixed)
    .filter(isOwn)
    .flatMap((spot) => replaced(spot, value));
}

/** Gives the key that a route lacks. */
export function supplied(route: Route, value: Writing): Candidates {
  const [origin, key] = [originOf(route), route.absent as string];
  return added(origin, isCall(origin.node) ? objectOf([[key, value]]) : propertyOf(key, value));
}

function computed(operator: string, a: number, b: number): number {
  return { '*': a * b, '+': a + b, '-': a - b, '/': a / b }[operator] ?? Number.NaN;
}

/** What a literal has to become, if it may be where the old value comes from. */
function nextValue(value: Simple, { before, after }: Change<Simple>, isNamed: boolean): Simple | undefined {
  const [own, old, now] = [String(value), String(before), String(after)];
  if (own === old) {
    if (typeof value === 'string') return now;
    if (typeof value === 'boolean') return /^(?:true|false)$/.test(now) ? now === 'true' : now;
    return String(Number(now)) === now ? Number(now) : now;
  }
  // A switch may be told in other words, as `versioned` is by `Enabled`.
  if (typeof value === 'boolean') return isNamed && typeof before !== 'number' ? !value : undefined;
  // Or the library puts something around it, as an ARN around a path.
  const start = typeof value === 'string' && own.length > 1 ? old.lastIndexOf(own) : -1;
  const [head, tail] = [old.slice(0, start), old.slice(start + own.length)];
  const fits = start >= 0 && now.length > head.length + tail.length && now.startsWith(head) && now.endsWith(tail);
  return fits ? now.slice(head.length, now.length - tail.length) : undefined;
}
