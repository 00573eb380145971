import { randomUUID } from 'node:crypto';
import { load } from 'js-yaml';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Connection } from '../../src/model/platform.ts';
import {
  type Handle,
  InvalidSpec,
  type ObjectType,
  type Present,
  type Probe,
  type ResourceType,
  type Setting,
  type TaskType,
  Untouched,
  type Written,
} from '../../src/model/resource-type.ts';
import { canonical, equal, hasUnknown, type Plain, type PlainMap, UNKNOWN } from '../../src/model/value.ts';
import { differences, operationFor, prepared, Subject, settingWith } from './type-driver.ts';

type Later<T> = T | Promise<T>;

interface Fixture<Link extends Connection> {
  /** Each call makes a new connection to the same target. The suite closes it. */
  connect(): Later<Link>;
  readonly setting?: Partial<Setting>;
  /** As a user would write it. What it declares does not exist yet. */
  readonly spec: PlainMap;
  /** Top-level fields for which `prepare` refuses a value that is not known yet. */
  readonly mustBeKnown?: readonly string[];
  /** Makes reads through `link` fail, as a lost connection or a withdrawn right would. */
  blind?(link: Link): Later<unknown>;
}

export interface ObjectFixture<Link extends Connection> extends Fixture<Link> {
  /** `spec` with a change that can be made in place. */
  readonly changedSpec: PlainMap;
  /** Declares a second object. */
  readonly otherSpec: PlainMap;
  /** Behind trueup's back, gives a declared field a value that neither spec has. */
  tamper(object: Handle): Later<unknown>;
}

export interface TaskFixture<Link extends Connection> extends Fixture<Link> {
  readonly failingSpec: PlainMap;
  /** How often `spec` has been carried out. */
  runs(): Later<number>;
  changeInput?(): Later<unknown>;
  changeOutput?(): Later<unknown>;
}

async function linkOf<Link extends Connection>(fixture: Fixture<Link>) {
  const link = await fixture.connect();
  onTestFinished(() => link.close());
  return link;
}

function describeDeclaration<Link extends Connection>(
  type: ResourceType<Link>,
  newFixture: () => Later<Fixture<Link>>,
) {
  it('describes itself and its outputs', () => {
    const descriptions = [type, ...Object.values(type.outputs)].map(({ description }) => description.trim());
    expect(descriptions).not.toContain('');
  });

  it.runIf(type.example)('has an example that its schema accepts', () => {
    expect(type.schema.safeParse(load(type.example ?? '')).error).toBeUndefined();
  });

  it('prepares a spec the same way each time, and leaves it as it was', async () => {
    const { spec, setting } = await newFixture();
    const before = canonical(spec);
    expect(canonical(prepared(type, spec, setting))).toBe(canonical(prepared(type, spec, setting)));
    expect(canonical(spec)).toBe(before);
  });

  it('keeps any field that is unknown unknown, and predicts nothing false from it', async () => {
    const { spec, setting, mustBeKnown = [] } = await newFixture();
    const predicted = type.predict?.(prepared(type, spec, setting)) ?? {};
    for (const field of mustBeKnown)
      expect(() => type.prepare?.({ ...spec, [field]: UNKNOWN }, settingWith(setting)), field).toThrow(InvalidSpec);
    for (const field of Object.keys(spec).filter((name) => !mustBeKnown.includes(name))) {
      const partial = { ...spec, [field]: UNKNOWN };
      const result = type.prepare?.(partial, settingWith(setting)) ?? partial;
      expect(hasUnknown(result), field).toBe(true);
      for (const [name, value] of Object.entries(type.predict?.(result) ?? {}))
        expect(hasUnknown(value) || equal(value, predicted[name]), `${name} without ${field}`).toBe(true);
    }
  });
}

/** What every type of object must do. `newFixture` is called once for each test, inside it. */
export function describeObjectType<Link extends Connection>(
  name: string,
  type: ObjectType<Link>,
  newFixture: () => Later<ObjectFixture<Link>>,
) {
  async function declared() {
    const fixture = await newFixture();
    const link = await linkOf(fixture);
    const prepare = (spec: PlainMap) => prepared(type, spec, fixture.setting);
    const [subject, other] = [fixture.spec, fixture.otherSpec].map((spec) => new Subject(type, link, prepare(spec)));
    return { fixture, link, subject: subject!, other: other!, changedSpec: prepare(fixture.changedSpec) };
  }

  async function created() {
    const parts = await declared();
    await parts.subject.create();
    return parts;
  }

  /** The write's own report, a fresh read and the spec all agree, so the next plan is empty. */
  async function expectSettled(subject: Subject<Link>) {
    const { spec, record } = subject;
    const live = await subject.present();
    expect(differences(type, spec, live.value)).toEqual([]);
    expect(differences(type, spec, record!.value)).toEqual([]);
    expect(differences(type, record!.value, live.value)).toEqual([]);
    expect(live.id).toBe(record!.id);
    expect(Object.keys(type.outputs)).toEqual(expect.arrayContaining(Object.keys(record!.outputs ?? {})));
    expect(record!.outputs ?? {}).toMatchObject({ ...type.predict?.(spec), ...live.outputs });
  }

  describe(`${name} keeps the contract`, () => {
    describeDeclaration(type, newFixture);

    it('reports a created object as it was declared', async () => {
      await expectSettled((await created()).subject);
    });

    it('answers a batch in order, each object for itself', async () => {
      const { link, subject, other } = await created();
      const found = await type.read(link, [other.request, subject.request, other.request], subject.operation);
      expect(found.map(({ status }) => status)).toEqual(['absent', 'present', 'absent']);
    });

    it('is not changed by a read', async () => {
      const { subject } = await created();
      const [first, second] = [await subject.present(), await subject.present()];
      expect([second.version, canonical(second.value)]).toEqual([first.version, canonical(first.value)]);
    });

    it('updates in place, keeping its id and its stable outputs', async () => {
      const { subject, changedSpec } = await created();
      const before = subject.record!;
      const after = await subject.update(changedSpec);
      await expectSettled(subject);
      const stable = ({ id, outputs }: Written) => [id, Object.entries(outputs ?? {}).filter(isStable)];
      const isStable = ([output]: [string, Plain]) => type.outputs[output]?.stable;
      expect(stable(after)).toEqual(stable(before));
    });

    it('shows a live edit, and can revert it', async () => {
      const { fixture, subject } = await created();
      await fixture.tamper(subject.handle);
      expect(differences(type, subject.spec, (await subject.present()).value)).not.toEqual([]);
      await subject.update(subject.spec);
      await expectSettled(subject);
    });

    it.each(['update', 'delete'])('refuses to %s what was edited after it was read', async (action) => {
      const { fixture, subject, changedSpec } = await created();
      const planned = await subject.present();
      await fixture.tamper(subject.handle);
      const edited = canonical((await subject.present()).value);
      const write = action === 'update' ? subject.update(changedSpec, planned) : subject.delete(planned);
      await expect(write).rejects.toBeInstanceOf(Untouched);
      expect(canonical((await subject.present()).value)).toBe(edited);
    });

    it.runIf(type.identity)('refuses to create over what has appeared', async () => {
      const { link, subject, changedSpec } = await created();
      const late = { identity: subject.handle.identity, spec: changedSpec, token: randomUUID() };
      await expect(type.create(link, late, operationFor())).rejects.toBeInstanceOf(Untouched);
      await expectSettled(subject);
    });

    it('finds an object whose create was never recorded', async () => {
      const { subject } = await created();
      const { id } = subject.record!;
      subject.record = undefined;
      const pending = { token: subject.token, checkpoint: subject.operation.checkpoints.at(-1) };
      const live = await subject.read({ pending });
      expect(live.status).toBe('present');
      expect((live as Present).id).toBe(id);
    });

    it('is found and deleted through a new connection by its record alone, leaving its neighbour', async () => {
      const { fixture, subject, other } = await created();
      await other.create();
      const link = await linkOf(fixture);
      const live = (await subject.read({ spec: undefined }, link)) as Present;
      expect(differences(type, subject.record!.value, live.value)).toEqual([]);
      await type.delete(link, { ...subject.handle, live, declaredAbsent: false }, operationFor());
      expect(await subject.read()).toMatchObject({ status: 'absent' });
      await expectSettled(other);
    });

    it('takes deleting what is already gone as a success', async () => {
      const { subject } = await created();
      const planned = await subject.present();
      await subject.delete(planned);
      await expect(subject.delete(planned)).resolves.toBeUndefined();
    });

    it('never takes a failed read for an absence', async ({ skip }) => {
      const { fixture, link, subject } = await created();
      if (fixture.blind === undefined) return skip('the fixture cannot make a read fail');
      await fixture.blind(link);
      expect(await subject.read()).toMatchObject({ status: 'not-observed', detail: expect.stringMatching(/\w/) });
    });
  });
}

/** What every type of task must do. `newFixture` is called once for each test, inside it. */
export function describeTaskType<Link extends Connection>(
  name: string,
  type: TaskType<Link>,
  newFixture: () => Later<TaskFixture<Link>>,
) {
  async function declared() {
    const fixture = await newFixture();
    const link = await linkOf(fixture);
    const spec = prepared(type, fixture.spec, fixture.setting);
    const probe = async () => (await type.probe(link, [spec]))[0] as Probe;
    return { fixture, link, spec, probe, run: () => type.run(link, spec, operationFor()) };
  }

  describe(`${name} keeps the contract`, () => {
    describeDeclaration(type, newFixture);

    it('answers a batch of probes in order, and runs nothing', async () => {
      const { fixture, link, spec, probe } = await declared();
      const found = await type.probe(link, [prepared(type, fixture.failingSpec, fixture.setting), spec]);
      expect(found).toMatchObject([{ status: 'probed' }, await probe()]);
      expect(await fixture.runs()).toBe(0);
    });

    it('runs once, and reports what the next probe finds', async () => {
      const { fixture, probe, run } = await declared();
      const ran = await run();
      expect(await fixture.runs()).toBe(1);
      expect(await probe()).toEqual(ran.probe);
      expect(ran.probe.checkPassed).not.toBe(false);
      expect(Object.values(ran.probe.outputs)).not.toContain(null);
      expect(Object.keys(type.outputs)).toEqual(expect.arrayContaining(Object.keys(ran.outputs)));
    });

    it('throws when the work fails', async () => {
      const { fixture, link } = await declared();
      const failing = prepared(type, fixture.failingSpec, fixture.setting);
      await expect(type.run(link, failing, operationFor())).rejects.toThrow(/\w/);
    });

    it.for([
      ['inputs', 'changeInput'],
      ['outputs', 'changeOutput'],
    ] as const)('sees a change in its %s', async ([side, change], { skip }) => {
      const { fixture, probe, run } = await declared();
      if (fixture[change] === undefined) return skip(`the fixture has no ${side}`);
      const ran = await run();
      await fixture[change]();
      expect((await probe())[side]).not.toEqual(ran.probe[side]);
    });

    it('never takes a failed probe for a missing file', async ({ skip }) => {
      const { fixture, link, probe } = await declared();
      if (fixture.blind === undefined) return skip('the fixture cannot make a probe fail');
      await fixture.blind(link);
      expect(await probe()).toMatchObject({ status: 'not-observed' });
    });
  });
}
