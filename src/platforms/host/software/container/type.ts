import { messageOf } from '../../../../model/diagnostic.ts';
import { notObserved, Unreachable } from '../../../../model/platform.ts';
import {
  type CreateRequest,
  type DeleteRequest,
  type FieldTraits,
  type Handle,
  type ObjectType,
  type Observation,
  type Operation,
  type Present,
  type ReadRequest,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../../model/resource-type.ts';
import type { PlainMap } from '../../../../model/value.ts';
import { cached } from '../../../../support/collections.ts';
import type { Host } from '../../host.ts';
import { appearedSinceRead, changedSinceRead } from '../../untouched.ts';
import { awaitSettling, make, perform, pull } from './commands.ts';
import { type Live, type Survey, survey } from './inspect.ts';
import { type Container, containerSchema, prepareContainer, type Runtime } from './spec.ts';
import { ATTEMPT_LABEL, chosenFields, isAnonymous, isRunning, viewOf } from './view.ts';

const IN_ARGUMENTS: FieldTraits = { replace: true, exposed: true };
const TRAITS = new Map<unknown, FieldTraits>([
  ...['image', 'runtime', 'command', 'labels', 'restart', 'network', 'user'].map(
    (field) => [field, IN_ARGUMENTS] as const,
  ),
  ['ports', { ...IN_ARGUMENTS, unordered: true }],
  ['volumes', { ...IN_ARGUMENTS, unordered: true }],
  ['env', { replace: true }],
]);

/** The private data: where the container lives, and the id of the one that trueup made. */
type Kept = { readonly runtime: Runtime; readonly made?: string };

export const containerType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.container',
  description: `A container, kept with the \`docker\` or \`podman\` command.

Only \`running\` is changed in place. Any other change makes a new container, once its image has been pulled. What the
image supplies is not drift. A trigger restarts it. Volumes are never removed.`,
  example: `name: web
image: registry.example.com/nginx:1.27
ports: ["8080:80"]
volumes: ["/srv/www:/usr/share/nginx/html:ro"]
restart: unless-stopped`,
  schema: containerSchema,
  outputs: { id: { description: "The container's id.", stable: true } },
  parallelism: 4,
  document: true,
  restartable: true,
  identity: { fields: [['name']], of: (spec) => identityOf(spec.name as string) },
  traits: ([field]) => TRAITS.get(field),
  prepare: prepareContainer,
  read,
  async rehearse(host, spec) {
    const { name, image, runtime } = spec as Container;
    const asked = await survey(host, runtime, [name]);
    asked.find(name);
    await pull(host, asked.runtime, image);
  },
  create,
  update,
  delete: remove,
};

export function identityOf(name: string): string {
  return `container ${name}`;
}

function nameOf({ identity = '' }: Handle): string {
  return identity.slice(identityOf('').length);
}

function declaredRuntime({ absentSpec, spec = absentSpec }: ReadRequest): Runtime | undefined {
  return typeof spec?.runtime === 'string' ? (spec.runtime as Runtime) : undefined;
}

function read(host: Host, requests: readonly ReadRequest[]): Promise<Observation[]> {
  const surveys = new Map<Runtime | undefined, Promise<Survey>>();
  const names = requests.map(nameOf);
  async function find(request: ReadRequest, runtime: Runtime | undefined): Promise<Live | undefined> {
    return (await cached(surveys, runtime, () => survey(host, runtime, names))).find(nameOf(request));
  }
  async function observe(request: ReadRequest): Promise<Observation> {
    const [declared, last] = [declaredRuntime(request), (request.data as Kept | undefined)?.runtime];
    // One that is to change runtimes is found where it was, so that it is replaced and not left behind.
    const isMoving = declared !== undefined && last !== undefined && declared !== last;
    const former = isMoving ? await find(request, last).catch(unlessUninstalled) : undefined;
    const live = former ?? (await find(request, declared ?? last));
    return live === undefined ? { status: 'absent' } : present(live, request);
  }
  return Promise.all(requests.map((request) => observe(request).catch(notObserved)));
}

function unlessUninstalled(error: unknown): undefined {
  if (error instanceof Unreachable && error.reason === 'unsupported-kind') return undefined;
  throw error;
}

function versionOf(live: Live): string {
  return `${live.Id} ${isRunning(live)} ${live.HostConfig.RestartPolicy?.Name}`;
}

export function managerOf({ Config: { Labels } }: Live): string | undefined {
  if (Labels?.['com.docker.compose.project']) return `the Compose project ${Labels['com.docker.compose.project']}`;
  if (Labels?.['com.docker.swarm.service.name']) return 'Docker Swarm';
  return Labels?.PODMAN_SYSTEMD_UNIT ? `the systemd unit ${Labels.PODMAN_SYSTEMD_UNIT}` : undefined;
}

function present(live: Live, request: ReadRequest): Present {
  const { spec, pending, data } = request;
  const recorded = request.recorded();
  const isAttempt = pending !== undefined && live.Config.Labels?.[ATTEMPT_LABEL] === pending.token;
  const isMade = isAttempt || (data as Kept | undefined)?.made === live.Id;
  const isFinished = isRunning(live) || (spec ?? recorded).running === false;
  return {
    status: 'present',
    value: viewOf(live, spec, recorded),
    version: versionOf(live),
    outputs: { id: live.Id },
    data: { runtime: live.runtime, ...(isMade && { made: live.Id }) },
    // What trueup did not ask for in a container that it made comes from the runtime's own settings.
    added: isMade ? undefined : chosenFields(live),
    manager: isMade ? undefined : managerOf(live),
    attempt: isAttempt ? (isFinished ? 'finished' : 'unfinished') : undefined,
    ready: isRunning(live) && !live.State.Restarting,
  };
}

function written(host: Host, live: Live, spec: PlainMap, isStarted: boolean): Written {
  const outputs = { id: live.Id };
  const whenReady = (): Promise<PlainMap> => awaitSettling(host, live, spec.name as string).then(() => outputs);
  return { value: { ...viewOf(live, spec), running: spec.running === true }, outputs, ...(isStarted && { whenReady }) };
}

async function create(host: Host, { spec, token }: CreateRequest): Promise<Written> {
  const container = spec as Container;
  const { name, image, running } = container;
  const { runtime, find } = await survey(host, container.runtime, [name]);
  let live = find(name);
  if (live === undefined) {
    await pull(host, runtime, image);
    await make(host, runtime, container, token);
    live = (await survey(host, runtime, [name])).find(name);
  }
  if (live?.Config.Labels?.[ATTEMPT_LABEL] !== token) throw appearedSinceRead(`container ${name}`);
  if (running) await startNew(host, live);
  return { ...written(host, live, spec, running), data: { runtime, made: live.Id } satisfies Kept };
}

/** One that cannot start, such as for a port in use, has done nothing that is worth keeping. */
async function startNew(host: Host, live: Live): Promise<void> {
  try {
    await perform(host, live, 'start');
  } catch (error) {
    await perform(host, live, 'rm').catch(() => Promise.reject(error as Error));
    throw new Untouched(messageOf(error));
  }
}

/** The container as it is now, if it is still as planned. Undefined if it has gone. */
async function confirmed(host: Host, request: UpdateRequest | DeleteRequest): Promise<Live | undefined> {
  const name = nameOf(request);
  const live = (await survey(host, request.live.value.runtime as Runtime, [name])).find(name);
  if (live !== undefined && versionOf(live) !== request.live.version) throw changedSinceRead(`container ${name}`);
  return live;
}

function anonymousVolumes({ Mounts }: Live): string[] {
  return (Mounts ?? []).filter(isAnonymous).map(({ Name, Destination }) => `${Name} (${Destination})`);
}

async function stop(host: Host, live: Live): Promise<void> {
  if (live.HostConfig.AutoRemove && anonymousVolumes(live).length > 0)
    throw new Untouched('it was run with --rm, so stopping it would remove its volumes: stop it by hand');
  await perform(host, live, ...(live.State.Paused ? ['unpause'] : []), 'stop');
}

async function update(host: Host, request: UpdateRequest): Promise<Written> {
  const { spec, triggered } = request;
  const live = await confirmed(host, request);
  if (live === undefined) throw new Untouched(`container ${nameOf(request)} has gone since it was read; plan again`);
  const [was, wanted] = [isRunning(live), spec.running === true];
  const { Paused } = live.State;
  if (was && !wanted) await stop(host, live);
  if (!was && wanted) await perform(host, live, Paused ? 'unpause' : 'start');
  const restarts = wanted && triggered && (was || Paused === true);
  if (restarts) await perform(host, live, 'restart');
  return written(host, live, spec, restarts || (wanted && !was && !Paused));
}

async function remove(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const live = await confirmed(host, request);
  if (live === undefined) return;
  const isUp = live.State.Running || live.State.Paused;
  if (isUp) await stop(host, live);
  if (!(isUp && live.HostConfig.AutoRemove)) await perform(host, live, 'rm');
  const left = anonymousVolumes(live);
  if (left.length > 0) operation.notice(`its unnamed volumes stay, and no new container uses them: ${left.join(', ')}`);
}
