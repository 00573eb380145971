import { expect, it } from 'vitest';
import { type Check, formatChecks, objectTypeChecks, taskTypeChecks } from '../../src/conformance/index.ts';
import type { Format } from '../../src/model/format.ts';
import { Cloud } from '../toy/cloud.ts';
import { toyFormat } from '../toy/format.ts';
import { jobType, type Link, noteType } from '../toy/platform.ts';

async function failures(checks: readonly Check[]) {
  const failed = await Promise.all(
    checks.map(({ name, run }) =>
      run().then(
        () => [],
        () => [name],
      ),
    ),
  );
  return failed.flat();
}

const linkTo = (cloud: Cloud) => (): Link => ({ cloud, account: cloud.main, close: async () => {} });

it.each<[string, Partial<typeof noteType>]>([
  [
    'answers a batch in order',
    { read: async (...args) => (await noteType.read(...args)).toSorted((a, b) => a.status.localeCompare(b.status)) },
  ],
  ['refuses to delete what was edited', { delete: (...args) => noteType.delete(...args).catch(() => {}) }],
  [
    'reports a created object as it was declared',
    { create: async (...args) => ({ ...(await noteType.create(...args)), value: {} }) },
  ],
])('a faulty object type fails the check that it %s', async (name, fault) => {
  let open = 0;
  const checks = objectTypeChecks({ ...noteType, ...fault }, () => {
    const cloud = new Cloud();
    open++;
    return {
      connect: linkTo(cloud),
      spec: { name: 'a', text: 'one' },
      changedSpec: { name: 'a', text: 'two' },
      otherSpec: { name: 'b' },
      tamper: ({ id }) => cloud.main.edit(cloud.main.items.get(id!), { text: 'edited' }),
      tearDown: () => open--,
    };
  });

  expect(await failures(checks)).toContainEqual(expect.stringContaining(name));
  expect(open).toBe(0);
});

it('a task that passes where it should fail is found out', async () => {
  const checks = taskTypeChecks(jobType, () => {
    const cloud = new Cloud();
    return { connect: linkTo(cloud), spec: { name: 'a' }, failingSpec: { name: 'b' }, runs: () => cloud.writes.length };
  });

  expect(await failures(checks)).toEqual(['throws when the work fails']);
});

it('a format that loses spaces and ignores defaults fails just those checks', async () => {
  const format: Format = {
    ...toyFormat,
    load: ({ context, ...request }) => {
      const text = async (path: string) => (await context.files.text(path)).replace('" padded "', '"padded"');
      return toyFormat.load({ ...request, defaults: {}, context: { ...context, files: { ...context.files, text } } });
    },
  };
  const checks = formatChecks({
    format,
    files: { 'a.toy': 'note a = "one"\nnote b = "two"\n' },
    entry: 'a.toy',
    addresses: ['a@toy', 'b@toy'],
    literal: { address: 'a@toy', path: ['text'], line: 1 },
    broken: { text: 'note\nmachine\n', lines: [1, 2] },
  });

  expect(await failures(checks)).toEqual([
    'takes the defaults that it is given',
    'writes " padded " as text, and moves nothing else',
  ]);
});
