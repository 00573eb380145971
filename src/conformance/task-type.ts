import assert from 'node:assert/strict';
import type { Connection } from '../model/platform.ts';
import type { NotObserved, Probe, TaskType } from '../model/resource-type.ts';
import type { PlainMap } from '../model/value.ts';
import { type Check, check, type Defer, type Later } from './check.ts';
import { assertDescribed, declarationChecks, type Fixture, linkOf, setUp } from './declaration.ts';
import { operationFor, prepared } from './type-driver.ts';

export interface TaskFixture<Link extends Connection> extends Fixture<Link> {
  readonly failingSpec: PlainMap;
  /** How often `spec` has been carried out. */
  runs(): Later<number>;
  changeInput?(): Later<unknown>;
  changeOutput?(): Later<unknown>;
}

const CHANGES = [
  ['inputs', 'changeInput'],
  ['outputs', 'changeOutput'],
] as const;

/** What every type of task must do. Each check calls `newFixture` for a target of its own. */
export function taskTypeChecks<Link extends Connection>(
  type: TaskType<Link>,
  newFixture: () => Later<TaskFixture<Link>>,
): Check[] {
  async function declared(defer: Defer) {
    const fixture = await setUp(newFixture, defer);
    const link = await linkOf(fixture, defer);
    const spec = prepared(type, fixture.spec, fixture.setting);
    const failing = prepared(type, fixture.failingSpec, fixture.setting);
    const probe = async () => (await type.probe(link, [spec]))[0];
    return { fixture, link, spec, failing, probe, run: () => type.run(link, spec, operationFor()) };
  }

  return [
    ...declarationChecks(type, newFixture),

    check('answers a batch of probes in order, and runs nothing', async (defer) => {
      const { fixture, link, spec, failing, probe } = await declared(defer);
      const found = (await type.probe(link, [failing, spec])).map(probed);
      assert.deepEqual(found.slice(1), [probed(await probe())]);
      assert.equal(await fixture.runs(), 0);
    }),

    check('runs once, and reports what the next probe finds', async (defer) => {
      const { fixture, probe, run } = await declared(defer);
      const ran = await run();
      assert.equal(await fixture.runs(), 1);
      assert.deepEqual(probed(await probe()), probed(ran.probe));
      assert.notEqual(ran.probe.checkPassed, false);
      assert.ok(!Object.values(ran.probe.outputs).includes(null), 'an output is missing after the run');
      assertDescribed(type, ran.outputs);
    }),

    check('throws when the work fails', async (defer) => {
      const { link, failing } = await declared(defer);
      await assert.rejects(type.run(link, failing, operationFor()), { message: /\w/ });
    }),

    ...CHANGES.map(([side, change]) =>
      check(`sees a change in its ${side}`, async (defer) => {
        const { fixture, probe, run } = await declared(defer);
        if (fixture[change] === undefined) return `the fixture has no ${side}`;
        const ran = await run();
        await fixture[change]();
        assert.notDeepEqual(probed(await probe())[side], probed(ran.probe)[side]);
        return undefined;
      }),
    ),

    check('never takes a failed probe for a missing file', async (defer) => {
      const { fixture, link, probe } = await declared(defer);
      if (fixture.blind === undefined) return 'the fixture cannot make a probe fail';
      await fixture.blind(link);
      assert.equal((await probe())?.status, 'not-observed');
      return undefined;
    }),
  ];
}

/** In one form, to be compared. */
function probed(found: Probe | NotObserved | undefined): Probe {
  assert.ok(found?.status === 'probed', `expected a probe: ${JSON.stringify(found)}`);
  const { status, inputs, outputs, checkPassed } = found;
  return { status, inputs: { ...inputs }, outputs: { ...outputs }, checkPassed };
}
