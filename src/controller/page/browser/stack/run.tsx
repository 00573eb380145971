import type { VNode } from 'preact';
import { stackPath } from '../data/api.ts';
import { useFetched } from '../data/fetched.ts';
import { linkTo } from '../data/route.ts';
import { ActionTag } from '../parts/change.tsx';
import { Facts, Waiting } from '../parts/notes.tsx';
import { Table } from '../parts/paged.tsx';
import { durationText, Time } from '../parts/time.tsx';
import { Value } from '../parts/value.tsx';
import type { RunDocument } from '../types.ts';
import { shortCommit, visible } from '../words.ts';
import type { Entry } from './timeline.ts';

export function RunDetails({ stack, entry }: { stack: string; entry: Entry }): VNode {
  const { title, summary, outcome, startedAt, endedAt, commit, runs } = entry;
  return (
    <>
      <div>
        <div class="heading">
          <h2>{title}</h2>
        </div>
        <Facts
          facts={{
            Outcome: outcome,
            Started: <Time at={startedAt} />,
            Took: endedAt && durationText(startedAt, endedAt),
            Commit: commit && <code title={commit}>{shortCommit(commit)}</code>,
          }}
        />
      </div>
      <p class="told">{visible(summary)}</p>
      {runs.map((id) => (
        <Recorded key={id} stack={stack} id={id} version={outcome} />
      ))}
    </>
  );
}

function Recorded({ stack, id, version }: { stack: string; id: number; version: string }): VNode {
  const { value, error } = useFetched<RunDocument>(stackPath(stack, `history/${id}`), version);
  if (!value) return <Waiting error={error} />;
  const { run, changes, overwritten } = value;
  const link = (address: string): VNode => <a href={linkTo(stack, 'resources', address)}>{visible(address)}</a>;
  return (
    <>
      <section class="change">
        <h3>
          Run {id} <span class="quiet">{`${run.command} by ${run.by}`}</span>
        </h3>
        <Table
          columns={['Resource', 'Action', 'Result', 'Detail']}
          items={changes}
          empty="It changed no resource."
          cells={({ address, action, result, detail }) => [
            link(address),
            <ActionTag action={action} />,
            <span class={result === 'failed' ? 'failing toned' : undefined}>{result}</span>,
            <span class="told quiet">{visible(detail)}</span>,
          ]}
        />
      </section>
      {overwritten.length > 0 && (
        <section class="change">
          <h3>Live values that it overwrote</h3>
          <Table
            columns={['Resource', 'Field', 'Was']}
            items={overwritten}
            cells={(kept) => [link(kept.address), <code>{visible(kept.path)}</code>, <Value value={kept.value} />]}
          />
        </section>
      )}
    </>
  );
}
