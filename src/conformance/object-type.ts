import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { formatPath } from '../model/field-path.ts';
import type { Connection } from '../model/platform.ts';
import { type Handle, type ObjectType, Untouched, type Written } from '../model/resource-type.ts';
import { canonical, equal, isList, isMap, type PlainMap, type Value } from '../model/value.ts';
import { type Check, check, type Defer, type Later } from './check.ts';
import { assertDescribed, declarationChecks, type Fixture, linkOf, setUp } from './declaration.ts';
import { differences, operationFor, prepared, Subject } from './type-driver.ts';

export interface ObjectFixture<Link extends Connection> extends Fixture<Link> {
  /** `spec` with a change that can be made in place. */
  readonly changedSpec: PlainMap;
  /** Declares a second object. */
  readonly otherSpec: PlainMap;
  /** Behind trueup's back, gives a declared field a value that neither spec has. */
  tamper(object: Handle): Later<unknown>;
}

/** What every type of object must do. Each check calls `newFixture` for a target of its own. */
export function objectTypeChecks<Link extends Connection>(
  type: ObjectType<Link>,
  newFixture: () => Later<ObjectFixture<Link>>,
): Check[] {
  async function created(defer: Defer) {
    const fixture = await setUp(newFixture, defer);
    const link = await linkOf(fixture, defer);
    const prepare = (spec: PlainMap): PlainMap => prepared(type, spec, fixture.setting);
    const subject = new Subject(type, link, prepare(fixture.spec));
    const other = new Subject(type, link, prepare(fixture.otherSpec));
    const changedSpec = prepare(fixture.changedSpec);
    return { fixture, link, subject, other, changedSpec, written: await subject.create() };
  }

  function assertAlike(expected: PlainMap, actual: PlainMap, which: string): void {
    const fields = differences(type, expected, actual).map(formatPath);
    assert.ok(fields.length === 0, `${which} differ in ${fields.join(', ')}`);
  }

  /** The write's own report, a fresh read and the spec all agree, so the next plan is empty. */
  async function assertSettled(subject: Subject<Link>): Promise<void> {
    const { spec } = subject;
    const { value, id, outputs = {} } = subject.record as Written;
    const live = await subject.present();
    assertAlike(spec, live.value, 'the spec and a read');
    assertAlike(spec, value, 'the spec and what the write returned');
    assertAlike(value, live.value, 'what the write returned and a read');
    assert.equal(live.id, id);
    assertDescribed(type, outputs);
    for (const [name, output] of Object.entries({ ...type.predict?.(spec), ...live.outputs }))
      assert.ok(covers(outputs[name], output), `the write's output "${name}" is not what is predicted or read`);
  }

  return [
    ...declarationChecks(type, newFixture),

    check('reports a created object as it was declared', async (defer) => {
      await assertSettled((await created(defer)).subject);
    }),

    check('answers a batch in order, each object for itself', async (defer) => {
      const { link, subject, other } = await created(defer);
      const found = await type.read(link, [other.request, subject.request, other.request], subject.operation);
      const statuses = found.map(({ status }) => status);
      assert.deepEqual(statuses, ['absent', 'present', 'absent']);
    }),

    check('is not changed by a read', async (defer) => {
      const { subject } = await created(defer);
      const [first, second] = [await subject.present(), await subject.present()];
      assert.deepEqual([second.version, canonical(second.value)], [first.version, canonical(first.value)]);
    }),

    check('updates in place, keeping its id and its stable outputs', async (defer) => {
      const { subject, changedSpec, written } = await created(defer);
      const after = await subject.update(changedSpec);
      await assertSettled(subject);
      const stable = ({ id, outputs = {} }: Written): unknown => [
        id,
        canonical(Object.fromEntries(Object.entries(outputs).filter(([name]) => type.outputs[name]?.stable))),
      ];
      assert.deepEqual(stable(after), stable(written));
    }),

    check('shows a live edit, and can revert it', async (defer) => {
      const { fixture, subject } = await created(defer);
      await fixture.tamper(subject.handle);
      const edited = differences(type, subject.spec, (await subject.present()).value);
      assert.ok(edited.length > 0, 'a read does not show the edit');
      await subject.update(subject.spec);
      await assertSettled(subject);
    }),

    ...['update', 'delete'].map((action) =>
      check(`refuses to ${action} what was edited after it was read`, async (defer) => {
        const { fixture, subject, changedSpec } = await created(defer);
        const planned = await subject.present();
        await fixture.tamper(subject.handle);
        const edited = canonical((await subject.present()).value);
        await assert.rejects(
          action === 'update' ? subject.update(changedSpec, planned) : subject.delete(planned),
          Untouched,
        );
        assert.equal(canonical((await subject.present()).value), edited);
      }),
    ),

    check('refuses to create over what has appeared', async (defer) => {
      if (type.identity === undefined) return 'the target makes up its names';
      const { link, subject, changedSpec } = await created(defer);
      const late = { identity: subject.handle.identity, spec: changedSpec, token: randomUUID() };
      await assert.rejects(type.create(link, late, operationFor()), Untouched);
      return assertSettled(subject);
    }),

    check('finds an object whose create was never recorded', async (defer) => {
      const { subject, written } = await created(defer);
      subject.record = undefined;
      const pending = { token: subject.token, checkpoint: subject.operation.checkpoints.at(-1) };
      const live = await subject.read({ pending });
      assert.equal(live.status, 'present');
      assert.equal(live.id, written.id);
    }),

    check('is found and deleted through a new connection by its record alone, leaving its neighbour', async (defer) => {
      const { fixture, subject, other, written } = await created(defer);
      await other.create();
      const link = await linkOf(fixture, defer);
      const live = await subject.read({ spec: undefined }, link);
      assert.equal(live.status, 'present');
      assertAlike(written.value, live.value, 'the record and a read with no spec');
      await type.delete(link, { ...subject.handle, live, declaredAbsent: false }, operationFor());
      assert.equal((await subject.read()).status, 'absent');
      await assertSettled(other);
    }),

    check('takes deleting what is already gone as a success', async (defer) => {
      const { subject } = await created(defer);
      const planned = await subject.present();
      await subject.delete(planned);
      await assert.doesNotReject(subject.delete(planned));
    }),

    check('never takes a failed read for an absence', async (defer) => {
      const { fixture, link, subject } = await created(defer);
      if (fixture.blind === undefined) return 'the fixture cannot make a read fail';
      await fixture.blind(link);
      const live = await subject.read();
      assert.equal(live.status, 'not-observed');
      assert.match(live.detail, /\w/);
      return undefined;
    }),
  ];
}

/** Like `equal`, but a map may have further keys. */
function covers(whole: Value | undefined, part: Value | undefined): boolean {
  if (isMap(part)) return isMap(whole) && Object.entries(part).every(([key, inner]) => covers(whole[key], inner));
  if (!isList(part)) return equal(whole, part);
  return isList(whole) && whole.length === part.length && part.every((inner, index) => covers(whole[index], inner));
}
