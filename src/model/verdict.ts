export const ACTIONS = [
  'create',
  'update',
  'replace',
  'delete',
  'adopt',
  'forget',
  'move',
  'run',
  'blocked',
  'none',
] as const;
export type Action = (typeof ACTIONS)[number];

export type UnobservedReason = 'no-credentials' | 'no-binding' | 'read-failed' | 'unsupported-kind' | 'filtered';

export type BlockReason =
  | UnobservedReason
  | 'waiting'
  | 'dependency'
  | 'conflict'
  | 'held'
  | 'protected'
  | 'policy'
  | 'needs-allow-delete'
  | 'retargeted'
  | 'managed-elsewhere'
  | 'refused'
  | 'invalid';

export type Reason =
  | BlockReason
  | 'agreed'
  | 'new'
  | 'source-changed'
  | 'drift'
  | 'triggered'
  | 'propagated'
  | 'outdated'
  | 'check'
  | 'previewed'
  | 'unfinished'
  | 'exists'
  | 'renamed'
  | 'undeclared'
  | 'declared-absent'
  | 'destroyed'
  | 'superseded'
  | 'gone'
  | 'kept'
  | 'stale'
  | 'requested'
  | 'manual'
  | 'postponed';

/** What has happened live since the record. */
export type Drift = 'edited' | 'deleted' | 'appeared' | 'stale';

/** `postponed`: it turned out to need more than was approved. `skipped`: something before it did not happen. */
export type Result = 'done' | 'unneeded' | 'failed' | 'skipped' | 'postponed' | 'interrupted';
