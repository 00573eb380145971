/** What `test/compatibility` checks, where that needs a cluster. */
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { request as send } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, vi } from 'vitest';
import { Ledger } from '../../src/state/ledger.ts';
import { createContext } from '../../src/support/context.ts';
import { connectHome } from '../../src/workflows/stores/homes.ts';
import { itKeepsSamples } from '../compatibility/platforms.ts';
import { Answers, expectKept } from '../compatibility/promise.ts';
import { newSampleFolder, openSample } from '../compatibility/sample.ts';
import * as server from '../controller/server-bed.ts';
import type { Json } from '../github/stand-in/description.ts';
import { bedAccess, ClusterProject } from './cluster.ts';
import { kubeconfigText, serve } from './loopback.ts';
import { asUser, Mirroring } from './mirroring.ts';

vi.mock('node:os', async (original) => ({ ...(await original<object>()), hostname: () => 'example' }));

const COMPATIBILITY = join(import.meta.dirname, '../compatibility');
const NAMESPACE = 'sample-namespace';
const CLUSTER_ID = '00000000-0000-4000-8000-000000000000';

/** A server makes up its uids. So a sample sees the bed through a relay, which swaps them and the namespace for its own. */
async function sampleCluster() {
  const { namespace, kubeconfig } = new ClusterProject();
  const admin = async (method: string, path: string, body?: object): Promise<Json> => {
    const answer = await asUser('admin', method, `/api/v1/namespaces/${path}`, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    return answer.body;
  };
  const aliases: [sample: string, real: string][] = [
    [NAMESPACE, namespace],
    [CLUSTER_ID, (await admin('GET', 'kube-system')).metadata.uid],
  ];
  const toReal = (given: string) => aliases.reduce((all, [sample, real]) => all.replaceAll(sample, real), given);
  const toSample = (given: string) => aliases.reduce((all, [sample, real]) => all.replaceAll(real, sample), given);

  const { cluster, user } = bedAccess();
  const ca = Buffer.from(cluster['certificate-authority-data'], 'base64');
  async function relay(request: IncomingMessage, response: ServerResponse) {
    const { accept = '*/*', 'content-type': type = 'application/json', 'user-agent': agent = '' } = request.headers;
    const headers = { accept, 'content-type': type, 'user-agent': agent, authorization: `Bearer ${user.token}` };
    const body = toReal(await text(request));
    const options = { method: request.method, ca, headers: { ...headers, 'content-length': Buffer.byteLength(body) } };
    const [answer] = await once(send(cluster.server + toReal(request.url!), options).end(body), 'response');
    response.writeHead(answer.statusCode, { 'content-type': answer.headers['content-type'] ?? type });
    response.end(toSample(await text(answer)));
  }
  const served = await serve((request, response) => void relay(request, response).catch(() => response.destroy()));
  writeFileSync(kubeconfig, kubeconfigText({ server: served.server }, {}, { namespace: NAMESPACE }));

  const list = async (plural: string): Promise<Json[]> =>
    (await admin('GET', `${namespace}/${plural}?fieldSelector=metadata.name!=kube-root-ca.crt`)).items;
  return {
    env: { KUBECONFIG: kubeconfig },
    list,
    patch: (path: string, body: object) => admin('PATCH', `${namespace}/${path}`, body),
    dump: async (plural: string) => JSON.parse(toSample(JSON.stringify(await list(plural)))),
    restore: async (plural: string, objects: Json[]) => {
      for (const { metadata, ...rest } of objects) {
        const { name, labels, annotations, managedFields, uid } = metadata;
        const made = await admin('POST', `${namespace}/${plural}`, {
          ...rest,
          metadata: { name, labels, annotations },
        });
        await admin('PATCH', `${namespace}/${plural}/${name}`, { metadata: { managedFields } });
        aliases.push([uid, made.metadata.uid]);
      }
    },
  };
}

itKeepsSamples('kubernetes', async () => {
  const { env, list, patch, dump, restore } = await sampleCluster();
  return {
    env,
    target: { type: 'kubernetes', namespace: NAMESPACE },
    entry: (name, value) => ({
      type: 'kubernetes.object',
      spec: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value } },
    }),
    values: async () =>
      Object.fromEntries((await list('configmaps')).map(({ metadata, data }) => [metadata.name, data.value])),
    live: {
      dump: () => dump('configmaps'),
      restore: (objects) => restore('configmaps', objects),
      edit: (name, value) => patch(`configmaps/${name}`, { data: { value } }),
    },
  };
});

describe('a state in Secrets', () => {
  const SAMPLES = join(COMPATIBILITY, 'secret-samples');
  const ADDRESS = `kubernetes://${NAMESPACE}/shop`;
  const LARGE = Buffer.alloc(2000, 'large');

  /** The first local sample, and an empty namespace. */
  async function start() {
    const [cluster, project] = [await sampleCluster(), openSample(join(COMPATIBILITY, 'samples/v1'))];
    Object.assign(project.env, cluster.env);
    const home = await connectHome(ADDRESS, '/', createContext({ cwd: '/', env: project.env }));
    return {
      cluster,
      project,
      home,
      ledger: (holder?: string) => Ledger.open(home.open('default'), project.env, holder),
    };
  }

  // A stored sample is never made again. For a new version, `NEW_SECRET_SAMPLE=v2` stores one more.
  it('makes a sample that has pieces', async () => {
    const { cluster, project, ledger } = await start();
    await project.must('state', 'migrate', 'local', ADDRESS);
    const writer = await ledger('the sample');
    await writer.record([{ op: 'hold', address: 'long', hold: { until: '', by: '', reason: 'long '.repeat(8000) } }]);
    await writer.writeBlob('large', LARGE);
    await writer.close();
    await project.must('plan', '--out', 'saved.plan', '--state', ADDRESS);
    const secrets = await cluster.dump('secrets');
    expect(secrets.length).toBeGreaterThan(2);

    const folder = newSampleFolder(SAMPLES, process.env.NEW_SECRET_SAMPLE);
    writeFileSync(join(folder, 'secrets.json'), `${JSON.stringify(secrets, undefined, 2)}\n`);
    cpSync(project.path('saved.plan'), join(folder, 'saved.plan'));
    cpSync(project.path('.trueup/default/journal.jsonl'), join(folder, 'signpost.jsonl'));
  });

  it.each(readdirSync(SAMPLES))('that was stored as %s opens, with its open intent and its plan', async (stored) => {
    const { cluster, project, home, ledger } = await start();
    const read = (path: string) => readFileSync(join(SAMPLES, stored, path), 'utf8');
    await cluster.restore('secrets', JSON.parse(read('secrets.json')));
    project.remove('.trueup');
    project.write('.trueup/default/journal.jsonl', read('signpost.jsonl'));
    project.write('saved.plan', read('saved.plan'));

    expect((await project.run('plan')).stderr).toContain(`but in ${ADDRESS}`);
    const reader = await ledger();
    expect([await home.names(), reader.state.intents.size, await reader.readBlob('large')]).toEqual([
      ['default'],
      1,
      LARGE,
    ]);
    expect((await project.must('history', '2', '--state', ADDRESS)).stdout).toContain('a hotfix');
    await project.apply('saved.plan');
    expect([project.read('protected.txt'), await project.plan('--state', ADDRESS)]).toEqual(['changed', []]);
  });
});

it("keeps a mirror's routes, and the JSON of its commands", async () => {
  const [answers, project] = [new Answers(), new Mirroring()];
  // The namespace's own objects come a moment after it, and would make the answers differ.
  await expect
    .poll(
      async () =>
        (await project.exists('configmap', 'kube-root-ca.crt')) && project.exists('serviceaccount', 'default'),
    )
    .toBe(true);
  project.configure({ repository: { window: '1h' } });
  await project.set('alice', 'a', 'one');
  await answers.run(project, 'mirror --config mirror.yaml --once');
  await project.start();
  await answers.run(project, 'mirror status');
  const ask = async (line: string, body?: object) => {
    const answer = await server.send(project.url, line, { body, headers: { 'content-type': 'application/json' } });
    answers.note(`${line}: ${answer.status}`, { body: answer.body });
  };
  for (const path of ['healthz', 'readyz', 'status', 'nothing']) await ask(`GET /${path}`);
  answers.noteMetrics('GET /metrics', (await server.send(project.url, 'GET /metrics')).body);
  await ask('POST /commit', { message: 'Named', target: 'shop', commitEmpty: true, delayMs: 0, nonce: 'n'.repeat(16) });
  await ask('POST /commit', {});
  await project.set('alice', 'a', 'two');
  await project.until(({ branches }) => branches[0]?.queuedBytes);
  await answers.run(project, 'mirror commit -m Named --delay 0');
  expectKept('mirror', { roots: answers.roots });
});
