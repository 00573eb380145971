import { type Diagnostic, UserError } from '../model/diagnostic.ts';
import type { Edit, Proposal } from '../model/format.ts';
import { groupBy } from './collections.ts';
import { diagnosticsOf } from './problems.ts';
import { hasOverlap } from './splice.ts';

/** Ways to make one change, best first. Whatever finds none throws a `UserError` that says why. */
export type Candidates = Proposal['candidates'];
export type Attempt = () => Candidates | Promise<Candidates>;

/** Capture loads the source once for each candidate that it tries. */
const MOST_COMBINATIONS = 16;

export async function proposalOf(attempt: Attempt): Promise<Proposal> {
  try {
    return { candidates: await attempt() };
  } catch (error) {
    return { candidates: [], refusal: diagnosticsOf(error)[0] };
  }
}

export function candidatesOf({ candidates, refusal }: Proposal): Candidates {
  if (candidates.length === 0 && refusal !== undefined) throw new UserError([refusal]);
  return candidates;
}

/** The candidates of each attempt in turn. If there is none, the first refusal stands. */
export async function anyOf(attempts: readonly Attempt[]): Promise<Candidates> {
  const candidates: (readonly Edit[])[] = [];
  let refusal: Diagnostic | undefined;
  for (const attempt of attempts) {
    const proposal = await proposalOf(attempt);
    candidates.push(...proposal.candidates);
    refusal ??= proposal.refusal;
  }
  return candidatesOf({ candidates: distinct(candidates), refusal });
}

/** Candidates that make several changes at once. Those whose edits contradict one another are left out. */
export function allOf(changes: readonly Candidates[]): Candidates {
  return changes.reduce<Candidates>(
    (combined, change) =>
      combined
        .flatMap((edits) => change.map((more) => distinct([...edits, ...more])))
        .filter(isConsistent)
        .slice(0, MOST_COMBINATIONS),
    [[]],
  );
}

function distinct<T>(items: readonly T[]): T[] {
  return items.length < 2 ? [...items] : [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function isConsistent(edits: readonly Edit[]): boolean {
  return [...groupBy(edits, ({ file }) => file).values()].every(
    (group) => group.length === 1 || (group.every((edit) => 'text' in edit) && !hasOverlap(group)),
  );
}
