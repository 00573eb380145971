import type { VNode } from 'preact';
import { OutcomeIcon } from '../parts/health.tsx';
import { Icon } from '../parts/icon.tsx';
import { numberText, OPERATION_WORDS, sentence } from '../words.ts';
import type { StackContext } from './context.ts';

/** One line, of the run that goes on or else the last, so that nothing moves when a run starts. */
export function Activity({ stack: { status, progress } }: { stack: StackContext }): VNode | null {
  const { activity, operation = 'routine', lastRun } = status;
  if (activity === 'idle') {
    if (!lastRun) return null;
    return (
      <div class="activity quiet" title={lastRun.summary}>
        <OutcomeIcon outcome={lastRun.outcome} />
        <span>{`${sentence(lastRun.cause)}: ${lastRun.summary}`}</span>
      </div>
    );
  }
  const [step] = progress?.underWay ?? [];
  const doing = step ? `${step[1]} ${step[0]}` : (progress?.notice ?? activity);
  return (
    <div class="activity">
      <Icon name={activity === 'running' ? 'pending' : 'needs-approval'} />
      <span>{`${OPERATION_WORDS[operation]}: ${doing}`}</span>
      {progress?.total ? (
        <>
          <progress max={progress.total} value={progress.finished} aria-label="Steps finished" />
          <b>{`${numberText(progress.finished)} of ${numberText(progress.total)}`}</b>
          {progress.failed > 0 && <b class="failing toned">{numberText(progress.failed)} failed</b>}
        </>
      ) : null}
    </div>
  );
}
