import { execFileSync } from 'node:child_process';

/** The Chromium on `PATH`, with no window. Playwright turns off what would reach the network unasked. */
export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
