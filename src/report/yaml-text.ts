import { dump } from 'js-yaml';
import { printableText } from './text.ts';

export function yamlText(value: unknown): string[] {
  return [printableText(dump(value, { lineWidth: -1, noRefs: true, skipInvalid: true })).replace(/\n$/, '')];
}
