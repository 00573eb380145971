import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { merged } from '../../src/mirror/folder/merge.ts';
import type { Plain } from '../../src/model/value.ts';
import { DEPLOYMENTS, mirrored, snapshot, updated } from './changes.ts';
import { TestFolder } from './folder.ts';

const env = (...items: string[]) => ({
  env: items.map((item) => ({ name: item.slice(0, 1), value: item.slice(1) })),
});

it.each<[string, Plain, Plain, Plain, Plain]>([
  ['two items of one list', env('a1', 'b1'), env('a2', 'b1'), env('a1', 'b2'), env('a2', 'b2')],
  ['an added item and a removed one', env('a', 'b'), env('a', 'c', 'b'), env('b', 'd'), env('c', 'b', 'd')],
  ['a new order and an added item', env('a', 'b'), env('b', 'a'), env('a', 'b', 'c'), env('b', 'c', 'a')],
  ['two new lists', {}, env('a'), env('b'), env('a', 'b')],
  ['an edit to an item that the commit removed', env('a1', 'b'), env('a2', 'b'), env('b'), env('a2', 'b')],
  ['a removal of an item that the commit edited', env('a1', 'b'), env('b'), env('a2', 'b'), env('b')],
  ['the last label gone and another added', { labels: { a: 1 } }, {}, { labels: { a: 1, b: 1 } }, { labels: { b: 1 } }],
  ['a list with no keys', { args: ['a'] }, { args: ['b'] }, { args: ['c'] }, { args: ['b'] }],
  ['one value', { a: 1 }, { a: 2 }, { a: 3 }, { a: 2 }],
])('merges %s', (_, before, live, committed, wanted) => {
  expect(merged(before, live, committed)).toEqual(wanted);
});

it('has each key as the live edit left it, and else as the commit did', () => {
  const side = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), fc.integer({ min: 0, max: 2 }));
  const asList = (map: Record<string, number>) => Object.entries(map).map(([name, value]) => ({ name, value }));
  const property = fc.property(side, side, side, (before, live, committed) => {
    const wanted = ['a', 'b', 'c', 'd'].flatMap((name) => {
      const value = (before[name] === live[name] ? committed : live)[name];
      return value === undefined ? [] : [{ name, value }];
    });
    const items = merged(asList(before), asList(live), asList(committed)) as typeof wanted;
    expect(items.toSorted((a, b) => a.name.localeCompare(b.name))).toEqual(wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe('a Deployment whose commit is not applied yet', () => {
  const files = (tag: string, replicas: string, level: string) => ({
    'kustomization.yaml': `namespace: shop\nresources: [api.yaml]\nimages:\n  - { name: api, newTag: ${tag} }\n`,
    'api.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: { name: api }
spec:${replicas}
  template:
    spec:
      containers:
        - name: api
          image: api
          env:
            - { name: LEVEL, value: ${level} } # by hand
`,
  });
  /** With the defaults of the server. */
  function live(value: string) {
    const container = {
      name: 'api',
      image: 'api:v1',
      imagePullPolicy: 'IfNotPresent',
      env: [{ name: 'LEVEL', value }],
    };
    return mirrored(DEPLOYMENTS, 'api', { spec: { replicas: 1, template: { spec: { containers: [container] } } } });
  }
  const [committed, both] = [files('v2', '\n  replicas: 3', 'info'), files('v2', '\n  replicas: 3', 'debug')];

  it('takes a live edit, and keeps its new tag and replicas', async () => {
    const folder = new TestFolder(committed);
    await folder.apply({ ...updated(live('debug')), before: live('info').content });
    expect(await folder.files()).toEqual(both);
  });

  it('does so from a snapshot too', async () => {
    const [folder, applied] = [new TestFolder(committed), new TestFolder(files('v1', '', 'info'))];
    await folder.folder.resyncSince(folder.tree, [snapshot(DEPLOYMENTS, [live('debug')])], applied.tree);
    expect(await folder.files()).toEqual(both);
  });
});
