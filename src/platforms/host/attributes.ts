import * as z from 'zod';
import type { PlainMap, Value, ValueMap } from '../../model/value.ts';
import type { Account, Attributes, State, WantedAttributes } from './host.ts';
import { asId, isId } from './ids.ts';

const SETUID_AND_SETGID = 0o6000;

function isAccount(account: Account): boolean {
  const text = String(account);
  if (typeof account === 'number' || /^\d+$/.test(text)) return isId(account);
  return /^[^-+\s:/\p{Cc}][^:/\p{Cc}]*$/u.test(text);
}

export const accountSchema: z.ZodType = z
  .union([z.string(), z.number()])
  .refine(isAccount, 'must be one name or one numeric id');

export const modeSchema: z.ZodType = z
  .union([z.string(), z.number()])
  .refine((mode) => mode === 0 || /^(?:0o?)?[0-7]{3,4}$/.test(String(mode)), 'must be three or four octal digits');

function formatMode(mode: number): string {
  return mode.toString(8).padStart(4, '0');
}

/** The declared attributes in the form that `reportAttributes` gives. */
export function prepareAttributes({ owner, group, mode }: ValueMap): ValueMap {
  const prepared: Record<string, Value> = {};
  if (owner !== undefined) prepared.owner = asId(owner);
  if (group !== undefined) prepared.group = asId(group);
  if (typeof mode === 'string' || typeof mode === 'number')
    prepared.mode = formatMode(Number.parseInt(String(mode).replace('0o', ''), 8));
  return prepared;
}

/** Gives the owner and the group by number where `like` does, and otherwise by name if they have one. */
export function reportAttributes({ uid, gid, userName, groupName, mode }: Attributes, like: ValueMap): PlainMap {
  return {
    owner: typeof like.owner === 'number' ? uid : (userName ?? uid),
    group: typeof like.group === 'number' ? gid : (groupName ?? gid),
    mode: formatMode(mode),
  };
}

/** What a new object gets: the declared attributes, and for the others those of the object that it replaces. */
export function wantedAttributes({ owner, group, mode }: PlainMap, replaced?: State): WantedAttributes {
  return {
    owner: (owner as Account | undefined) ?? replaced?.uid,
    group: (group as Account | undefined) ?? replaced?.gid,
    mode: typeof mode === 'string' ? Number.parseInt(mode, 8) : replaced?.mode,
  };
}

/** What must be set on an object that stays. Setting the rest again could take rights that the user lacks. */
export function attributeChanges(spec: PlainMap, live: PlainMap, state: State): WantedAttributes {
  const { owner, group, mode = state.mode } = wantedAttributes(spec);
  // A change of owner or content clears these two bits.
  const needsMode = mode !== state.mode || (mode & SETUID_AND_SETGID) !== 0;
  return {
    owner: owner === live.owner ? undefined : owner,
    group: group === live.group ? undefined : group,
    mode: needsMode ? mode : undefined,
  };
}
