/** What a stack needs somebody for. */
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { ApproveDialog } from '../dialogs/approve.tsx';
import { CaptureDialog } from '../dialogs/capture.tsx';
import { openDialog } from '../dialogs/dialog.tsx';
import { RevertDialog } from '../dialogs/revert.tsx';
import { Button } from '../parts/button.tsx';
import { Banner } from '../parts/notes.tsx';
import { usePaged } from '../parts/paged.tsx';
import { Time } from '../parts/time.tsx';
import type { Diagnostic, StackStatus } from '../types.ts';
import { count, originText, sentence, shortCommit, visible } from '../words.ts';
import { hasOpenDrift, type StackContext } from './context.ts';

export function Banners({ stack }: { stack: StackContext }): VNode {
  const { status, mayAct } = stack;
  const { name, health, approval, problems, isDriftKnown } = status;
  const warnings = problems.filter(({ severity }) => severity === 'warning');
  const review = (): void => openDialog(<ApproveDialog stack={name} mayAct={mayAct} />);
  return (
    <>
      {health === 'suspended' && (
        <Banner tone="suspended" title="Suspended.">
          Nothing is checked or changed until it is resumed.
        </Banner>
      )}
      <Failure status={status} />
      {approval && (
        <Banner
          tone="needs-approval"
          title="A plan waits for approval"
          actions={
            <Button look="primary" keys="A" onPress={review}>
              Review the plan
            </Button>
          }
        >
          because {approval.reason}. It was made <Time at={approval.since} />.
        </Banner>
      )}
      <Drift stack={stack} />
      {!isDriftKnown && stack.resources.length > 0 && health !== 'failing' && (
        <Banner tone="unknown" title="Drift is not known.">
          The targets have not all been read.
        </Banner>
      )}
      {warnings.length > 0 && (
        <Banner tone="unknown" title={count(warnings.length, 'warning')}>
          <Problems problems={warnings} />
        </Banner>
      )}
    </>
  );
}

function Failure({ status }: { status: StackStatus }): VNode | null {
  const { problems, commit, counts, retryCount, nextRetryAt } = status;
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length === 0 && counts.failing === 0) return null;
  const whole = `The last run failed${commit ? `, at commit ${shortCommit(commit)}` : ''}.`;
  return (
    <Banner tone="failing" title={errors.length > 0 ? whole : `${count(counts.failing, 'resource')} failed.`}>
      {retryCount > 0 && `Retried ${count(retryCount, 'time')}. `}
      {nextRetryAt && (
        <>
          The next try is <Time at={nextRetryAt} />.
        </>
      )}
      {errors.length > 0 && <Problems problems={errors} />}
    </Banner>
  );
}

function Problems({ problems }: { problems: readonly Diagnostic[] }): VNode {
  const [shown, more] = usePaged(problems, 3);
  return (
    <>
      <ul class="problems">
        {shown.map(({ message, hint, origin }, index) => (
          <li key={index}>
            {origin && <code class="place">{visible(originText(origin))}</code>}
            <span class="told">{visible(sentence(message))}</span>
            {hint && <p class="quiet told">{visible(hint)}</p>}
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}

function Drift({ stack: { status, resources, mayAct, hindrance } }: { stack: StackContext }): VNode | null {
  const drifted = useMemo(() => resources.filter(hasOpenDrift), [resources]);
  if (drifted.length < 2) return null;
  const subject = { stack: status.name, resources: drifted };
  return (
    <Banner
      tone="drifted"
      title={`${count(drifted.length, 'resource')} were changed live.`}
      actions={
        <>
          <Button
            keys="Shift+C"
            hindrance={hindrance}
            onPress={() => openDialog(<CaptureDialog {...subject} mayAct={mayAct} />)}
          >
            {mayAct ? 'Capture all' : 'Preview a capture of all'}
          </Button>
          {mayAct && (
            <Button keys="Shift+R" hindrance={hindrance} onPress={() => openDialog(<RevertDialog {...subject} />)}>
              Revert all
            </Button>
          )}
        </>
      }
    >
      Capture writes the edits into the source, and revert overwrites them.
    </Banner>
  );
}
