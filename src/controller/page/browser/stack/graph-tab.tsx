import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { linkTo, moveTo } from '../data/route.ts';
import { Graph } from '../graph/graph.tsx';
import { everything, groups, MOST_NODES, neighbourhood } from '../graph/nodes.ts';
import { GROUP_OF, type Grouping, groupWord } from '../names.ts';
import { Button } from '../parts/button.tsx';
import { Choice } from '../parts/choice.tsx';
import { Details } from '../parts/details.tsx';
import type { Filter } from '../parts/filter.tsx';
import { Empty } from '../parts/notes.tsx';
import { count } from '../words.ts';
import type { StackContext } from './context.ts';
import { Resource } from './resource.tsx';

type Scope = 'all' | 'near' | Grouping;

const NEAR_STEPS = 2;

interface GraphTabProps {
  readonly stack: StackContext;
  readonly address: string | undefined;
  readonly onFilter: (filter: Filter) => void;
}

export function GraphTab({ stack, address, onFilter }: GraphTabProps): VNode {
  const { status, resources } = stack;
  const chosen = useMemo(() => resources.find((each) => each.address === address), [resources, address]);
  const [wanted, setScope] = useState<Scope>();
  const [hasDetails, setHasDetails] = useState(false);
  const fits = resources.length <= MOST_NODES;
  const scopes = {
    ...(fits && { all: 'Everything' }),
    type: 'By type',
    declaration: 'By declaration',
    target: 'By target',
    ...(chosen && { near: 'Neighbourhood' }),
  };
  const declarations = useMemo(() => new Set(resources.map(GROUP_OF.declaration)).size, [resources]);
  const finest = fits ? 'all' : declarations <= MOST_NODES ? 'declaration' : 'type';
  const scope = wanted && wanted in scopes ? wanted : finest;
  const isGrouped = scope !== 'all' && scope !== 'near';
  const centre = scope === 'near' ? address : undefined;
  const { nodes, omitted } = useMemo(() => {
    if (isGrouped) return groups(resources, scope);
    return centre === undefined ? everything(resources) : neighbourhood(resources, centre, NEAR_STEPS);
  }, [resources, scope, centre]);

  function pick(id: string): void {
    if (isGrouped) {
      onFilter({ query: groupWord(scope, id) });
      location.hash = linkTo(status.name);
    } else {
      setHasDetails(true);
      moveTo(linkTo(status.name, 'graph', id));
    }
  }

  const shown = hasDetails && !isGrouped && chosen;
  return (
    <div class={shown ? 'card fills split graph-first' : 'card fills'}>
      <section class="master">
        <div class="filters">
          <Choice<Scope> label="Show" options={scopes} chosen={scope} onChoose={setScope} />
          <span class="quiet grows">
            {omitted > 0
              ? `${count(omitted, isGrouped ? 'more group' : 'more resource')} not shown`
              : 'Each needs what is on its left'}
          </span>
          {shown && <Button look="bare" icon="close" label="Hide the details" onPress={() => setHasDetails(false)} />}
        </div>
        {nodes.length > 0 ? (
          <Graph
            key={scope}
            label="Dependencies"
            nodes={nodes}
            selected={isGrouped ? undefined : address}
            onPick={pick}
          />
        ) : (
          <Empty title="No resources" />
        )}
      </section>
      {shown && (
        <Details of={address}>
          <Resource stack={stack} resource={shown} />
        </Details>
      )}
    </div>
  );
}
