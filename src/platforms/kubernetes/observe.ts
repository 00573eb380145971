import { valueAt, withValueAt } from '../../model/field-path.ts';
import type { Present, StackFacts } from '../../model/resource-type.ts';
import { equal, type PlainMap, type ValueMap } from '../../model/value.ts';
import { attribute, latestOf } from './attribution.ts';
import type { ApiResource } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { builtInConventions, customConventions } from './conventions.ts';
import { deploymentOf } from './deployment.ts';
import { nameIn } from './find.ts';
import { fixedIn } from './immutable.ts';
import { lossesOf } from './losses.ts';
import { deployerOf, deployerText, ownerOf, STACK_PREFIX } from './managers.ts';
import { groupKind, isBuiltIn } from './names.ts';
import { type Manager, Ownership } from './ownership.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';
import { unreadiness } from './readiness.ts';
import { hasUnclaimedReplicas, wasScaledByHand } from './scaling.ts';
import { viewOf } from './view.ts';

const REPLICAS = ['spec', 'replicas'];

/** What an object is held against. */
export interface Expectation {
  readonly declared: ValueMap;
  /** Left out if there is no record. */
  readonly recorded?: (() => PlainMap) | undefined;
  readonly isRecorded: boolean;
  /** The field manager under which this stack writes it. */
  readonly manager: string;
  readonly stack: StackFacts;
}

export async function observe(
  cluster: Cluster,
  resource: ApiResource,
  object: PlainMap,
  { declared, recorded, isRecorded, manager, stack }: Expectation,
): Promise<Present> {
  const ownership = Ownership.of(object, cluster.controllers);
  const isCustom = !isBuiltIn(resource.group);
  const usual = isCustom ? customConventions(undefined) : builtInConventions(resource.kind);
  let value = viewOf(object, [declared], usual, ownership);
  let differences: Partial<Present> | undefined;
  const isScaled =
    valueAt(declared, REPLICAS) === undefined &&
    hasUnclaimedReplicas(resource, object, ownership, isRecorded ? manager : '') &&
    (await wasScaledByHand(cluster, resource, object));
  // Most objects are as declared, and need neither their schema nor their record.
  if (isScaled || !equal(value, declared)) {
    const schema = isCustom ? await cluster.kinds.schemaOf(resource) : undefined;
    const conventions = schema ? customConventions(schema) : usual;
    value = viewOf(object, [declared, recorded?.()], conventions, ownership);
    const bareView = (): PlainMap => viewOf(object, [declared], conventions, ownership);
    const isFixed = fixedIn({ kind: groupKind(resource), object, declared, schema, bareView });
    if (isScaled) value = withValueAt(value, REPLICAS, valueAt(object, REPLICAS)) as PlainMap;
    const { added = [], controlled, authorOf } = attribute({ object, ownership, value, declared, isRecorded });
    differences = { added: isScaled ? [...added, REPLICAS] : added, controlled, authorOf, isFixed };
  }

  const { managers } = ownership;
  const deployer = deployerOf(object);
  const deployedAt = deployer && latestOf(managers.filter(({ role }) => role === 'deployer'))?.at;
  const last = latestOf(managers.filter(({ role, at }) => role !== 'controller' && at !== undefined));
  const tool = deployer ? deployerText(deployer) : ownerOf(object);
  const rival = otherStack(managers, manager);
  const present: Present = {
    status: 'present',
    value,
    id: textAt(object, 'metadata', 'uid'),
    version: textAt(object, 'metadata', 'resourceVersion'),
    outputs: outputsOf(object),
    manager: tool ?? rival,
    isAnotherStacks: tool === undefined && rival !== undefined,
    ending: endingOf(object),
    deployment: deployer && deploymentOf(cluster, deployer, deployedAt),
    losses: lossesOf(cluster, resource, object, stack),
    changedAt: last?.at,
    changedBy: last?.name,
    ready: unreadiness(resource, object) === undefined,
  };
  return Object.assign(present, differences);
}

export function outputsOf(object: PlainMap): PlainMap {
  const { name, namespace = null } = nameIn(object);
  const uid = textAt(object, 'metadata', 'uid') ?? null;
  return { name, namespace, uid, spec: mapAt(object, 'spec'), status: mapAt(object, 'status') };
}

/** Of two stacks that have written to it, it is the later one's. */
function otherStack(managers: readonly Manager[], own: string): string | undefined {
  const latest = latestOf(managers.filter(({ name }) => name.startsWith(STACK_PREFIX)));
  return latest === undefined || latest.name === own
    ? undefined
    : `the stack "${latest.name.slice(STACK_PREFIX.length)}"`;
}

export function endingOf(object: PlainMap): string | undefined {
  if (textAt(object, 'metadata', 'deletionTimestamp') === undefined) return undefined;
  const finalizers = listAt(object, 'metadata', 'finalizers') as readonly string[];
  const left = listAt(object, 'status', 'conditions')
    .filter((condition) => object.kind === 'Namespace' && textAt(condition, 'status') === 'True')
    .map((condition) => textAt(condition, 'message'));
  const waits = finalizers.length > 0 ? `, and waits for the finalizer ${finalizers.join(', ')}` : '';
  return [`it is being deleted${waits}`, ...left].join('; ');
}
