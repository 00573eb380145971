import { expect, it } from 'vitest';
import { meansSame } from './equivalence.ts';

const LOGS = 'arn:aws:logs:us-west-2:123456789012:log-group:a';
const API = 'arn:aws:execute-api:us-west-2:123456789012:abc';

it.each([
  ['10.0.0.5/24', '10.0.0.0/24', false, true],
  ['10.0.1.5/24', '10.0.0.0/24', false, false],
  ['2001:0DB8:0:0::/64', '2001:db8::/64', false, true],
  [`${LOGS}:*`, LOGS, false, true],
  [`${LOGS}:*`, LOGS, true, false],
  ['execute-api:/*', `${API}/*`, true, true],
  ['execute-api:/prod/*', `${API}/*`, true, false],
])('%s against %s, in a document: %s, is the same: %s', (declared, live, isInDocument, isSame) => {
  expect(meansSame(declared, live, isInDocument)).toBe(isSame);
});
