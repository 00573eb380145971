import { afterAll, describe, expect, it } from 'vitest';
import { lacks } from '../../needs.ts';
import { Bed } from '../bed.ts';
import { MINUTE } from '../clock.ts';
import { closeBrowser, drift, expectText, note, READ_TOKEN, visit } from './visit.ts';

afterAll(closeBrowser);

describe.skipIf(lacks('chromium'))('the buttons of the page', () => {
  it('shows drift on all three sides with its author, and its diff before a capture', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b') });
    const { page, details, dialog, button, confirm, reports, main } = await visit(bed);
    await expectText(details, 'Source and live agree');
    bed.edit('a', { text: 'two' });
    bed.cloud.main.named('a')!.author = 'console';
    await button('Sync now').click();
    await expectText(
      details.getByRole('table'),
      /Source .* Record .* Live .* text changed live by console "one" "one" "two"/,
    );

    await button('Capture').click();
    await expectText(dialog, /trueup\.yaml .* - text: one .* \+ text: two/);
    expect(bed.remote.read('trueup.yaml')).not.toContain('two');
    await confirm('Capture');
    await expectText(reports, /Capture done shop 1 edit captured/);
    expect(bed.remote.read('trueup.yaml')).toContain('text: two');
    await expectText(main.getByRole('status').first(), 'Healthy');
    expect(page.url()).not.toContain('token');
  });

  it('reverts only what its dialog showed, and keeps the overwritten value in the history', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b'), c: note('c') });
    await drift(bed, { a: 'two', b: 'two' });
    const { page, details, dialog, button, confirm, reports } = await visit(bed);
    await button('Revert all').click();
    await drift(bed, { a: 'three' });
    await expectText(dialog, 'This has changed since you opened it');
    expect(await dialog.innerText()).not.toContain('three');
    await confirm('Revert');
    await expectText(reports, 'Revert refused');
    expect(bed.cloud.writes).toEqual([]);

    await button('Revert all').click();
    await expectText(dialog, /Revert 2 resources .*"three"/);
    await drift(bed, { c: 'two' });
    await expectText(page.getByRole('main'), '3 resources were changed live');
    await confirm('Revert');
    await expectText(reports, 'Revert done');
    expect(['a', 'b', 'c'].map((name) => bed.value(name)?.text)).toEqual(['one', 'one', 'two']);

    await page.getByRole('link', { name: 'History' }).click();
    await expectText(details, /Revert by admin .* update done .* Live values that it overwrote .* text "three"/);
  });

  it('lets no capture be confirmed from a diff that is out of date', async () => {
    const bed = await Bed.serving({ a: note('a') });
    await drift(bed, { a: 'two' });
    const { dialog, button, press, reports } = await visit(bed);
    await button('Capture').click();
    await expectText(dialog, '+ text: two');
    await drift(bed, { a: 'three' });
    await expectText(dialog, 'Open it again to see the new diff');
    await press('Control+Enter');
    expect([await dialog.isVisible(), await reports.innerText()]).toEqual([true, '']);
  });

  it('approves the plan that it showed, and no later one', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b'), c: note('c') }, { maxDeletes: 0 });
    await bed.push({ a: note('a'), b: note('b') });
    const { dialog, button, confirm, reports } = await visit(bed);
    await button('Review the plan').click();
    await expectText(dialog, new RegExp(`1 to delete plan ${bed.status().approval?.id.slice(0, 12)} delete c`));
    await bed.push({ a: note('a') });
    await expectText(dialog, /1 to delete .* This plan no longer waits/);
    await confirm('Approve and apply');
    await expectText(reports, /Approval (refused|failed|waits)/);
    expect(bed.cloud.writes).toEqual([]);

    await button('Review the plan').click();
    await expectText(dialog, '2 to delete');
    await confirm('Approve and apply');
    await expectText(reports, 'Approval done shop 2 deleted');
    expect(bed.cloud.writes.toSorted()).toEqual(['delete note b', 'delete note c']);
  });

  it('holds, releases, suspends and resumes', async () => {
    const bed = await Bed.serving({ a: note('a') });
    const { details, dialog, button, confirm, main } = await visit(bed);
    await button('Hold').click();
    await dialog.getByLabel('1 day').check();
    await dialog.getByLabel('Reason').fill('an incident');
    await confirm('Hold');
    await expectText(details, /Held by admin\. .* an incident/);
    expect(Date.parse(bed.resource('a').hold!.until) - bed.clock.now()).toBe(24 * 60 * MINUTE);
    await button('Release').click();
    await confirm('Release');
    await expectText(details, 'Source and live agree');
    expect(bed.resource('a').hold).toBeUndefined();

    await button('Suspend').click();
    await confirm('Suspend');
    await expectText(main, 'Nothing is checked or changed until it is resumed');
    expect([bed.status().health, await button('Sync now').isDisabled()]).toEqual(['suspended', true]);
    await button('Resume').click();
    await confirm('Resume');
    await expect.poll(() => bed.status().health).toBe('healthy');
  });

  it('warns that a release lets a sync overwrite a hotfix', async () => {
    const bed = await Bed.serving({ a: note('a', 'one', { onDrift: 'revert' }) });
    await bed.request({ kind: 'hold', addresses: ['a@cloud'], forMs: MINUTE });
    await drift(bed, { a: 'hotfix' });
    const { details, dialog, press } = await visit(bed);
    await expectText(details, 'Held by test');
    await press('c', 'r', 'h');
    await expectText(dialog, /Release a@cloud The next sync may overwrite .*"hotfix"/);
    expect(bed.resource('a').health).toBe('held');
  });

  it('shows a read-only token all, and offers it nothing to change', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b'), c: note('c') }, { maxDeletes: 0 });
    await drift(bed, { a: 'two', b: 'two' });
    await bed.push({ a: note('a'), b: note('b') });
    const { page, main, dialog, button, press } = await visit(bed, READ_TOKEN);
    const posted: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && posted.push(request.url().replace(/.*\//, '')));
    await button('Preview a capture').waitFor();
    expect(await main.locator('.button').allInnerTexts()).toEqual([
      'Review the plan',
      'Preview a capture of all',
      'Preview a capture',
    ]);
    await press('r', 'h', 'Shift+S', 'Shift+P', 'Shift+R', 'a');
    await expectText(dialog, /1 to delete .* Close$/);
    await press('Control+Enter', 'Escape', 'c');
    await expectText(dialog, /\+ text: two.* Close$/);
    expect(posted).toEqual(['capture-preview']);
  });

  it('shows progress, a failure with its retry, the queue, and the place of a bad commit', async () => {
    const bed = await Bed.serving({ a: note('a') });
    const { page, main, details, press } = await visit(bed);
    await expectText(details, 'Source and live agree');
    let fail = (_error: Error) => {};
    const stuck = new Promise((_resolve, reject) => (fail = reject));
    bed.cloud.intercept = (call) => call === 'create note c' && stuck;
    const pushed = bed.push({ a: note('a'), b: note('b'), c: note('c') });
    await expectText(main, /Source change: create c\S* 1 of 2/);
    await press('d');
    await expectText(main, /Slots in use 1 of 2 .* Running Stack Work Since shop Source change/);

    fail(new Error('the quota is used up'));
    await pushed;
    await expectText(page.getByRole('region', { name: 'Retries' }), /shop c\S* Retry 1 of 5/);
    await page.getByRole('region', { name: 'Retries' }).getByRole('link').click();
    await expectText(details, /Failing .* Retry 1 of 5 .*the quota is used up/);

    const commit = await bed.push('version: 1\nresources:\n  a: { type: toy.nope }\n');
    await expectText(
      main,
      new RegExp(`The last run failed, at commit ${commit.slice(0, 7)}.*trueup\\.yaml:3.*toy\\.nope`),
    );
    expect(await page.getByRole('option').count()).toBe(3);
  });
});
