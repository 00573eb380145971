import { hasUnknown } from '../model/value.ts';
import { isFoundById } from './catalog.ts';
import { type Comparison, compareFields, isDrifted, isSourceChanged, type Keys } from './compare.ts';
import { nameFields } from './field-names.ts';
import { bare, blocked, type Decision, decided, type PlanOptions, type Situation, type Verdict } from './plan.ts';

type Preference = PlanOptions['prefer'];

const AGREED: Verdict = { action: 'none', reason: 'agreed', detail: 'source and live agree' };
const CHOOSE = 'choose with --prefer source or --prefer live';

/** The three-way table, for one declared object. Guards come after. */
export function decideObject(situation: Situation, prefer: Preference, keys: Keys): Decision {
  const { record, live, absent } = situation;
  const exists =
    live.status === 'unread' ? record !== undefined && record.standing !== 'absent' : live.status === 'present';
  if (absent) return exists ? decideAbsent(situation, prefer, keys) : decideStillAbsent(situation);
  const fields = compareFields(situation, keys);
  if (live.status === 'present' && live.ending !== undefined)
    return { ...blocked('refused', live.ending), fields, writes: [], drift: record && 'deleted' };
  return exists ? decideExisting(situation, fields, prefer) : decideMissing(situation, fields, prefer);
}

/** Who wins a conflict: whom the user prefers, or the source where drift is reverted anyway. */
function winner({ lifecycle }: Situation, prefer: Preference): Preference {
  return prefer ?? (lifecycle.onDrift === 'revert' ? 'source' : undefined);
}

function left({ lifecycle }: Situation, what: string): Verdict {
  const why = lifecycle.onDrift === 'revert' ? '--prefer live' : `onDrift: ${lifecycle.onDrift}`;
  return { action: 'none', reason: 'drift', detail: `${what}; left as it is (${why})` };
}

function decideMissing(situation: Situation, fields: readonly Comparison[], prefer: Preference): Decision {
  const writes = fields.filter(({ isDeclared }) => isDeclared);
  if (situation.record === undefined || situation.record.unfinished) {
    const detail = situation.live.status === 'unread' ? 'it has no record' : 'it does not exist';
    return { action: 'create', reason: 'new', detail, fields, writes };
  }
  const drifted = { fields, writes: [], drift: 'deleted' } as const;
  const isConflict = fields.some(isSourceChanged);
  const wins = winner(situation, isConflict ? prefer : undefined);
  if (wins === 'source')
    return { ...drifted, action: 'create', reason: 'drift', detail: 'it was deleted live', writes };
  if (isConflict && wins === undefined) {
    return { ...drifted, ...blocked('conflict', `it was deleted live and changed in the source; ${CHOOSE}`) };
  }
  return { ...drifted, ...left(situation, 'it was deleted live') };
}

function decideExisting(situation: Situation, fields: readonly Comparison[], prefer: Preference): Decision {
  const { record, lifecycle } = situation;
  if (record?.unfinished) return decideUnfinished(situation, fields);
  if (fields.every(({ side }) => side === undefined)) return decided(withoutWrites(situation, []), fields);
  const drifted = fields.filter(isDrifted);
  const compared = { fields, writes: [], drift: drifted.length > 0 ? 'edited' : undefined } as const;
  const wins = winner(situation, prefer);
  // A target's own plan cannot leave out a field, so with it all are written or none.
  const isWhole = situation.preview?.isWhole === true && drifted.length > 0 && fields.some(isSourceChanged);
  if (isWhole && wins === undefined)
    return {
      ...compared,
      ...blocked('conflict', `its source has changed, and its plan would also undo ${nameFields(drifted)}; ${CHOOSE}`),
    };
  if (isWhole && wins === 'live') return { ...compared, ...left(situation, `${nameFields(drifted)} changed live`) };
  const writes = fields.filter(
    ({ side, isBlind }) =>
      (side === 'source' && (!isBlind || wins === 'source')) ||
      (isWhole && side !== undefined) ||
      (side === 'live' && lifecycle.onDrift === 'revert') ||
      (side === 'both' && wins === 'source'),
  );
  const forcing = writes.filter((write) => isFixed(situation, write));
  const conflicts = forcing.length > 0 ? drifted : drifted.filter(({ side }) => side === 'both');

  if (conflicts.length > 0 && wins === undefined)
    return { ...compared, ...conflictVerdict(situation, conflicts, forcing) };
  const blind = fields.filter(({ isBlind }) => isBlind);
  const unread = (): string => `what it holds cannot be read, and is lost once ${nameFields(blind)} is written`;
  if (blind.length > 0 && wins === undefined) return { ...compared, ...blocked('conflict', `${unread()}; ${CHOOSE}`) };
  if (forcing.length > 0) {
    if (conflicts.length > 0 && wins === 'live')
      return { ...compared, ...left(situation, `${nameFields(drifted)} changed live`) };
    const isDocument = situation.kind.type.kind === 'object' && situation.kind.type.document;
    const all = fields.filter((field) => field.isDeclared || isDrifted(field));
    const renewal = isFoundById(situation.kind) && record?.id && `; a new one takes the place of ${record.id}`;
    const fate = renewal || (isDocument ? '; what others have written to it is lost' : '');
    const detail = `${nameFields(forcing)} cannot be changed in place${fate}`;
    return {
      ...compared,
      action: 'replace',
      reason: reasonFor(forcing),
      detail,
      writes: all,
      conditional: isUnsure(forcing),
    };
  }
  if (writes.length > 0) {
    const change =
      isUnsure(writes) && reasonFor(writes) === 'source-changed'
        ? `${nameFields(writes)} may change`
        : describeWrites(writes);
    const told = record ? change : `it exists but differs in ${nameFields(writes)}; it is adopted`;
    const detail = writes.some(({ isBlind }) => isBlind) ? `${record ? '' : 'it is adopted; '}${unread()}` : told;
    const conditional = isUnsure(writes) && !situation.trigger?.isCertain;
    return { ...compared, action: 'update', reason: reasonFor(writes), detail, writes, conditional };
  }
  return { ...compared, ...withoutWrites(situation, drifted) };
}

function isFixed({ live }: Situation, { field, declared }: Comparison): boolean {
  return (
    (live.status === 'present' ? live.isFixed?.(field.path, declared) : undefined) ?? field.traits.replace ?? false
  );
}

function decideUnfinished(situation: Situation, fields: readonly Comparison[]): Decision {
  const live = situation.live.status === 'present' ? situation.live : undefined;
  const changed = fields.filter(isSourceChanged);
  const as = (
    action: Verdict['action'],
    detail: string,
    writes = fields.filter(({ isDeclared }) => isDeclared),
  ): Decision => ({ action, reason: 'unfinished', detail, fields, writes });
  if (live?.attempt === 'failed') return as('replace', 'an earlier run left it half made, and it has failed');
  if (changed.length === 0) return as('create', 'an earlier run began to create it');
  const detail = 'an earlier run left it half made, to another spec';
  if (!live?.isUpdatable || changed.some((field) => isFixed(situation, field))) return as('replace', detail);
  const unsure = fields.filter(
    (each) => (each.side !== undefined || each.field.traits.writeOnly) && !isFixed(situation, each),
  );
  return as('update', detail, unsure);
}

function withoutWrites(situation: Situation, drifted: readonly Comparison[]): Verdict & Pick<Decision, 'conditional'> {
  const { address, record, preview, trigger, live, again, disturbedBy } = situation;
  if (preview?.changes.length && !(preview.isWhole && drifted.length > 0))
    return { action: 'update', reason: 'previewed', detail: 'its own plan has changes' };
  if (live.status === 'present' && live.outdated)
    return { action: 'update', reason: 'outdated', detail: live.outdated };
  if (trigger)
    return { action: 'update', reason: 'triggered', detail: trigger.detail, conditional: !trigger.isCertain };
  if (disturbedBy)
    return { action: 'update', reason: 'outdated', detail: `${disturbedBy} may make it outdated`, conditional: true };
  if (record === undefined) return { action: 'adopt', reason: 'exists', detail: 'it already exists' };
  if (record.superseded)
    return {
      action: 'adopt',
      reason: 'exists',
      detail: `${record.id} was being replaced, and is what the source wants again`,
    };
  if (again) return { action: 'update', reason: 'propagated', detail: again };
  if (record.address !== address) return { action: 'move', reason: 'renamed', detail: `it was ${record.address}` };
  return drifted.length > 0 ? left(situation, `${nameFields(drifted)} changed live`) : AGREED;
}

function conflictVerdict(
  { record }: Situation,
  conflicts: readonly Comparison[],
  forcing: readonly Comparison[],
): Verdict {
  const names = nameFields(conflicts);
  const decisive = forcing.length > 0 ? forcing : conflicts;
  if (isUnsure(decisive))
    return blocked('waiting', `${names} changed live, and what the source wants is not known yet`);
  if (forcing.length > 0) return blocked('conflict', `it has to be replaced, but ${names} changed live; ${CHOOSE}`);
  return blocked(
    'conflict',
    `${record ? `${names} changed both in the source and live` : `it exists but differs in ${names}`}; ${CHOOSE}`,
  );
}

/** Every one of them may turn out to be unchanged. */
function isUnsure(fields: readonly Comparison[]): boolean {
  return fields.every(({ declared }) => hasUnknown(declared));
}

function reasonFor(writes: readonly Comparison[]): Verdict['reason'] {
  if (writes.some(({ side }) => side === 'both')) return 'conflict';
  return writes.some(({ side }) => side === 'source') ? 'source-changed' : 'drift';
}

function describeWrites(writes: readonly Comparison[]): string {
  const where = { source: 'in the source', live: 'live', both: 'both in the source and live' };
  return Object.entries(where)
    .map(([side, words]) => [writes.filter((field) => field.side === side), words] as const)
    .filter(([fields]) => fields.length > 0)
    .map(([fields, words]) => `${nameFields(fields)} changed ${words}`)
    .join('; ');
}

function decideStillAbsent({ record, again, broughtBy, lifecycle }: Situation): Decision {
  // A delete that may not be needed is no reason to block it.
  if (broughtBy && lifecycle.policy === 'full-control' && !lifecycle.protect) {
    const detail = `it is declared absent, and ${broughtBy} may bring it`;
    return decided({ action: 'delete', reason: 'declared-absent', detail, conditional: true }, []);
  }
  return bare(again && record ? { action: 'update', reason: 'propagated', detail: again } : AGREED);
}

function decideAbsent(situation: Situation, prefer: Preference, keys: Keys): Decision {
  const verdict: Verdict = { action: 'delete', reason: 'declared-absent', detail: 'it is declared absent' };
  if (situation.record === undefined) return bare(verdict);
  if (situation.record.standing !== 'absent') return decideDeletion(situation, verdict, prefer, keys);
  const what = 'it is declared absent, and has appeared live';
  const outcome =
    situation.lifecycle.onDrift === 'revert'
      ? ({ action: 'delete', reason: 'drift', detail: what } as const)
      : left(situation, what);
  return { ...bare(outcome), drift: 'appeared' };
}

/** Deleting an object that has drifted is a conflict. */
export function decideDeletion(situation: Situation, verdict: Verdict, prefer: Preference, keys: Keys): Decision {
  const fields = compareFields(situation, keys);
  const drifted = situation.record?.unfinished ? [] : fields.filter(isDrifted);
  if (drifted.length === 0) return { ...verdict, fields, writes: [] };
  const compared = { fields, writes: [], drift: 'edited' } as const;
  const what = `${verdict.detail}, but ${nameFields(drifted)} changed live`;
  switch (winner(situation, prefer)) {
    case 'source':
      return { ...compared, ...verdict, writes: drifted };
    case 'live':
      if (situation.absent) return { ...compared, ...left(situation, what) };
      return { ...compared, action: 'forget', reason: 'kept', detail: `${what}; it stays (--prefer live)` };
    default:
      return { ...compared, ...blocked('conflict', `${what}; ${CHOOSE}`) };
  }
}
