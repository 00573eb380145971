/** A pull request's text. It is also all that is remembered of it, so that a fresh clone can take it up. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import * as z from 'zod';
import { fail } from '../../model/diagnostic.ts';
import { codeSpan } from '../../report/markdown.ts';
import { count } from '../../report/text.ts';
import type { Edit } from './edits.ts';

export type Standing = 'proposed' | 'reverted' | 'rejected' | 'done';

export interface Entry extends Edit {
  readonly standing: Standing;
  /** As `--author` gave it. */
  readonly author?: string | undefined;
}

export interface Memo {
  readonly entries: readonly Entry[];
  /** Those on its branch that trueup made. */
  readonly commits: readonly string[];
}

const MEMO = z.object({
  version: z.literal(1),
  commits: z.array(z.string()),
  entries: z.array(
    z.object({
      key: z.string(),
      address: z.string(),
      path: z.string().nullable(),
      digest: z.string(),
      isSecret: z.boolean(),
      place: z.string(),
      by: z.string().optional(),
      author: z.string().optional(),
      standing: z.enum(['proposed', 'reverted', 'rejected', 'done']),
    }),
  ),
});

const OWN_PART = /<!-- trueup ([\w-]+) -->.*<!-- \/trueup -->/s;
/** GitHub takes 65,536 characters. */
const LONGEST_PART = 60_000;
const MOST_ROWS = 100;
const MOST_MEMO_BYTES = 2 ** 24;

const STANDINGS: Readonly<Record<Standing, string>> = {
  proposed: 'live',
  reverted: '**no longer live**',
  rejected: 'taken out by a reviewer',
  done: 'in the base branch',
};

/** One that is missing or damaged is empty. */
export function memoIn(body: string): Memo {
  let written: unknown;
  try {
    const packed = Buffer.from(OWN_PART.exec(body)?.[1] ?? '', 'base64url');
    written = JSON.parse(inflateRawSync(packed, { maxOutputLength: MOST_MEMO_BYTES }).toString());
  } catch {
    return { entries: [], commits: [] };
  }
  return MEMO.safeParse(written).data ?? fail('a newer trueup wrote the pull request', 'Upgrade trueup.');
}

/** Keeps what people have written around trueup's part of `old`. */
export function descriptionOf(stack: string, memo: Memo, old: string): string {
  const { entries } = memo;
  const rows = entries.slice(0, MOST_ROWS).map(({ address, path, place, by, author, standing }) => {
    const who = [author, by].filter((text) => text !== undefined).map(codeSpan);
    return `| ${[codeSpan(address), path === null ? 'deleted' : codeSpan(path), codeSpan(place), who.join(', ') || 'not known', STANDINGS[standing]].join(' | ')} |`;
  });
  const reverted = entries.filter(({ standing }) => standing === 'reverted').length;
  const paragraphs = [
    `These changes were made live in the stack ${codeSpan(stack)}. Merging writes them into its source.`,
    ['| Resource | Field | Where | Changed | Now |', '|---|---|---|---|---|', ...rows].join('\n'),
    entries.length > MOST_ROWS && `There are ${entries.length - MOST_ROWS} more, which the commits name.`,
    reverted > 0 &&
      `**${count(reverted, 'edit')} here ${reverted === 1 ? 'has' : 'have'} since been reverted live.** Merging brings that back at the next apply.`,
    isDone(memo)
      ? 'The base branch now holds all of it, so this is closed as done.'
      : 'An edit that is closed without merging is not proposed again. Commits that you add to the branch stay.',
  ];
  const packed = deflateRawSync(JSON.stringify(MEMO.parse({ ...memo, version: 1 }))).toString('base64url');
  const part = [`<!-- trueup ${packed} -->`, ...paragraphs.filter(Boolean), '<!-- /trueup -->'].join('\n\n');
  if (part.length > LONGEST_PART)
    fail(`${entries.length} edits are too many for one pull request`, 'Propose some of them, with --only.');
  return OWN_PART.test(old) ? old.replace(OWN_PART, () => part) : [old, part].filter(Boolean).join('\n\n');
}

export function isDone({ entries }: Memo): boolean {
  return entries.length > 0 && entries.every(({ standing }) => standing === 'done');
}
