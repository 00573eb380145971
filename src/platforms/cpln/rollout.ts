import { messageOf } from '../../model/diagnostic.ts';
import { valueAt } from '../../model/field-path.ts';
import type { Operation } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { listAt, mapAt, numberAt, textAt } from '../../support/pick.ts';
import { pause } from '../../support/time.ts';
import { parseLink } from './links.ts';
import { Sighting } from './observe.ts';

/** A container that starts and then crashes is ready for a moment. */
const PASSES = 3;
const SHORTEST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 5000;

/** Asks less often the longer it takes, until nothing is amiss so many times in a row. A failed read is amiss too. */
export async function waitUntil(
  { timeoutMs, signal }: Operation,
  goal: string,
  amiss: () => Promise<string | undefined>,
  passes = 1,
): Promise<void> {
  const start = Date.now();
  for (let passed = 0; ; ) {
    const found = await amiss().catch(messageOf);
    passed = found === undefined ? passed + 1 : 0;
    if (passed === passes) return;
    const waited = Date.now() - start;
    if (found !== undefined && signal.aborted) throw new Error(`${goal} yet: ${found}`);
    if (found !== undefined && waited >= timeoutMs) throw new Error(`${goal} after ${timeoutMs / 1000}s: ${found}`);
    await pause(Math.min(Math.max(waited / 4, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS), signal);
  }
}

/** Undefined if it is rolled out. */
export async function amissInRollout({ org, name, object }: Sighting): Promise<string | undefined> {
  async function isUnplaced(): Promise<boolean> {
    const placement = mapAt(await org.find({ kind: 'gvc', name: name.gvc as string }), 'spec', 'staticPlacement');
    return listAt(placement, 'locationLinks').length === 0 && placement.locationQuery === undefined;
  }
  const deployments = await org.api.list(`${org.pathOf(name)}/deployment`);
  if (deployments.length === 0) return isIdle(object, '') || (await isUnplaced()) ? undefined : 'it has no deployment';
  return deployments.map((deployment) => unreadiness(object, deployment)).find(Boolean);
}

/** Gives its outputs. */
export async function awaitRollout(sighting: Sighting, operation: Operation): Promise<PlainMap> {
  const { org, name, object } = sighting;
  await waitUntil(operation, 'it is applied, but not rolled out', () => amissInRollout(sighting), PASSES);
  return new Sighting(org, name, (await org.find(name)) ?? object).outputs();
}

function isIdle(workload: PlainMap, location: string): boolean {
  const local = listAt(workload, 'spec', 'localOptions').find(
    (options) => parseLink(textAt(options, 'location') ?? '')?.name === location,
  );
  const options = mapAt(local ?? valueAt(workload, ['spec', 'defaultOptions']));
  return options.suspend === true || numberAt(options, 'autoscaling', 'maxScale') === 0;
}

function unreadiness(workload: PlainMap, deployment: PlainMap): string | undefined {
  const [location = '', status] = [textAt(deployment, 'name'), mapAt(deployment.status)];
  if (isIdle(workload, location)) return undefined;
  if ((numberAt(status, 'lastProcessedVersion') ?? -1) < (numberAt(workload, 'version') ?? 0))
    return `${location} has not taken up this version`;
  const expected = listAt(status, 'versions').find((each) => mapAt(each).workload === status.expectedDeploymentVersion);
  // A job has nothing running between its runs.
  const isUp = textAt(workload, 'spec', 'type') === 'cron' || mapAt(expected).ready === true;
  if (status.ready === true && isUp && !mapAt(status.internal).syncFailed) return undefined;
  const containers = Object.values(mapAt(expected, 'containers'));
  const why = [...containers, expected, status].map((each) => textAt(each, 'message')).find(Boolean);
  return `${location} is not ready${why ? `: ${why}` : ''}`;
}
