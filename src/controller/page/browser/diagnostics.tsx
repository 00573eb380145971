import type { VNode } from 'preact';
import { useCell } from './data/cell.ts';
import { useFetched } from './data/fetched.ts';
import { linkTo } from './data/route.ts';
import { Waiting } from './parts/notes.tsx';
import { Table } from './parts/paged.tsx';
import { now, Time } from './parts/time.tsx';
import type { Diagnostics, QueueEntry } from './types.ts';
import { numberText, OPERATION_WORDS, retryText } from './words.ts';

export function DiagnosticsView(): VNode {
  const { value, error } = useFetched<Diagnostics>('diagnostics', useCell(now));
  if (!value) return <Waiting error={error} />;
  const { stacks, slots, running, queued, retries, totals } = value;
  const figures = {
    Stacks: stacks,
    Queued: queued.length,
    Retries: retries.length,
    Runs: totals.runs,
    'Failed runs': totals.failures,
    'Internal faults': totals.faults,
  };
  return (
    <>
      <div class="heading">
        <h1>Diagnostics</h1>
        <span class="quiet">Runs are counted since the server started</span>
      </div>
      <dl class="card figures">
        <div>
          <dt>Slots in use</dt>
          <dd>
            {running.length} <small>of {slots}</small>
            <progress max={slots} value={running.length} aria-label="Slots in use" />
          </dd>
        </div>
        {Object.entries(figures).map(([name, amount]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{numberText(amount)}</dd>
          </div>
        ))}
      </dl>
      <Queue title="Running" entries={running} empty="Nothing is running." />
      <Queue title="Queued" entries={queued} empty="Nothing waits for a slot." />
      <section class="card titled" aria-label="Retries" tabIndex={-1}>
        <h2>Retries</h2>
        <Table
          columns={['Stack', 'Resource', 'Retry', 'Next']}
          items={retries}
          keyOf={({ stack, address }) => linkTo(stack, 'resources', address)}
          empty="Nothing waits for a retry."
          cells={(retry) => [
            <a href={linkTo(retry.stack, 'resources', retry.address)}>{retry.stack}</a>,
            retry.address ?? <span class="quiet">The whole run</span>,
            `${retryText(retry)}${retry.operation === 'retry-sync' ? ', as a sync' : ''}`,
            retry.nextAt && <Time at={retry.nextAt} />,
          ]}
        />
      </section>
    </>
  );
}

function Queue({ title, entries, empty }: { title: string; entries: readonly QueueEntry[]; empty: string }): VNode {
  return (
    <section class="card titled" aria-label={title} tabIndex={-1}>
      <h2>{title}</h2>
      <Table
        columns={['Stack', 'Work', 'Since']}
        items={entries}
        keyOf={({ stack, operation }) => `${operation} ${stack}`}
        empty={empty}
        cells={({ stack, operation, since }) => [
          <a href={linkTo(stack)}>{stack}</a>,
          OPERATION_WORDS[operation],
          <Time at={since} />,
        ]}
      />
    </section>
  );
}
