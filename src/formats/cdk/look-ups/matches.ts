export class NothingMatches extends Error {}

export function theOne<T>([first, ...others]: readonly T[], what: string): T {
  if (first === undefined) throw new NothingMatches(`no ${what} matches`);
  if (others.length > 0) throw new Error(`${others.length + 1} of ${what} match, and it has to be one`);
  return first;
}
