import type { Browser, Locator } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../../scripts/chromium.js';
import { createLog } from '../../../src/controller/server/log.ts';
import { serveController } from '../../../src/controller/server/server.ts';
import { scratchFolder } from '../../scratch.ts';
import type { Bed } from '../bed.ts';

export const ACT_TOKEN = 'a-token-that-may-act';
export const READ_TOKEN = 'a-token-that-may-read';

let browser: Promise<Browser> | undefined;

/** For each file's `afterAll`, as files may share this module. */
export async function closeBrowser() {
  await (await browser)?.close();
  browser = undefined;
}

export const note = (name: string, text = 'one', more: object = {}) => ({
  type: 'toy.note',
  target: 'cloud',
  onDrift: 'report',
  spec: { name, text },
  ...more,
});

export async function serverOf({ controller }: Bed) {
  const env = { TRUEUP_SERVE_TOKEN: ACT_TOKEN, TRUEUP_SERVE_READ_TOKEN: READ_TOKEN };
  const log = createLog({ write() {} });
  const server = await serveController(controller, { listen: '127.0.0.1:0', folder: scratchFolder(), env, log });
  onTestFinished(() => server.close());
  return server.url.replace(/\/?$/, '/');
}

/** Opens a tab. The test fails if the page throws, breaks its own policy, or asks another server for anything. */
export async function open(url: string, viewport = { width: 1280, height: 900 }) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({ viewport, reducedMotion: 'reduce' });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on('console', (line) => line.text().startsWith('Failed to load resource') || faults.push(line.text()));
  page.on('request', (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const [dialog, details] = [page.getByRole('dialog'), page.getByRole('region', { name: 'Details' })];
  const button = (name: string, within: Pick<Locator, 'getByRole'> = page) =>
    within.getByRole('button', { name, exact: true });
  return {
    page,
    dialog,
    details,
    button,
    main: page.getByRole('main'),
    reports: page.getByRole('log'),
    focused: page.locator(':focus'),
    selected: page.getByRole('option', { selected: true }),
    confirm: (name: string) => button(name, dialog).click(),
    press: async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    },
  };
}

export async function visit(bed: Bed, token = ACT_TOKEN) {
  return open(`${await serverOf(bed)}#token=${token}`);
}

/** Waits until it shows the text, with each run of white space as one space. */
export function expectText(locator: Locator, text: string | RegExp) {
  return expect.poll(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ')).toMatch(text);
}

/** A live edit that the controller has seen. */
export async function drift(bed: Bed, edits: Record<string, string>) {
  for (const [name, text] of Object.entries(edits)) bed.edit(name, { text });
  await bed.request({ kind: 'sync' });
}
