/** Puts the cache, the replica's share and the kinds' handlers together around one controller. */
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../model/context.ts';
import { fail, messageOf } from '../../model/diagnostic.ts';
import type { Access } from '../../platforms/kubernetes/client/access.ts';
import { openApi } from '../../platforms/kubernetes/client/connect.ts';
import type { Spot } from '../../platforms/kubernetes/find.ts';
import { systemClock } from '../../support/clock.ts';
import { createContext } from '../../support/context.ts';
import type { Controller } from '../contract.ts';
import { createController } from '../controller.ts';
import { followPullRequests } from '../pull-requests/follow.ts';
import type { Log } from '../server/log.ts';
import { Cache } from './cache.ts';
import type { Handler, Host, Kind } from './kind.ts';
import { KINDS } from './kinds.ts';
import { Kubeconfigs } from './kubeconfigs.ts';
import { Replica } from './replica.ts';
import { collectionOf, keyOf, type Reference, type Resource } from './resource.ts';
import { clusterMemories } from './stack/memories.ts';
import { STACK } from './stack/spec.ts';
import { type Allowances, gitEnvironment, tenantOf } from './tenancy.ts';
import { Workers } from './workers.ts';
import { Writer } from './writer.ts';

export interface OperatorSettings extends Allowances, Pick<Host, 'folder' | 'leaseMs' | 'env' | 'facts'> {
  /** Its namespace is the operator's own, which holds the leases and the states. */
  readonly access: Access;
  /** Those whose resources it runs. With none, all. */
  readonly namespaces: readonly string[];
  readonly slots: number;
  readonly log: Log;
}

export interface Operator {
  readonly controller: Controller;
  /** That of its Lease. */
  readonly replica: string;
  /** Resolves once it has listed all resources and has its Lease. */
  start(): Promise<void>;
  /** Tells the other replicas of a push to these repositories, or with none to any. */
  relay(repositories: readonly string[] | undefined): void;
  /** Lets what is under way finish, and hands each stack over as it does. */
  stop(): Promise<void>;
}

const ANY_REPOSITORY = '*';

export function createOperator(settings: OperatorSettings): Operator {
  const { access, folder, env, leaseMs, slots } = settings;
  const { namespace } = access;
  if (!env.TRUEUP_STATE_KEY?.trim()) {
    fail('the operator needs TRUEUP_STATE_KEY', 'Make one with `openssl rand -base64 32`, and keep a copy of it.');
  }
  const log: Host['log'] = (level, ...line) => settings.log[level === 'warning' ? 'warn' : level](...line);
  const clock = systemClock;
  const name = `${hostname()
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 63)}-${randomBytes(3).toString('hex')}`;
  const own: Context = createContext({ cwd: folder, env });
  const api = openApi(access, own);
  // Renewals must not wait for a connection behind the work.
  const leaseApi = openApi(access, own);
  const gitEnv = gitEnvironment(env, join(folder, 'home'));
  const kindOf = (kind: string): Kind => KINDS.find((each) => each.kind === kind) as Kind;

  const cache = new Cache(KINDS, { touched: (key) => void workers.wake(key), reweighed: () => replica.reconsider() });
  const owns: Host['owns'] = (reference) => workers.owned(keyOf(reference)) !== undefined;
  const spotOf = (resource: Resource): Spot => ({ ...resource, resource: collectionOf(kindOf(resource.kind)) });
  const writer = new Writer({ api, cache, clock, log, owns, spotOf, replica: name });
  const memories = clusterMemories(api, namespace, (stack) => workers.owned(`${STACK} ${stack}`)?.uid);
  const controller = createController({ folder, env: gitEnv, slots, memories });
  // The controller has locked the folder by now.
  const kubeconfigs = new Kubeconfigs({
    api,
    clock,
    log,
    cluster: access.cluster,
    folder: join(folder, 'kubeconfigs'),
  });
  const pullRequests = followPullRequests(controller, {
    folder,
    env: gitEnv,
    warn: (message, { repository, stack }) => log('warning', `${stack ?? repository}: ${message}`),
  });
  const workers: Workers = new Workers({
    cache,
    writer,
    clock,
    log,
    handlerOf: ({ kind }) => handlers.get(kind) as Handler<unknown>,
    tenure: (shard) => replica.tenure(shard),
    released(resource) {
      kubeconfigs.release(resource);
      return writer.forget(resource);
    },
  });
  const replica: Replica = new Replica(
    { api: leaseApi, namespace, name, leaseMs, log },
    {
      weights: () => cache.weights(),
      isBusy: (shard) => workers.isBusy(shard),
      take: (shard) => void workers.wakeAll(shard),
      release: (shard) => workers.wakeAll(shard),
      hear(repositories) {
        const keys = repositories.includes(ANY_REPOSITORY) ? undefined : repositories;
        Promise.all([controller.poll(keys), pullRequests.poll(keys)]).catch((error: unknown) =>
          log('warning', `cannot follow a webhook: ${messageOf(error)}`),
        );
      },
    },
  );
  const host: Host = {
    api,
    namespace,
    controller,
    clock,
    folder,
    env,
    gitEnv,
    leaseMs,
    facts: settings.facts,
    memories,
    owns,
    log,
    replica: name,
    find: <Spec>(reference: Reference) => cache.get(keyOf(reference)) as Resource<Spec> | undefined,
    all: <Spec>(kind: string) => cache.all(kind) as Resource<Spec>[],
    dependants: (reference) => cache.dependants(keyOf(reference)),
    wake(reference, at) {
      if (at === undefined) void workers.wake(keyOf(reference));
      else workers.wakeAt(keyOf(reference), at);
    },
    writeStatus: (...args) => writer.status(...args),
    event: (...args) => writer.event(...args),
    setFinalizer: (...args) => writer.finalizer(...args),
    removeAnnotation: (...args) => writer.removeAnnotation(...args),
    tenant: (resource) => tenantOf(resource, { ...settings, api, namespace, kubeconfigs, owns }),
  };
  const handlers = new Map(KINDS.map((kind) => [kind.kind, kind.start(host)]));

  return {
    controller,
    replica: name,
    async start() {
      await cache.follow(api, settings.namespaces, log);
      await replica.join().catch((error: unknown) => {
        fail(`cannot make a Lease in ${namespace}: ${messageOf(error)}`, 'Install the roles of deploy/.');
      });
    },
    relay: (repositories) => replica.announce(repositories ?? [ANY_REPOSITORY]),
    async stop() {
      await Promise.all([replica.leave(), pullRequests.stop()]);
      cache.stop();
      await controller.stop();
      await Promise.all([api.close(), leaseApi.close()]);
    },
  };
}
