import { isDrifted, type Keys } from '../engine/compare.ts';
import { nameKey } from '../engine/matching.ts';
import { type Change, isUnobserved, type Plan } from '../engine/plan.ts';
import { timeText } from '../support/time.ts';
import { showText } from './shown.ts';
import { type Paint, table } from './text.ts';

/** Any other version is a type's own bookkeeping, and may hold a bare hash of secret content. */
const PLAIN_VERSION = /^[\w.-]{1,24}$/;

export interface StatusRow {
  readonly address: string;
  readonly type: string;
  readonly target: string;
  readonly id: string | null;
  readonly state: 'present' | 'drifted' | 'absent' | 'not-observed' | 'not-read' | 'due' | 'done' | 'manual';
  /** False for an object that only the record still names. */
  readonly declared: boolean;
  readonly ready: boolean | null;
  readonly version: string | null;
  readonly changedAt: string | null;
  readonly changedBy: string | null;
  /** `created` or `adopted` by this stack, `foreign`, or the other tool that manages it. */
  readonly ownership: string | null;
  readonly references: readonly string[];
  readonly held: string | null;
  readonly detail: string | undefined;
}

export function statusRows(plan: Plan, heldUntil: (address: string) => string | undefined, keys: Keys): StatusRow[] {
  const changes = [...plan.steps.keys()].filter(
    ({ resource, action, reason, situation }) =>
      resource || ((action !== 'none' || reason === 'kept') && !situation?.resolved),
  );
  const addresses = new Map(
    changes.map(({ target, situation, address }) => [
      situation?.live.status === 'present' && nameKey(target, situation.live.canonical ?? ''),
      address,
    ]),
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
      declared: resource !== undefined,
      ready: live ? (live.ready ?? true) : null,
      version: version === undefined ? null : versionText(version, keys),
      changedAt: live?.changedAt ?? null,
      changedBy: live?.changedBy ?? null,
      ownership: live?.manager ?? (record && record.standing !== 'absent' ? record.standing : (live?.standing ?? null)),
      references:
        live?.references?.().map((other) => addresses.get(nameKey(target, other)) ?? other) ??
        resource?.dependencies ??
        record?.dependsOn ??
        [],
      held: heldUntil(address) ?? null,
      detail: isUnobserved(change) ? showText(change.detail, keys.secrets) : undefined,
    };
  });
}

function versionText(version: string, { cipher }: Keys): string {
  return PLAIN_VERSION.test(version) ? version : Buffer.from(cipher.digest(version), 'base64url').toString('hex', 0, 4);
}

function stateOf(change: Change): StatusRow['state'] {
  const { situation, reason, action, fields, drift } = change;
  if (isUnobserved(change)) return 'not-observed';
  if (situation === undefined) return reason === 'gone' ? 'absent' : 'not-read';
  if (situation.kind.type.kind === 'task')
    return reason === 'manual' ? 'manual' : drift || (action === 'run' && !change.conditional) ? 'due' : 'done';
  if (situation.live.status !== 'present') return 'absent';
  return drift || fields.some(isDrifted) ? 'drifted' : 'present';
}

export function statusText(rows: readonly StatusRow[], paint: Paint): string[] {
  if (rows.length === 0) return ['The stack has no resources.'];
  const cells = rows.map(
    ({ address, id, state, declared, held, ready, version, changedAt, changedBy, ownership, references }) => [
      address,
      id ?? '-',
      [state, !declared && 'undeclared', held && 'held'].filter(Boolean).join(', '),
      ready === null ? '-' : ready ? 'yes' : 'no',
      version ?? '-',
      [changedAt && timeText(changedAt), changedBy].filter(Boolean).join(' by ') || '-',
      ownership ?? '-',
      references.join(', ') || '-',
    ],
  );
  return table(['ADDRESS', 'ID', 'STATE', 'READY', 'VERSION', 'LAST CHANGE', 'OWNERSHIP', 'REFERENCES'], cells, paint);
}
