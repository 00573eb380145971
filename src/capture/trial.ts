import { UserError } from '../model/diagnostic.ts';
import type { FieldPath } from '../model/field-path.ts';
import type { Proposal } from '../model/format.ts';
import type { Plain } from '../model/value.ts';
import { addTo } from '../support/collections.ts';
import { byRealPath, type Edit, editKey } from './edits.ts';
import type { View } from './view.ts';
import type { Want } from './wants.ts';

type Candidates = readonly (readonly Edit[])[];

/** A want, with the candidate that it is trying and those that it has yet to try. */
export interface Trial {
  readonly want: Want;
  readonly edits: readonly Edit[];
  readonly later: Candidates;
}

/** A list, as there is no trial without a candidate. */
export function trialOf(want: Want, [edits, ...later]: Candidates): Trial[] {
  return edits === undefined ? [] : [{ want, edits, later }];
}

interface Asked {
  /** The resource's key in the view. */
  readonly key: string;
  /** Undefined removes the resource. */
  readonly path?: FieldPath | undefined;
  readonly value?: Plain | undefined;
  readonly holdsSecret?: boolean | undefined;
  readonly perTarget?: boolean | undefined;
  readonly allowOverride?: boolean | undefined;
}

/** Asks the format for edits to the source that `view` shows. */
export async function propose(
  view: View,
  { key, path, value, holdsSecret, perTarget = false, allowOverride }: Asked,
): Promise<Omit<Proposal, 'candidates'> & { candidates: Candidates }> {
  const site = view.resources.get(key)?.resource.declaration.site;
  const request = path ? ({ kind: 'field', path, value, holdsSecret } as const) : ({ kind: 'remove' } as const);
  try {
    const proposal = await site?.propose({ ...request, perTarget, allowOverride, outputs: view.outputs });
    return { ...proposal, candidates: proposal?.candidates.map((edits) => edits.map(byRealPath)) ?? [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { candidates: [], refusal: error.diagnostics[0] };
  }
}

/** Trials that share an edit, such as of a param, may hold only together. */
export function groupsOf(trials: readonly Trial[]): Trial[][] {
  const sharing = new Map<string, Trial[]>();
  for (const trial of trials) for (const edit of trial.edits) addTo(sharing, editKey(edit), trial);
  const open = new Set(trials);
  return Array.from(open, (first) => {
    const group = [first];
    open.delete(first);
    for (const { edits } of group) {
      for (const edit of edits) {
        for (const other of sharing.get(editKey(edit))?.splice(0) ?? []) if (open.delete(other)) group.push(other);
      }
    }
    return group;
  });
}
