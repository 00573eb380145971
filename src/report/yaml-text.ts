import { dump } from 'js-yaml';

export function yamlText(value: unknown): string[] {
  return [dump(value, { lineWidth: -1, noRefs: true, skipInvalid: true }).replace(/\n$/, '')];
}
