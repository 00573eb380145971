/** What a message template can see. */
import type { Window } from '../../git/writer/model.ts';
import { valueAt } from '../../model/field-path.ts';
import { isMap, type PlainMap } from '../../model/value.ts';
import { apiVersionOf } from '../../platforms/kubernetes/names.ts';
import { printable } from '../../report/text.ts';
import { type LiveChange, type Operation, objectName, type Snapshot } from '../model.ts';

export interface ResourceVariables {
  readonly Operation: Operation;
  readonly APIVersion: string;
  readonly Group: string;
  readonly Version: string;
  readonly Resource: string;
  readonly Kind: string;
  readonly Namespace: string;
  readonly Name: string;
  readonly Labels: PlainMap;
  readonly ResourceVersion: string;
  readonly Generation: number;
  toString(): string;
}

export interface LiveVariables {
  readonly Author: string;
  readonly GitTarget: string;
  readonly Count: number;
  readonly Operations: Readonly<Record<Operation, number>>;
  readonly Resources: readonly ResourceVariables[];
  readonly RequestMessage: string;
}

export interface ResyncVariables {
  readonly Count: number;
  readonly GitTarget: string;
  readonly Group: string;
  readonly Version: string;
  readonly Resource: string;
  readonly APIVersion: string;
  readonly Namespace: string;
  readonly ResourceVersion: string;
}

const NO_NAMESPACE = '_cluster';

export function liveVariables(target: string, { changes, author, request = '' }: Window<LiveChange>): LiveVariables {
  const operations = { CREATE: 0, UPDATE: 0, DELETE: 0 };
  for (const { operation } of changes) operations[operation]++;
  return {
    Author: author.outcome === 'resolved' ? printable(author.user) : '',
    GitTarget: target,
    Count: changes.length,
    Operations: operations,
    Resources: changes.map(resourceVariables),
    RequestMessage: request,
  };
}

function resourceVariables(change: LiveChange): ResourceVariables {
  const { collection, operation, namespace = NO_NAMESPACE } = change;
  // A role's name may hold a line break, with which it could pass for a trailer.
  const name = printable(change.name);
  const labels = change.content && valueAt(change.content, ['metadata', 'labels']);
  return {
    Operation: operation,
    APIVersion: apiVersionOf(collection),
    Group: collection.group,
    Version: collection.version,
    Resource: collection.resource,
    Kind: operation === 'DELETE' ? '' : collection.kind,
    Namespace: namespace,
    Name: name,
    Labels: isMap(labels) ? (labels as PlainMap) : {},
    ResourceVersion: change.resourceVersion,
    Generation: change.generation,
    toString: () => objectName({ collection, namespace, name }),
  };
}

export function resyncVariables(target: string, snapshots: readonly Snapshot[]): ResyncVariables {
  const filled = snapshots.filter(({ objects }) => objects.length > 0);
  const isOneType = shared(snapshots, ({ collection }) => `${collection.group}/${collection.resource}`) !== '';
  const type = isOneType ? snapshots[0]?.collection : undefined;
  return {
    Count: filled.reduce((sum, { objects }) => sum + objects.length, 0),
    GitTarget: target,
    Group: type?.group ?? '',
    Version: type?.version ?? '',
    Resource: type?.resource ?? '',
    APIVersion: type ? apiVersionOf(type) : '',
    Namespace: shared(snapshots, ({ collection }) => collection.namespace ?? ''),
    ResourceVersion: filled.length > 0 ? shared(snapshots, ({ resourceVersion }) => resourceVersion) : '',
  };
}

/** The text that all the items have in common, or the empty one. */
export function shared<T>(items: readonly T[], textOf: (item: T) => string): string {
  const [only = '', ...others] = new Set(items.map(textOf));
  return others.length === 0 ? only : '';
}
