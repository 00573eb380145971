import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { objectTypeChecks, toolkit } from 'trueup/conformance';
import { flagType } from './index.js';

const checks = objectTypeChecks(flagType(toolkit), async () => {
  const folder = await mkdtemp(join(tmpdir(), 'flags-'));
  return {
    connect: () => ({ folder, close: async () => {} }),
    spec: { name: 'search', enabled: true, percent: 10 },
    changedSpec: { name: 'search', enabled: true, percent: 50 },
    otherSpec: { name: 'reviews', enabled: false },
    tamper: () => writeFile(join(folder, 'search.json'), '{ "enabled": false, "percent": 10 }'),
    blind: () => writeFile(join(folder, 'search.json'), 'not JSON'),
    tearDown: () => rm(folder, { recursive: true }),
  };
});

for (const { name, run } of checks) {
  await test(name, async (context) => {
    const reason = await run();
    if (reason) context.skip(reason);
  });
}
