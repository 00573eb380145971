/** The operator on the bed's cluster, with the definitions and the very roles of deploy/. */
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer, request as send } from 'node:https';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { type Api, ApiError } from '../../src/platforms/kubernetes/client/api.ts';
import { readYaml } from '../../src/support/yaml/read.ts';
import { overHttp } from '../git/http-remote.ts';
import { BareRemote } from '../git/remote.ts';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { bedAccess, bedFile } from './cluster.ts';
import { apiFor, kubeconfigText, listen } from './loopback.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- objects are JSON of any shape
type Json = any;

export const DEPLOY = join(import.meta.dirname, '../../deploy');
export const PAGE_TOKEN = 'a-token-for-the-page';
const RBAC = 'rbac.authorization.k8s.io';
const GROUPS: Record<string, string> = {
  stacks: 'trueup.dev/v1alpha1',
  mirrors: 'trueup.dev/v1alpha1',
  commitrequests: 'trueup.dev/v1alpha1',
  leases: 'coordination.k8s.io/v1',
  roles: `${RBAC}/v1`,
  rolebindings: `${RBAC}/v1`,
  clusterroles: `${RBAC}/v1`,
  clusterrolebindings: `${RBAC}/v1`,
};

export async function kubectl(args: string[], input = '') {
  const env = { PATH: process.env.PATH, KUBECONFIG: bedFile('kubeconfig'), KUBECACHEDIR: bedFile('kubectl-cache') };
  const running = promisify(execFile)('kubectl', args, { env });
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

const roles = () => readYaml('rbac.yaml', readFileSync(join(DEPLOY, 'rbac.yaml'), 'utf8')).documents as Json[];

let installed: Promise<unknown> | undefined;

/** What is cluster-wide is the same for all tests. */
async function install() {
  const items = roles().filter(({ kind }) => kind === 'ClusterRole');
  const files = ['-f', join(DEPLOY, 'crds'), '-f', '-'];
  const apply = ['apply', '--server-side', '--force-conflicts', '--validate=false', ...files];
  await kubectl(apply, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await expect
    .poll(() => kubectl(['wait', '--for=condition=Established', '-f', join(DEPLOY, 'crds')]))
    .toContain('met');
}

/** A stack file with a ConfigMap for each entry, whose data is `{ value }`. */
export function configMaps(values: Record<string, string>, rest: object = {}) {
  const resources = Object.entries(values).map(([name, value]) => [
    name,
    {
      type: 'kubernetes.object',
      target: 'cluster',
      spec: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value } },
    },
  ]);
  const name = Object.keys(values)[0];
  const targets = { cluster: { type: 'kubernetes' } };
  return JSON.stringify({ version: 1, name, targets, resources: Object.fromEntries(resources), ...rest }, null, 2);
}

/** The administrator's view of one namespace. */
export class Space {
  readonly name: string;
  readonly #api: Api;

  constructor(api: Api, name: string) {
    this.#api = api;
    this.name = name;
  }

  async create(plural: string, body: Json, part = ''): Promise<Json> {
    return (await this.#api.request({ method: 'POST', path: this.#path(plural) + part, body })).body;
  }

  async get(plural: string, name: string): Promise<Json> {
    return this.#api.request({ path: `${this.#path(plural)}/${name}` }).then(
      ({ body }) => body,
      (error: unknown) => (error instanceof ApiError && error.status === 404 ? undefined : Promise.reject(error)),
    );
  }

  async list(plural: string): Promise<Json[]> {
    return (await this.#api.request({ path: this.#path(plural) })).body.items as Json[];
  }

  patch(plural: string, name: string, body: Json) {
    const contentType = 'application/merge-patch+json';
    const query = { fieldManager: 'kubectl-edit' };
    return this.#api.request({ method: 'PATCH', path: `${this.#path(plural)}/${name}`, contentType, query, body });
  }

  delete(plural: string, name: string, body: Json = {}) {
    return this.#api.request({ method: 'DELETE', path: `${this.#path(plural)}/${name}`, body });
  }

  secret(name: string, stringData: Record<string, string>) {
    return this.create('secrets', { metadata: { name }, stringData });
  }

  stack(name: string, spec: object) {
    return this.create('stacks', { apiVersion: GROUPS.stacks, kind: 'Stack', metadata: { name }, spec });
  }

  annotate(stack: string, key: string, value: string) {
    return this.patch('stacks', stack, { metadata: { annotations: { [`trueup.dev/${key}`]: value } } });
  }

  async status(stack: string): Promise<Json> {
    return (await this.get('stacks', stack))?.status ?? {};
  }

  /** By type, such as `{ Ready: 'False Waiting: it waits for…' }`. */
  async conditions(stack: string): Promise<Record<string, string>> {
    const { conditions = [] } = await this.status(stack);
    return Object.fromEntries(
      conditions.map(({ type, status, reason, message }: Json) => [type, `${status} ${reason}: ${message}`]),
    );
  }

  async ready(stack: string) {
    return (await this.conditions(stack)).Ready ?? '';
  }

  /** Of the ConfigMaps that `configMaps` declares. */
  async values(): Promise<Record<string, string>> {
    const all = (await this.list('configmaps')).filter(({ data }) => data?.value !== undefined);
    return Object.fromEntries(all.map(({ metadata, data }) => [metadata.name, data.value]));
  }

  async events(name: string): Promise<string[]> {
    const own = (await this.list('events')).filter(({ involvedObject }) => involvedObject.name === name);
    return own.map(({ type, reason, message }) => `${type} ${reason}: ${message}`);
  }

  async token(account: string): Promise<string> {
    return (await this.create('serviceaccounts', { spec: {} }, `/${account}/token`)).status.token;
  }

  /** Makes an account that has the role `edit` here. */
  async editor(name: string) {
    // The cluster may have made `default` by now.
    await this.create('serviceaccounts', { metadata: { name } }).catch(() => {});
    await this.create('rolebindings', {
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'edit' },
      subjects: [{ kind: 'ServiceAccount', name, namespace: this.name }],
    });
  }

  #path(plural: string) {
    const scope = /^(?:cluster|namespaces)/.test(plural) ? '' : `/namespaces/${this.name}`;
    return `${GROUPS[plural] ? `/apis/${GROUPS[plural]}` : '/api/v1'}${scope}/${plural}`;
  }
}

export interface Exchange {
  /** Such as `PATCH /api/v1/namespaces/a/configmaps/b?dryRun=All`. */
  readonly line: string;
  readonly body: string;
}

/** Stands between one replica and the API server, and passes its credentials on. */
export class Gateway {
  server = '';
  readonly lines: string[] = [];
  /** What it gives is called with the answer's status, before the replica has that. */
  onRequest: (exchange: Exchange) => ((status: number) => void) | undefined = () => undefined;
  /** By request line, answers that it gives in the server's place. */
  readonly staged = new Map<string, object>();
  #sockets: { destroy(): unknown }[] = [];
  #isDown = false;

  static async start() {
    const gateway = new Gateway();
    const [cert, key] = [readFileSync(bedFile('tls.crt')), readFileSync(bedFile('tls.key'))];
    const { server: bed } = bedAccess().cluster;
    const server = createServer({ cert, key }, (request, response) => {
      const forward = (body: Buffer) => {
        const line = `${request.method} ${request.url}`;
        gateway.lines.push(line);
        const staged = gateway.staged.get(line);
        if (staged) {
          response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(staged));
          return;
        }
        const answered = gateway.onRequest({ line, body: body.toString() });
        const { host, ...headers } = request.headers;
        const outgoing = send(bed + request.url, { method: request.method, ca: cert, headers }, (answer) => {
          answered?.(answer.statusCode ?? 0);
          response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
          answer.on('error', () => response.destroy()).pipe(response);
        });
        outgoing.on('error', () => response.destroy()).end(body);
        if (line.includes('watch=true')) response.on('close', () => outgoing.destroy());
      };
      buffer(request).then(forward, () => {});
    });
    server.on('connection', (socket) => gateway.#isDown && socket.destroy());
    const { address, sockets } = await listen(server);
    [gateway.server, gateway.#sockets] = [`https://${address}`, sockets];
    return gateway;
  }

  setDown(isDown: boolean) {
    this.#isDown = isDown;
    if (isDown) for (const socket of this.#sockets.splice(0)) socket.destroy();
  }
}

export interface Starting {
  readonly flags?: readonly string[];
  readonly env?: Record<string, string | undefined>;
  readonly gateway?: Gateway;
}

/** An operator's namespace, a tenant's whose `default` account may edit it, and a repository that is served over HTTP. */
export class Operating {
  readonly own: Space;
  readonly tenant: Space;
  readonly remote: BareRemote;
  repo = '';
  readonly #api: Api;
  readonly #watched: string[] = [];
  #token = '';

  private constructor(api: Api, files: Record<string, string>) {
    this.#api = api;
    this.own = new Space(api, `operator-${randomBytes(5).toString('hex')}`);
    this.tenant = new Space(api, `test-${randomBytes(5).toString('hex')}`);
    this.remote = new BareRemote(files);
  }

  static async open(files: Record<string, string> = { 'README.md': '' }) {
    await (installed ??= install());
    const bed = new Operating(await apiFor(bedAccess().cluster, bedAccess().user), files);
    const { own } = bed;
    await own.create('namespaces', { metadata: { name: own.name } });
    for (const object of roles().filter(({ kind }) => kind !== 'ClusterRole')) {
      const moved = JSON.parse(JSON.stringify(object).replaceAll('trueup-system', own.name));
      if (moved.kind === 'ClusterRoleBinding') moved.metadata.name += `-${own.name}`;
      await own.create(`${moved.kind.toLowerCase()}s`, moved);
    }
    await bed.addTenant(bed.tenant);
    [bed.#token, bed.repo] = await Promise.all([own.token('trueup'), overHttp(bed.remote)]);
    return bed;
  }

  /** Replicas that start from now on follow it. */
  async addTenant(space = new Space(this.#api, `test-${randomBytes(5).toString('hex')}`)) {
    await space.create('namespaces', { metadata: { name: space.name } });
    await space.editor('default');
    // Otherwise its stacks would know the cluster by its address, and each gateway has another.
    const metadata = { name: `cluster-id-${space.name}` };
    const rules = [{ apiGroups: [''], resources: ['namespaces'], resourceNames: ['kube-system'], verbs: ['get'] }];
    await space.create('clusterroles', { metadata, rules });
    await space.create('clusterrolebindings', {
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', ...metadata },
      subjects: [{ kind: 'Group', name: `system:serviceaccounts:${space.name}` }],
    });
    this.#watched.push(space.name);
    return space;
  }

  /** Its folder in the repository has its name. */
  stack(name: string, spec: object = {}) {
    return this.tenant.stack(name, { repo: this.repo, path: name, poll: '1s', ...spec });
  }

  /** The kinds of what the operator keeps, such as `memory` and `state`, with one entry for each stack that has one. */
  async kept() {
    const heads = (await this.own.list('secrets')).filter(({ immutable }) => !immutable);
    return heads.map(({ type }) => String(type).replace('trueup.dev/', '')).toSorted();
  }

  /** That of a namespace's `default` account. */
  async kubeconfigOf(space: Space) {
    return kubeconfigText(bedAccess().cluster, { token: await space.token('default') }, { namespace: space.name });
  }

  commandLine({ flags = [], env, gateway }: Starting = {}) {
    // As in a pod, the authority and the token are files.
    const cluster = {
      server: gateway?.server ?? bedAccess().cluster.server,
      'certificate-authority': bedFile('tls.crt'),
    };
    const config = kubeconfigText(cluster, { tokenFile: 'token' }, { namespace: this.own.name });
    const cwd = scratchFolder({ config, token: this.#token });
    const namespaces = this.#watched.flatMap((name) => ['--namespace', name]);
    const secrets = { TRUEUP_STATE_KEY: TEST_KEY, TRUEUP_SERVE_TOKEN: PAGE_TOKEN };
    return {
      cwd,
      args: ['operator', '--listen', '127.0.0.1:0', ...namespaces, ...flags],
      env: {
        PATH: process.env.PATH,
        HOME: cwd,
        KUBECONFIG: join(cwd, 'config'),
        TRUEUP_DEBUG: '1',
        ...secrets,
        ...env,
      },
    };
  }

  /** A replica in this process, until it is stopped or the test ends. Throws what it printed if it does not start. */
  async start(starting: Starting = {}) {
    const { args, cwd, env } = this.commandLine(starting);
    const replica = { log: '', name: '', url: '', stop: () => (interrupt(), ended) };
    let [interrupt, joined] = [() => {}, () => {}];
    const output = {
      write(text: string) {
        replica.log += text;
        if (text.includes('"listening"')) replica.url = JSON.parse(text).url;
        if (text.includes('"joined"')) replica.name = JSON.parse(text).replica;
        if (replica.name) joined();
      },
    };
    const onInterrupt = (listener: () => void) => ((interrupt = listener), () => (interrupt = () => {}));
    const ended = main(args, { cwd, env, stdout: output, stderr: output, ask: undefined, onInterrupt });
    onTestFinished(async ({ task }) => {
      await replica.stop();
      if (task.result?.state === 'fail') console.error(replica.log);
    });
    await Promise.race([ended, new Promise<void>((resolve) => (joined = resolve))]);
    if (!replica.name) throw new Error(replica.log);
    return replica;
  }
}
