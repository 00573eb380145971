import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { overHttp } from '../git/http-remote.ts';
import { standIn } from '../review/stand-ins.ts';
import { configMaps, Operating } from './operating.ts';

it("plans the pull requests of a tenant's Stack against its state, and keeps a trusted branch confined", async () => {
  const [bed, forge] = [await Operating.open(), await standIn('github')];
  forge.remote.push({ 'web/trueup.yaml': configMaps({ web: 'one' }) });
  // A forge's repository has an owner.
  symlinkSync('.', join(dirname(forge.url), 'acme'));
  const repo = (await overHttp(forge.remote)).replace('infra.git', 'acme/infra.git');
  await bed.tenant.secret('forge', forge.env);
  await bed.stack('web', { repo, ...forge.choice, pullRequests: 'trust-branches', variablesFrom: [{ name: 'forge' }] });
  const changed = { 'web/trueup.yaml': configMaps({ web: 'two' }) };
  await forge.propose('theirs', changed, { isFromFork: true });
  await forge.propose('ours', changed);
  await forge.propose('running', {
    'web/trueup.yaml': configMaps(
      { web: 'two' },
      { secrets: { it: { command: 'id' } }, outputs: { it: '${{ secrets.it }}' } },
    ),
  });
  await bed.start();

  await expect
    .poll(() => Promise.all([1, 2, 3].map(forge.comments)))
    .toEqual([
      [expect.stringMatching(/"one" → "two".*Offline/s)],
      [expect.stringMatching(/"one" → "two".*The targets were read/s)],
      [expect.stringContaining('a confined stack may not run its command')],
    ]);
  expect(await bed.tenant.values()).toEqual({ web: 'one' });
});
