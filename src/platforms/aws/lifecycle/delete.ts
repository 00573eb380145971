import type { DeleteRequest, Operation } from '../../../model/resource-type.ts';
import type { Aws } from '../client/aws.ts';
import { isMissing, isRefusal, type Refusal } from '../client/errors.ts';
import { despiteLostReplies } from './converge.ts';
import { untouchedIfItFails } from './create.ts';
import type { Kept } from './kept.ts';
import type { AwsKind } from './kind.ts';
import { takeSnapshot, wantsSnapshot } from './snapshots.ts';
import { asPlanned } from './update.ts';
import { Overdue, Visit } from './visit.ts';

/** What was deleted before it lingers, as the network interfaces of a function do for many minutes. */
const IN_USE = /^(?:DependencyViolation|InvalidIPAddress\.InUse|AuthFailure|ResourceInUse|ClusterContains)/;

export async function deleteResource(
  kind: AwsKind,
  aws: Aws,
  request: DeleteRequest,
  operation: Operation,
): Promise<void> {
  const visit = new Visit(kind, aws, request.id, request.data as unknown as Kept, operation);
  let isGone = false;
  await untouchedIfItFails(true, async () => {
    isGone = (await asPlanned(visit, request.live)) === undefined;
  });
  if (isGone) return;
  if (request.live.attempt === undefined && wantsSnapshot(kind.type, visit.kept, request.isReplaced ?? false))
    await takeSnapshot(visit);

  let obstacle: Refusal | undefined;
  const attempt = async (): Promise<true | undefined> => {
    try {
      await despiteLostReplies(async (isAgain) => {
        if (!isAgain || (await visit.look())) await visit.provider.delete(visit.call());
      });
    } catch (error) {
      if (isMissing(error)) return true;
      if (!isRefusal(error, IN_USE)) throw error;
      if (obstacle === undefined) visit.notice(`waiting until it is no longer in use: ${error.message}`);
      obstacle = error;
      return undefined;
    }
    return true;
  };
  await visit.until('to fall out of use', attempt).catch((error: unknown) => {
    throw error instanceof Overdue && obstacle ? new Error(`${error.message}: ${obstacle.message}`) : error;
  });
  if (visit.provider.settles && operation.waits)
    await visit.until('to be gone', async () => ((await visit.look()) ? undefined : true));
}
