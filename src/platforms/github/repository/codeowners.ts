import { fold } from '../names.ts';

/** The first of the three places where GitHub looks. */
export const CODEOWNERS = '.github/CODEOWNERS';

export interface OwnerRule {
  readonly path: string;
  readonly owners: readonly string[];
}

export function rulesIn(text: string): OwnerRule[] {
  return text.split('\n').flatMap((line) => {
    const [path, ...owners] = line.replace(/(?:^|\s)#.*/s, '').match(/(?:\\.|\S)+/g) ?? [];
    return path === undefined ? [] : { path, owners };
  });
}

export const textOfRules = (rules: readonly OwnerRule[]): string =>
  rules.map(({ path, owners }) => `${[path, ...owners].join(' ')}\n`).join('');

/** The same for two texts that GitHub reads alike. */
export function rulesText(text: string): string {
  return textOfRules(rulesIn(text).map(({ path, owners }) => ({ path, owners: owners.map(fold).toSorted() })));
}
