import { formatPath } from '../model/field-path.ts';
import { type Comparison, isKeyField } from './compare.ts';
import type { Field } from './fields.ts';

/** Beside `env[name=A].value`, the field `env[name=A].name` says nothing. */
export function withoutSpelledKeys(comparisons: readonly Comparison[]): Comparison[] {
  const items = new Set(
    comparisons
      .filter(({ field }) => !isKeyField(field.path))
      .flatMap(({ field: { path } }) =>
        path.flatMap((segment, depth) => (typeof segment === 'object' ? formatPath(path.slice(0, depth + 1)) : [])),
      ),
  );
  return comparisons.filter(
    (comparison) => !isKeyField(comparison.field.path) || !items.has(formatPath(comparison.field.path.slice(0, -1))),
  );
}

/** For messages, where the end of a deep path is enough: `content and mode`. */
export function nameFields(comparisons: readonly Comparison[]): string {
  const fields = withoutSpelledKeys(comparisons);
  const names = fields.slice(0, 3).map(({ field }) => shortName(field));
  if (fields.length > 3) names.push(`${fields.length - 3} more`);
  return [names.slice(0, -1).join(', '), ...names.slice(-1)].filter(Boolean).join(' and ');
}

function shortName({ key, path }: Field): string {
  if (path.length <= 4) return key;
  const start = path.findLastIndex((segment, index) => typeof segment === 'string' && index < path.length - 1);
  return formatPath(path.slice(start));
}
