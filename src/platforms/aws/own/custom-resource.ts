import { randomUUID } from 'node:crypto';
import { sha256 } from '../../../model/bytes.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { canonical, isMap, mapLeaves, mapValues, type Plain, type PlainMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { Refusal, unlessMissing } from '../client/errors.ts';
import { despiteLostReplies } from '../lifecycle/converge.ts';
import { iamHasSettled } from '../lifecycle/iam-delay.ts';
import { withReferencesResolved } from '../lifecycle/references.ts';
import { type Call, type Provider, Successor } from '../provider.ts';
import { parsedDocument } from '../schemas/conform.ts';
import { OPEN_SCHEMA } from '../schemas/schema.ts';
import { stackIdOf } from '../stack-id.ts';
import { inBucket, ownBucket, ownName } from './storage.ts';
import { NO_ECHO } from './types.ts';

const HOUR_SECONDS = 3600;
/** How long a request that may never have left is given, before it is sent again. */
const GRACE_MS = 5000;

interface Reply {
  readonly Status?: string;
  readonly Reason?: string;
  readonly PhysicalResourceId?: string;
  readonly NoEcho?: boolean | string;
  readonly Data?: PlainMap;
}

/** What is kept of it, as nothing can be read back. */
interface Memory {
  readonly properties?: PlainMap;
  readonly data?: PlainMap;
  readonly noEcho?: boolean;
  /** New with each answer. */
  readonly nonce?: string;
  /** Another tool has made it, and did not keep the attributes that the stack uses. */
  readonly lacksData?: boolean;
}

interface Progress {
  readonly requestId?: string;
  readonly isSent?: boolean;
  readonly reply?: Reply | undefined;
  readonly properties?: PlainMap;
}

const keyOf = (requestId: string): string => `custom-resources/${requestId}.json`;

/** Handlers get every scalar as text. */
const asText = (properties: object): Plain =>
  mapLeaves(properties as PlainMap, (leaf) => (typeof leaf === 'object' ? leaf : String(leaf))) as Plain;

async function replyTo(aws: Aws, requestId: string): Promise<Reply | undefined> {
  const found = await unlessMissing(aws.s3('GetObject', inBucket(aws, ownName(aws, 'bucket'), keyOf(requestId))));
  if (found === undefined) return undefined;
  const reply = parsedDocument((await found.Body?.transformToString()) ?? '');
  return isMap(reply) ? reply : { Status: 'FAILED', Reason: 'its answer is not a JSON object' };
}

async function send(
  on: Call,
  RequestId: string,
  event: object,
  { ServiceToken }: Readonly<Record<string, unknown>>,
): Promise<void> {
  const { aws, type, directives } = on;
  if (typeof ServiceToken !== 'string')
    throw new Untouched('it needs a ServiceToken: the ARN of a function or a topic');
  const { client, command } = await aws.clients.prepare('s3', 'PutObject', {
    Bucket: await ownBucket(aws),
    Key: keyOf(RequestId),
  });
  const { getSignedUrl } = await import('@aws-sdk/s3-request-presigner');
  const ResponseURL = await getSignedUrl(client as never, command as never, { expiresIn: 2 * HOUR_SECONDS });
  const { stackName = 'trueup', logicalId: LogicalResourceId = type.split('::').at(-1) } = directives;
  const message = JSON.stringify({
    ...event,
    ServiceToken,
    ResponseURL,
    StackId: stackIdOf(aws, stackName),
    RequestId,
    ResourceType: type,
    LogicalResourceId,
  });
  const [, , service, region] = ServiceToken.split(':');
  const there = await aws.elsewhere({ region });
  await iamHasSettled(aws);
  const sending =
    service === 'sns'
      ? there.sns('Publish', { TopicArn: ServiceToken, Message: message })
      : there.lambda('Invoke', { FunctionName: ServiceToken, InvocationType: 'Event', Payload: Buffer.from(message) });
  // A handler that is missing is not the resource being gone.
  await sending.catch((error: unknown) =>
    Promise.reject(error instanceof Refusal ? new Untouched(error.message) : error),
  );
}

/** Sends a request, unless `progress` says that an earlier try did, and gives the handler's answer. */
async function ask(
  on: Call,
  event: object,
  properties: Readonly<Record<string, unknown>>,
  progress: Progress = {},
  mayBeUnderWay: boolean = progress.requestId !== undefined && !progress.isSent,
): Promise<Reply> {
  const { aws, written } = on;
  const { requestId = randomUUID() } = progress;
  const note = (news: Progress): Promise<void> =>
    on.checkpoint({ requestId, properties: written, ...news } as unknown as PlainMap);
  const within = (milliseconds: number): Promise<Reply | false> => {
    const end = Date.now() + milliseconds;
    return on.until(
      "for its handler's answer",
      async () => (await replyTo(aws, requestId)) ?? (Date.now() >= end ? false : undefined),
    );
  };
  let reply = progress.reply ?? (mayBeUnderWay && (await within(GRACE_MS)));
  if (!reply && !progress.isSent) {
    await note({});
    await despiteLostReplies(
      async (isAgain) =>
        (isAgain && (await within(GRACE_MS))) ||
        send(on, requestId, { ...event, ResourceProperties: asText(properties) }, properties),
    );
    await note({ isSent: true });
  }
  const seconds = Number(properties.ServiceTimeout ?? HOUR_SECONDS);
  reply ||= await within(seconds * 1000);
  if (!reply) {
    await on.checkpoint({});
    throw new Error(`its handler has not answered within ${seconds} seconds`);
  }
  if (String(reply.NoEcho) === 'true') aws.context.secrets.add(reply.Data ?? {});
  await note({ reply });
  await despiteLostReplies(() => aws.s3('DeleteObject', inBucket(aws, ownName(aws, 'bucket'), keyOf(requestId))));
  return reply;
}

function accepted(
  { written, remember }: Call,
  { Status, Reason = 'it gave no reason', PhysicalResourceId, Data = {}, NoEcho }: Reply,
): string {
  if (Status !== 'SUCCESS') throw new Error(`its handler has failed: ${Reason}`);
  if (!PhysicalResourceId) throw new Error('its handler gave no PhysicalResourceId');
  remember({ properties: written, data: Data, noEcho: String(NoEcho) === 'true', nonce: randomUUID() });
  return PhysicalResourceId;
}

async function formerProperties({ aws, type, memory, progress, applied }: Call): Promise<PlainMap> {
  return withReferencesResolved(
    aws,
    (memory as Memory).properties ?? (progress as Progress).properties ?? (applied as PlainMap),
    type,
  );
}

function updateIdOf({ memory, written }: Call): string {
  const digest = sha256(canonical([(memory as Memory).nonce ?? randomUUID(), written]));
  return digest.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

export const customResource: Provider = {
  handles: '',
  schema: OPEN_SCHEMA,
  unread: '*',
  volatile: 'Ref',
  resumes: true,
  async find(on) {
    const { requestId, reply, properties } = on.progress as Progress;
    const answer = reply ?? (requestId === undefined ? undefined : await replyTo(on.aws, requestId));
    if (properties) on.remember({ properties });
    return answer?.PhysicalResourceId;
  },
  async create(on) {
    const reply = await ask(on, { RequestType: 'Create' }, on.props, on.progress);
    if (reply.Status === 'SUCCESS' || !reply.PhysicalResourceId) {
      if (reply.Status !== 'SUCCESS') await on.checkpoint({});
      return accepted(on, reply);
    }
    // As CloudFormation does, so that the handler can take back what it had done.
    const undone = await ask(on, { RequestType: 'Delete', PhysicalResourceId: reply.PhysicalResourceId }, on.props);
    await on.checkpoint({});
    throw new Untouched(
      `its handler has failed: ${reply.Reason}${undone.Status === 'SUCCESS' ? '' : ', and so has its clean-up'}`,
    );
  },
  async read({ aws, memory }) {
    const { data = {}, noEcho = false, lacksData } = memory as Memory;
    if (noEcho) aws.context.secrets.add(data);
    const attributes = {
      ...mapValues(data, (value) => (typeof value === 'object' ? value : String(value))),
      ...(!lacksData && { [NO_ECHO]: noEcho }),
    };
    return { attributes, outdated: lacksData && 'its attributes are not known, so its handler is asked again' };
  },
  async update(on) {
    const event = {
      RequestType: 'Update',
      PhysicalResourceId: on.id,
      OldResourceProperties: asText(await formerProperties(on)),
    };
    // A run that was cut short has asked under the same id, and may have been answered.
    const requestId = updateIdOf(on);
    const reply = await ask(on, event, on.props, { requestId, reply: await replyTo(on.aws, requestId) }, false);
    // Attributes that an update does not return stay as they were.
    const Data = reply.Data ?? (reply.PhysicalResourceId === on.id ? (on.memory as Memory).data : undefined);
    const id = accepted(on, { ...reply, Data, NoEcho: reply.Data ? reply.NoEcho : (on.memory as Memory).noEcho });
    return id === on.id ? undefined : new Successor(id);
  },
  async delete(on) {
    const { Status, Reason } = await ask(
      on,
      { RequestType: 'Delete', PhysicalResourceId: on.id },
      await formerProperties(on),
    );
    if (Status !== 'SUCCESS') throw new Error(`its handler has failed: ${Reason}`);
  },
};
