import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { beforeAll, onTestFinished, vi } from 'vitest';
import { WITH_CLUSTER } from '../../scripts/project.js';
import type { MirrorStatus } from '../../src/mirror/status.ts';
import { BINARY } from '../cli/built.ts';
import { BareRemote, GIT_ENV } from '../git/remote.ts';
import { parse } from '../mirror/folder.ts';
import { freePort } from '../ports.ts';
import { bedFile, ClusterProject } from './cluster.ts';

const WAITING = { timeout: 60_000, interval: 50 };
let auditPort: number | undefined;

/** Gives the calling file a control plane of its own, whose audit goes to its mirrors. Watches of LimitRanges can expire there. */
export function withAuditedCluster() {
  beforeAll(async () => {
    auditPort = await freePort();
    const env = {
      ...process.env,
      KUBE_UP_AUDIT_PORT: String(auditPort),
      KUBE_UP_API_FLAGS: '--watch-cache-sizes=limitranges#0',
    };
    const bed = spawn(WITH_CLUSTER, ['sh', '-c', 'echo "$KUBE_BED"; read ended || :'], {
      env,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    const ended = once(bed, 'close');
    const [folder] = await Promise.race([once(bed.stdout, 'data'), ended]);
    if (bed.exitCode !== null) throw new Error('the audited cluster did not start');
    vi.stubEnv('KUBE_BED', String(folder).trim());
    return async () => {
      auditPort = undefined;
      vi.unstubAllEnvs();
      bed.stdin.end();
      await ended;
    };
  });
}

/** One request to the bed's API server, with a user's own token. It is much quicker than kubectl. */
export async function asUser(user: string, method: string, path: string, body?: object, headers = {}) {
  const [config] = parse(readFileSync(bedFile(user === 'admin' ? 'kubeconfig' : `${user}.kubeconfig`), 'utf8'));
  const { clusters, users } = config as never as {
    clusters: [{ cluster: { server: string } }];
    users: [{ user: { token: string } }];
  };
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const all = {
    authorization: `Bearer ${users[0].user.token}`,
    'content-type': type,
    'user-agent': 'editor',
    ...headers,
  };
  const outgoing = request(clusters[0].cluster.server + path, {
    method,
    headers: all,
    ca: readFileSync(bedFile('tls.crt')),
  });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), 'response');
  return { status: response.statusCode as number, body: await json(response) };
}

export interface Settings {
  readonly target?: object;
  readonly repository?: object;
  readonly more?: object;
}

/** A namespace, a repository, and the built trueup mirroring the one into the other's `prod`. */
export class Mirroring extends ClusterProject {
  readonly remote = new BareRemote();
  log = '';
  url = '';
  #stop = async (_signal: NodeJS.Signals): Promise<number | null> => null;

  constructor() {
    super();
    Object.assign(this.env, GIT_ENV, { TMPDIR: this.home });
  }

  static async started(settings: Settings = {}) {
    const mirroring = new Mirroring();
    mirroring.configure(settings);
    await mirroring.start();
    return mirroring;
  }

  get flags() {
    return ['--repo', this.remote.url, '--branch', 'main', '--path', 'prod', '--namespace', this.namespace];
  }

  configure({ target, repository, more }: Settings = {}) {
    const audit = auditPort && {
      listen: `127.0.0.1:${auditPort}`,
      certificate: bedFile('tls.crt'),
      key: bedFile('tls.key'),
    };
    const config = {
      version: 1,
      server: { listen: '127.0.0.1:0' },
      audit,
      clusters: { bed: { auditTokenFile: audit && bedFile('audit-token') } },
      repositories: { infra: { url: this.remote.url, window: 0, refreshInterval: '1s', ...repository } },
      targets: {
        shop: {
          branch: 'main',
          path: 'prod',
          namespaces: [this.namespace],
          placement: { default: '{resource}/{name}.yaml' },
          ...target,
        },
      },
      ...more,
    };
    this.write('mirror.yaml', JSON.stringify(config));
  }

  /** Returns once its first snapshot has been planned, or has failed. */
  async start(args = ['--config', 'mirror.yaml']) {
    const child = spawn(process.execPath, [BINARY, 'mirror', ...args], {
      cwd: this.folder,
      env: this.env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const ended = once(child, 'exit');
    const from = this.log.length;
    child.stderr.on('data', (text) => (this.log += text));
    this.#stop = async (signal) => {
      child.kill(signal);
      return (await ended)[0];
    };
    onTestFinished(async () => {
      await this.#stop('SIGKILL');
    });
    this.url = await vi.waitUntil(() => {
      if (child.exitCode !== null) throw new Error(this.log);
      return /metrics are at (\S+)/.exec(this.log.slice(from))?.[1];
    }, WAITING);
    this.env.TRUEUP_MIRROR = this.url;
    await this.until(
      ({ targets, branches }) =>
        targets.every(({ state }) => state !== 'reconciling') || branches.some(({ failure }) => failure),
    );
  }

  stop(signal: NodeJS.Signals = 'SIGTERM') {
    return this.#stop(signal);
  }

  async status() {
    return (await (await fetch(`${this.url}/status`)).json()) as MirrorStatus;
  }

  async until(holds: (status: MirrorStatus) => unknown) {
    await vi.waitUntil(async () => holds(await this.status()), WAITING);
  }

  /** Makes or changes a ConfigMap that has one value. */
  async set(user: string, name: string, value: string, headers = {}) {
    const path = `/api/v1/namespaces/${this.namespace}/configmaps`;
    const { status } = await asUser(user, 'PATCH', `${path}/${name}`, { data: { value } }, headers);
    return status === 404
      ? (await asUser(user, 'POST', path, { metadata: { name }, data: { value } }, headers)).status
      : status;
  }

  unset(user: string, name: string) {
    return asUser(user, 'DELETE', `/api/v1/namespaces/${this.namespace}/configmaps/${name}`);
  }

  /** Each ConfigMap's value, as Git has it. */
  values(): Record<string, string> {
    const names = this.remote.names().filter((name) => name.startsWith('prod/configmaps/'));
    return Object.fromEntries(
      names.map((name) => [
        name.slice(16, -5),
        /value: "?(.*?)"?$/m.exec(this.remote.git('show', `main:${name}`))?.[1] ?? '',
      ]),
    );
  }
}
