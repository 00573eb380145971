import type { FieldPath } from '../../model/field-path.ts';
import type { FieldTraits } from '../../model/resource-type.ts';
import { isUsuallyFixed } from './immutable.ts';
import { isOrdered, itemKeyOf } from './lists.ts';

export function traitsOf(path: FieldPath, kind = ''): FieldTraits {
  // Values under a misspelt `data` are as secret.
  const isSecret = kind === 'Secret' && path.length > 1 && path[0] !== 'metadata';
  return {
    keyedBy: [itemKeyOf(path)],
    ordered: isOrdered(path),
    ...(isUsuallyFixed(kind, path) && { replace: true }),
    ...(isSecret && { secret: true }),
  };
}
