import { describe, expect, it } from 'vitest';
import { loadStack, registryOf, yaml } from '../../../test/formats/stack-harness.ts';
import { manifestsFormat } from '../manifests/format.ts';

const resource = (keys: string) => `resources: { a: { type: demo.thing, ${keys} } }`;

describe('sync', () => {
  it.each([
    ['sync: { period: 30d }', { enabled: true, policy: 'full-control', periodSeconds: 2_592_000 }],
    ['policy: apply, sync: { period: 90s }', { enabled: true, policy: 'apply', periodSeconds: 90 }],
    [
      'sync: { schedule: "0 3 * * *", policy: observe }',
      { enabled: true, policy: 'observe', schedule: '0 3 * * *', timezone: 'UTC' },
    ],
    [
      'sync: { schedule: "30 0 3 * * MON", timezone: Europe/Madrid }',
      { enabled: true, policy: 'full-control', schedule: '30 0 3 * * MON', timezone: 'Europe/Madrid' },
    ],
    ['sync: { period: "${{ string(2 + 3) }}m" }', { enabled: true, policy: 'full-control', periodSeconds: 300 }],
    ['sync: { enabled: false }', expect.objectContaining({ enabled: false })],
    ['policy: apply', undefined],
  ])('reads %s', async (keys, sync) => {
    const { problems, at } = await loadStack(resource(keys));
    expect(problems).toEqual([]);
    expect(at('a').lifecycle.sync).toEqual(sync);
  });

  it.each([
    [resource('sync: { period: 60 }'), 'period'],
    [resource('sync: { period: 0s }'), 'must be a time such as 30s'],
    [resource('sync: { period: "${{ \'soon\' }}" }'), 'must be a time such as 30s'],
    [resource('sync: { perod: 5m }'), 'Did you mean "period"?'],
    [resource('sync: 5m'), '"sync" must be a map'],
    [resource('sync: {}'), 'needs "period" or "schedule"'],
    [resource('sync: { period: 5m, schedule: "* * * * *" }'), 'cannot go with "period"'],
    [resource('sync: { period: 5m, timezone: UTC }'), '"timezone" needs "schedule"'],
    [resource('sync: { schedule: "* * *" }'), 'the wrong number of fields'],
    [resource('sync: { schedule: "0 0 31 2 *" }'), 'it never comes'],
    [resource('sync: { schedule: "* * * * *", timezone: Mars/Olympus }'), 'no time zone "Mars/Olympus"'],
    [resource('policy: observe, sync: { period: 5m, policy: apply }'), 'apply permits more than the policy observe'],
    [`defaults: { sync: { period: 5m, policy: apply } }\n${resource('policy: observe')}`, 'a "sync" of its own'],
    [`defaults: { policy: observe }\n${resource('sync: { period: 5m, policy: apply }')}`, 'permits more'],
    ['include: { a: { path: ., policy: observe, sync: { period: 5m, policy: apply } } }', 'permits more'],
    ['defaults: { sync: { schedule: daily } }', 'the wrong number of fields'],
  ])('refuses %s', async (body, message) => {
    expect((await loadStack(body)).problems).toEqual([expect.stringContaining(message)]);
  });

  it('is taken whole from the nearest place, and lowered to what an included file permits', async () => {
    const module = (defaults: string) => yaml`
      version: 1
      defaults: { ${defaults} }
      resources:
        plain: { type: demo.thing }
        watched: { type: demo.thing, policy: observe }
        own: { type: demo.thing, sync: { period: 4s } }
    `;
    const { source, problems } = await loadStack(
      yaml`
        defaults: { sync: { period: 1s, policy: create-only } }
        include:
          a: { path: bare.yaml }
          b: { path: bare.yaml, sync: { period: 2s } }
          c: { path: timed.yaml, sync: { period: 2s } }
        resources:
          top: { type: demo.thing }
      `,
      { files: { 'bare.yaml': module(''), 'timed.yaml': module('sync: { period: 3s }') } },
    );
    expect(problems).toEqual([]);
    expect(
      source.declarations.map(({ address, lifecycle }) =>
        [address.text, ...Object.values(lifecycle.sync ?? {})].join(' '),
      ),
    ).toEqual([
      'a/plain true create-only 1',
      'a/watched true observe 1',
      'a/own true full-control 4',
      'b/plain true full-control 2',
      'b/watched true observe 2',
      'b/own true full-control 4',
      'c/plain true full-control 3',
      'c/watched true observe 3',
      'c/own true full-control 4',
      'top true create-only 1',
    ]);
  });

  it('holds for an include of another format', async () => {
    const { source } = await loadStack('include: { app: { path: app.yaml, policy: apply, sync: { period: 1h } } }', {
      files: { 'app.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: app }\n' },
      registry: registryOf(manifestsFormat),
    });
    expect(source.declarations.map(({ lifecycle }) => lifecycle.sync)).toEqual([
      { enabled: true, policy: 'apply', periodSeconds: 3600 },
    ]);
  });

  it('is lowered to the policy of the command line', async () => {
    const { problems, at } = await loadStack(resource('sync: { period: 5m, policy: apply }'), {
      defaults: { policy: 'observe' },
    });
    expect(problems).toEqual([]);
    expect(at('a').lifecycle.sync).toMatchObject({ policy: 'observe' });
  });
});
