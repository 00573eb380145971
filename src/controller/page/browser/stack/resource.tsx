import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { linkTo, moveTo } from '../data/route.ts';
import { CaptureDialog } from '../dialogs/capture.tsx';
import { openDialog } from '../dialogs/dialog.tsx';
import { HoldDialog } from '../dialogs/hold.tsx';
import { ReleaseDialog } from '../dialogs/release.tsx';
import { RevertDialog } from '../dialogs/revert.tsx';
import { Graph } from '../graph/graph.tsx';
import { neighbourhood } from '../graph/nodes.ts';
import { Button } from '../parts/button.tsx';
import { ActionTag, ChangeBody } from '../parts/change.tsx';
import { HealthBadge } from '../parts/health.tsx';
import { Banner, Facts } from '../parts/notes.tsx';
import { Time } from '../parts/time.tsx';
import type { ChangeDocument, ResourceStatus } from '../types.ts';
import { count, originText, retryText, sentence, visible } from '../words.ts';
import { hasOpenDrift, type StackContext } from './context.ts';

const DRIFT_TITLES = {
  edited: 'Changed live',
  deleted: 'Deleted live',
  appeared: 'Appeared live',
  stale: 'Out of date',
};

interface ResourceProps {
  readonly stack: StackContext;
  readonly resource: ResourceStatus;
}

export function Resource({ stack, resource, hasGraph }: ResourceProps & { hasGraph?: boolean }): VNode {
  const { address, type, target, health, onDrift, policy, change, last } = resource;
  return (
    <>
      <div>
        <div class="heading">
          <h2>{visible(address)}</h2>
          <HealthBadge health={health} />
          <Buttons stack={stack} resource={resource} />
        </div>
        <Facts
          facts={{
            Type: type,
            Target: target,
            'On drift': onDrift,
            Policy: policy,
            'Declared at': change?.origin && <code>{originText(change.origin)}</code>,
            'Last result': last && (
              <>
                {`${last.action}, ${last.result.replace('-', ' ')}`} <Time at={last.at} />
              </>
            ),
          }}
        />
      </div>
      <Troubles resource={resource} />
      {change ? (
        <Change change={change} />
      ) : (
        health === 'healthy' && stack.status.isDriftKnown && <p class="agreed">Source and live agree.</p>
      )}
      {hasGraph && <Neighbours stack={stack} resource={resource} />}
    </>
  );
}

function Buttons({ stack: { status, mayAct, hindrance }, resource }: ResourceProps): VNode {
  const { address, hold } = resource;
  const subject = { stack: status.name, resources: [resource] };
  const capture = (): void => openDialog(<CaptureDialog {...subject} mayAct={mayAct} />);
  const revert = (): void => openDialog(<RevertDialog {...subject} />);
  const holdOrRelease = (): void =>
    openDialog(
      hold ? (
        <ReleaseDialog stack={status.name} resource={resource} />
      ) : (
        <HoldDialog stack={status.name} address={address} />
      ),
    );
  return (
    <div class="actions">
      {hasOpenDrift(resource) && (
        <Button look="primary" icon="capture" keys="C" hindrance={hindrance} onPress={capture}>
          {mayAct ? 'Capture' : 'Preview a capture'}
        </Button>
      )}
      {mayAct && hasOpenDrift(resource) && (
        <Button icon="revert" keys="R" hindrance={hindrance} onPress={revert}>
          Revert
        </Button>
      )}
      {mayAct && (
        <Button icon={hold ? 'release' : 'held'} keys="H" hindrance={hindrance} onPress={holdOrRelease}>
          {hold ? 'Release' : 'Hold'}
        </Button>
      )}
    </div>
  );
}

function Troubles({ resource: { health, hold, refusal, last, retry } }: { resource: ResourceStatus }): VNode {
  return (
    <>
      {(health === 'failing' || retry) && (
        <Banner tone="failing" title={retry ? retryText(retry) : 'It failed'}>
          {retry?.nextAt && <Time at={retry.nextAt} />}
          {last?.detail && <pre>{visible(last.detail)}</pre>}
        </Banner>
      )}
      {hold && (
        <Banner tone="held" title={`Held by ${hold.by}.`}>
          The hold ends <Time at={hold.until} />.{hold.reason && <p class="told">{visible(hold.reason)}</p>}
        </Banner>
      )}
      {refusal && (
        <Banner tone="blocked" title="Its drift could not be captured.">
          <p class="told">{visible(sentence(refusal))}</p>
        </Banner>
      )}
    </>
  );
}

function Change({ change }: { change: ChangeDocument }): VNode {
  const { drift, action, detail, fields, changedBy, changedAt } = change;
  return (
    <section class="change">
      <h3>
        {drift ? DRIFT_TITLES[drift] : 'Not applied'}
        {action !== 'none' && <ActionTag action={action} />}
        <span class="quiet told">{visible(detail)}</span>
      </h3>
      {fields.length === 0 && changedBy && (
        <p class="author">
          Last changed by <strong>{visible(changedBy)}</strong> {changedAt && <Time at={changedAt} />}
        </p>
      )}
      <ChangeBody change={change} />
    </section>
  );
}

function Neighbours({ stack: { status, resources }, resource: { address } }: ResourceProps): VNode | null {
  const { nodes, omitted } = useMemo(() => neighbourhood(resources, address, 1), [resources, address]);
  if (nodes.length < 2) return null;
  return (
    <section class="change">
      <h3>
        Dependencies
        <span class="quiet">
          what it needs on the left, what needs it on the right{omitted > 0 && `; ${count(omitted, 'other')} not shown`}
        </span>
      </h3>
      <Graph
        label="Its neighbours"
        nodes={nodes}
        selected={address}
        onPick={(next) => moveTo(linkTo(status.name, 'resources', next))}
      />
    </section>
  );
}
