import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { SELDOM_COLLECTING } from '../../scripts/project.js';
import type { World } from '../../src/cli/world.ts';
import { cached } from '../../src/support/collections.ts';
import { readYaml } from '../../src/support/yaml/read.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

/** `alice` has the role `edit` in every namespace, and `viewer` the role `view`. */
export type Account = 'admin' | 'alice' | 'viewer';

const KUBECONFIGS = { admin: 'kubeconfig', alice: 'alice.kubeconfig', viewer: 'viewer.kubeconfig' };
const ACCOUNTS = Object.keys(KUBECONFIGS) as Account[];

interface BedKubeconfig {
  readonly clusters: [{ cluster: { server: string; 'certificate-authority-data': string } }];
  readonly users: [{ user: { token: string } }];
}

interface KubectlOptions {
  readonly input?: string;
  readonly env?: Readonly<Record<string, string>>;
}

/** A file in the folder of `test/beds/kube-up`. */
export function bedFile(name: string): string {
  const folder = process.env.KUBE_BED;
  if (folder === undefined) throw new Error('this test needs a cluster: run it under "test/beds/with-cluster"');
  return join(folder, name);
}

/** The `cluster` and `user` entries of an account's kubeconfig. */
export function bedAccess(account: Account = 'admin') {
  const file = bedFile(KUBECONFIGS[account]);
  const { clusters, users } = readYaml(file, readFileSync(file, 'utf8')).documents[0] as unknown as BedKubeconfig;
  return { cluster: clusters[0].cluster, user: users[0].user };
}

const NAMESPACES_AT_ONCE = 12;
/** By bed. To start kubectl costs more than the making of a namespace. */
const spareNamespaces = new Map<string, string[]>();

function newNamespace(): string {
  const spare = cached(spareNamespaces, bedFile(KUBECONFIGS.admin), () => []);
  if (spare.length === 0) {
    const names = Array.from({ length: NAMESPACES_AT_ONCE }, () => `test-${randomBytes(5).toString('hex')}`);
    const items = names.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }));
    execFileSync('kubectl', ['create', '--validate=false', '--filename=-'], {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
      env: { PATH: process.env.PATH, HOME: scratchFolder(), KUBECONFIG: bedFile(KUBECONFIGS.admin) },
      stdio: 'pipe',
    });
    spare.push(...names);
  }
  return spare.pop()!;
}

/** The kinds that tests read most, which are asked for without kubectl. */
const GROUP_PATHS: Readonly<Record<string, string>> = {
  configmap: '/api/v1',
  secret: '/api/v1',
  service: '/api/v1',
  deployment: '/apis/apps/v1',
  statefulset: '/apis/apps/v1',
  job: '/apis/batch/v1',
};

/** As the administrator. Undefined if there is no such object. */
async function fetchObject(path: string) {
  const { cluster, user } = bedAccess();
  const ca = Buffer.from(cluster['certificate-authority-data'], 'base64');
  const request = get(cluster.server + path, { ca, headers: { authorization: `Bearer ${user.token}` }, agent: false });
  const [response]: IncomingMessage[] = await once(request, 'response');
  const body = await text(response);
  if (response.statusCode === 404) return undefined;
  if (response.statusCode !== 200) throw new Error(body);
  return JSON.parse(body);
}

/** A project with a new namespace in the bed's cluster. The namespace goes with the bed, as deleting one is slow. */
export class ClusterProject extends Project {
  readonly namespace = newNamespace();
  readonly home = scratchFolder();
  /** It has a context for each account, by the account's name. */
  readonly kubeconfig = join(this.home, 'kubeconfig');

  constructor(files: Record<string, string | Uint8Array> = {}, world: Partial<World> = {}) {
    super(files, world);
    this.env = { ...this.env, ...SELDOM_COLLECTING, HOME: this.home, KUBECONFIG: this.kubeconfig };
    this.actAs('admin');
  }

  /** Who trueup is from now on. */
  actAs(account: Account) {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': account,
      clusters: [{ name: 'bed', cluster: bedAccess().cluster }],
      users: ACCOUNTS.map((name) => ({ name, user: bedAccess(name).user })),
      contexts: ACCOUNTS.map((name) => ({ name, context: { cluster: 'bed', user: name, namespace: this.namespace } })),
    };
    writeFileSync(this.kubeconfig, JSON.stringify(config));
  }

  /**
   * Runs kubectl in the project's folder and namespace, and gives what it printed. Throws if it fails.
   * It is the administrator whoever trueup is, unless it is given `--context=alice`.
   *
   *     await project.kubectl('apply', '-f', '-', { input: manifest });
   */
  async kubectl(...args: string[] | [...string[], KubectlOptions]): Promise<string> {
    const given: (string | KubectlOptions)[] = args;
    const extra = given.find((arg) => typeof arg !== 'string');
    const words = given.filter((arg) => typeof arg === 'string');
    const env = {
      ...SELDOM_COLLECTING,
      PATH: process.env.PATH,
      HOME: this.home,
      KUBECONFIG: this.kubeconfig,
      ...extra?.env,
    };
    const options = { cwd: this.folder, env, maxBuffer: 2 ** 28 };
    const running = promisify(execFile)('kubectl', ['--context=admin', ...words], options);
    running.child.stdin?.on('error', () => {}).end(extra?.input);
    return (await running).stdout;
  }

  /** The live object, with its `managedFields`. Throws if there is none. */
  async get(kind: string, name: string, ...flags: string[]) {
    const path = this.#pathOf(kind, name, flags);
    if (path) return (await fetchObject(path)) ?? Promise.reject(new Error(`${path} is not found`));
    return JSON.parse(await this.kubectl('get', kind, name, '--output=json', '--show-managed-fields', ...flags));
  }

  async exists(kind: string, name: string, ...flags: string[]): Promise<boolean> {
    const path = this.#pathOf(kind, name, flags);
    if (path) return (await fetchObject(path)) !== undefined;
    return (await this.kubectl('get', kind, name, '--output=name', '--ignore-not-found', ...flags)) !== '';
  }

  #pathOf(kind: string, name: string, flags: readonly string[]) {
    const group = flags.length === 0 && GROUP_PATHS[kind.toLowerCase()];
    return group && `${group}/namespaces/${this.namespace}/${kind.toLowerCase()}s/${name}`;
  }
}
