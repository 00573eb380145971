import { describe, expect, it } from 'vitest';
import { driftText } from '../../src/report/drift-text.ts';
import { planText } from '../../src/report/plan-text.ts';
import { plain } from '../../src/report/text.ts';
import { Fleet } from './fleet.ts';

const file = (id: string, content: string, more = '') =>
  `  ${id}: { type: host.file, target: { labels: { group: all } }, spec: { path: ${id}, content: "${content}" }${more} }\n`;

describe('the text for a fleet', () => {
  it('gives a shared change once, and a host that differs apart', async () => {
    const stack = `inventory: hosts\nresources:\n${file('a', 'one', ', overrides: { web07: { content: two } }')}`;
    const fleet = new Fleet(stack, { hosts: 'web[01:50]' });
    expect((await fleet.must('plan')).stdout).toMatchInlineSnapshot(`
      "+ create  a@web[01:06],web[08:50]  host.file ./a  on 49 targets
          it does not exist
          content: "one"

      + create  a@web07  host.file ./a
          it does not exist
          content: "two"

      Plan: 50 to create.
      "
    `);
    expect((await fleet.json('plan')).changes).toHaveLength(50);
  });

  it('does not tell which hosts share a secret', async () => {
    const secrets = 'secrets: { x: { env: X }, y: { env: Y } }';
    const resource = file('a', '${{ secrets.x }}', ', overrides: { web2: { content: "${{ secrets.y }}" } }');
    const fleet = new Fleet(`inventory: hosts\n${secrets}\nresources:\n${resource}`, { hosts: 'web[1:3]' });
    const texts = [];
    for (const Y of ['the same secret', 'another secret']) {
      Object.assign(fleet.env, { X: 'the same secret', Y });
      texts.push((await fleet.must('plan')).stdout);
    }
    expect(texts[0]).toContain('a@web[1:3]');
    expect(texts[1]).toBe(texts[0]);
  });

  it('gives what one cause blocks once, and drift once whenever it happened', async () => {
    const fleet = new Fleet(`inventory: hosts\nresources:\n${file('a', 'one')}${file('b', 'one')}`, {
      hosts: 'web[1:5]\n[old]\nold[1:3]',
    });
    await fleet.apply();
    for (const number of [1, 2, 3, 4]) fleet.write(`web${number}/a`, number === 4 ? 'three' : 'two');
    fleet.down.add('web5');
    fleet.write('group_vars/old', 'ansible_connection: winrm');
    const drift = await fleet.json('drift');
    const changes = drift.changes.map((each) => ({ ...each, changedAt: `2020-01-0${each.target.at(-1)}T00:00:00Z` }));
    const text = driftText({ ...drift, changes }, plain).join('\n');
    expect(text.replace(/2020-01-0(\d) 00:00:00 UTC/g, 'day $1')).toMatchInlineSnapshot(`
      "~ edited   a@web[1:3]  host.file ./a  on 3 targets
          last changed between day 1 and day 3
          content: source "one", live "two"  (changed live)

      ~ edited   a@web4  host.file ./a
          last changed at day 4
          content: source "one", live "three"  (changed live)

      ! not observed a@web5  host.file ./a
          read-failed: web5 does not answer
          likewise b@web5

      ! not observed a@old[1:3]  host.file ./a  on 3 targets
          no-binding: ansible_connection is neither ssh nor local (group_vars/old:1)
          likewise b

      4 resources drifted, 8 resources not observed.
      \`trueup capture\` writes the edits into the source; \`trueup plan\` shows what an apply would do."
    `);
    expect((await fleet.run('plan')).stdout).toContain('This overwrites live changes to a@web[1:4].');
  });

  it('names hooks', async () => {
    const fleet = new Fleet(`inventory: hosts\nresources:\n${file('a', 'one')}`, { hosts: 'web1' });
    const plan = await fleet.json('plan');
    const changes = plan.changes.map((change) => ({ ...change, hooks: ['before', 'after'] }));
    const lines = planText({ ...plan, changes, hooks: ['notify'] }, plain, fleet.folder);
    expect(lines).toEqual(
      expect.arrayContaining(['    runs the hooks before and after', 'An apply also runs the hook notify.']),
    );
  });
});
