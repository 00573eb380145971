import type { BuiltInRule } from '../../model/rule.ts';
import type { Value } from '../../model/value.ts';

/** It has neither a digest nor a tag, or the tag `latest`. A port is no tag. */
export const isUnpinned = (image: Value | undefined): boolean =>
  typeof image === 'string' && !image.includes('@') && (/:([^:/]+)$/.exec(image)?.[1] ?? 'latest') === 'latest';

export const UNPINNED: Pick<BuiltInRule, 'severity' | 'summary' | 'hint'> = {
  severity: 'warning',
  summary: 'its image is not pinned, and may be another at each start',
  hint: 'Give it a version, or a digest.',
};
