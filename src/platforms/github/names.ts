/** Logins, repositories, labels, variables and secrets ignore case, and keep it. */
export const fold = (name: string): string => name.toLowerCase();

/** What GitHub makes of a team's name. It adds a number if that is taken. */
export function slugOf(name: string): string {
  if (/^[a-z\d]+(?:-[a-z\d]+)*$/.test(name)) return name;
  const plain = fold(name.normalize('NFKD').replace(/\p{M}/gu, ''));
  return plain.replace(/[^\p{L}\p{N}_]+/gu, '-').replace(/^-|-$/g, '') || fold(name);
}

/** Gives a live name as the source spells it. The first spelling counts. */
export function speller(names: readonly string[], same: (name: string) => string = fold): (live: string) => string {
  const spellings = new Map(names.toReversed().map((name) => [same(name), name]));
  return (live) => spellings.get(same(live)) ?? live;
}

/** GitHub's five roles, least first. */
export const ROLES: readonly string[] = ['pull', 'triage', 'push', 'maintain', 'admin'];

/** Its API has two names for two of them. */
export const roleOf = (name: string): string => (name === 'read' ? 'pull' : name === 'write' ? 'push' : name);
