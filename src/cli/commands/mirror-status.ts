import type { BranchReport, MirrorStatus, TargetReport } from '../../mirror/status.ts';
import { count, indent, listText, type Paint, printable } from '../../report/text.ts';
import { groupBy } from '../../support/collections.ts';

/** Nothing is left that somebody has to mend. */
export function isSound({ ready, targets }: MirrorStatus): boolean {
  return (
    ready &&
    targets.every(({ unmirrored }) =>
      unmirrored.every(({ outcome }) => outcome !== 'refused' && outcome !== 'placement-skipped'),
    )
  );
}

export function statusText({ branches, targets }: MirrorStatus, paint: Paint): string[] {
  return [
    ...targets.flatMap((target) => targetText(target, paint)),
    ...branches.flatMap((branch) => branchText(branch, paint)),
  ];
}

function targetText(
  { name, state, reason, lastResync, unresolvedAuthors, unread, unmirrored }: TargetReport,
  paint: Paint,
): string[] {
  const heading = `${paint('bold', `Target ${name}`)}: ${paint(state === 'stalled' ? 'red' : 'green', state)}`;
  const { prune, ...counts } = lastResync ?? {};
  const tally = Object.entries(counts).flatMap(([what, amount]) =>
    amount ? [`${amount} ${what.replace('tS', 't-s')}`] : [],
  );
  const leftOut = unmirrored.filter(({ outcome }) => outcome === 'left-out');
  const lines = [
    ...(lastResync ? [`last resync: ${tally.join(', ') || 'nothing to do'} (prune: ${prune})`] : []),
    ...(unresolvedAuthors > 0 ? [`${count(unresolvedAuthors, 'change')} with no known author`] : []),
    ...Array.from(
      groupBy(unread, (type) => type.reason),
      ([why, types]) => `not read: ${listText(types.map(({ what }) => what))}: ${why}`,
    ),
    ...unmirrored
      .filter(({ outcome }) => outcome !== 'left-out')
      .map((each) => `${each.outcome}: ${each.object}: ${each.reason}`),
    ...Array.from(
      groupBy(leftOut, (each) => each.reason),
      ([why, all]) => `left out, as ${why}: ${listText(all.map(({ object }) => object))}`,
    ),
  ];
  return [heading + (reason ? `, as ${printable(reason)}` : ''), ...indent(lines.map(printable), 2)];
}

function branchText(report: BranchReport, paint: Paint): string[] {
  const { repository, branch, tip, commits, failure, unpushedBytes, oldestUnpushedSeconds, signingKey } = report;
  const lines = [
    ...(unpushedBytes > 0 ? [`the oldest write has waited ${Math.round(oldestUnpushedSeconds)} s for its push`] : []),
    ...(signingKey ? [`signed with ${signingKey}`] : []),
  ];
  const where = tip ? `, now at ${tip.slice(0, 12)}` : '';
  return [
    `${paint('bold', printable(`Branch ${branch} of ${repository}`))}: ${count(commits, 'commit')} pushed${where}`,
    ...indent([...(failure ? [paint('red', printable(failure))] : []), ...lines.map(printable)], 2),
  ];
}
