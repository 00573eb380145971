import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { LockTaken } from '../../src/model/store.ts';
import type { Api } from '../../src/platforms/kubernetes/client/api.ts';
import { connectApi } from '../../src/platforms/kubernetes/client/connect.ts';
import { kubernetesHome, kubernetesStore, removeKubernetesState } from '../../src/state/shared/kubernetes.ts';
import type { Timing } from '../../src/state/shared/lock.ts';
import { createContext } from '../../src/support/context.ts';
import { listAt, mapAt, textAt } from '../../src/support/pick.ts';
import { bulky, describeSharedStore, LOCK_MS } from '../conformance/shared-store.ts';
import { leaseOn, numbered } from '../conformance/store.ts';
import { bedFile, ClusterProject } from './cluster.ts';
import { QUOTA_CONFLICT, refuseWith, relayFor } from './relay.ts';

const connect = (KUBECONFIG: string | undefined) =>
  connectApi(
    { name: 'test', stack: 'test', root: '/', folder: '/', settings: {} },
    createContext({ cwd: '/', env: { KUBECONFIG } }),
  );

const namespace = `test-${randomBytes(5).toString('hex')}`;
const SECRETS = `/api/v1/namespaces/${namespace}/secrets`;
let api: Api;

beforeAll(async () => {
  api = await connect(bedFile('kubeconfig'));
  await api.request({ method: 'POST', path: '/api/v1/namespaces', body: { metadata: { name: namespace } } });
});
afterAll(async () => {
  await api.request({ method: 'DELETE', path: SECRETS });
  await api.close();
});

function newPlace() {
  const name = randomBytes(5).toString('hex');
  const secrets = async () =>
    listAt((await api.request({ path: SECRETS, query: { labelSelector: `test=${name}` } })).body, 'items');
  return {
    name,
    secrets,
    open: (timing: Timing) => kubernetesStore(api, namespace, name, { ...timing, labels: { test: name } }),
    objects: async () => (await secrets()).length,
  };
}

describeSharedStore('the Kubernetes store', newPlace);

describe('a state in Kubernetes', () => {
  it('may have any name, and is told from those that are much like it', async () => {
    const long = 'a'.repeat(300);
    const names = [`${long}1`, `${long}2`, 'Team/Shop', 'team-shop', '日本', `${'a'.repeat(39)}-b`];
    const entries = names.map((_, index) => bulky(40, index));
    for (const [index, name] of names.entries())
      await (await leaseOn(kubernetesStore(api, namespace, name))).compact(entries[index]!);
    const found = await Promise.all(names.map((name) => kubernetesStore(api, namespace, name).load()));
    expect(found.map((journal) => journal.entries)).toEqual(entries);
  });

  it('keeps the names and the shape of its Secrets, by which a released state is found', async () => {
    await (await leaseOn(kubernetesStore(api, namespace, 'shop', { stateName: 'default@prod' }))).append(bulky(40));
    const head = 'trueup-state-shop-default-prod-0d0b3ad6d0df';
    const { body } = await api.request({ path: SECRETS });
    const own = listAt(body, 'items').filter((secret) => textAt(secret, 'metadata', 'name')?.startsWith(head));
    const shape = { type: 'trueup.dev/state', data: { gzip: expect.stringMatching(/^H4sI/) } };
    expect(own).toMatchObject([
      { ...shape, metadata: { name: head, labels: { 'trueup.dev/state-home': 'shop-a7374cb33201' } } },
      { ...shape, metadata: { name: expect.stringMatching(/\.\d+-0$/) }, immutable: true },
    ]);
  });

  it('is listed with the others under its name', async () => {
    const home = kubernetesHome(api, namespace, newPlace().name, {});
    const names = ['cloudformation-a%2Fb.yaml+Queue', 'default', 'default@prod'];
    for (const name of names) await (await leaseOn(home.open(name))).append(bulky(40));
    expect((await home.names()).toSorted()).toEqual(names);
  });

  it('gives each Secret its owner, and keeps a label that somebody adds during a run', async () => {
    const { name, secrets } = newPlace();
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const uid = textAt(
      (await api.request({ method: 'POST', path, body: { metadata: { name } } })).body,
      'metadata',
      'uid',
    );
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid: uid! }];
    const lease = await leaseOn(kubernetesStore(api, namespace, name, { labels: { test: name }, ownerReferences }));
    await api.request({
      method: 'PATCH',
      path: `${SECRETS}/${textAt((await secrets())[0], 'metadata', 'name')}`,
      contentType: 'application/merge-patch+json',
      body: { metadata: { labels: { backup: 'yes' } } },
    });
    await lease.append(bulky(40));
    expect((await secrets()).map((secret) => mapAt(secret, 'metadata'))).toMatchObject([
      { ownerReferences, labels: { backup: 'yes' } },
      { ownerReferences },
    ]);
  });

  it('is removed wholly, but not under its holder', async () => {
    const [{ name, open, objects }, other] = [newPlace(), newPlace()];
    await (await leaseOn(other.open({}))).append(bulky(40));
    const lease = await leaseOn(open({ lockMs: LOCK_MS }));
    await Promise.all([lease.append(bulky(40)), lease.writeBlob('a', randomBytes(5000))]);
    await expect(removeKubernetesState(api, namespace, name)).rejects.toThrow(LockTaken);
    await lease.release();
    await removeKubernetesState(api, namespace, name);
    await removeKubernetesState(api, namespace, name);
    expect([await objects(), await other.objects()]).toEqual([0, 2]);
  });

  it("does not take a quota's conflict for a piece that is there already", async () => {
    const project = new ClusterProject();
    const { meddlers } = await relayFor(project);
    const relayed = await connect(project.env.KUBECONFIG);
    const open = () => kubernetesStore(relayed, project.namespace, 'shop');
    const [lease, entries] = [await open().lock('a test'), bulky(40)];
    meddlers.set(/^POST/, (...args) => (meddlers.clear(), QUOTA_CONFLICT(...args)));
    await lease.append(entries);
    await lease.release();
    expect([meddlers.size, (await open().load()).entries]).toEqual([0, entries]);
    await relayed.close();
  });

  it("rides out lost replies and a busy server, and takes no proxy's 404 for an empty state", async () => {
    const project = new ClusterProject();
    const relay = await relayFor(project);
    const relayed = await connect(project.env.KUBECONFIG);
    const store = kubernetesStore(relayed, project.namespace, 'shop', { lockMs: LOCK_MS });
    const once = (pattern: RegExp, meddler: Parameters<typeof relay.meddlers.set>[1]) =>
      relay.meddlers.set(pattern, (...args) => relay.meddlers.delete(pattern) && meddler(...args));
    const loseReply = (pattern: RegExp) => once(pattern, (response, ask) => ask().then(() => response.destroy()));

    loseReply(/^POST/);
    const lease = await store.lock('a test');
    const entries = [...bulky(40), ...numbered(1)];
    loseReply(/^POST/);
    loseReply(/^PATCH/);
    await lease.append(entries.slice(0, -1));
    once(/^PATCH/, refuseWith(503, 'busy'));
    await lease.append(entries.slice(-1));
    await lease.release();
    expect([relay.meddlers.size, (await store.load()).entries]).toEqual([0, entries]);

    once(/^GET/, (response) => response.writeHead(404).end('no such route'));
    await expect(store.load()).rejects.toThrow('404');
    await relayed.close();
  });
});
