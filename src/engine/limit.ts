import { isWithin } from '../model/field-path.ts';
import { equal, hasUnknown } from '../model/value.ts';
import type { Comparison } from './compare.ts';
import { type Change, type Decision, isWrite } from './plan.ts';

/** Whether `revised`, decided with every value known, does no more than `approved` said it might. */
export function staysWithin(revised: Decision & Pick<Change, 'situation'>, approved: Change): boolean {
  if (revised.action === 'blocked') return false;
  if (!isWrite(revised.action)) return true;
  // What a deletion takes along has to be shown first.
  const live = revised.situation?.live;
  if (revised.action === 'delete' && approved.conditional && live?.status === 'present' && live.losses) return false;
  const mayExist = approved.action === 'create' && approved.situation?.broughtBy !== undefined;
  const isLesser = (approved.action === 'replace' || mayExist) && revised.action === 'update';
  if (revised.action !== approved.action && !isLesser) return false;
  return revised.writes.every((write) => approved.writes.some((allowed) => covers(allowed, write)));
}

function covers(allowed: Comparison, write: Comparison): boolean {
  if (hasUnknown(allowed.declared)) return isWithin(write.field.key, allowed.field.key);
  return allowed.field === write.field && equal(allowed.declared, write.declared);
}
