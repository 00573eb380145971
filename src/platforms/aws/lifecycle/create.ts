import { messageOf } from '../../../model/diagnostic.ts';
import {
  type CreateRequest,
  type Operation,
  Unfinished,
  Untouched,
  type Written,
} from '../../../model/resource-type.ts';
import { isList, type PlainMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { Refusal } from '../client/errors.ts';
import { UnknownField } from '../client/request.ts';
import { words } from '../schemas/schema.ts';
import { aimAt, concluded, despiteLostReplies, writeFacets } from './converge.ts';
import { anchorsOf, type Kept } from './kept.ts';
import { type AwsKind, picked, split } from './kind.ts';
import { madeUpName } from './names.ts';
import { completed, foundId } from './reading.ts';
import { routeOf } from './route.ts';
import { Visit } from './visit.ts';

/** The tag by which an object with no name is found again. */
export const TOKEN_TAG = 'trueup:token';

export async function createResource(
  kind: AwsKind,
  aws: Aws,
  request: CreateRequest,
  operation: Operation,
): Promise<Written> {
  const { properties, directives } = split(request.spec);
  const earlier = request.checkpoint as unknown as Kept | undefined;
  const kept = { ...earlier, route: earlier?.route ?? routeOf(kind, properties), directives };
  const visit = new Visit(kind, aws, request.id, kept, operation);
  visit.token = request.token;
  await untouchedIfItFails(earlier === undefined, async () => {
    await aimAt(visit, properties);
    if (earlier === undefined) await refuseClash(visit, operation);
  });
  const { name } = kind;
  if (name && visit.props[name.property] === undefined) {
    const { stackName = request.label?.stack ?? '', logicalId = request.label?.id ?? '' } = directives;
    const madeUp =
      earlier?.anchors?.[name.property] ?? madeUpName(name, stackName, logicalId, request.token, properties);
    visit.props = { ...visit.props, [name.property]: madeUp };
  }
  visit.changes = Object.keys(visit.props).map((property) => [property]);
  await visit.checkpoint({ anchors: anchorsOf(kind, visit.props, aws.context.secrets) });

  const depth = { properties: Object.keys(properties), isFirst: true };
  try {
    return await despiteLostReplies(async (isAgain) => {
      const isResumed = isAgain || earlier !== undefined;
      const found = isResumed && !visit.provider.resumes ? await findAgain(visit) : undefined;
      if (found) visit.live = (await completed(visit, found, depth)).properties;
      else await make(visit, isResumed);
      await writeFacets(visit, true);
      return concluded(visit, await completed(visit, await visit.settled(operation.waits), depth), depth);
    });
  } catch (error) {
    throw visit.id === '' || error instanceof Untouched ? error : new Unfinished(messageOf(error), visit.id);
  }
}

export function untouchedIfItFails<T>(isUntouched: boolean, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => Promise.reject(isUntouched ? new Untouched(messageOf(error)) : error));
}

/** Many a create would silently take over what has that name. One that was just made up needs no such look. */
async function refuseClash({ kind, aws, props, kept }: Visit, operation: Operation): Promise<void> {
  const name = kind.nameIn(props);
  if (name === undefined || kind.native?.overwrites) return;
  const probe = new Visit(
    kind,
    aws,
    undefined,
    { ...kept, route: kind.native ? 'sdk' : 'cc-api', applied: props },
    operation,
  );
  if (await findAgain(probe)) throw new Error(`${name} exists already, and the plan did not see it`);
}

async function findAgain(visit: Visit): ReturnType<Visit['look']> {
  visit.id ||= (await foundId(visit)) ?? '';
  const found = visit.id ? await visit.look() : undefined;
  if (found === undefined) visit.id = '';
  return found;
}

async function make(visit: Visit, isResumed: boolean): Promise<void> {
  const { provider } = visit;
  const later = (provider.facets ?? []).flatMap(({ properties, isCreated }) => (isCreated ? [] : words(properties)));
  const props = picked(visit.props, (name) => !later.includes(name));
  try {
    visit.live = {};
    const made = await provider.create(visit.call({ props: provider.isMarked ? marked(props, visit.token) : props }));
    visit.id = typeof made === 'string' ? made : ((await foundId(visit)) ?? '');
  } catch (error) {
    const isRefused = (error instanceof Refusal || error instanceof UnknownField) && !provider.resumes;
    if (error instanceof Unfinished) visit.id = error.id ?? '';
    if (!isResumed && (isRefused || error instanceof Untouched)) throw new Untouched(messageOf(error));
    throw error instanceof Untouched ? new Error(error.message) : error;
  }
  if (visit.id === '') throw new Error('AWS did not say what it made');
  if (provider.find) await visit.checkpoint({ id: visit.id });
}

function marked(props: PlainMap, token: string): PlainMap {
  return { ...props, Tags: [...(isList(props.Tags) ? props.Tags : []), { Key: TOKEN_TAG, Value: token }] };
}
