import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KnownSecrets } from './secrets.ts';
import { Secret, type Value } from './value.ts';

function knowing(...values: Value[]): KnownSecrets {
  const secrets = new KnownSecrets();
  for (const value of values) secrets.add(value);
  return secrets;
}

const base64 = (text: string): string => Buffer.from(text).toString('base64');

describe('KnownSecrets', () => {
  const PASSWORD = 'correct "horse" & é';

  it.each([
    ['as it is', PASSWORD],
    ['in JSON', JSON.stringify(PASSWORD)],
    ['in a URL', encodeURIComponent(PASSWORD)],
    ['in hex', Buffer.from(PASSWORD).toString('hex')],
    ['in base64', base64(PASSWORD)],
    ['in base64 after one byte', base64(`:${PASSWORD}\n`)],
    ['in base64 after two bytes', base64(`u:${PASSWORD}\n`)],
  ])('knows a secret %s', (_how, spelt) => {
    const secrets = knowing(PASSWORD);

    expect(secrets.foundIn({ list: [`a ${spelt} b`] })).toBe(true);
    expect(secrets.scrub(`a ${spelt} b`)).toMatch(/^a .{0,3}\(secret\).{0,5} b$/);
  });

  it('knows a long secret in base64 that is broken into lines', () => {
    const long = Array.from({ length: 50 }, (_, index) => index * 37).join();

    expect(knowing(long).scrub(base64(long).replace(/.{76}/g, '$&\n'))).toMatch(/^(?:\(secret\)\n)+\(secret\).{0,3}$/);
  });

  it('knows the lines of a key one by one, but not its armour', () => {
    const secrets = knowing('-----BEGIN KEY-----\nfirstlineofthekey\nsecondlineofthekey\n-----END KEY-----\n');

    expect(secrets.scrub('> secondlineofthekey\n> -----END KEY-----')).toBe('> (secret)\n> -----END KEY-----');
  });

  it('learns every text and number inside a value', () => {
    expect(knowing(new Secret({ pins: [123456], word: 'sesame' })).scrub('123456 sesame')).toBe('(secret) (secret)');
  });

  it('does not search for one so short that it is everywhere', () => {
    expect(knowing('abc', '').foundIn('abcdef')).toBe(false);
  });

  it('leaves no end of secrets that overlap or hold one another', () => {
    expect(knowing('abcdef', 'defghi', 'cdef').scrub('<abcdefghi>')).toBe('<(secret)>');
  });

  it('does not give away a secret that is part of the mask', () => {
    const secrets = knowing('hunter2', 'secret');

    expect(secrets.scrub(secrets.scrub('hunter2 secret'))).toBe('(secret) (secret)');
  });

  it('leaves none of them in any text', () => {
    const text = (minLength: number) => fc.string({ unit: fc.constantFrom('a', 'b'), minLength, size: 'small' });
    fc.assert(
      fc.property(fc.array(text(4), { maxLength: 4 }), fc.array(text(0)), (known, parts) => {
        const secrets = knowing(known);
        return !secrets.foundIn(secrets.scrub(parts.join(known[0] ?? '')));
      }),
    );
  });

  it('finds one that lies across the chunks of a stream', async () => {
    const stream = (...chunks: string[]) => Readable.from(chunks.map((chunk) => Buffer.from(chunk)));

    expect(await knowing('hunter2').foundInStream(stream('a hu', 'nt', 'er2 b'))).toBe(true);
    expect(await knowing('hunter2').foundInStream(stream('a hu', ' nter2'))).toBe(false);
  });
});
