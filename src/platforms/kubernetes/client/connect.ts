import type { Context } from '../../../model/context.ts';
import type { Target } from '../../../model/platform.ts';
import { ownContext } from '../../../support/confinement.ts';
import { type Access, findAccess } from './access.ts';
import type { Api, WatchingApi } from './api.ts';
import { LazyDiscovery } from './discovery.ts';
import { endpointOf } from './endpoint.ts';
import { Transport } from './transport.ts';

/** Reads and checks the target's configuration. No request is sent and no plugin runs until one is needed. */
export async function connectApi(target: Target, context: Context): Promise<WatchingApi> {
  return openApi(await findAccess(target, context), context);
}

export function openApi(access: Access, given: Context): WatchingApi {
  const context = access.isLent ? ownContext(given) : given;
  const endpoint = endpointOf(access.cluster, context);
  const transport = new Transport(access, endpoint, context);
  const { server } = endpoint;
  const request: Api['request'] = (wanted) => transport.request(wanted);
  return {
    server,
    namespace: access.namespace,
    discovery: new LazyDiscovery({ server, request }),
    request,
    watch: (wanted, signal) => transport.watch(wanted, signal),
    bearerToken: () => transport.bearerToken(),
    close: async () => transport.close(),
  };
}
