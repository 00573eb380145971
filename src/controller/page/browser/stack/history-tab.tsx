import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { stackPath } from '../data/api.ts';
import { useFetched } from '../data/fetched.ts';
import { linkTo, moveTo } from '../data/route.ts';
import { Details, focusDetails } from '../parts/details.tsx';
import { OutcomeIcon } from '../parts/health.tsx';
import { List } from '../parts/list.tsx';
import { Empty, Waiting } from '../parts/notes.tsx';
import { Time } from '../parts/time.tsx';
import type { StackStatus } from '../types.ts';
import { RunDetails } from './run.tsx';
import { type Entry, type History, timelineOf } from './timeline.ts';

export function HistoryTab({ status, item }: { status: StackStatus; item: string | undefined }): VNode {
  const { name, lastRun, edition } = status;
  const { value, error } = useFetched<History>(stackPath(name, 'history'), `${edition} ${JSON.stringify(lastRun)}`);
  const entries = useMemo(() => (value ? timelineOf(value) : []), [value]);
  const chosen = entries.find(({ key }) => key === item);
  const select = (key: string): void => moveTo(linkTo(name, 'history', key));
  useLayoutEffect(() => {
    if (!chosen && entries[0]) select(entries[0].key);
  }, [chosen, entries]);

  if (!value) return <Waiting error={error} />;
  if (entries.length === 0) {
    return (
      <section class="card fills">
        <Empty title="No run has changed anything yet" />
      </section>
    );
  }
  return (
    <div class="card fills split">
      <section class="master">
        <List
          label="Runs"
          items={entries}
          keyOf={({ key }) => key}
          rowHeight={52}
          selected={item}
          onSelect={select}
          onOpen={focusDetails}
          row={(entry) => <Row entry={entry} />}
          empty={null}
        />
      </section>
      <Details of={item}>{chosen && <RunDetails stack={name} entry={chosen} />}</Details>
    </div>
  );
}

function Row({ entry: { outcome, title, summary, startedAt } }: { entry: Entry }): VNode {
  return (
    <div class="row">
      <OutcomeIcon outcome={outcome} />
      <span class="two-lines">
        <strong>{title}</strong>
        <span class="unseen">{outcome}</span>
        <span class="quiet">{summary}</span>
      </span>
      <span class="state quiet">
        <Time at={startedAt} />
      </span>
    </div>
  );
}
