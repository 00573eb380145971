import type { Node } from '@babel/types';
import type { Origin } from '../../model/diagnostic.ts';
import { at, type Spot } from './flow.ts';
import { bare, type Call, isFunction } from './module.ts';
import type { Project } from './project.ts';

/** The calls that were under way when a resource was made, innermost first. */
export async function callsAt(project: Project, frames: readonly Origin[]): Promise<Spot<Call>[]> {
  const callers = new Map<Node, Spot<Call>>();
  const calls: Spot<Call>[] = [];
  let inner: Node | undefined;
  for (const frame of frames) {
    const module = await project.module(frame.file);
    const node = module?.callAt(frame);
    if (module === undefined || node === undefined) continue;
    const call = { module, node, callers };
    if (inner && !callers.has(inner)) callers.set(inner, call);
    inner = module.ancestorsOf(node).find(isFunction);
    calls.push(call);
  }
  return calls;
}

/** What the result of a call goes by afterwards: `queue` or `this.queue`. */
export function nameGiven({ module, node }: Spot<Call>): string | undefined {
  const holder = module.holderOf(node);
  if (bare(node.callee).type === 'Super') return 'this';
  if (holder?.type === 'AssignmentExpression') return module.sourceOf(holder.left);
  return holder?.type === 'VariableDeclarator' && holder.id.type === 'Identifier' ? holder.id.name : undefined;
}

/** The calls and assignments that stand as statements in the functions that were under way. */
export function statementsAround(calls: readonly Spot<Call>[]): Spot[] {
  const seen = new Set<Node>();
  return calls.flatMap((call) => {
    const { module } = call;
    const scope = module.ancestorsOf(call.node).find(isFunction) ?? module.root;
    return module.within(scope).flatMap((node) => {
      const isFresh = node.type === 'ExpressionStatement' && !seen.has(node);
      seen.add(node);
      return isFresh ? at(call, bare(node.expression)) : [];
    });
  });
}
