import { type FieldPath, formatPath } from '../../model/field-path.ts';
import type { NestedChange } from '../../model/resource-type.ts';
import type { KnownSecrets } from '../../model/secrets.ts';
import { equal, hasSecret, isList, isMap, type Plain, Secret, UNKNOWN, type Value } from '../../model/value.ts';
import type { Difference, ResourceChange, Shown } from './binary/plan.ts';

export interface Leaf {
  readonly path: FieldPath;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

const partOf = (value: Plain | undefined, key: string | number): Plain | undefined =>
  isMap(value) || isList(value)
    ? Object.hasOwn(value, key)
      ? (value as Record<string, Plain>)[key]
      : undefined
    : undefined;

/** The attributes that differ. One that is sensitive on either side is a `Secret` on both. */
export function leavesOf(change: Difference, path: FieldPath = []): Leaf[] {
  const { before = null, after = null, after_unknown: unknown, before_sensitive, after_sensitive } = change;
  const isSecret = before_sensitive === true || after_sensitive === true;
  const sides = [before, after, unknown].filter((side) => typeof side === 'object' && side !== null);
  const keys = new Set(
    sides.flatMap((side): (string | number)[] => (isList(side) ? [...side.keys()] : Object.keys(side))),
  );
  const isWhole = [before, after].some((side) => side !== null && typeof side !== 'object') || keys.size === 0;
  if (!isSecret && unknown !== true && !isWhole) {
    return [...keys].flatMap((key) => {
      const parts = Object.entries(change).map(([name, side]) => [name, partOf(side as Plain, key)]);
      return leavesOf(Object.fromEntries(parts) as Difference, [...path, key]);
    });
  }
  if (unknown !== true && equal(before, after)) return [];
  // A whole that is not taken apart may have something sensitive inside.
  const isHidden = isSecret || JSON.stringify([before_sensitive, after_sensitive]).includes('true');
  const shown = (value: Plain): Value | undefined =>
    value === null ? undefined : isHidden ? new Secret(value) : value;
  return [{ path, before: shown(before), after: unknown === true ? UNKNOWN : shown(after) }];
}

/** The same, with a live value hidden where the module puts a secret of the stack. */
export function guardedLeavesOf(change: Difference, secrets: KnownSecrets): Leaf[] {
  return leavesOf(change).map((leaf) =>
    leaf.before !== undefined && !hasSecret(leaf.before) && secrets.foundIn(leaf.after) && !secrets.foundIn(leaf.before)
      ? { ...leaf, before: new Secret(leaf.before) }
      : leaf,
  );
}

function actionOf({
  change: { actions, importing },
  previous_address,
}: ResourceChange): NestedChange['action'] | undefined {
  if (actions.includes('delete')) return actions.includes('create') ? 'replace' : 'delete';
  if (actions.includes('create')) return 'create';
  // These write to the state alone, and still take an apply.
  return actions.includes('update') || actions.includes('forget') || importing || previous_address
    ? 'update'
    : undefined;
}

function noteOf({ change: { actions, importing }, previous_address }: ResourceChange): string | undefined {
  return importing
    ? 'imported'
    : previous_address
      ? `moved from ${previous_address}`
      : actions.includes('forget')
        ? 'forgotten, and left as it is'
        : undefined;
}

export function isChanged(resource: ResourceChange): boolean {
  return actionOf(resource) !== undefined;
}

/** `untracked` are those that an apply which was killed may have made. */
export function nestedChanges(
  shown: Shown | undefined,
  secrets: KnownSecrets,
  untracked: readonly string[] = [],
): NestedChange[] {
  function fieldsOf(change: Difference): NestedChange['fields'] {
    const leaves = guardedLeavesOf(change, secrets);
    // What a provider has computed from a secret, such as its digest, is one to guess against.
    const heldSecret = leaves.some(({ before }) => hasSecret(before) || secrets.foundIn(before));
    return leaves
      .filter(({ before, after }) => after !== UNKNOWN || (before !== undefined && !heldSecret))
      .map(({ path, before, after }) => ({ path: formatPath(path.length > 0 ? path : ['value']), before, after }));
  }
  const resources = (shown?.resource_changes ?? []).flatMap((resource): NestedChange[] => {
    const { address, change } = resource;
    const action = actionOf(resource);
    const note =
      action === 'create' && untracked.includes(address)
        ? 'an apply that was killed may have made it already'
        : noteOf(resource);
    const hasFields = action !== 'delete' && !change.actions.includes('forget');
    return action ? [{ address, action, note, fields: hasFields ? fieldsOf(change) : undefined }] : [];
  });
  // An output that goes takes nothing with it, so to a policy that is an update.
  const outputs = Object.entries(shown?.output_changes ?? {}).flatMap(([name, change]): NestedChange[] =>
    change.actions.includes('no-op')
      ? []
      : [
          {
            address: `output.${name}`,
            action: change.actions.includes('create') ? 'create' : 'update',
            fields: fieldsOf(change),
          },
        ],
  );
  return [...resources, ...outputs];
}
