import { formatPath } from '../model/field-path.ts';
import type { Probe, TaskType } from '../model/resource-type.ts';
import { hasUnknown, mapValues, member } from '../model/value.ts';
import type { Cipher } from '../support/cipher.ts';
import type { ProbeRecord } from '../state/entries.ts';
import { compareFields, isSourceChanged, type Keys } from './compare.ts';
import { nameFields } from './field-names.ts';
import type { Decision, Situation, Verdict } from './plan.ts';

/** Whether a task is due. `plan`, `drift` and `apply` all ask here, so they cannot disagree. */
export function decideTask(situation: Situation, type: TaskType, keys: Keys): Decision {
  const { address, resolved, record, live, trigger, disturbedBy, requested, again, doneBy } = situation;
  const fields = compareFields(situation, keys);
  const changed = fields.filter(isSourceChanged);
  const probe = live.status === 'probed' ? live : undefined;
  const stale = probe && staleness(situation, probe, keys.cipher);
  const drift = stale !== undefined && record !== undefined ? 'stale' : undefined;
  const run = (reason: Verdict['reason'], detail: string, conditional = false): Decision => ({
    action: 'run',
    reason,
    detail,
    fields,
    writes: fields.filter((field) => field.isDeclared || isSourceChanged(field)),
    drift,
    conditional,
  });
  const rest = (verdict: Verdict): Decision => ({
    ...(record && record.address !== address
      ? { action: 'move', reason: 'renamed', detail: `it was ${record.address}` }
      : verdict),
    fields,
    writes: [],
  });

  if (requested) return run('requested', 'you asked for it');
  if (type.isManual(resolved?.spec ?? {}))
    return rest({ action: 'none', reason: 'manual', detail: 'only `trueup run` starts it' });
  if (situation.isCheck)
    return again
      ? run('check', again)
      : rest({ action: 'none', reason: 'check', detail: 'its target does not change' });
  // A change before it may yet put back an input, or make its check pass.
  const mayMend = disturbedBy !== undefined && !trigger?.isCertain && again === undefined;
  if (record === undefined && !((probe?.checkPassed || doneBy) && stale === undefined)) {
    return run('new', 'it has never run', mayMend && probe?.checkPassed !== undefined);
  }
  if (stale !== undefined) return run('stale', stale, mayMend);

  // With nothing else to go by, the check says whether the work is done, whichever command did it.
  const checkDecides = probe?.checkPassed && Object.keys({ ...probe.inputs, ...probe.outputs }).length === 0;
  const isEdited = record !== undefined && changed.length > 0 && !checkDecides;
  if (isEdited && !changed.every(({ declared }) => hasUnknown(declared))) {
    return run('source-changed', `${nameFields(changed)} changed in the source`);
  }
  if (again && !trigger?.isCertain) return run('propagated', again);
  if (trigger) return run('triggered', trigger.detail, !trigger.isCertain);
  if (isEdited) return run('source-changed', `${nameFields(changed)} may change`, true);
  if (disturbedBy !== undefined) return run('stale', `${disturbedBy} may make it stale`, true);

  const settled = fields.map((field) => (field.side ? { ...field, side: undefined, converged: true } : field));
  const verdict: Verdict = record
    ? { action: 'none', reason: 'agreed', detail: 'it is up to date' }
    : {
        action: 'adopt',
        reason: 'exists',
        detail: probe?.checkPassed ? 'its check passes' : `${doneBy} has it as done`,
      };
  return { ...rest(verdict), fields: settled };
}

function staleness({ record, lifecycle }: Situation, probe: Probe, cipher: Cipher): string | undefined {
  const ignored = new Set(lifecycle.ignore.map(formatPath));
  const missing = Object.keys(probe.outputs).find((name) => probe.outputs[name] === null);
  if (missing !== undefined) return `its output ${missing} is missing`;
  if (probe.checkPassed === false && !ignored.has('check')) return 'its check fails';
  if (record?.probe === undefined) return undefined;
  const now = probeRecord(probe, cipher);
  const input = ignored.has('inputs') ? undefined : firstDifference(record.probe.inputs, now.inputs);
  if (input !== undefined) return `its input ${input} has changed`;
  const output = ignored.has('outputs') ? undefined : firstDifference(record.probe.outputs, now.outputs);
  return output === undefined ? undefined : `its output ${output} has been altered`;
}

/** The digests are keyed, as a task's files may hold secrets. */
export function probeRecord({ inputs, outputs }: Probe, cipher: Cipher): ProbeRecord {
  const keyed = (digest: string | null): string | null => (digest === null ? null : cipher.digest(digest));
  return { inputs: mapValues(inputs, keyed), outputs: mapValues(outputs, keyed) };
}

export function firstDifference(before: ProbeRecord['inputs'], now: ProbeRecord['inputs']): string | undefined {
  return Object.keys({ ...now, ...before }).find((name) => member(before, name) !== member(now, name));
}
