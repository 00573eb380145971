import { describe, expect, it } from 'vitest';
import { contentOf } from '../../src/mirror/content.ts';
import type { Chosen } from '../../src/mirror/watch/selection.ts';
import { Tracker } from '../../src/mirror/watch/tracker.ts';
import type { Applier } from '../../src/mirror/watch/writers.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { DEPLOYMENTS } from './changes.ts';

const FLUX: Applier = { tool: 'flux', name: 'flux-system/apps' };
const entry = (manager: string, second?: number, subresource?: string) => ({
  manager,
  ...(second && { time: `2026-01-01T00:00:0${second}Z` }),
  ...(subresource && { subresource }),
});
const flux = (second: number) => entry('kustomize-controller', second);
const ownedBy = (name: string) => ({
  labels: { 'kustomize.toolkit.fluxcd.io/name': name, 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' },
});

function live(
  spec: PlainMap,
  managedFields: PlainMap[] = [],
  metadata: PlainMap = {},
  status: PlainMap = {},
): PlainMap {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: {
      name: 'api',
      namespace: 'shop',
      uid: 'u',
      resourceVersion: '9',
      generation: 2,
      managedFields,
      ...metadata,
    },
    spec,
    status,
  };
}

const objectionTo = ({ metadata }: PlainMap) => (metadata as PlainMap).ownerReferences && 'a controller made it';

async function tracking(objects: PlainMap[], applier?: Applier) {
  const tracker = new Tracker(
    { collection: DEPLOYMENTS, follows: () => true, objectionTo } as unknown as Chosen,
    applier,
  );
  const listed = await tracker.list(ReadableStream.from([{ objects, resourceVersion: '1' }]));
  return { listed, tracker, see: (object: PlainMap, isDeleted = false) => tracker.see(object, isDeleted).seen?.change };
}

describe('content', () => {
  it("has none of the cluster's bookkeeping", () => {
    const noise = ['kustomize.toolkit.fluxcd.io/a', 'applyset.kubernetes.io/a'];
    const keys = (names: string[]) => Object.fromEntries(names.map((name) => [name, 'x']));
    const prefixes = ['kubectl', 'deployment', 'autoscaling.alpha', 'control-plane.alpha'].map(
      (name) => `${name}.kubernetes.io/a`,
    );
    const annotations = keys([
      ...noise,
      ...prefixes,
      'argocd.argoproj.io/tracking-id',
      'argocd.argoproj.io/installation-id',
      'kcp.io/cluster',
      'argocd.argoproj.io/sync-wave',
    ]);
    const metadata = { labels: keys([...noise, 'kro.run/a']), annotations, finalizers: ['a'], ownerReferences: [] };
    expect(contentOf(live({ a: 1 }, [flux(1)], metadata, { ready: true }))).toEqual({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'api', namespace: 'shop', annotations: { 'argocd.argoproj.io/sync-wave': 'x' } },
      spec: { a: 1 },
    });
  });

  const assigned = {
    clusterIPs: ['a'],
    ipFamilies: ['IPv4'],
    ipFamilyPolicy: 'SingleStack',
    healthCheckNodePort: 1,
    internalTrafficPolicy: 'Cluster',
  };
  it.each([
    ['Service', { clusterIP: '10.0.0.1', ...assigned }, {}],
    [
      'Service',
      { ...assigned, clusterIP: 'None', internalTrafficPolicy: 'Local' },
      { clusterIP: 'None', internalTrafficPolicy: 'Local' },
    ],
    ['Pod', { nodeName: 'a' }, {}],
    ['PersistentVolumeClaim', { volumeName: 'a', volumeMode: 'Filesystem' }, {}],
    ['PersistentVolumeClaim', { volumeMode: 'Block' }, { volumeMode: 'Block' }],
  ])('of a %s with %j keeps what somebody chose, and keys that it does not know', (kind, spec, kept) => {
    const rest = {
      apiVersion: 'v1',
      kind,
      metadata: { name: 'a' },
      provisioner: 'p',
      value: 1,
      immutable: true,
      aggregationRule: {},
    };
    expect(contentOf({ ...rest, spec })).toEqual({ ...rest, spec: kept });
  });
});

describe('an event', () => {
  it('that changes only the status is none, and versions travel beside the content', async () => {
    const { see } = await tracking([live({ a: 1 })]);
    expect(see(live({ a: 1 }, [entry('c', 1, 'status')], { resourceVersion: '10' }, { ready: true }))).toBeUndefined();
    expect(see(live({ a: 2 }, [], { resourceVersion: '3' }))).toMatchObject({
      operation: 'UPDATE',
      resourceVersion: '3',
      generation: 2,
      content: contentOf(live({ a: 2 })),
    });
  });

  it('with a deletion time is the deletion, once', async () => {
    const ending = live({}, [], { deletionTimestamp: 'now', finalizers: ['a'] });
    const { see } = await tracking([live({})]);
    expect([see(ending)?.operation, see(ending), see(ending, true)]).toEqual(['DELETE', undefined, undefined]);
    expect((await tracking([ending])).listed).toMatchObject({ objects: [], spared: [] });
  });

  it('that deletes what a controller has taken over is a deletion', async () => {
    const owned = live({}, [], { ownerReferences: [{}] });
    const { see } = await tracking([live({})]);
    expect([see(owned), see(owned, true)?.operation]).toEqual([undefined, 'DELETE']);
  });

  it('of the scale subresource is a field patch', async () => {
    const { see } = await tracking([live({ replicas: 1 })]);
    const change = see(live({ replicas: 3 }, [entry('kubectl', undefined, 'scale')]));
    expect([change?.patch, change?.content]).toEqual([
      { label: 'deployments/scale', fields: [{ path: ['spec', 'replicas'], value: 3 }] },
      undefined,
    ]);
  });
});

describe('with an applier', () => {
  it.each([
    ['its own write', [flux(1)], [flux(2)], true],
    ['its late apply, in the second of an edit', [flux(1), entry('kubectl', 2)], [flux(2), entry('kubectl', 2)], true],
    ['an edit in the second of its apply', [flux(1)], [flux(1), entry('kubectl', 1)], false],
    ["an undo that only removes the editor's entry", [flux(1), entry('kubectl', 2)], [flux(1)], false],
    ['its write to a subresource', [flux(1)], [flux(1), entry('kustomize-controller', 2, 'scale')], false],
  ])('%s is an echo or not', async (_, before, after, isEcho) => {
    const { see } = await tracking([live({ a: 1 }, before, ownedBy('apps'))], FLUX);
    expect(see(live({ a: 2 }, after, ownedBy('apps'))) === undefined).toBe(isEcho);
  });

  it('its create is news after a deletion, which took the document away', async () => {
    const object = live({}, [flux(1)], ownedBy('apps'));
    expect((await tracking([], FLUX)).see(object)).toBeUndefined();
    const { see } = await tracking([object], FLUX);
    expect([see(object, true)?.operation, see(object)?.operation]).toEqual(['DELETE', 'CREATE']);
  });

  it('a list spares what it wrote last, as Git may be ahead', async () => {
    expect(
      (await tracking([live({}, [flux(2), entry('kubectl', 1), entry('c', 3, 'status')])], FLUX)).listed,
    ).toMatchObject({ objects: [], spared: [{ name: 'api' }], leftOut: [] });
    expect((await tracking([live({}, [flux(2), entry('kubectl', 2)])], FLUX)).listed.objects).toHaveLength(1);
  });

  it.each([
    [ownedBy('other'), 'Flux (Kustomization flux-system/other)'],
    [{ annotations: { 'argocd.argoproj.io/tracking-id': 'shop:a' } }, 'Argo CD'],
  ])('what another applier owns is neither written nor swept', async (marks, owner) => {
    const { listed, see } = await tracking([live({ a: 1 }, [], marks)], FLUX);
    expect(listed).toMatchObject({
      objects: [],
      spared: [{ name: 'api' }],
      leftOut: [{ reason: expect.stringContaining(owner) }],
    });
    expect([see(live({ a: 2 }, [entry('kubectl', 1)], marks)), see(live({}, [], marks), true)]).toEqual([
      undefined,
      undefined,
    ]);
  });
});
