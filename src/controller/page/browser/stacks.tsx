import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type Cell, cell, useCell } from './data/cell.ts';
import type { Live } from './data/live.ts';
import { linkTo } from './data/route.ts';
import { type Filter, FilterBar, NO_FILTER, useFiltered } from './parts/filter.tsx';
import { HealthBadge, HealthBar } from './parts/health.tsx';
import { Icon } from './parts/icon.tsx';
import { List } from './parts/list.tsx';
import { Empty } from './parts/notes.tsx';
import { Time } from './parts/time.tsx';
import type { StackStatus } from './types.ts';
import { count, numberText, OPERATION_WORDS, sentence } from './words.ts';

/** Both outlast a visit to a stack. */
const stackFilter: Cell<Filter> = cell(NO_FILTER);
let lastOpened: string | undefined;

export function StacksView({ state }: { state: Live }): VNode {
  const filter = useCell(stackFilter);
  const [selected, select] = useState(lastOpened);
  const all = useMemo(() => [...state.stacks.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), [state]);
  const { shown, counts } = useFiltered(all, filter, searchedText);
  const resources = all.reduce((sum, status) => sum + sizeOf(status), 0);

  function open(name: string): void {
    lastOpened = name;
    location.hash = linkTo(name);
  }

  return (
    <>
      <div class="heading">
        <h1>Stacks</h1>
        <span class="quiet">{`${count(all.length, 'stack')} with ${count(resources, 'resource')}`}</span>
      </div>
      <section class="card fills stacks">
        <FilterBar noun="stacks" filter={filter} counts={counts} onChange={(next) => stackFilter.set(next)} />
        <div class="stack-row columns" aria-hidden="true">
          <span>Stack</span>
          <span>Health</span>
          <span class="wide">Resources</span>
          <span class="wide">Last run</span>
        </div>
        <List
          label="Stacks"
          items={shown}
          keyOf={({ name }) => name}
          rowHeight={58}
          selected={selected}
          onSelect={select}
          onOpen={open}
          opensOnClick
          row={(status) => <StackRow status={status} />}
          empty={<Empty title={all.length > 0 ? 'No stack matches' : 'The server has no stacks'} />}
        />
      </section>
    </>
  );
}

function StackRow({ status }: { status: StackStatus }): VNode {
  const { name, source, path, health, counts, activity, operation, lastRun } = status;
  return (
    <div class="stack-row">
      <span class="two-lines">
        <strong>{name}</strong>
        <span class="quiet">{path && path !== '.' ? `${source} · ${path}` : source}</span>
      </span>
      <span>
        <HealthBadge health={health} />
      </span>
      <span class="size wide">
        <HealthBar counts={counts} />
        {numberText(sizeOf(status))}
      </span>
      <span class="two-lines wide">
        <span>{lastRun ? sentence(lastRun.summary) : 'None yet'}</span>
        <span class="quiet">
          {activity === 'running' && <Icon name="pending" />}
          {activity !== 'idle' && operation
            ? `${OPERATION_WORDS[operation]}, ${activity}`
            : lastRun && <Time at={lastRun.endedAt} />}
        </span>
      </span>
    </div>
  );
}

function sizeOf({ counts }: StackStatus): number {
  return Object.values(counts).reduce((sum, amount) => sum + amount, 0);
}

function searchedText({ name, source, branch = '', path = '' }: StackStatus): string {
  return `${name} ${source} ${branch} ${path}`;
}
