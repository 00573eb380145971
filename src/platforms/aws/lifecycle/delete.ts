import { type DeleteRequest, type Operation, Untouched } from '../../../model/resource-type.ts';
import type { Aws } from '../client/aws.ts';
import { isMissing, Refusal } from '../client/errors.ts';
import { despiteLostReplies } from './converge.ts';
import { untouchedIfItFails } from './create.ts';
import { type Kept, withoutSecrets } from './kept.ts';
import { type AwsKind, split } from './kind.ts';
import { canSnapshot, takeSnapshot, wantsSnapshot, withPoliciesOf } from './snapshots.ts';
import { asPlanned } from './update.ts';
import { Overdue, Visit } from './visit.ts';

/** What was deleted before it lingers, as the network interfaces of a function do for many minutes. */
const IN_USE = /^(?:DependencyViolation|InvalidIPAddress\.InUse|AuthFailure|ResourceInUse|ClusterContains)/;
const IN_USE_WORDS =
  /since it has targets|has dependencies|has a dependent object|DependencyViolation|is (?:currently )?in use/;

const STALE_READ_MS = 15_000;

export async function deleteResource(
  kind: AwsKind,
  aws: Aws,
  { id, data, live, isReplaced = false, lastSpec }: DeleteRequest,
  operation: Operation,
): Promise<void> {
  const visit = new Visit(kind, aws, id, data as unknown as Kept, operation);
  if (visit.id === '') {
    if (!(await finishDoubtfulCreate(visit))) return;
  } else if (!(await untouchedIfItFails(true, () => asPlanned(visit, live)))) return;

  if (lastSpec) visit.written = withoutSecrets(kind, split(lastSpec).properties, aws.context.secrets);
  const isSaved = live.attempt === undefined || canSnapshot(kind.type);
  if (isSaved && wantsSnapshot(kind.type, withPoliciesOf(lastSpec, visit.kept), isReplaced)) {
    await takeSnapshot(visit).catch((error: unknown) => {
      // One that has never come up has nothing to save, and refuses to.
      if (live.attempt === undefined || !(error instanceof Refusal && /State|NotFound/.test(error.code))) throw error;
    });
  }
  await deleteOnceUnused(visit);
  if (visit.provider.settles && operation.waits)
    await visit.until('to be gone', async () => ((await visit.look()) ? undefined : true));
}

/** The same request again gives the id of what the first has made. Says whether there is anything. */
async function finishDoubtfulCreate(visit: Visit): Promise<boolean> {
  try {
    visit.id = (await visit.provider.create(visit.call())) as string;
    return true;
  } catch (error) {
    if (error instanceof Untouched) return false;
    throw error;
  }
}

/** Where a deletion takes several calls, what is "not found" may be only a part, such as an address's association. */
async function isOnItsWay(visit: Visit): Promise<boolean> {
  const left = visit.kept.route === 'sdk' ? await visit.look() : undefined;
  return left === undefined || Boolean(left.busy);
}

async function deleteOnceUnused(visit: Visit): Promise<void> {
  let obstacle: Refusal | undefined;
  let giveUpAt: number | undefined;
  const attempt = async (): Promise<true | undefined> => {
    try {
      await despiteLostReplies(async (isAgain) => {
        if (!isAgain || (await visit.look())) await visit.provider.delete(visit.call());
      });
    } catch (error) {
      if (isMissing(error)) {
        if (await isOnItsWay(visit)) return true;
        if (Date.now() > (giveUpAt ??= Date.now() + STALE_READ_MS)) throw error;
        return undefined;
      }
      if (!(error instanceof Refusal && (IN_USE.test(error.code) || IN_USE_WORDS.test(error.message)))) throw error;
      if (obstacle === undefined) visit.notice(`waiting until it is no longer in use: ${error.message}`);
      obstacle = error;
      return undefined;
    }
    return true;
  };
  await visit.until('to fall out of use', attempt).catch((error: unknown) => {
    throw error instanceof Overdue && obstacle ? new Error(`${error.message}: ${obstacle.message}`) : error;
  });
}
