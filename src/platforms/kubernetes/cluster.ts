import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../model/context.ts';
import type { Connection, Target } from '../../model/platform.ts';
import type { KnownSecrets } from '../../model/secrets.ts';
import { type Api, ApiError, type WatchingApi } from './client/api.ts';
import { connectApi } from './client/connect.ts';
import { type Finder, finderFor } from './find.ts';
import { Kinds } from './kinds.ts';
import { managerName } from './managers.ts';
import { listAt, textAt } from '../../support/pick.ts';

export interface Cluster extends Connection {
  readonly api: WatchingApi;
  readonly kinds: Kinds;
  readonly find: Finder;
  /** The field manager that this stack gives to what it creates or adopts. */
  readonly manager: string;
  /** Field managers that the target's settings name as controllers. */
  readonly controllers: readonly string[];
  /** The names of the namespaces that the stack declares. */
  readonly declaredNamespaces: Set<string>;
  readonly secrets: KnownSecrets;
  /** All who wait for something wake together, so that their reads are joined. */
  nextPoll(waitedMs: number): Promise<void>;
}

const [SHORTEST_POLL_MS, LONGEST_POLL_MS] = [100, 2000];

export async function connectCluster(target: Target, context: Context): Promise<Cluster> {
  const api = await connectApi(target, context);
  const id = await clusterId(api).catch(async (error: unknown) => {
    await api.close();
    throw error;
  });
  let poll: Promise<void> | undefined;
  return {
    api,
    kinds: new Kinds(api),
    find: finderFor(api),
    pin: id === undefined ? api.server : `${api.server} (cluster ${id})`,
    place: id ?? api.server,
    manager: managerName(target.stack),
    controllers: listAt(target.settings, 'controllers') as readonly string[],
    declaredNamespaces: new Set(),
    secrets: context.secrets,
    nextPoll: (waitedMs) =>
      (poll ??= sleep(Math.min(SHORTEST_POLL_MS + waitedMs / 4, LONGEST_POLL_MS)).then(() => (poll = undefined))),
    close: () => api.close(),
  };
}

/** A cluster has no id but that of a namespace which it never loses. An account may have no right to read it. */
async function clusterId(api: Api): Promise<string | undefined> {
  try {
    return textAt((await api.request({ path: '/api/v1/namespaces/kube-system' })).body, 'metadata', 'uid');
  } catch (error) {
    if (error instanceof ApiError && (error.status === 403 || error.status === 404)) return undefined;
    throw error;
  }
}

/** By their ids where both are known, as an address may change, and else by their addresses. */
export function isSameCluster(pin: string, otherPin: string): boolean {
  const [[server, id], [otherServer, otherId]] = [pin.split(' (cluster '), otherPin.split(' (cluster ')];
  return id !== undefined && otherId !== undefined ? id === otherId : server === otherServer;
}
