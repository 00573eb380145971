/** `npm run test:cpln`, which uses your own credentials. */
import { expect, it } from 'vitest';
import { tour } from '../tour.ts';

it('makes, changes, captures and deletes objects in a scratch org', async () => {
  const { TRUEUP_SCRATCH_ORG: org = '', ...env } = process.env;
  expect(org, 'Set TRUEUP_SCRATCH_ORG to an org that holds nothing of value').not.toBe('');
  await tour({ ...env, CPLN_ORG: org });
});
