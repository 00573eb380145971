import type { RequestListener } from 'node:http';
import { describe, expect, it } from 'vitest';
import { answer, apiFor, serve } from '../../../../test/kubernetes/loopback.ts';

const kinds = (...names: string[]) =>
  answer(200, { kind: 'APIResourceList', resources: names.map((kind) => ({ kind, name: `${kind}s`, verbs: null })) });

const GROUPS = answer(200, {
  kind: 'APIGroupList',
  groups: [{ name: 'a.test', versions: [{ version: 'v1' }, { version: 'v2' }], preferredVersion: { version: 'v2' } }],
});

async function discoveryOf(routes: Record<string, RequestListener>) {
  const { server, requests } = await serve((request, response) =>
    (routes[request.url ?? ''] ?? answer(404, '<html>'))(request, response),
  );
  return { discovery: (await apiFor({ server })).discovery, paths: () => requests.map(({ url }) => url) };
}

describe('discovery', () => {
  it('asks once for a version, and again when told to forget it', async () => {
    const { discovery, paths } = await discoveryOf({ '/apis/a.test/v1': kinds('A', 'B') });
    const found = await Promise.all(['A', 'B', 'C'].map((kind) => discovery.resource('a.test', 'v1', kind)));
    expect(found.map((resource) => resource?.plural)).toEqual(['As', 'Bs', undefined]);
    expect(paths()).toEqual(['/apis/a.test/v1']);
    discovery.forget('a.test');
    await discovery.resource('a.test', 'v1', 'A');
    expect(paths()).toHaveLength(2);
  });

  it('puts the preferred version first, and keeps a kind that only another serves', async () => {
    const { discovery } = await discoveryOf({
      '/apis': GROUPS,
      '/api/v1': kinds(),
      '/apis/a.test/v1': kinds('A', 'Old'),
      '/apis/a.test/v2': kinds('A'),
    });
    expect((await discovery.versionsOf('a.test', 'A')).map(({ version }) => version)).toEqual(['v2', 'v1']);
    expect((await discovery.all()).resources.map(({ kind, version }) => kind + version)).toEqual(['Av2', 'Oldv1']);
  });

  it.each([
    ['every path is a 404', { '/apis/a.test/v1': answer(404, { kind: 'Status' }) }],
    ['a gateway answers 404 for a listed version', { '/apis': GROUPS }],
    ['it is forbidden', { '/apis': GROUPS, '/apis/a.test/v1': answer(403, { kind: 'Status' }) }],
    ['something else answers', { '/apis/a.test/v1': answer(200, { status: 'ok' }) }],
  ])('cannot tell when %s', async (_, routes) => {
    const { discovery } = await discoveryOf(routes);
    await expect(discovery.resource('a.test', 'v1', 'A')).rejects.toMatchObject({
      reason: 'read-failed',
      message: expect.stringContaining('cannot tell'),
    });
  });

  it("believes the API server's own 404 while its list of groups lags", async () => {
    const notFound = answer(404, '404 page not found', { 'audit-id': 'a' });
    const { discovery } = await discoveryOf({ '/apis': GROUPS, '/apis/a.test/v1': notFound });
    expect(await discovery.resource('a.test', 'v1', 'A')).toBeUndefined();
  });
});
