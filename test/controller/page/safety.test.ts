import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { lacks } from '../../needs.ts';
import { Bed, definitionOf, ENV, gitSource, stackFile } from '../bed.ts';
import { ACT_TOKEN, closeBrowser, drift, expectText, note, open, serverOf, visit } from './visit.ts';

/** Serves the page under `/tools/trueup`, and nothing outside it. */
async function proxyTo(upstream: string) {
  const proxy = {
    isDown: false,
    server: createServer((asked, answer) => {
      const [, path] = /^\/tools\/trueup\/?(.*)/.exec(asked.url ?? '') ?? [];
      if (path === undefined || proxy.isDown) return answer.writeHead(502).end('<h1>Bad gateway</h1>');
      const { method, headers } = asked;
      const passed = request(upstream + path, { method, headers }, (reply) =>
        reply.pipe(answer.writeHead(reply.statusCode!, reply.headers)),
      );
      answer.on('close', () => passed.destroy());
      return asked.pipe(passed.on('error', () => answer.destroy()));
    }),
  };
  await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.server.close().closeAllConnections());
  return Object.assign(proxy, { url: `http://127.0.0.1:${(proxy.server.address() as AddressInfo).port}/tools/trueup` });
}

afterAll(closeBrowser);

describe.skipIf(lacks('chromium'))('the page', () => {
  it('asks for a token, keeps it for the tab alone, and forgets it', async () => {
    const bed = await Bed.serving({ a: note('a') });
    const { page, main, button, press } = await open(await serverOf(bed));
    await page.getByLabel('Token').fill('not-a-token-of-this-server');
    await press('Enter');
    await expectText(page.getByRole('alert'), 'does not accept that token');
    await page.getByLabel('Token').fill(` ${ACT_TOKEN} `);
    await press('Enter');
    await expectText(main, 'shop Healthy');
    await page.reload();
    await expectText(main, 'shop Healthy');
    expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });
    expect(await page.content()).not.toContain(ACT_TOKEN);

    await button('Sign out').click();
    await expectText(main, 'Sign in');
    expect(await page.evaluate('sessionStorage.length')).toBe(0);
  });

  it('shows markup as text, unseen characters as escapes, long numbers whole, and secrets never', async () => {
    const [markup, secret] = ['<img src=x><b>bold</b></script>', 'correct-horse-battery'];
    const bed = new Bed();
    const resources = { a: note('a'), b: note('b', '${{ secrets.key }}') };
    bed.remote.push({ 'trueup.yaml': stackFile(resources, { secrets: { key: { env: 'KEY' } } }) });
    const name = 'team/<i>shop</i> #1%';
    bed.controller.set(definitionOf(name, gitSource(bed.remote.url), { variables: () => ({ ...ENV, KEY: secret }) }));
    await bed.settle();
    bed.edit('a', {
      text: `${markup}\u202e`,
      quoted: `it is ${secret}`,
      lines: `${markup}\nmore`,
      big: 2n ** 60n + 1n,
    });
    bed.edit('b', { text: 'another-password' });
    await bed.request({ kind: 'sync' }, name);

    const { page, main, details, dialog, reports, press } = await visit(bed);
    async function expectOnlyText(where: typeof main, text: string) {
      await expectText(where, text);
      expect(await page.locator('#app :is(img, i, script), #app b:text("bold")').count()).toBe(0);
      expect(await page.content()).not.toMatch(/correct-horse|another-password/);
    }
    await expectOnlyText(details, `"${markup}\\u202e"`);
    await expectText(details, '1152921504606846977');
    await expectText(main.getByRole('heading', { level: 1 }), name);
    await press('j');
    await expectOnlyText(details, '(secret)');
    await press('Shift+C');
    await expectOnlyText(dialog, 'cannot be captured');
    await press('Escape', 'Shift+R');
    await expectOnlyText(dialog, markup);
    await press('Control+Enter');
    await expectText(reports, 'Revert done');
    await press('3');
    await expectOnlyText(details, markup);
  });

  it('works under the path of a proxy, and catches up after an outage', async () => {
    const bed = await Bed.serving({ a: note('a') });
    const proxy = await proxyTo(await serverOf(bed));
    const { page, main, details } = await open(`${proxy.url}#token=${ACT_TOKEN}`);
    await expectText(details, 'Source and live agree');
    proxy.isDown = true;
    proxy.server.closeAllConnections();
    await expectText(main, /Not connected.* status 502/);
    await drift(bed, { a: 'two' });
    proxy.isDown = false;
    await expectText(details, '"two"');
    expect(await page.getByRole('alert').count()).toBe(0);
  });

  it('fits a narrow screen', async () => {
    const bed = await Bed.serving({ a: note('a'), b: note('b', 'one', { dependsOn: ['a'] }) });
    await drift(bed, { a: 'w'.repeat(300) });
    const { page, main, press } = await open(`${await serverOf(bed)}#token=${ACT_TOKEN}`, { width: 360, height: 700 });
    const views = { 1: 'www', 2: 'By type', 3: 'Outcome', u: '1 stack', d: 'Slots in use' };
    await expectText(main, 'www');
    for (const [key, text] of Object.entries(views)) {
      await press(key);
      await expectText(main, text);
      const widths = '[...document.querySelectorAll("html, main, .details")].map((box) => box.scrollWidth)';
      expect(Math.max(...(await page.evaluate<number[]>(widths))), text).toBeLessThanOrEqual(360);
    }
  });
});
