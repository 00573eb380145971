/** What `capture` says of Git. */
import { fail } from '../../model/diagnostic.ts';
import { count, printable } from '../../report/text.ts';
import type { Committed } from '../../workflows/review/commit.ts';
import type { Parcel } from '../../workflows/review/delivery.ts';
import type { Proposed } from '../../workflows/review/propose.ts';
import type { Flags } from '../flags.ts';

export interface Delivery extends Pick<Parcel, 'withheld'> {
  readonly commit?: Committed;
  readonly pullRequest?: Omit<Proposed, 'refusals'>;
}

export function checkDelivery(flags: Flags): void {
  const { commit, push, pr } = flags;
  const rules = [
    [
      commit || push || pr,
      '--commit, --push or --pr',
      { message: flags.message, author: flags.author, 'signing-key': flags.signingKey },
    ],
    [push || pr, '--push or --pr', { repo: flags.repo, branch: flags.branch, credentials: flags.credentials }],
    [pr, '--pr', { forge: flags.forge, 'forge-url': flags.forgeUrl }],
  ] as const;
  for (const [isGiven, needed, dependants] of rules) {
    const [name] = Object.entries(dependants).find(([, value]) => value !== undefined) ?? [];
    if (!isGiven && name !== undefined) fail(`--${name} has no effect here`, `Give ${needed} too.`);
  }
}

export function deliveryText({ withheld = [], commit, pullRequest }: Delivery): string[] {
  const notes = withheld.map(
    ({ address, path, reason }) => `Not proposed: ${path ?? 'the removal'} of ${address}, as ${reason}`,
  );
  return [...notes, ...(commit ? commitText(commit) : []), ...(pullRequest ? pullRequestText(pullRequest) : [])].map(
    printable,
  );
}

function commitText({ hash, branch, hasDiverged }: Committed): string[] {
  const short = hash?.slice(0, 12);
  if (branch === undefined) return [short ? `Committed as ${short}.` : 'The last commit holds them already.'];
  return [
    short ? `Pushed ${short} to ${branch}.` : `The remote's ${branch} holds them already.`,
    ...(hasDiverged
      ? [`This checkout has them in a commit of its own, which \`git pull --rebase\` from ${branch} will drop.`]
      : []),
  ];
}

function pullRequestText({ action, url, reverted, keptAs }: Omit<Proposed, 'refusals'>): string[] {
  const said = {
    opened: [`Opened ${url}`],
    updated: [`Updated ${url}`],
    unchanged: [`Nothing is new for ${url}`],
    closed: [`The base branch holds all of it, so this is closed: ${url}`],
    none: [],
  };
  return [
    ...said[action],
    ...(reverted > 0 ? [`It stays open, and says that it has ${count(reverted, 'edit')} no longer live.`] : []),
    ...(keptAs ? [`The commits that were left on its branch are now on ${keptAs}.`] : []),
  ];
}
