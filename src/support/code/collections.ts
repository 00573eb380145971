import type { Node } from '@babel/types';
import { isList, isMap, type Plain } from '../../model/value.ts';
import type { Candidates } from '../candidates.ts';
import type { Place } from './places.ts';
import { ANY } from './bindings.ts';
import { at, originOf, type Route, type Spot } from './flow.ts';
import { bare, isCall, keyOf } from './module.ts';
import { type Rewriter, supplied } from './rewriter.ts';
import { added, entriesOf, removed, replaced, statementOf, withoutStatement } from './splices.ts';
import { nested, propertyOf, scalarOf, type Writing } from './writing.ts';

const spelt = (routes: readonly Route[], type: Node['type']): Route[] =>
  routes.filter((route) => route.absent === undefined && originOf(route).node.type === type);

/** `{ ...shared, entry }` or `[...shared, entry]`, in place of each name of a shared constant. */
function widened(rewriter: Rewriter, route: Route, entry: Writing): Candidates {
  const [open, close] = originOf(route).node.type === 'ArrayExpression' ? ['[', ']'] : ['{ ', ' }'];
  return rewriter.aliasesOn(route).flatMap((alias) =>
    replaced(alias, (pen) => {
      const text = entry(pen);
      return text && `${open}...${alias.module.sourceOf(alias.node)}, ${text}${close}`;
    }),
  );
}

/** Gives an object a key of its own, over what it may have from elsewhere. */
export function withProperty(rewriter: Rewriter, routes: readonly Route[], key: string, value: Writing): Candidates {
  return spelt(routes, 'ObjectExpression').flatMap((route) => {
    const origin = originOf(route);
    const own = entriesOf(origin.node).filter((entry) => 'key' in entry);
    const isQuoted =
      own.length > 0 &&
      own.every((entry) => 'key' in entry && /^["'][\w$]+["']$/.test(origin.module.sourceOf(entry.key as Node)));
    const entry = propertyOf(key, value, isQuoted);
    const there = own.some((each) => keyOf(each) === key) ? [] : added(origin, entry);
    return [...there, ...widened(rewriter, route, entry)];
  });
}

/** Sets what an object has under `keys`, from the innermost object that is there. Logic that gives it stays. */
export async function withPath(
  rewriter: Rewriter,
  spot: Spot,
  keys: readonly string[],
  value: Writing,
): Promise<Candidates> {
  const [key, ...rest] = keys;
  const routes = await rewriter.flow.routes(spot);
  const passed = routes.filter(({ absent, fixed }) => absent !== undefined && fixed !== Infinity);
  const fromCaller = passed.flatMap((route) => supplied(route, nested(keys, value)));
  if (key === undefined) {
    const isPlain = ({ node }: Spot): boolean =>
      scalarOf(node) !== undefined ||
      node.type === 'NullLiteral' ||
      (node.type === 'Identifier' && node.name === 'undefined');
    return [...fromCaller, ...(routes.length === 1 && isPlain(spot) ? replaced(spot, value) : [])];
  }
  const inner = (await rewriter.flow.routes(spot, [key])).filter(
    ({ absent, spots }) => absent === undefined || spots.length > 1,
  );
  const uses = [...new Map(inner.map(({ spots: [use] }) => [use?.node, use as Spot])).values()];
  if (uses.length === 0) return [...withProperty(rewriter, routes, key, nested(rest, value)), ...fromCaller];
  return (await Promise.all(uses.map((use) => withPath(rewriter, use, rest, value)))).flat();
}

/** `index` is where it stands live. */
export function withItem(rewriter: Rewriter, { routes }: Place, item: Writing, index: number | undefined): Candidates {
  return spelt(routes, 'ArrayExpression').flatMap((route) => {
    const origin = originOf(route);
    const next = index === undefined ? undefined : entriesOf(origin.node)[index];
    return [...added(origin, item), ...(next ? added(origin, item, next) : []), ...widened(rewriter, route, item)];
  });
}

/** The keys that an object literal has, or the values of a list's items. */
export async function contentsOf(
  rewriter: Rewriter,
  { spot, routes }: Place,
  like: Plain | undefined,
): Promise<string[]> {
  if (isMap(like))
    return spelt(routes, 'ObjectExpression').flatMap((route) =>
      entriesOf(originOf(route).node).flatMap((entry) => keyOf(entry) ?? []),
    );
  if (!isList(like) || spelt(routes, 'ArrayExpression').length === 0) return [];
  const items = await rewriter.flow.routes(spot, [ANY]);
  return items.map(originOf).map(({ node }) => String(scalarOf(node) ?? keyOf(node) ?? ''));
}

export function lastItemOf({ routes }: Place): Spot | undefined {
  const [list] = spelt(routes, 'ArrayExpression').map(originOf);
  const last = list && entriesOf(list.node).findLast(({ type }) => type !== 'SpreadElement');
  return last && at(list, bare(last));
}

/** With its keys in the order that its neighbour has them in. */
export function inOrderOf(sibling: Spot | undefined, item: Plain): Plain {
  if (sibling === undefined || !isMap(item)) return item;
  const order = entriesOf(sibling.node).map((entry) => keyOf(entry)?.toLowerCase());
  const rank = (key: string): number => order.indexOf(key.toLowerCase()) + 1 || order.length + 1;
  return Object.fromEntries(Object.entries(item).toSorted(([a], [b]) => rank(a) - rank(b)));
}

/** Takes away the entry or statement that a value stands in: where it is passed in, and then where it is used. */
export function without({ routes }: Place, going: readonly string[] = []): Candidates {
  const spots = routes
    .filter(({ absent }) => absent === undefined)
    .flatMap(({ spots: all, fixed, chosen = all.length }) =>
      all.slice(all.length - chosen, Math.max(0, all.length - fixed) + 1).toReversed(),
    );
  return spots.flatMap(({ module, node }) => {
    // What it gives in another stage would go with it.
    if (module.within(node).some(({ type }) => type === 'ConditionalExpression')) return [];
    const holder = module.holderOf(node);
    const outer = holder && module.holderOf(holder);
    const [entry, list] = holder?.type === 'ObjectProperty' ? [holder, outer] : [node, holder];
    if (list?.type === 'ObjectExpression' || list?.type === 'ArrayExpression') {
      const goes = (each: Node): boolean =>
        bare(each) === entry || going.includes(String(each.type === 'ObjectProperty' ? keyOf(each) : scalarOf(each)));
      return [removed({ module, node: list }, entriesOf(list).filter(goes))];
    }
    const isSetting = isCall(holder) ? holder.type === 'CallExpression' : holder?.type === 'AssignmentExpression';
    // As the body of an `if` with no braces, it would leave the next statement in its place.
    const isAlone = outer?.type === 'ExpressionStatement' && statementOf(module, outer) === outer;
    const isPlain = isAlone && module.within(outer).every(({ type }) => type !== 'ConditionalExpression');
    return isSetting && isPlain ? [[withoutStatement(module, outer)]] : [];
  });
}
