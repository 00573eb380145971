import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SELDOM_COLLECTING } from '../../scripts/project.js';
import type { World } from '../../src/cli/world.ts';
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

/** A project with a new namespace in the bed's cluster. The namespace goes with the bed, as deleting one is slow. */
export class ClusterProject extends Project {
  readonly namespace = `test-${randomBytes(5).toString('hex')}`;
  readonly home = scratchFolder();
  /** It has a context for each account, by the account's name. */
  readonly kubeconfig = join(this.home, 'kubeconfig');

  constructor(files: Record<string, string | Uint8Array> = {}, world: Partial<World> = {}) {
    super(files, world);
    this.env = { ...this.env, ...SELDOM_COLLECTING, HOME: this.home, KUBECONFIG: this.kubeconfig };
    this.actAs('admin');
    execFileSync('kubectl', ['create', 'namespace', this.namespace], { env: this.env, stdio: 'pipe' });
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
    return JSON.parse(await this.kubectl('get', kind, name, '--output=json', '--show-managed-fields', ...flags));
  }

  async exists(kind: string, name: string, ...flags: string[]): Promise<boolean> {
    return (await this.kubectl('get', kind, name, '--output=name', '--ignore-not-found', ...flags)) !== '';
  }
}
