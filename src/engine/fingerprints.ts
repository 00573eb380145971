import { Bytes, digestOf } from '../model/bytes.ts';
import { canonical, mapLeaves, type Value } from '../model/value.ts';
import type { Cipher } from '../support/cipher.ts';
import type { State } from '../state/state.ts';
import { hooksIn } from './hooks.ts';
import { type Change, isWork, type Plan, stepsOf } from './plan.ts';
import type { Stack } from './stack.ts';

/** Keyed digests of all that a plan rests on. They tell that something has moved, and nothing of what it was. */
export function sourceFingerprint({ source }: Stack, cipher: Cipher): string {
  const declarations = source.declarations.map(({ address, type, spec, dependsOn, triggers, absent, lifecycle }) =>
    canonical([address.text, type, spec, dependsOn, triggers, absent, JSON.stringify(lifecycle)]),
  );
  const targets = source.targets.map(({ name, platform, settings }) => canonical([name, platform, settings]));
  const moves = source.moves.map(({ from, to }) => JSON.stringify([from, to]));
  const hooks = hooksIn(source).map(([{ name, spec }, target]) => canonical([name, spec, target]));
  const procedure = source.procedure ? [JSON.stringify({ ...source.procedure, hooks: undefined })] : [];
  const parts = [declarations, targets, moves, canonical(source.outputs), hooks, procedure];
  return cipher.digest(parts.flat().join('\n'));
}

/** Take it before open intents are settled. */
export function stateText({ records, intents, triggered }: State): string {
  return JSON.stringify([[...records.values()], [...intents.values()], [...triggered]]);
}

/** For each address with work: what is to be done, and the live values that it was planned against. */
export function workFingerprints({ changes }: Plan, cipher: Cipher): Map<string, string> {
  const prints = new Map<string, string>();
  for (const change of changes.filter(isWork)) {
    const earlier = prints.get(change.address) ?? '';
    prints.set(change.address, cipher.digest(earlier + canonical(stepsOf(change).map(groundsOf))));
  }
  return prints;
}

function groundsOf({ action, identity, place, fields, situation, lossesVersion }: Change): Value {
  const live = situation?.live;
  const values = fields.map(({ field, declared, live: actual }) => [
    field.key,
    canonical(declared),
    canonical(actual && alike(actual)),
  ]);
  const seen = live?.status === 'probed' ? JSON.stringify(live) : live?.status === 'present' ? live.id : undefined;
  // A delete with no record has no fields to compare, so it rests on the object as a whole.
  const whole =
    action === 'delete' && fields.length === 0 && live?.status === 'present'
      ? [live.version ?? null, alike(live.value)]
      : null;
  return [
    action,
    identity ?? null,
    place?.pin ?? null,
    values,
    seen ?? null,
    whole,
    lossesVersion ?? situation?.preview?.version ?? JSON.stringify(situation?.preview?.changes ?? []),
  ];
}

/** Content may be read as text one time and as bytes the next. */
function alike(value: Value): Value {
  return mapLeaves(value, (leaf) => (typeof leaf === 'string' || leaf instanceof Bytes ? digestOf(leaf) : leaf));
}
