import { EventEmitter, once } from 'node:events';
import type { PlainMap } from '../../src/model/value.ts';
import { ApiError, type ApiRequest, type WatchingApi } from '../../src/platforms/kubernetes/client/api.ts';

const CONFIG_MAPS = { name: 'configmaps', kind: 'ConfigMap', namespaced: true, verbs: ['list', 'watch'] };

/** A stand-in for an API server with the ConfigMaps of `shop`, whose watches can be held back and can expire. */
export class StandInCluster {
  readonly #objects = new Map<string, { uid: string; data: PlainMap; times: Map<string, string>; version: number }>();
  readonly #events: PlainMap[] = [];
  readonly #changes = new EventEmitter();
  #oldest = 0;
  #isHeld = false;
  /** How many lists of whole objects it has answered. */
  lists = 0;
  /** Runs between the reading of such a list and its answer. */
  duringList: (() => Promise<unknown>) | undefined;

  readonly api = {
    server: 'https://stand-in.invalid',
    request: async (request: ApiRequest) => ({ body: await this.#answer(request), warnings: [] }),
    watch: (request: ApiRequest, signal: AbortSignal) => this.#watch(Number(request.query?.resourceVersion), signal),
    close: async () => {},
  } as unknown as WatchingApi;

  set(manager: string, name: string, data: PlainMap) {
    const version = this.#events.length + 1;
    const old = this.#objects.get(name);
    const times = new Map(old?.times).set(manager, new Date(version * 1000).toISOString());
    this.#objects.set(name, { uid: old?.uid ?? `uid-${version}`, data, times, version });
    this.#tell(old ? 'MODIFIED' : 'ADDED', name);
  }

  remove(name: string) {
    this.#objects.get(name)!.version = this.#events.length + 1;
    this.#tell('DELETED', name);
    this.#objects.delete(name);
  }

  hold(isHeld: boolean) {
    this.#isHeld = isHeld;
    this.#changes.emit('change');
  }

  /** What has been held back is lost. */
  expire() {
    this.#oldest = this.#events.length;
    this.hold(false);
  }

  #tell(type: string, name: string) {
    this.#events.push({ type, object: this.#object(name) });
    this.#changes.emit('change');
  }

  #object(name: string): PlainMap {
    const { uid, data, times, version } = this.#objects.get(name)!;
    const managedFields = Array.from(times, ([manager, time]) => ({ manager, time }));
    const metadata = { name, namespace: 'shop', uid, resourceVersion: String(version), managedFields };
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data };
  }

  async #answer({ path, accept }: ApiRequest): Promise<PlainMap> {
    if (path === '/apis') return { kind: 'APIGroupList' };
    if (path === '/api/v1') return { kind: 'APIResourceList', resources: [CONFIG_MAPS] };
    const items = [...this.#objects.keys()].map((name) => this.#object(name));
    const list = { items, metadata: { resourceVersion: String(this.#events.length) } };
    if (accept !== undefined) return list;
    const meanwhile = this.duringList;
    this.duringList = undefined;
    await meanwhile?.();
    this.lists++;
    return list;
  }

  async *#watch(from: number, signal: AbortSignal) {
    yield { type: 'OPENED' };
    for (let at = from; ; ) {
      if (at < this.#oldest) throw new ApiError(410, 'too old resource version');
      const event = this.#isHeld ? undefined : this.#events[at];
      if (event === undefined) await once(this.#changes, 'change', { signal });
      else {
        at++;
        yield event;
      }
    }
  }
}
