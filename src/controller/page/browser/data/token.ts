import { type Cell, cell } from './cell.ts';

/** Several servers may share an origin behind a proxy. */
const KEY = `trueup.token:${location.pathname}`;

export const token: Cell<string | null> = cell(sessionStorage.getItem(KEY));
/** Why the last token was given up. */
export const tokenProblem: Cell<string | undefined> = cell(undefined);

export function signIn(text: string): void {
  if (!/^[!-~]+$/.test(text)) return signOut('A token is one word of plain ASCII characters.');
  sessionStorage.setItem(KEY, text);
  tokenProblem.set(undefined);
  token.set(text);
}

export function signOut(problem?: string): void {
  sessionStorage.removeItem(KEY);
  tokenProblem.set(problem);
  token.set(null);
}
