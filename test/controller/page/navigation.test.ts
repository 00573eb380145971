import { afterAll, describe, expect, it } from 'vitest';
import { lacks } from '../../needs.ts';
import { scratchFolder } from '../../scratch.ts';
import { Bed, definitionOf, folderSource } from '../bed.ts';
import { closeBrowser, drift, expectText, note, visit } from './visit.ts';

const MOST_ELEMENTS = 1500;

function notes(amount: number, more = (_index: number) => ({})) {
  return Object.fromEntries(
    Array.from({ length: amount }, (_, index) => [`n${index}`, note(`n${index}`, 'one', more(index))]),
  );
}

afterAll(closeBrowser);

describe.skipIf(lacks('chromium'))('moving through the page', () => {
  it('needs only the keyboard', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b', 'one', { dependsOn: ['a'] }), c: note('c') });
    await drift(bed, { b: 'two' });
    const { page, main, details, dialog, focused, selected, reports, press } = await visit(bed);
    await expectText(selected, /^b/);
    await press('u');
    await expectText(main, '1 stack with 3 resources');
    await press('j', 'Enter');
    await expectText(selected, /^b/);

    const stops = [];
    for (let turn = 0; turn < 14; turn++) {
      await press('Tab');
      stops.push((await focused.getAttribute('aria-label')) ?? (await focused.innerText()).replace(/\s.*/s, ''));
    }
    expect(stops.join(', ')).toBe(
      'Suspend, Sync, Resources, Graph, History, Search resources, Drifted, Healthy, Resources, Details, Capture, Revert, Hold, b',
    );

    await press('Shift+Tab', 'Shift+Tab', 'Enter');
    await expectText(dialog, 'Revert 1 resource');
    await press('Enter', 'Escape');
    await expectText(focused, /^Revert$/);
    expect(bed.cloud.writes).toEqual([]);
    await press('r');
    await expectText(dialog, 'Revert 1 resource');
    await press('Control+Enter');
    await expectText(reports, 'Revert done');
    await expectText(details, 'Source and live agree');
    expect(await focused.getAttribute('aria-label')).toBe('Details');

    await press('/', 'c', 'Enter');
    expect(await dialog.count()).toBe(0);
    await press('2');
    await page.getByRole('radio', { name: 'Everything' }).focus();
    await press('Tab', 'ArrowRight');
    await expectText(focused, /^b/);
    await press('Enter');
    await expectText(details, /^b/);

    await press('?');
    await expectText(dialog, 'Keyboard shortcuts');
    await press('Tab', 'Space', 'Escape', 'd');
    expect([await dialog.count(), page.url()]).toEqual([0, expect.stringContaining('/graph/')]);
  });

  it('keeps the focus, the choice and the rows in sight while others move', async () => {
    const bed = await Bed.serving(notes(80));
    const { main, focused, selected, press } = await visit(bed);
    await expectText(selected, /^n0\b/);
    await press('j', 'PageDown', 'PageDown', 'ArrowUp', 'ArrowUp');
    const look = async () => [
      await selected.innerText(),
      (await selected.boundingBox())!.y - (await focused.boundingBox())!.y,
      await focused.getAttribute('role'),
    ];
    const before = await look();
    await drift(bed, { n78: 'two', n79: 'two' });
    await expectText(main, '2 resources were changed live');
    expect(await look()).toEqual(before);
    expect(before[2]).toBe('listbox');
  });

  it('draws only a part of 10,000 resources, in the list, the graph and the plan', async () => {
    const resources = notes(10_000, (index) => (index > 0 ? { dependsOn: [`n${Math.floor(index / 100)}`] } : {}));
    const bed = await Bed.serving(resources, { requireApproval: true });
    const { page, main, dialog, selected, press } = await visit(bed);
    const expectFew = async () => expect(await page.locator('*').count()).toBeLessThan(MOST_ELEMENTS);
    await expectText(selected, /^n0\b/);
    await press('j', 'End');
    await expect.poll(() => selected.getAttribute('aria-posinset')).toBe('10000');
    await expectFew();

    await page.getByRole('searchbox').fill('type:toy.not');
    await expectText(main, 'No resource matches');
    await page.getByRole('searchbox').fill('N4242 note');
    await press('Enter');
    await expectText(page.getByRole('listbox'), /^n4242 toy.note · cloud Out of sync$/);
    await press('2');
    await expectText(main, 'toy.note 10,000 resources');
    await page.getByLabel('Neighbourhood').check();
    await expectText(page.getByRole('group', { name: 'Dependencies' }), /^n4242 .* n42 .* n0 /);
    await page.getByLabel('By type').check();
    await page.getByRole('button', { name: 'toy.note' }).click();
    await expectText(main, 'Out of sync 10,000');

    await press('a');
    await expectText(dialog, /10,000 to create .* 25 of 10,000 shown/);
    await expectFew();
  });

  it('lists 1,000 stacks, the urgent ones first', async () => {
    const bed = await Bed.serving({ a: note('a') });
    await drift(bed, { a: 'two' });
    const source = folderSource(scratchFolder());
    for (let index = 1; index < 1000; index++) bed.controller.set(definitionOf(`s${index}`, source, { suspend: true }));
    const { page, main } = await visit(bed);
    await expectText(main, /1,000 stacks .* Drifted 1 Suspended 999 .* shop .* s1 /);
    expect(await page.locator('*').count()).toBeLessThan(MOST_ELEMENTS);
    await page.getByRole('button', { name: 'Drifted' }).click();
    await expect.poll(() => page.getByRole('option').count()).toBe(1);
    await page.getByRole('option').click();
    await expectText(main, 'Changed live');
    await bed.controller.drop('shop');
    await expectText(main, 'There is no stack shop');
  });
});
