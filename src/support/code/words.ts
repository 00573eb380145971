import type { FieldPath } from '../../model/field-path.ts';

/** They say nothing of which setting is meant. */
const FILLERS = new Set(
  'in of the by is add set with configuration config specification setting props spec'.split(' '),
);

/** `RetentionInDays` is `retention`, `in` and `days`. */
export function split(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g) ?? []).map((word) => word.toLowerCase());
}

export function lowerCamel(name: string): string {
  return split(name)
    .map((word, index) => (index === 0 ? word : word.replace(/^./, (letter) => letter.toUpperCase())))
    .join('');
}

/** Its words that matter, such that `versioned` and `Versioning` are the same. */
function stemsOf(name: string): string[] {
  return split(name)
    .filter((word) => !FILLERS.has(word))
    .map((word) => word.replace(/(?<=..[^s])s$/, '').replace(/(?<=...)(?:ie|y|ing|ed|ion|e)$/, ''));
}

/** The names along a path, and those that its list items go by. */
export function namesIn(path: FieldPath): string[] {
  return path.flatMap((segment) =>
    typeof segment === 'object' ? Object.values(segment) : typeof segment === 'string' ? segment : [],
  );
}

/** From 0 to 1: how much of `name` the others say too. */
export function share(name: string, others: readonly string[]): number {
  const [own, known] = [stemsOf(name), new Set(others.flatMap(stemsOf))];
  return own.length === 0 ? 0 : own.filter((stem) => known.has(stem)).length / own.length;
}

/** How likely what the code has under `keys` is the field with these names. 0 if they have no word in common. */
export function affinity(keys: readonly string[], names: readonly string[]): number {
  const [key = '', name = ''] = [keys.at(-1), names.at(-1)];
  const outer = keys.slice(0, -1).filter((each) => share(each, names) >= 0.5).length;
  return 2 * share(key, names) + share(name, keys) + Math.min(outer, 2) / 2 + (key === name ? 1 : 0);
}
