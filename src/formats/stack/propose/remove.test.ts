import { describe, expect, it } from 'vitest';
import { loadStack, yaml } from '../../../../test/formats/stack-harness.ts';

const body = yaml`
  params:
    names: [ann, bob]
  targets: { a: { type: demo }, b: { type: demo } }
  include:
    site: { path: site.yaml, target: [a, b] }
  resources:
    old: { type: demo.thing }
    user: { type: demo.thing, forEach: "#{{ params.names }}" }
    only: { type: demo.thing, forEach: [one] }
    worker: { type: demo.thing, forEach: 3 }
    conf:
      type: demo.thing
      target: [a, b]
      overrides: { b: { x: 1 } }
    app:
      type: demo.thing
      dependsOn: [old, "user[bob]", conf, site/page]
      triggers: old
  moved:
    - { from: oldest, to: older }
    - { from: older, to: old }
`;
const files = { 'site.yaml': 'version: 1\nresources:\n  page: { type: demo.thing }\n' };

describe('a removal', () => {
  it.each([
    ['old', false, ['old']],
    ['user[bob]', false, ['user[bob]']],
    ['only[one]', false, ['only[one]']],
    ['worker[2]', false, ['worker[2]']],
    ['conf@b', true, ['conf@b']],
    ['conf@b', false, ['conf@a', 'conf@b']],
    ['site/page@a', false, ['site/page@a', 'site/page@b']],
  ])('of %s, per target: %s, leaves a sound stack with all the rest', async (address, perTarget, gone) => {
    const { remove, addresses } = await loadStack(body, { files });
    const [source] = (await remove(address, { perTarget })).sources;
    expect(source?.diagnostics).toEqual([]);
    expect(source?.declarations.map((each) => each.address.text)).toEqual(addresses.filter((a) => !gone.includes(a)));
  });

  it('takes its mentions along, or else leaves them', async () => {
    const { diffs, sources } = await (await loadStack(body, { files })).remove('old');
    expect(sources[0]?.moves).toEqual([]);
    expect(diffs[0]).toContain('+ dependsOn: ["user[bob]", conf, site/page]');
    expect(diffs[0]).toContain('- triggers: old');
    expect(diffs.at(-1)).toBe('- old: { type: demo.thing }');
  });

  it.each([
    ['worker[0]', 'trueup.yaml:11: only the last item of a count'],
    ['site/page@a', 'site.yaml:3: resource "page" gets its targets from the include entry'],
  ])('of %s alone is refused', async (address, reason) => {
    const { remove } = await loadStack(body, { files });
    expect((await remove(address, { perTarget: true })).refusal).toContain(reason);
  });
});
