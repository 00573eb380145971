import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { linkTo, moveTo } from '../data/route.ts';
import { GROUP_OF, type Grouping, groupWord, namesOf } from '../names.ts';
import { Details, focusDetails } from '../parts/details.tsx';
import { type Filter, FilterBar, useFiltered } from '../parts/filter.tsx';
import { HealthIcon } from '../parts/health.tsx';
import { Icon } from '../parts/icon.tsx';
import { List } from '../parts/list.tsx';
import { Empty } from '../parts/notes.tsx';
import type { ResourceStatus } from '../types.ts';
import { HEALTH_WORDS, visible } from '../words.ts';
import type { StackContext } from './context.ts';
import { Resource } from './resource.tsx';

interface ResourcesProps {
  readonly stack: StackContext;
  readonly address: string | undefined;
  readonly filter: Filter;
  readonly onFilter: (filter: Filter) => void;
}

export function ResourcesTab({ stack, address, filter, onFilter }: ResourcesProps): VNode {
  const { status, resources, progress } = stack;
  const { shown, counts } = useFiltered(resources, filter, searchedText, groupWords);
  const chosen = useMemo(() => resources.find((each) => each.address === address), [resources, address]);
  const select = (next: string): void => moveTo(linkTo(status.name, 'resources', next));
  // The choice is made once, so that an update never puts another resource under the buttons.
  useLayoutEffect(() => {
    if (address === undefined && shown[0]) select(shown[0].address);
  }, [address, shown]);

  if (resources.length === 0) {
    return (
      <section class="card fills">
        <Empty title="No resources">{!status.isDriftKnown && 'They appear once a run has read the source.'}</Empty>
      </section>
    );
  }
  return (
    <div class="card fills split">
      <section class="master">
        <FilterBar noun="resources" filter={filter} counts={counts} onChange={onFilter} />
        <List
          label="Resources"
          items={shown}
          keyOf={(resource) => resource.address}
          rowHeight={52}
          selected={address}
          onSelect={select}
          onOpen={focusDetails}
          row={(resource) => <Row resource={resource} isBusy={progress?.underWay.has(resource.address)} />}
          empty={<Empty title="No resource matches" />}
        />
      </section>
      <Details of={address}>
        {chosen ? (
          <Resource stack={stack} resource={chosen} hasGraph />
        ) : (
          address !== undefined && <Empty title={`The stack has no ${visible(address)}`} />
        )}
      </Details>
    </div>
  );
}

function Row({ resource, isBusy }: { resource: ResourceStatus; isBusy: boolean | undefined }): VNode {
  const { address, health } = resource;
  const { title, note } = namesOf(resource);
  return (
    <div class="row" title={visible(address)}>
      {isBusy ? <Icon name="pending" /> : <HealthIcon health={health} />}
      <span class="two-lines">
        <strong>{visible(title)}</strong>
        <span class="quiet">{note}</span>
      </span>
      <span class={health === 'healthy' ? 'unseen' : `state toned ${health}`}>{HEALTH_WORDS[health]}</span>
    </div>
  );
}

function searchedText({ address, type, target, change }: ResourceStatus): string {
  const fields = change?.fields.map(({ path, changedBy = '' }) => `${path} ${changedBy}`) ?? [];
  return [address, type, target, change?.identity, change?.changedBy, ...fields].join(' ');
}

function groupWords(resource: ResourceStatus): string[] {
  return Object.entries(GROUP_OF).map(([by, nameOf]) => groupWord(by as Grouping, nameOf(resource)));
}
