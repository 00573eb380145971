/** `npm run test:github`, which uses your own credentials. */
import { expect, it } from 'vitest';
import { tour } from '../tour.ts';

it('makes, renames, captures and deletes objects in a scratch organisation', async () => {
  const { TRUEUP_SCRATCH_ORG: org = '', ...env } = process.env;
  expect(org, 'Set TRUEUP_SCRATCH_ORG to an organisation that holds nothing of value').not.toBe('');
  await tour(org, env);
});
