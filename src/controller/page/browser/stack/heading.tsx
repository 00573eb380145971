import type { VNode } from 'preact';
import { request } from '../data/requests.ts';
import { openDialog } from '../dialogs/dialog.tsx';
import { SuspendDialog } from '../dialogs/suspend.tsx';
import { Button } from '../parts/button.tsx';
import { HealthBadge } from '../parts/health.tsx';
import { Facts } from '../parts/notes.tsx';
import { Time } from '../parts/time.tsx';
import { shortCommit } from '../words.ts';
import type { StackContext } from './context.ts';

export function Heading({ stack: { status, mayAct, hindrance } }: { stack: StackContext }): VNode {
  const { name, health, source, branch, path, commit, appliedCommit, pullRequest, lastSyncAt, nextSyncAt } = status;
  const isSuspended = health === 'suspended';
  const commitCode = (id: string | undefined): VNode | undefined =>
    id === undefined ? undefined : <code title={id}>{shortCommit(id)}</code>;
  return (
    <div>
      <div class="heading">
        <h1>{name}</h1>
        <span role="status">
          <HealthBadge health={health} />
        </span>
        {mayAct && (
          <div class="actions">
            <Button
              icon={isSuspended ? 'play' : 'pause'}
              keys="Shift+P"
              onPress={() => openDialog(<SuspendDialog stack={name} verb={isSuspended ? 'resume' : 'suspend'} />)}
            >
              {isSuspended ? 'Resume' : 'Suspend'}
            </Button>
            <Button icon="sync" keys="Shift+S" hindrance={hindrance} onPress={() => request(name, 'sync')}>
              Sync now
            </Button>
          </div>
        )}
      </div>
      <Facts
        facts={{
          Source: source,
          Branch: branch,
          Folder: path !== '.' && path,
          Commit: commitCode(commit),
          Applied: appliedCommit !== commit && commitCode(appliedCommit),
          'Last sync': lastSyncAt && <Time at={lastSyncAt} />,
          Next: nextSyncAt && <Time at={nextSyncAt} />,
          Captures: pullRequest && <PullRequest url={pullRequest} />,
        }}
      />
    </div>
  );
}

/** The forge gave the URL, so it is a link only if it leads to a web page. */
function PullRequest({ url }: { url: string }): VNode {
  if (!/^https?:\/\//i.test(url)) return <span>{url}</span>;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      in an open pull request
    </a>
  );
}
