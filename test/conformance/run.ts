import { describe, it } from 'vitest';
import type { Check } from '../../src/conformance/index.ts';

/** Makes a test of each published check. */
export function describeChecks(name: string, checks: readonly Check[]) {
  describe(`${name} keeps the contract`, () => {
    for (const { name: demand, run: assertMet } of checks) {
      it(demand, async ({ skip }) => {
        const reason = await assertMet();
        if (reason) skip(reason);
      });
    }
  });
}
