/** `npm run test:aws`, which uses your own credentials. */
import { expect, it } from 'vitest';
import { connectAws } from '../../../src/platforms/aws/client/aws.ts';
import { createContext } from '../../../src/support/context.ts';
import { tour } from '../tour.ts';

it('deploys, changes, reverts and destroys a stack in a scratch account', async () => {
  const { TRUEUP_SCRATCH_ACCOUNT: account = '', ...env } = process.env as Record<string, string>;
  expect(account, 'Set TRUEUP_SCRATCH_ACCOUNT to the id of an account that holds nothing of value').toMatch(/^\d{12}$/);
  await tour(account, env, await connectAws({ settings: { account } }, createContext({ cwd: '/', env })));
});
