import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { stackPath } from '../data/api.ts';
import { useFetched } from '../data/fetched.ts';
import type { Live } from '../data/live.ts';
import { linkTo, type StackRoute, TABS } from '../data/route.ts';
import { latestResources } from '../dialogs/outdated.ts';
import { NO_FILTER } from '../parts/filter.tsx';
import { Banner, Waiting } from '../parts/notes.tsx';
import type { Health, ResourceStatus, StackStatus } from '../types.ts';
import { sentence } from '../words.ts';
import { Activity } from './activity.tsx';
import { Banners } from './banners.tsx';
import type { StackContext } from './context.ts';
import { GraphTab } from './graph-tab.tsx';
import { Heading } from './heading.tsx';
import { HistoryTab } from './history-tab.tsx';
import { ResourcesTab } from './resources-tab.tsx';

const NONE: readonly ResourceStatus[] = [];
const HINDRANCES: Readonly<Partial<Record<Health, string>>> = {
  suspended: 'The stack is suspended',
  destroyed: 'The stack is destroyed',
};

export function StackView({ state, status, place }: { state: Live; status: StackStatus; place: StackRoute }): VNode {
  const { name, edition, health } = status;
  const { value, error } = useFetched<{ resources: ResourceStatus[] }>(stackPath(name, 'resources'), edition);
  const [filter, setFilter] = useState(NO_FILTER);
  const resources = value?.resources ?? NONE;
  useLayoutEffect(() => latestResources.set(resources), [resources]);
  const stack: StackContext = {
    status,
    resources,
    progress: state.progress.get(name),
    mayAct: state.session.access === 'act',
    hindrance: HINDRANCES[health],
  };

  function content(): VNode {
    if (place.tab === 'history') return <HistoryTab status={status} item={place.item} />;
    if (!value) return <Waiting error={error} />;
    if (place.tab === 'graph') return <GraphTab stack={stack} address={place.item} onFilter={setFilter} />;
    return <ResourcesTab stack={stack} address={place.item} filter={filter} onFilter={setFilter} />;
  }

  return (
    <>
      <Heading stack={stack} />
      <Banners stack={stack} />
      {value && error && <Banner tone="failing" role="alert" title={`The resources may be out of date: ${error}`} />}
      <div class="tabs">
        <nav aria-label="Parts of the stack">
          {TABS.map((tab, index) => (
            <a
              key={tab}
              href={linkTo(name, tab, tab === 'history' || place.tab === 'history' ? undefined : place.item)}
              aria-keyshortcuts={String(index + 1)}
              aria-current={tab === place.tab}
            >
              {sentence(tab)}
            </a>
          ))}
        </nav>
        <Activity stack={stack} />
      </div>
      {content()}
    </>
  );
}
