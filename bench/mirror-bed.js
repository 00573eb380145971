/** A namespace, a local remote and a running mirror, in the cluster of `test/beds/with-cluster`. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { TRUEUP, temporaryFolder } from '../scripts/project.js';
import { newNamespace } from './kubernetes.js';
import { check, execute, megabytesOf } from './measure.js';

const bedFile = (name) => join(process.env.KUBE_BED, name);
const AT_ONCE = 16;
const PATIENCE_MS = 120_000;

/** Gives a function that sends one request as a user of the bed, and gives the answer's text. */
export function clientOf(user) {
  const config = readFileSync(bedFile(`${user}.kubeconfig`), 'utf8');
  const [server, token] = [/server: (\S+)/, /token: "(\w+)"/].map((pattern) => pattern.exec(config)[1]);
  const agent = new Agent({ keepAlive: true, maxSockets: AT_ONCE, ca: readFileSync(bedFile('tls.crt')) });
  return async (method, path, body) => {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type, 'user-agent': 'editor' };
    const [response] = await once(
      request(server + path, { method, headers, agent }).end(JSON.stringify(body)),
      'response',
    );
    const answer = await text(response);
    check(response.statusCode < 300, answer);
    return answer;
  };
}

export async function namespaceWith(files) {
  const [namespace, send] = [newNamespace(), clientOf('alice')];
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  await Promise.all(
    files.map(({ id, name, content }) => send('POST', path, { metadata: { name: id }, data: { [name]: content } })),
  );
  return { namespace, path };
}

export function newRemote() {
  const url = temporaryFolder('bench-remote');
  const git = (...args) => execute(['git', '--git-dir', url, ...args]).trim();
  git('init', '--quiet', '--bare', '--initial-branch=main');
  const tip = () => {
    try {
      return readFileSync(join(url, 'refs/heads/main'), 'utf8');
    } catch {
      return undefined;
    }
  };
  // It would go on in the background, into the next measurement.
  git('config', 'receive.autogc', 'false');
  return { url, git, tip };
}

export async function until(holds, everyMs = 1) {
  for (const start = performance.now(); !holds(); await sleep(everyMs))
    check(performance.now() - start < PATIENCE_MS, 'the mirror did not push in time');
}

/** With a zero window, and with the audit if the cluster has one. Returns once its first snapshot is pushed. */
export async function startMirror(namespace) {
  const [remote, port] = [newRemote(), process.env.KUBE_UP_AUDIT_PORT];
  const config = {
    version: 1,
    server: { listen: '127.0.0.1:0' },
    audit: port && { listen: `127.0.0.1:${port}`, certificate: bedFile('tls.crt'), key: bedFile('tls.key') },
    clusters: { bed: { auditTokenFile: port && bedFile('audit-token') } },
    repositories: { bench: { url: remote.url, window: 0 } },
    targets: { bench: { branch: 'main', path: 'live', namespaces: [namespace] } },
  };
  const file = join(temporaryFolder('bench'), 'mirror.yaml');
  writeFileSync(file, JSON.stringify(config));
  const child = spawn(process.execPath, [TRUEUP, 'mirror', '--config', file], { stdio: 'ignore' });
  process.on('exit', () => child.kill('SIGKILL'));
  await until(remote.tip, 20);
  const stop = () => {
    child.kill();
    return once(child, 'exit');
  };
  return { ...remote, resident: () => megabytesOf(child, 'VmRSS'), peak: () => megabytesOf(child, 'VmHWM'), stop };
}
