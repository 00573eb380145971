/** A captured edit by what it means, so that it can be looked for in any commit, however that spells it. */
import type { Capture } from '../../capture/capture.ts';
import type { View, Viewed } from '../../capture/view.ts';
import type { Want } from '../../capture/wants.ts';
import { comparableAt } from '../../engine/fields.ts';
import { isSecretField } from '../../engine/resolve.ts';
import { sha256 } from '../../model/bytes.ts';
import { canonical } from '../../model/value.ts';
import { count, printable } from '../../report/text.ts';
import type { Cipher } from '../../support/cipher.ts';
import { timeText } from '../../support/time.ts';

export interface Edit {
  /** What finds its resource in any view. */
  readonly key: string;
  readonly address: string;
  /** Null if the declaration goes. */
  readonly path: string | null;
  /** Of the value that it gives the field. */
  readonly digest: string;
  readonly isSecret: boolean;
  /** `FILE:LINE`, from the repository's root. */
  readonly place: string;
  /** What the target says of who made it, and when. */
  readonly by?: string | undefined;
}

export interface Captured {
  readonly edit: Edit;
  readonly want: Want;
}

/** That of a secret is keyed, since it is published. */
export function digestIn(
  view: View,
  { key, path, isSecret }: Pick<Edit, 'key' | 'path' | 'isSecret'>,
  cipher: Cipher,
): string {
  const viewed = view.resources.get(key);
  if (viewed === undefined || path === null) return viewed === undefined ? 'gone' : 'declared';
  const text = canonical(comparableAt(viewed.resolved.spec, viewed.resource.kind.fields.named(path)));
  return (isSecret ? cipher.digest(text) : sha256(text)).slice(0, 16);
}

export function idOf({ key, path, digest }: Edit): string {
  return JSON.stringify([key, path, digest]);
}

export function editsOf({ captured, views }: Capture, cipher: Cipher, placeOf: (want: Want) => string): Captured[] {
  if (views === undefined) return [];
  const [before, after] = views;
  return captured.map((want) => {
    const { change, field, comparisons } = want;
    const { key, resolved } = before.byAddress.get(change.address) as Viewed;
    const isSecret =
      comparisons.some(({ secret }) => secret) || (field !== undefined && isSecretField(field, resolved));
    const named = { key, path: field?.key ?? null, isSecret };
    return {
      want,
      edit: {
        ...named,
        address: change.address,
        digest: digestIn(after, named, cipher),
        place: placeOf(want),
        by: makerOf(want),
      },
    };
  });
}

function makerOf({ change, comparisons }: Want): string | undefined {
  const live = change.situation?.live.status === 'present' ? change.situation.live : undefined;
  // Whoever wrote to the object last need not have written this field.
  const authors = live?.authorOf
    ? comparisons.flatMap(({ field }) => live.authorOf?.(field.path) ?? [])
    : [{ name: live?.changedBy, at: live?.changedAt }];
  const said = authors.map(({ name, at }) =>
    [name && `by ${name}`, at && `at ${timeText(at)}`].filter(Boolean).join(' '),
  );
  return [...new Set(said)].filter(Boolean).join(' and ') || undefined;
}

export function commitMessage(stack: string, edits: readonly Edit[]): string {
  const lines = edits.map(({ address, path, by }) =>
    printable(`- ${address}: ${path ?? 'deleted'}${by ? ` (changed ${by})` : ''}`),
  );
  return [`chore: capture ${count(edits.length, 'live edit')} of ${printable(stack)}`, '', ...lines].join('\n');
}
