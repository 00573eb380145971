import { formatPath, valueAt, withValueAt } from '../../model/field-path.ts';
import { type KnownSecrets, MASK } from '../../model/secrets.ts';
import { equal, hasSecret, isList, isMap, type Plain, type PlainMap, type Value } from '../../model/value.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { stringifyJson } from '../../support/json.ts';
import { type Planned, planOn, type Shown } from './binary/plan.ts';
import { guardedLeavesOf, isChanged, type Leaf, leavesOf } from './changes.ts';

/** A resource that was changed live, in ways that the plan would undo. */
export interface Drifted {
  readonly address: string;
  /** From what is live to what the module wants. Undefined if it was deleted. */
  readonly edits: readonly Leaf[] | undefined;
}

/** Providers also report what they merely compute anew, or what the module ignores. No plan undoes that. */
export function driftIn(shown: Shown | undefined, secrets: KnownSecrets): Drifted[] {
  const { resource_changes = [], resource_drift = [] } = shown ?? {};
  const planned = new Map(resource_changes.filter(isChanged).map(({ address, change }) => [address, change]));
  return resource_drift.flatMap(({ address, change }): Drifted[] => {
    const undoing = planned.get(address);
    if (undoing === undefined) return [];
    if (change.actions.includes('delete')) return [{ address, edits: undefined }];
    const moved = new Set(leavesOf(change).map(({ path }) => formatPath(path)));
    const edits = guardedLeavesOf(undoing, secrets).filter(({ path }) => moved.has(formatPath(path)));
    return edits.length > 0 ? [{ address, edits }] : [];
  });
}

/** As a live value of the workspace. */
export function described({ edits }: Drifted): Plain {
  const shown = (value: Value | undefined): string =>
    hasSecret(value) ? MASK : value === undefined ? 'unset' : stringifyJson(value);
  return edits?.map(({ path, before }) => `${formatPath(path)} is ${shown(before)}`).join(', ') ?? 'deleted';
}

const MOST_TRIES = 4;

function scalarsIn(value: Plain, path: FieldPath = []): (readonly [FieldPath, Plain])[] {
  const parts = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : undefined;
  return parts ? parts.flatMap(([key, part]) => scalarsIn(part, [...path, key])) : [[path, value]];
}

/** The changes to one value, any of which might give the attribute its live value. */
function guessesFor({ path, before: live, after: wanted }: Leaf, values: PlainMap): (readonly [FieldPath, Plain])[] {
  if (live === undefined || wanted === undefined || typeof live === 'object' || typeof wanted === 'object') return [];
  const [now, then] = [String(live), String(wanted)];
  const guesses = scalarsIn(values).flatMap(([place, value]): (readonly [FieldPath, Plain])[] => {
    const own = typeof value === 'object' ? '' : String(value);
    const start = own === '' ? -1 : then.indexOf(own);
    const [head, tail] = [then.slice(0, start), then.slice(start + own.length)];
    if (start < 0 || !now.startsWith(head) || !now.slice(head.length).endsWith(tail)) return [];
    const text = now.slice(head.length, now.length - tail.length);
    const typed = typeof value === 'number' ? Number(text) : typeof value === 'boolean' ? text === 'true' : text;
    return String(typed) === text ? [[place, typed]] : [];
  });
  const likeness = ([place]: readonly [FieldPath, Plain]): number =>
    2 * Number(equal(valueAt(values, place), wanted)) + Number(place.at(-1) === path.at(-1));
  return guesses.toSorted((a, b) => likeness(b) - likeness(a));
}

/** Values under which the module wants what is live. A new plan has to show that they undo nothing, and change nothing else. */
export async function valuesThatExplain(
  { stage, shown }: Planned,
  drifted: readonly Drifted[],
): Promise<PlainMap | undefined> {
  const { values = {} } = stage.spec;
  if (drifted.some(({ edits }) => edits === undefined)) return undefined;
  const guesses = drifted
    .flatMap(({ edits = [] }) => edits.map((edit) => guessesFor(edit, values)))
    .filter((some) => some.length > 0);
  const changesIn = (plan: Shown | undefined): Map<string, Plain> =>
    new Map(plan?.resource_changes?.filter(isChanged).map(({ address, change }) => [address, change.after ?? null]));
  const others = changesIn(shown);
  for (const { address } of drifted) others.delete(address);

  const choices = guesses.reduce<(readonly [FieldPath, Plain])[][]>(
    (chosen, some) => chosen.flatMap((before) => some.map((guess) => [...before, guess])).slice(0, MOST_TRIES),
    [[]],
  );
  for (const choice of guesses.length > 0 ? choices : []) {
    const guessed = choice.reduce((rest, [path, value]) => withValueAt(rest, path, value) as PlainMap, values);
    const trial = await planOn(stage, { values: guessed }).catch(() => undefined);
    if (trial && equal(Object.fromEntries(changesIn(trial.shown)), Object.fromEntries(others))) return guessed;
  }
  return undefined;
}
