import { isDrifted, type Keys } from '../engine/compare.ts';
import { type Change, isUnobserved, type Plan } from '../engine/plan.ts';
import { showText } from './shown.ts';
import { type Paint, table, timeText } from './text.ts';

/** A longer version is a type's own bookkeeping, and may hold a bare hash of secret content. */
const LONGEST_VERSION = 24;

export interface StatusRow {
  readonly address: string;
  readonly type: string;
  readonly target: string;
  readonly id: string | null;
  readonly state: 'present' | 'drifted' | 'absent' | 'not-observed' | 'due' | 'done' | 'manual';
  readonly ready: boolean | null;
  readonly version: string | null;
  readonly changedAt: string | null;
  readonly changedBy: string | null;
  /** `created` or `adopted` by this stack, or the other tool that manages it. */
  readonly ownership: string | null;
  readonly references: readonly string[];
  readonly held: string | null;
  readonly detail: string | undefined;
}

export function statusRows(plan: Plan, heldUntil: (address: string) => string | undefined, keys: Keys): StatusRow[] {
  const changes = [...plan.steps.keys()].filter(
    ({ resource, action, situation }) => resource || (action !== 'none' && !situation?.resolved),
  );
  return changes.map((change) => {
    const { address, type, target, identity, record, resource, situation } = change;
    const live = situation?.live.status === 'present' ? situation.live : undefined;
    const { version } = live ?? {};
    return {
      address,
      type,
      target,
      id: live?.id ?? record?.id ?? identity ?? null,
      state: stateOf(change),
      ready: live ? (live.ready ?? true) : null,
      version:
        version !== undefined && version.length > LONGEST_VERSION
          ? keys.cipher.digest(version).slice(0, 8)
          : (version ?? null),
      changedAt: live?.changedAt ?? null,
      changedBy: live?.changedBy ?? null,
      ownership: live?.manager ?? (record && record.standing !== 'absent' ? record.standing : null),
      references: resource?.dependencies ?? record?.dependsOn ?? [],
      held: heldUntil(address) ?? null,
      detail: isUnobserved(change) ? showText(change.detail, keys.secrets) : undefined,
    };
  });
}

function stateOf(change: Change): StatusRow['state'] {
  const { situation, reason, action, fields, drift } = change;
  if (situation === undefined) return reason === 'gone' ? 'absent' : 'not-observed';
  if (situation.kind.type.kind === 'task')
    return reason === 'manual' ? 'manual' : drift || (action === 'run' && !change.conditional) ? 'due' : 'done';
  if (situation.live.status !== 'present') return 'absent';
  return drift || fields.some(isDrifted) ? 'drifted' : 'present';
}

export function statusText(rows: readonly StatusRow[], paint: Paint): string[] {
  const cells = rows.map(
    ({ address, id, state, held, ready, version, changedAt, changedBy, ownership, references }) => [
      address,
      id ?? '-',
      held === null ? state : `${state}, held`,
      ready === null ? '-' : ready ? 'yes' : 'no',
      version ?? '-',
      [changedAt && timeText(changedAt), changedBy].filter(Boolean).join(' by ') || '-',
      ownership ?? '-',
      references.join(', ') || '-',
    ],
  );
  return table(['ADDRESS', 'ID', 'STATE', 'READY', 'VERSION', 'LAST CHANGE', 'OWNERSHIP', 'REFERENCES'], cells, paint);
}
