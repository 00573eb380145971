import { expect, test } from 'vitest';
import { Bytes, sha256 } from '../model/bytes.ts';
import { KnownSecrets } from '../model/secrets.ts';
import { sensitivityOf } from './sensitivity.ts';
import type { Want } from './wants.ts';

/** A captured `content` that is read in these chunks. */
function wantOf(...texts: string[]): Want {
  const value = new Bytes(sha256(texts.join('')), texts.join('').length, async function* () {
    for (const text of texts) yield Buffer.from(text);
  });
  return {
    change: { address: 'file' },
    resource: { declaration: { site: { locate: () => undefined } }, resolved: { spec: {} } },
    field: { key: 'content', path: ['content'], traits: {} },
    value,
    comparisons: [],
  } as unknown as Want;
}

test('a token with a long header is refused, though it lies across two chunks of a large file', async () => {
  const header = `data eyJ${'a'.repeat(1900)}`;
  const reasonFor = async (rest: string) => (await sensitivityOf(wantOf(header, rest), new KnownSecrets(), {}))?.reason;
  expect(await reasonFor(`.eyJ${'b'.repeat(40)}`)).toBe('the live value holds what looks like a credential');
  expect(await reasonFor(' and no token')).toBeUndefined();
});
