import assert from 'node:assert/strict';
import { load } from 'js-yaml';
import type { Connection } from '../model/platform.ts';
import { InvalidSpec, type ResourceType, type Setting } from '../model/resource-type.ts';
import { canonical, equal, hasUnknown, type PlainMap, UNKNOWN } from '../model/value.ts';
import { type Check, check, type Defer, type Later } from './check.ts';
import { prepared, settingWith } from './type-driver.ts';

export interface Fixture<Link extends Connection> {
  /** Each call makes a new connection to the same target. The check closes it. */
  connect(): Later<Link>;
  readonly setting?: Partial<Setting>;
  /** As a user would write it. What it declares does not exist yet. */
  readonly spec: PlainMap;
  /** Top-level fields for which `prepare` refuses a value that is not known yet. */
  readonly mustBeKnown?: readonly string[];
  /** Makes reads through `link` fail, as a lost connection or a withdrawn right would. */
  blind?(link: Link): Later<unknown>;
  /** Called when the check ends, after its connections are closed. */
  tearDown?(): Later<unknown>;
}

export async function setUp<Own extends Fixture<Connection>>(newFixture: () => Later<Own>, defer: Defer): Promise<Own> {
  const fixture = await newFixture();
  defer(() => fixture.tearDown?.());
  return fixture;
}

export async function linkOf<Link extends Connection>(fixture: Fixture<Link>, defer: Defer): Promise<Link> {
  const link = await fixture.connect();
  defer(() => link.close());
  return link;
}

export function assertDescribed(type: Pick<ResourceType, 'outputs'>, outputs: PlainMap): void {
  const strays = Object.keys(outputs).filter((name) => !Object.hasOwn(type.outputs, name));
  assert.deepEqual(strays, [], `the type does not describe these outputs: ${strays.join(', ')}`);
}

/** What objects and tasks have in common. */
export function declarationChecks<Link extends Connection>(
  type: ResourceType<Link>,
  newFixture: () => Later<Fixture<Link>>,
): Check[] {
  return [
    check('describes itself and its outputs', () => {
      for (const { description } of [type, ...Object.values(type.outputs)]) assert.match(description, /\S/);
    }),

    check('has an example that its schema accepts', () => {
      if (!type.example) return 'it has no example';
      assert.ifError(type.schema.safeParse(load(type.example)).error);
      return undefined;
    }),

    check('prepares a spec the same way each time, and leaves it as it was', async (defer) => {
      const { spec, setting } = await setUp(newFixture, defer);
      const before = canonical(spec);
      assert.equal(canonical(prepared(type, spec, setting)), canonical(prepared(type, spec, setting)));
      assert.equal(canonical(spec), before);
    }),

    check('keeps any field that is unknown unknown, and predicts nothing false from it', async (defer) => {
      const { spec, setting, mustBeKnown = [] } = await setUp(newFixture, defer);
      const predicted = type.predict?.(prepared(type, spec, setting)) ?? {};
      for (const field of mustBeKnown) {
        const prepare = (): unknown => type.prepare?.({ ...spec, [field]: UNKNOWN }, settingWith(setting));
        assert.throws(prepare, InvalidSpec, `an unknown "${field}" is not refused with InvalidSpec`);
      }
      for (const field of Object.keys(spec).filter((name) => !mustBeKnown.includes(name))) {
        const partial = { ...spec, [field]: UNKNOWN };
        const result = type.prepare?.(partial, settingWith(setting)) ?? partial;
        assert.ok(hasUnknown(result), `prepare makes up a value for an unknown "${field}"`);
        for (const [name, value] of Object.entries(type.predict?.(result) ?? {}))
          assert.ok(hasUnknown(value) || equal(value, predicted[name]), `"${name}" is mispredicted without "${field}"`);
      }
    }),
  ];
}
