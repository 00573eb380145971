/** The web page of a stack of 10,000 files, beside that of 100. */
import { launchChromium } from '../scripts/chromium.js';
import { installPrograms } from '../scripts/debian-packages.js';
import { isOnPath } from '../scripts/project.js';
import { configFiles } from './files.js';
import { check, mediansOf } from './measure.js';
import { folderOfStacks, remoteOf, startServe } from './serve-bed.js';

export const CHROMIUM = {
  name: 'Chromium',
  install() {
    installPrograms({ chromium: 'chromium' });
    return isOnPath('chromium');
  },
};

export async function largeStack(runs) {
  const stacks = [await serveFiles(10_000), await serveFiles(100)];
  const browser = await launchChromium();
  try {
    const rounds = [];
    while (rounds.length < runs) rounds.push([await visit(browser, stacks[0]), await visit(browser, stacks[1])]);
    return mediansOf(rounds);
  } finally {
    await Promise.all([browser.close(), ...stacks.map(({ served }) => served.stop())]);
  }
}

async function serveFiles(count) {
  const files = configFiles(count);
  const { folder, names } = folderOfStacks(1, files);
  const stack = { repo: remoteOf(folder), path: names[0], interval: '1d', watch: false };
  return { files, served: await startServe({ stacks: { files: stack } }) };
}

/** Opens the page in a new tab, searches for the last file, and waits until its details are drawn. */
async function visit(browser, { files, served }) {
  const page = await browser.newPage();
  const { id } = files.at(-1);
  await page.goto(served.pageUrl, { waitUntil: 'commit' });
  const { size, milliseconds } = await page.evaluate(searchFor, id);
  const heap = await (await page.context().newCDPSession(page)).send('Runtime.getHeapUsage');
  check(size === files.length, `the list has ${size} resources`);
  await page.close();
  return { seconds: milliseconds / 1000, megabytes: heap.usedSize / 1e6 };
}

/** Runs in the page, whose clock starts with the request for it. */
async function searchFor(id) {
  const { document, requestAnimationFrame, KeyboardEvent } = globalThis;
  async function drawn(find) {
    while (!find()) {
      if (performance.now() > 60_000) throw new Error(`the page never showed ${find}`);
      await new Promise(requestAnimationFrame);
    }
    await new Promise(requestAnimationFrame);
  }
  await drawn(() => document.querySelector('[role=option]'));
  const size = Number(document.querySelector('[role=option]').ariaSetSize);
  const search = document.querySelector('[type=search]');
  search.value = id;
  search.dispatchEvent(new Event('input'));
  await drawn(() => document.querySelector('[role=option][aria-setsize="1"]'));
  search.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
  await drawn(() => document.querySelector('.details h2').textContent === id);
  return { size, milliseconds: performance.now() };
}
