/** A Mirror's status and conditions. */
import type { TargetReport } from '../../../mirror/status.ts';
import type { Condition } from '../resource.ts';
import type { Stall } from './claims.ts';

export interface Progress {
  readonly report: TargetReport;
  /** Why the folder is refused. */
  readonly refusal: string | undefined;
  /** Why the remote cannot be reached. */
  readonly failure: string | undefined;
  /** What it has decided is not all pushed. */
  readonly isFirstPushDue: boolean;
}

/** An object may have 1.5 MiB in all. */
const MOST_NAMED = 50;

export function fieldsOf({ prune, unmirrored, unread }: TargetReport): object {
  const missing = unmirrored.filter(({ outcome }) => outcome !== 'left-out');
  return {
    retention: { mode: prune, retainedDocuments: missing.filter(({ outcome }) => outcome === 'retained').length },
    unmirroredCount: missing.length,
    unmirrored: missing.slice(0, MOST_NAMED),
    unread: unread
      .toSorted((a, b) => Number(a.expected) - Number(b.expected) || (a.what < b.what ? -1 : 1))
      .slice(0, MOST_NAMED)
      .map(({ what, reason }) => ({ what, reason })),
  };
}

function unless(type: string, stall: Stall | undefined, reason: string): Condition {
  return stall ? { type, status: 'False', ...stall } : { type, status: 'True', reason };
}

function because(type: string, cause: Stall | undefined, reason: string): Condition {
  return cause ? { type, status: 'True', ...cause } : { type, status: 'False', reason };
}

export function stalledConditions(stall: Stall): Condition[] {
  return [unless('Ready', stall, ''), because('Reconciling', undefined, stall.reason), because('Stalled', stall, '')];
}

export function conditionsOf({ report, refusal, failure, isFirstPushDue }: Progress): Condition[] {
  const cause = (reason: string, message: string | undefined): Stall | undefined =>
    message === undefined ? undefined : { reason, message };
  const unread = report.unread.find(({ expected }) => !expected);
  const streams = cause('Unreadable', unread && `cannot read ${unread.what}: ${unread.reason}`);
  const folder = cause('FolderRefused', refusal);
  const stall = cause('RemoteFailing', failure) ?? folder ?? streams;
  const isBusy = stall === undefined && (report.state === 'reconciling' || isFirstPushDue);
  const busy = isBusy ? { reason: 'Resyncing', message: report.reason ?? 'a snapshot is being written' } : undefined;
  const reason = report.state === 'suspended' ? 'Suspended' : 'Following';
  return [
    unless('Ready', stall ?? busy, reason),
    because('Reconciling', busy, stall?.reason ?? reason),
    because('Stalled', stall, busy?.reason ?? reason),
    unless('StreamsRunning', streams, 'Watching'),
    folder || report.lastResync || report.state === 'suspended'
      ? unless('GitPathAccepted', folder, 'Accepted')
      : { type: 'GitPathAccepted', status: 'Unknown', reason: 'NotScanned' },
  ];
}
