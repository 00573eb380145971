import type { PlainMap } from '../../model/value.ts';
import { cached } from '../collections.ts';
import { type EditOptions, YamlFile } from './document.ts';
import { Writer } from './writer.ts';

const writers = new WeakMap<EditOptions, Writer>();

/** The text of a map that no file holds yet, in the usual layout. */
export function newDocument(value: PlainMap, options: EditOptions): string {
  const writer = cached(writers, options, () => new Writer(new YamlFile('', 'key: value\n', options).habits()));
  return `${writer.blockLines({ value }, 0, []).join('\n')}\n`;
}
