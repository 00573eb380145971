import type { Node } from '@babel/types';
import { ANY } from './bindings.ts';
import { nameGiven, statementsAround } from './call-site.ts';
import { at, type Flow, originOf, type Route, type Spot } from './flow.ts';
import { type Call, calleeName, isCall, isFunction, keyOf, objectOf } from './module.ts';
import { entriesOf, statementOf } from './splices.ts';
import { scalarOf } from './writing.ts';

/** An expression that may have a part in a resource. */
export interface Place {
  readonly spot: Spot;
  readonly routes: readonly Route[];
  /** The properties and calls that lead to it. */
  readonly keys: readonly string[];
  readonly parent: Place | undefined;
  /** 2 in the call that makes the resource, 1 in a statement about what that gives, and less further off. */
  readonly nearness: number;
}

const MOST_PLACES = 5000;

/** `new Thing(scope, 'id', …)` is another resource, with values of its own. */
function makesAnother({ module, node }: Spot): boolean {
  const [scope, id] = node.type === 'NewExpression' ? node.arguments : [];
  return (
    id !== undefined &&
    scope !== undefined &&
    /^[\w$.]+$/.test(module.sourceOf(scope)) &&
    id.type !== 'ObjectExpression'
  );
}

/** All that goes into the innermost call, and into the statements and calls around it. */
export async function placesAround(flow: Flow, calls: readonly Spot<Call>[]): Promise<Place[]> {
  const places: Place[] = [];
  const seen = new Set<Node>();
  const named: [Spot, Place][] = [];

  async function visit(
    spot: Spot,
    keys: readonly string[],
    parent: Place | undefined,
    nearness: number,
  ): Promise<void> {
    if (seen.has(spot.node) || places.length >= MOST_PLACES) return;
    seen.add(spot.node);
    const place = { spot, routes: await flow.routes(spot), keys, parent, nearness };
    places.push(place);
    for (const origin of place.routes.filter(({ absent }) => absent === undefined).map(originOf)) {
      if (!makesAnother(origin)) await inside(origin, place, nearness);
      else if (nearness > 0) named.push([origin, place]);
    }
  }

  async function inside(spot: Spot, place: Place | undefined, nearness: number): Promise<void> {
    const { node } = spot;
    const keys = place?.keys ?? [];
    const entries = entriesOf(node);
    // In `add('team', 'a')` and `{ key: 'team', value: 'a' }`, the first text names the value.
    const [label] = entries.flatMap((entry) => {
      const isLabel = isCall(node) || /^(?:key|name)$/i.test(keyOf(entry) ?? '');
      const text = scalarOf(entry.type === 'ObjectProperty' ? entry.value : entry);
      return isLabel && typeof text === 'string' ? text : [];
    });
    for (const [index, entry] of entries.entries()) {
      if (entry.type === 'SpreadElement') {
        for (const route of await flow.routes(at(spot, entry.argument)))
          if (route.absent === undefined && !seen.has(originOf(route).node))
            await spread(originOf(route), place, nearness);
      } else if (entry.type === 'ObjectProperty') {
        const key = keyOf(entry) ?? '';
        await visit(at(spot, entry.value), [...keys, /^value$/i.test(key) && label ? label : key], place, nearness);
      } else if (!isFunction(entry)) {
        const isLabelled =
          isCall(node) && index === 1 && label && scalarOf(entries[0]) === label && (place || nearness < 2);
        const callee = isCall(node) && place === undefined && node.type !== 'NewExpression' ? [calleeName(node)] : [];
        await visit(at(spot, entry), [...keys, ...callee, ...(isLabelled ? [label] : [])], place, nearness);
      }
    }
    if (node.type === 'AssignmentExpression')
      await visit(at(spot, node.right), [keyOf(node.left) ?? ''], undefined, nearness);
    const receiver = isCall(node) ? objectOf(node.callee) : undefined;
    if (receiver && isCall(node) && calleeName(node) === 'map')
      for (const route of await flow.routes(spot, [ANY])) await visit(route.spots[0] as Spot, keys, place, nearness);
    if (receiver && place && isCall(node) && /^(?:map|join|concat|next)$/.test(calleeName(node)))
      await visit(at(spot, receiver), keys, place, nearness);
  }

  async function spread(spot: Spot, place: Place | undefined, nearness: number): Promise<void> {
    seen.add(spot.node);
    await inside(spot, place, nearness);
  }

  const [first, ...outer] = calls;
  if (first === undefined) return [];
  await inside(first, undefined, 2);
  const receiver = objectOf(first.node.callee);
  const subject = nameGiven(first) ?? (receiver && first.module.sourceOf(receiver));
  const isAbout = ({ module, node }: Spot): boolean =>
    module.within(node).some((part) => !isCall(part) && module.sourceOf(part) === subject);
  const own = statementOf(first.module, first.node);
  const others = statementsAround(calls).filter(
    (spot) => statementOf(spot.module, spot.node) !== own && !makesAnother(spot),
  );
  const about = new Set(others.filter(isAbout));
  for (const spot of about) await inside(spot, undefined, 1);
  for (const spot of [...outer, ...others.filter((each) => !about.has(each))]) await inside(spot, undefined, 0);
  // Some, such as the steps of a state machine, are no resource but a part of this one.
  for (const [spot, place] of named) await inside(spot, place, 0.25);
  return places;
}
