import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { get, stackPath } from '../data/api.ts';
import { useCell } from '../data/cell.ts';
import { useOnce } from '../data/fetched.ts';
import { live } from '../data/live.ts';
import { request } from '../data/requests.ts';
import { ActionTag, Changes } from '../parts/change.tsx';
import { Banner, Waiting } from '../parts/notes.tsx';
import type { Action, Approval, PlanDocument } from '../types.ts';
import { numberText } from '../words.ts';
import { Dialog } from './dialog.tsx';

/** What is hardest to undo is read first. */
const ORDER: readonly Action[] = ['delete', 'replace', 'run', 'update', 'create', 'adopt', 'forget', 'move', 'blocked'];

export function ApproveDialog({ stack, mayAct }: { stack: string; mayAct: boolean }): VNode {
  // The id comes in one answer with the plan that it stands for.
  const { value, error } = useOnce((signal) =>
    get<{ approval: Approval; plan: PlanDocument }>(stackPath(stack, 'plan'), signal),
  );
  const waiting = useCell(live)?.stacks.get(stack)?.approval;
  const { delete: deleted = 0, replace: replaced = 0 } = value?.plan.summary ?? {};
  const confirm = {
    text: 'Approve and apply',
    look: deleted + replaced > 0 ? ('danger' as const) : undefined,
    hindrance: value ? undefined : 'There is no plan to approve',
    onPress: () => request(stack, 'approve', { id: value?.approval.id }),
  };
  return (
    <Dialog
      title={`The plan for ${stack}`}
      lead={value && `It waits because ${value.approval.reason}. An approval covers this plan and no other.`}
      confirm={mayAct ? confirm : undefined}
      warning={
        value &&
        waiting?.id !== value.approval.id && (
          <Banner tone="blocked" role="alert" title="This plan no longer waits.">
            An approval of it will be refused.{waiting && ' Open the plan again to see the new one.'}
          </Banner>
        )
      }
    >
      {value ? <Plan id={value.approval.id} plan={value.plan} /> : <Waiting error={error} />}
    </Dialog>
  );
}

function Plan({ id, plan }: { id: string; plan: PlanDocument }): VNode {
  const changes = useMemo(() => ORDER.flatMap((each) => plan.changes.filter(({ action }) => action === each)), [plan]);
  return (
    <>
      <p class="summary">
        {ORDER.filter((action) => plan.summary[action] > 0).map((action) => (
          <ActionTag
            key={action}
            action={action}
            text={`${numberText(plan.summary[action])} ${action === 'blocked' ? '' : 'to '}${action}`}
          />
        ))}
        <code class="quiet" title={id}>
          plan {id.slice(0, 12)}
        </code>
      </p>
      {plan.hooks && <p class="quiet">Hooks that run with it: {plan.hooks.join(', ')}</p>}
      {plan.batches && <p class="quiet">It rolls out in {plan.batches.length} batches.</p>}
      <Changes changes={changes} isPlan />
    </>
  );
}
