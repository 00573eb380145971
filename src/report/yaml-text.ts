import { DUMP_SCHEMA, dump, intCoreTag } from 'js-yaml';
import { printableText } from './text.ts';

const integerTag = DUMP_SCHEMA.tags.find(({ tagName }) => tagName === intCoreTag.tagName) ?? intCoreTag;
const schema = DUMP_SCHEMA.withTags({
  ...integerTag,
  identify: (value: unknown) => typeof value === 'bigint' || integerTag.identify(value),
});

export function yamlText(value: unknown): string[] {
  return [printableText(dump(value, { schema, lineWidth: -1, noRefs: true, skipInvalid: true })).replace(/\n$/, '')];
}
