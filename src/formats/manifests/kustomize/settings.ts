import { type FieldPath, valueAt } from '../../../model/field-path.ts';
import type { Plain } from '../../../model/value.ts';

// Kustomize checks its own files. These read what is there, and take anything of the wrong shape for missing.

export function plainAt(root: Plain | undefined, path: FieldPath): Plain | undefined {
  return valueAt(root, path) as Plain | undefined;
}

export function textAt(root: Plain | undefined, ...path: FieldPath): string | undefined {
  const value = plainAt(root, path);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** `KEY=rest`, as in a generator's literals and files. With no `=`, there is no key. */
export function splitAssignment(text: string): { readonly key: string | undefined; readonly rest: string } {
  const sign = text.indexOf('=');
  return { key: sign < 0 ? undefined : text.slice(0, sign), rest: text.slice(sign + 1) };
}

/** Where a list holds either paths or YAML, this tells the YAML. */
export function isInline(entry: string): boolean {
  return /\n|^\s*\{/.test(entry);
}

/** Equal items take the position of the first. */
export function distinct<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
