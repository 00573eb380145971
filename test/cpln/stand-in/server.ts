/** A stand-in for Control Plane's API and audit service, with one org: `acme`. */
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Json } from '../../github/stand-in/description.ts';
import { Answer, refuse } from '../../github/stand-in/model.ts';
import { faultIn } from './schemas.ts';
import { IN_GVC, Store } from './store.ts';

export { Answer };

const ROUTE = /^\/org\/acme(?:\/gvc\/([^/]+)(?=\/))?\/([a-z\d]+)(?:\/([^/]+))?(?:\/([\w-]+))?$/;
const SELF = 'deployer';

const shown = ({ data, ...object }: Json) => (object.kind === 'secret' ? object : { ...object, data });

export class CplnStandIn {
  readonly token = 'sK9.stand-in-key-0123456789';
  readonly store = new Store();
  /** Each as `GET /path?query`. */
  readonly calls: string[] = [];
  /** What no client should have done, or the stand-in should not have said. */
  readonly faults: string[] = [];
  url = '';
  pageSize = 2;
  /** Before a call, and after it has had its effect. */
  intercept: (call: string) => Answer | undefined | void = () => {};
  spoil: (call: string) => Answer | undefined | void = () => {};
  /** Laid over the status of a deployment that is rolled out. */
  rollout: (workload: Json, location: string) => Json = () => ({});
  readonly #server = createServer((request, response) => {
    void this.#answer(request).then(({ status, body, headers }) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body && JSON.stringify(body)),
    );
  });

  static async start() {
    const standIn = new CplnStandIn();
    await once(standIn.#server.listen(0, '127.0.0.1'), 'listening');
    standIn.url = `http://127.0.0.1:${(standIn.#server.address() as AddressInfo).port}`;
    return standIn;
  }

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  async callsOf(work: () => Promise<unknown>) {
    const start = this.calls.length;
    await work();
    return this.calls.slice(start);
  }

  async writesOf(work: () => Promise<unknown>) {
    return (await this.callsOf(work)).filter((call) => !call.startsWith('GET'));
  }

  async #answer(request: IncomingMessage): Promise<Answer> {
    const [call, body] = [`${request.method} ${request.url}`, await text(request)];
    this.calls.push(call);
    try {
      if (request.headers.authorization?.replace(/^Bearer /, '') !== this.token) refuse(401, 'Unauthorized');
      const early = this.intercept(call);
      if (early) return early;
      const answer = this.#route(request.method!, new URL(request.url!, this.url), body && JSON.parse(body));
      return this.spoil(call) ?? answer;
    } catch (error) {
      if (error instanceof Answer) return error;
      this.faults.push(`${call}: ${(error as Error).stack}`);
      return new Answer(400, 'the stand-in has failed');
    }
  }

  #page(url: URL, itemKind: string, all: Json[]) {
    const start = Number(url.searchParams.get('from'));
    const end = start + this.pageSize;
    url.searchParams.set('from', String(end));
    const links = end < all.length ? [{ rel: 'next', href: url.pathname + url.search }] : [];
    return new Answer(200, { kind: 'list', itemKind, items: all.slice(start, end).map(shown), links });
  }

  #route(method: string, url: URL, body: Json): Answer {
    const { store } = this;
    const path = decodeURIComponent(url.pathname);
    if (path === '/discovery') return new Answer(200, { endpoints: { audit: this.url } });
    if (path.startsWith('/audit/org/acme/resource/id/')) {
      const isWanted = ({ resource, eventTime }: Json) =>
        path.endsWith(resource.id) && eventTime >= url.searchParams.get('fromEvent')!;
      return this.#page(url, 'event', store.events.filter(isWanted));
    }
    if (path === '/org/acme') return this.#item(method, path, body);
    const [, gvc, kind = '', name, action] = ROUTE.exec(path) ?? refuse(404);
    if (action === 'deployment')
      return this.#page(url, action, this.#deployments(path.slice(0, -action.length - 1), gvc!));
    if (action || method === 'PUT') throw new Error('trueup has no need of this call');
    if (name) return this.#item(method, path, body);
    if (gvc && !store.get(`gvc ${gvc}`)) refuse(404, `gvc ${gvc} does not exist`);
    if (method === 'GET') {
      const isListed = ([at, object]: [string, Json]) => object.kind === kind && (!gvc || at.startsWith(`${path}/`));
      return this.#page(
        url,
        kind,
        [...store.objects].filter(isListed).map(([, object]) => object),
      );
    }
    if (IN_GVC.includes(kind) && !gvc) refuse(405, 'the rollup is read-only');
    const location = `${path}/${body.name}`;
    if (store.objects.has(location) && store.reading.refusesNamesakes) refuse(409, 'the name is taken');
    if (['id', 'version', 'status', 'origin', 'links', 'gvc'].some((key) => key in body))
      throw new Error("it sends the server's own fields");
    store.save(location, body, SELF);
    return new Answer(
      201,
      kind === 'agent' ? { status: { bootstrapConfig: { registrationToken: 'told-only-once' } } } : undefined,
      { location },
    );
  }

  #item(method: string, path: string, body: Json): Answer {
    const { objects, reading } = this.store;
    const object = objects.get(path) ?? refuse(404, `${path} does not exist`);
    if (method === 'GET') return new Answer(200, shown(object));
    if (method === 'PATCH') {
      if (body.id !== object.id || body.version === undefined) throw new Error('it does not say what it has read');
      if (body.version !== object.version && reading.checksVersions) refuse(409, 'the version is stale');
      return new Answer(200, shown(this.store.save(path, this.store.patched(object, body), SELF)));
    }
    if (object.kind === 'auditctx' || String(object.tags['cpln/protected']) === 'true')
      refuse(400, 'it cannot be deleted');
    const contents = [...objects.keys()].filter((other) => other.startsWith(`${path}/`));
    if (contents.length > 0 && !reading.cascades) refuse(400, 'it is not empty');
    for (const each of [path, ...contents]) objects.delete(each);
    return new Answer(202);
  }

  #deployments(path: string, gvc: string): Json[] {
    const workload = this.store.objects.get(path) ?? refuse(404);
    const { version } = workload;
    return (this.store.get(`gvc ${gvc}`).spec?.staticPlacement?.locationLinks ?? []).map((link: string) => {
      const name = link.split('/').at(-1)!;
      const done = {
        ready: true,
        lastProcessedVersion: version,
        expectedDeploymentVersion: version,
        versions: [{ workload: version, ready: true }],
      };
      const deployment = { kind: 'deployment', name, status: { ...done, ...this.rollout(workload, name) } };
      const fault = this.store.isChecked && faultIn(deployment, undefined);
      if (fault) throw new Error(fault);
      return deployment;
    });
  }
}
