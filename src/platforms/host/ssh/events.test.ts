import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { eventSplitter } from './events.ts';

const TOKEN = '0123456789abcdef';

it('separates events from output wherever the stream is cut', () => {
  const output = fc.array(fc.constantFrom('\n', '\0', '\xff', ' ', TOKEN.slice(0, -1))).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(output), fc.integer({ min: 1, max: 40 }), (outputs, chunkSize) => {
      const stream = Buffer.from(outputs.map((text, n) => `${text}${TOKEN} event ${n}\n`).join(''), 'latin1');
      const seen: [string, readonly string[]][] = [];
      let text = '';
      const feed = eventSplitter(TOKEN, {
        output(data) {
          text += data.toString('latin1');
        },
        event(words) {
          seen.push([text, words]);
          text = '';
        },
      });
      for (let start = 0; start < stream.length; start += chunkSize) feed(stream.subarray(start, start + chunkSize));
      expect(seen).toEqual(outputs.map((before, n) => [before, ['event', String(n)]]));
    }),
  );
});
