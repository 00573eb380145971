import { messageOf } from '../../../model/diagnostic.ts';
import { Unfinished, Untouched } from '../../../model/resource-type.ts';
import { equal, type PlainMap } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { isRefusal, Refusal, unlessMissing } from '../client/errors.ts';
import { withRetries } from '../client/retry.ts';
import type { AwsKind } from '../lifecycle/kind.ts';
import type { Call, Provider } from '../provider.ts';
import { observedAs } from '../schemas/conform.ts';
import { joined } from './identifier.ts';
import { patchOf, withBystanders } from './patch.ts';

interface Progress {
  readonly RequestToken?: string | undefined;
  readonly OperationStatus?: string | undefined;
  readonly Identifier?: string | undefined;
  readonly ErrorCode?: string | undefined;
  readonly StatusMessage?: string | undefined;
}

const TOKEN_LIFE_MS = 36 * 3_600_000;

/** How far a create has got. */
type Making = {
  readonly attempt?: number;
  /** Until Cloud Control has answered: what it takes to send the request again. Secrets are not kept for that. */
  readonly sent?: { readonly token: string; readonly at: number; readonly properties?: PlainMap };
  readonly request?: string;
};

/** After these, the identifier in the answer is of somebody else's object. */
const NOT_OURS = /^(?:AlreadyExists|ResourceConflict)$/;

const providers = new WeakMap<AwsKind, Provider>();

export function cloudControl(kind: AwsKind): Provider {
  const { schema } = kind;
  return cached(providers, kind, () => ({
    handles: '',
    resumes: true,
    ref: (model, id) => joined(schema.ref ?? [], model) ?? id,
    find: async (on) =>
      on.progress.request === undefined && (!on.token || on.progress.sent)
        ? joined(schema.identifier, on.props as PlainMap)
        : (await begun(on))?.Identifier,
    isInDoubt: ({ progress }) => [(progress as Making).sent].some((sent) => sent && (sent.properties || !kind.name)),
    create,
    // A few types have no read handler, and are taken to be as they were written.
    read: (on) =>
      modelOf(on).catch((error: unknown) =>
        isRefusal(error, /^UnsupportedAction/) ? on.props : Promise.reject(error),
      ),
    update: (on) => update(kind, on),
    delete: (on) => remove(on, on.id),
  }));
}

async function modelOf({ aws, type, id }: Call): Promise<PlainMap> {
  const { ResourceDescription } = await aws.cloudControl('GetResource', { TypeName: type, Identifier: id });
  return JSON.parse(ResourceDescription?.Properties ?? '{}') as PlainMap;
}

async function statusOf({ aws }: Call, RequestToken: unknown): Promise<Progress> {
  return (await aws.cloudControl('GetResourceRequestStatus', { RequestToken })).ProgressEvent ?? {};
}

const hasEnded = ({ OperationStatus = '' }: Progress): boolean =>
  /^(?:SUCCESS|FAILED|CANCEL_COMPLETE)$/.test(OperationStatus);

/** The create that an earlier run sent, once it has an identifier or has ended. */
async function begun(on: Call): Promise<Progress | undefined> {
  if (on.progress.request === undefined) return undefined;
  const progress = await on
    .until('to get an identifier', async () => {
      const now = await statusOf(on, on.progress.request);
      return hasEnded(now) || now.Identifier ? now : undefined;
    })
    .catch((error: unknown) => {
      // Requests are forgotten after a week. That says nothing of the object.
      throw new Error(messageOf(error));
    });
  return NOT_OURS.test(progress.ErrorCode ?? '') ? undefined : progress;
}

function ended(on: Call, first: Progress, onIdentifier?: (id: string) => void): Promise<Progress> {
  let known: Progress | undefined = first;
  return on.until('to be written', async () => {
    const now = known ?? (await statusOf(on, first.RequestToken));
    known = undefined;
    if (now.Identifier) onIdentifier?.(now.Identifier);
    return hasEnded(now) ? now : undefined;
  });
}

/** A handler's failure, in the form that says whether it is worth another try. */
function refusalOf(operation: string, { ErrorCode = 'Cancelled', StatusMessage = '' }: Progress): Refusal {
  return new Refusal(operation, ErrorCode, 400, StatusMessage);
}

async function create(on: Call): Promise<string> {
  const { aws, type: TypeName } = on;
  const { sent } = on.progress as Making;
  const [token, properties] = [sent?.token ?? on.token, sent?.properties ?? (on.props as PlainMap)];
  let { attempt = 0, request } = on.progress as Making;
  const now = aws.context.now().getTime();
  const isForDelete = on.token === '';
  if (isForDelete && (!sent?.properties || now - sent.at > TOKEN_LIFE_MS))
    throw new Error(
      `an earlier run may have made it, and Cloud Control never said; look for it, and then use \`trueup state forget\``,
    );
  const at = sent?.at ?? now;
  let isUnanswered = sent !== undefined;
  let id: string | undefined;
  async function once(): Promise<string> {
    const wanted = { TypeName, DesiredState: properties, ClientToken: `${token}-${attempt}` };
    if (!request)
      await on.checkpoint({
        attempt,
        sent: aws.context.secrets.foundIn(properties) ? { token, at } : { token, at, properties },
      });
    const first = request
      ? await statusOf(on, request)
      : ((await aws.cloudControl('CreateResource', wanted)).ProgressEvent ?? {});
    isUnanswered = false;
    const isInherited = request !== undefined;
    request = first.RequestToken ?? '';
    await on.checkpoint({ attempt, request });
    const last = await ended(on, first, (seen) => (id = seen));
    if (last.OperationStatus === 'SUCCESS') return id as string;
    if (id && !NOT_OURS.test(last.ErrorCode ?? '')) await cleanUp({ ...on, id });
    [id, request] = [undefined, undefined];
    await on.checkpoint({ attempt: ++attempt });
    if (isInherited) return once();
    throw refusalOf('CreateResource', last);
  }
  try {
    return await withRetries('CreateResource', once, aws.context.signal);
  } catch (error) {
    if (id) throw new Unfinished(messageOf(error), id);
    // That a second request is turned away says nothing of the first, unless it is for what both say.
    if (isUnanswered && !isRefusal(error, /^Validation|^InvalidRequest/))
      throw new Error(messageOf(error), { cause: error });
    throw error instanceof Refusal && request === undefined ? new Untouched(error.message) : error;
  }
}

/** A failed create may name an object that it never made, and not every handler says "not found" of that. */
async function cleanUp(on: Call): Promise<void> {
  await remove(on, on.id).catch(async (error: unknown) => {
    if (await unlessMissing(modelOf(on))) throw error;
  });
}

async function update({ schema }: AwsKind, on: Call): Promise<void> {
  const { aws, type, id, changes } = on;
  const current = await modelOf(on);
  const typed = observedAs(schema, schema.structures[0], current);
  const wanted = withBystanders(typed, on.live as PlainMap, on.props as PlainMap, changes);
  const unsent = schema.createOnly.find(
    (name) => on.changed(name) && !(name in on.live) && name in wanted && !equal(typed[name], wanted[name]),
  );
  if (unsent) throw new Error(`${unsent} was left out when ${id} was made, and cannot be set now`);
  const PatchDocument = patchOf(schema, current, wanted, changes);
  if (PatchDocument.length === 0) return;
  await withRetries(
    'UpdateResource',
    async () => {
      const { ProgressEvent = {} } = await aws.cloudControl('UpdateResource', {
        TypeName: type,
        Identifier: id,
        PatchDocument,
      });
      const last = await ended(on, ProgressEvent);
      if (last.OperationStatus !== 'SUCCESS') throw refusalOf('UpdateResource', last);
    },
    aws.context.signal,
  ).catch((error: unknown) => {
    if (!isRefusal(error, /^NotUpdatable|^UnsupportedAction/)) throw error;
    const names = new Set(changes.map(([name]) => `${type}:${name as string}`));
    throw new Untouched(`${error.message}; to replace it instead, give --replace-on ${[...names].join()}`);
  });
}

function remove(on: Call, Identifier: string): Promise<void> {
  const { aws, type: TypeName } = on;
  return withRetries(
    'DeleteResource',
    async () => {
      const { ProgressEvent = {} } = await aws.cloudControl('DeleteResource', { TypeName, Identifier });
      const last = await ended(on, ProgressEvent);
      if (last.OperationStatus !== 'SUCCESS' && last.ErrorCode !== 'NotFound') throw refusalOf('DeleteResource', last);
    },
    aws.context.signal,
  );
}
