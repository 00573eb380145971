import type { VNode } from 'preact';
import { useCell } from './data/cell.ts';
import { dismiss, type Report, reports, type Verb } from './data/requests.ts';
import { Button } from './parts/button.tsx';
import { OutcomeIcon } from './parts/health.tsx';

const SUBJECTS: Readonly<Record<Verb, string>> = {
  sync: 'Sync',
  capture: 'Capture',
  revert: 'Revert',
  hold: 'Hold',
  release: 'Release',
  approve: 'Approval',
  suspend: 'Suspension',
  resume: 'Resumption',
};

const ENDINGS: Readonly<Record<Report['outcome'], string>> = {
  pending: 'under way',
  succeeded: 'done',
  failed: 'failed',
  waiting: 'waits for approval',
  refused: 'refused',
  interrupted: 'interrupted',
};

export function Reports(): VNode {
  return (
    <div class="reports" role="log" aria-label="Your requests">
      {useCell(reports).map(({ id, stack, verb, outcome, text }) => (
        <div key={id} class="report">
          <OutcomeIcon outcome={outcome} />
          <div>
            <strong>{`${SUBJECTS[verb]} ${ENDINGS[outcome]}`}</strong> <span class="quiet">{stack}</span>
            {text && <p>{text}</p>}
          </div>
          <Button look="bare" icon="close" label="Dismiss" keys="X" onPress={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
