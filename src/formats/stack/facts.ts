import { fail } from '../../model/diagnostic.ts';
import type { Facts, Obstacle, TargetDeclaration } from '../../model/format.ts';
import { Deferred, member, UNKNOWN, type Value } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { hasDeferred } from '../../support/expressions/derive.ts';
import type { Module, Subject } from './module.ts';
import { Problems } from '../../support/problems.ts';
import { targetNamed } from './targets.ts';

const OFFLINE: Obstacle = { reason: 'no-binding', detail: 'it uses facts of its target, which are not read offline' };

const asked = new WeakSet<Iterable<string>>();

/** The names of the facts that a target can be asked for. */
export async function factNames(module: Module, { platform }: TargetDeclaration): Promise<string[]> {
  return Object.keys((await module.request.registry.platform(platform))?.facts ?? {});
}

/** A fact that cannot be read is never known, and the subject notes why. */
export async function factOf(
  module: Module,
  subject: Subject,
  target: TargetDeclaration,
  name: string,
): Promise<Value> {
  if (hasDeferred(target.settings)) {
    const message = `target "${target.name}" has no facts, as its settings come from the outputs of a resource`;
    fail(message, 'Facts are read before anything is applied. Give the target a label, and use that.');
  }
  await askPeers(module, subject);
  const answer = await ask(module, target);
  if ('values' in answer) return member(answer.values, name) ?? null;
  subject.unread ??= answer;
  return new Deferred([], JSON.stringify(['fact', target.name, name]), () => UNKNOWN);
}

/** Sends the question to every target that will need it, so that no login waits for another. */
async function askPeers(module: Module, { peers }: Subject): Promise<void> {
  if (peers === undefined || asked.has(peers) || module.request.factsOf === undefined) return;
  asked.add(peers);
  for (const name of peers) {
    // What goes wrong here shows when that target's turn comes.
    const peer = module.stack.facts.has(name)
      ? undefined
      : await new Problems().attempt(() => targetNamed(module, name));
    if (peer !== undefined) ask(module, peer).catch(() => {});
  }
}

function ask({ request, stack }: Module, target: TargetDeclaration): Promise<Facts | Obstacle> {
  return cached(stack.facts, target.name, async () => {
    if (request.factsOf === undefined) return OFFLINE;
    const answer = await request.factsOf(target);
    return answer.status === 'read' ? answer : { reason: answer.reason, detail: answer.detail };
  });
}
