import { describe, expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { Untouched } from '../../src/model/resource-type.ts';
import { Account } from '../toy/cloud.ts';
import { bundle, note } from '../toy/project.ts';
import { Bed, definitionOf, gitSource, stackFile } from './bed.ts';
import { MINUTE } from './clock.ts';

const notes = (amount: number, keys = {}) =>
  Object.fromEntries(
    Array.from({ length: amount }, (_, index) => [`n${index}`, note(`n${index}`, { text: 'one' }, keys)]),
  );
const approve = (bed: Bed, id = bed.status().approval!.id) => bed.request({ kind: 'approve', id });

describe('deletions', () => {
  it('go ahead up to maxDeletes', async () => {
    const bed = await Bed.serving(notes(11));
    await bed.push(notes(1));
    expect(bed.cloud.main.items.size).toBe(1);
  });

  it('past it wait, through syncs and a restart, until that plan is approved', async () => {
    const bed = await Bed.serving(notes(12));
    await bed.push(notes(1));
    const { approval } = bed.status();
    expect(approval?.reason).toBe('it deletes 11 resources, and maxDeletes is 10');
    await bed.advance(10 * MINUTE);
    await bed.request({ kind: 'sync' });
    await bed.restart();
    expect(bed.status()).toMatchObject({ health: 'needs-approval', approval });
    expect([bed.cloud.writes, bed.controller.pendingPlan('shop')?.summary.delete]).toEqual([[], 11]);
    expect(await approve(bed)).toMatchObject({ outcome: 'succeeded', summary: '11 deleted' });
    expect(bed.status()).toMatchObject({ health: 'healthy', approval: undefined, appliedCommit: bed.status().commit });
  });

  it('count what goes from inside a resource', async () => {
    const bed = await Bed.serving({ b: bundle('b', ['x', 'y', 'z']) }, { maxDeletes: 2 });
    await bed.push({ b: bundle('b', []) });
    expect([bed.status().health, bed.cloud.writes]).toEqual(['needs-approval', []]);
  });

  it('all wait when the name is given to another source', async () => {
    const bed = await Bed.serving(notes(1));
    bed.remote.push({ 'other/trueup.yaml': stackFile({ other: note('other') }) });
    bed.controller.set(definitionOf('shop', gitSource(bed.remote.url, 'other'), { version: '2' }));
    await bed.controller.poll();
    await bed.advance(10 * MINUTE);
    expect(bed.status().approval?.reason).toMatch(
      /^it deletes 1 resource, and the stack's source was .*remote.git until/,
    );
    expect(bed.cloud.writes).toEqual([]);
  });

  it.each([
    ['that it deletes', {}, 'it deletes 2 resources, with 2 more to follow, and maxDeletes is 3'],
    [
      'that it replaces',
      { shape: 'round' },
      'it deletes 2 resources, and part of the plan that waited may only be put off',
    ],
  ])('do not pass piece by piece while a target of those %s is silent', async (_, spec, reason) => {
    const targets = { cloud: { type: 'toy', account: 'main' }, far: { type: 'toy', account: 'far' } };
    const all = (each: object) => ({
      stays: note('stays'),
      ...Object.fromEntries(
        ['cloud', 'far'].flatMap((target) => ['a', 'b'].map((id) => [target + id, note(id, { ...each }, { target })])),
      ),
    });
    const bed = await Bed.serving({ stays: note('stays') }, { maxDeletes: 3 });
    bed.cloud.accounts.set('far', new Account('account-far'));
    await bed.push(all({ shape: 'square' }), { targets });
    await bed.push('shape' in spec ? all(spec) : { stays: note('stays') }, { targets });
    bed.cloud.calls.length = 0;
    bed.cloud.intercept = (call) => call === 'connect far' && Promise.reject(new Unreachable('no-credentials', 'down'));
    await bed.advance(10 * MINUTE);
    expect([bed.cloud.writes, bed.status().approval?.reason]).toEqual([[], reason]);
  });

  it('count those that a hold only puts off', async () => {
    const bed = await Bed.serving(notes(4), { maxDeletes: 2 });
    await bed.request({ kind: 'hold', addresses: ['n3@cloud'], forMs: 3 * MINUTE });
    await bed.push(notes(1));
    await bed.advance(5 * MINUTE);
    expect([bed.cloud.writes, bed.status().health]).toEqual([[], 'needs-approval']);
  });

  it.each([
    ['deletes', {}],
    ['forgets', { onRemove: 'keep' }],
  ])('wait if nothing is declared any more, and the plan %s', async (verb, keys) => {
    const bed = await Bed.serving(notes(2, keys));
    await bed.push({});
    expect([bed.cloud.writes, bed.status().approval?.reason]).toEqual([
      [],
      `it ${verb} 2 resources, and nothing is declared`,
    ]);
    await approve(bed);
    expect([bed.status().health, bed.controller.resources('shop')]).toEqual(['healthy', []]);
  });

  it('wait no more once a commit takes them back', async () => {
    const bed = await Bed.serving(notes(3), { maxDeletes: 1 });
    await bed.push(notes(1));
    const id = bed.status().approval!.id;
    await bed.push(notes(3));
    expect(bed.status().health).toBe('healthy');
    expect(await approve(bed, id)).toMatchObject({ outcome: 'refused', summary: 'no plan waits for approval' });
    expect([bed.status().health, bed.cloud.writes]).toEqual(['healthy', []]);
  });
});

describe('an approval covers only the plan that was shown', () => {
  it.each([
    [
      'a commit that nobody has polled yet',
      (bed: Bed) =>
        bed.remote.push({
          'trueup.yaml': bed.remote.git('show', 'main:trueup.yaml').replace('text: one', 'text: two'),
        }),
    ],
    ['a live edit', (bed: Bed) => bed.edit('n2', { text: 'live' })],
  ])('and not the one after %s', async (_, move) => {
    const bed = await Bed.serving(notes(3), { maxDeletes: 1 });
    await bed.push(notes(1));
    const { id } = bed.status().approval!;
    move(bed);
    expect((await approve(bed, id)).outcome).toBe('waiting');
    expect((await approve(bed, id)).outcome).toBe('refused');
    expect(bed.cloud.writes).toEqual([]);
    await approve(bed);
    expect(bed.cloud.main.items.size).toBe(1);
  });

  it('and not the same plan a second time', async () => {
    const bed = await Bed.serving(notes(1), { requireApproval: true });
    expect(bed.cloud.main.items.size).toBe(0);
    await approve(bed);
    for (const round of [1, 2]) {
      bed.edit('n0', { text: 'live' });
      await bed.advance(3 * MINUTE);
      expect([round, bed.value('n0')?.text, bed.status().health]).toEqual([round, 'live', 'needs-approval']);
      await approve(bed);
      expect(bed.value('n0')?.text).toBe('one');
    }
  });
});

it('a stack that requires approval forgets nothing without it', async () => {
  const bed = await Bed.serving(notes(2, { onRemove: 'keep' }), { requireApproval: true });
  await approve(bed);
  await bed.push(notes(1, { onRemove: 'keep' }));
  expect(bed.controller.pendingPlan('shop')?.summary.forget).toBe(1);
});

describe('a revert is no way round approval', () => {
  const seenOf = (bed: Bed, ...ids: string[]) =>
    Object.fromEntries(ids.map((id) => [`${id}@cloud`, bed.resource(id).seen!]));
  const revert = (bed: Bed, ...ids: string[]) =>
    bed.request({ kind: 'revert', seen: seenOf(bed, ...ids), mayReplace: true });

  it('for a commit that waits', async () => {
    const at = (shape: string) => ({ a: note('a', { text: 'one', shape }) });
    const bed = await Bed.serving(at('square'), { maxDeletes: 0 });
    bed.edit('a', { text: 'live' });
    await bed.push(at('round'));
    expect((await revert(bed, 'a')).summary).toMatch(/a change of the source that is not approved/);
    expect(bed.cloud.writes).toEqual([]);
  });

  it('for more than maxDeletes replacements', async () => {
    const square = (name: string) => note(name, { shape: 'square' }, { onDrift: 'report' });
    const bed = await Bed.serving({ a: square('a'), b: square('b') }, { maxDeletes: 1 });
    for (const name of ['a', 'b']) bed.edit(name, { shape: 'round' });
    await bed.advance(MINUTE);
    expect((await revert(bed, 'a', 'b')).summary).toBe('it would delete or replace 2 resources, and maxDeletes is 1');
    expect(bed.cloud.writes).toEqual([]);
    expect((await bed.request({ kind: 'revert', seen: seenOf(bed, 'a') })).summary).toMatch(/would replace it/);
    expect((await revert(bed, 'a')).summary).toBe('1 replaced');
    expect((await bed.controller.history('shop'))[0]?.by).toBe('test');
  });
});

describe('destroying', () => {
  async function destroy(bed: Bed) {
    bed.controller.destroy('shop');
    await bed.settle();
    return bed.status().health;
  }

  it('deletes dependants first, and then does nothing more', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b', {}, { dependsOn: ['a'] }) });
    expect(await destroy(bed)).toBe('destroyed');
    await bed.push(notes(1));
    await bed.advance(10 * MINUTE);
    expect(bed.cloud.writes).toEqual(['delete note b', 'delete note a']);
  });

  it('leaves what a policy keeps', async () => {
    const bed = await Bed.serving({
      a: note('a'),
      b: note('b', {}, { policy: 'apply', dependsOn: ['a'] }),
      c: note('c'),
    });
    expect([await destroy(bed), bed.cloud.writes]).toEqual(['destroyed', ['delete note c']]);
  });

  it('waits for a hold to end', async () => {
    const bed = await Bed.serving(notes(1));
    await bed.request({ kind: 'hold', addresses: ['n0@cloud'], forMs: 3 * MINUTE });
    expect(await destroy(bed)).not.toBe('destroyed');
    await bed.advance(4 * MINUTE);
    expect([bed.status().health, bed.cloud.main.items.size]).toEqual(['destroyed', 0]);
  });

  it('waits for approval past maxDeletes', async () => {
    const bed = await Bed.serving(notes(2), { maxDeletes: 1 });
    expect(await destroy(bed)).toBe('needs-approval');
    await approve(bed);
    expect(bed.status().health).toBe('destroyed');
  });

  it('is retried as a destroy, with its backoff, and by the last good commit', async () => {
    const bed = await Bed.serving(notes(1));
    await bed.push('not: [a stack');
    let tries = 0;
    bed.cloud.intercept = (call) =>
      call.startsWith('delete') && ++tries < 3 && Promise.reject(new Untouched('not now'));
    expect(await destroy(bed)).toBe('failing');
    await bed.advance(14 * MINUTE);
    expect(tries).toBe(2);
    await bed.advance(MINUTE);
    expect([bed.status().health, bed.cloud.writes]).toEqual(['destroyed', ['delete note n0']]);
  });
});
