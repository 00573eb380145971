import type { FieldPath } from '../../model/field-path.ts';
import { member, type PlainMap } from '../../model/value.ts';
import { unless } from './client/api.ts';
import { route } from './client/route.ts';
import { fold, speller } from './names.ts';
import type { Account, Look } from './org.ts';
import type { Memory, Scope } from './scope.ts';

export interface Grants {
  readonly value: PlainMap;
  readonly added: readonly FieldPath[];
  readonly memory?: Memory | undefined;
}

/** Of all who have a role, those who count, spelt as the source spells them. */
export function grantsIn(
  scope: Scope,
  key: string,
  roles: Iterable<readonly [string, string]>,
  same: (name: string) => string = fold,
): Grants {
  const names = scope.names(key, same);
  const [known, spelt] = [new Set(names), speller(names, same)];
  const inborn = new Set(same === fold ? scope.memory.inborn : []);
  const counted = Array.from(roles, ([name, role]) => [spelt(name), role] as const).filter(
    ([name]) => known.has(name) || (scope.isWhole(key) && !inborn.has(fold(name))),
  );
  const declared = new Set(scope.declaredNames(key));
  return {
    value: { [key]: Object.fromEntries(counted) },
    added: scope.isWhole(key) ? counted.flatMap(([name]) => (declared.has(name) ? [] : [[key, name]])) : [],
  };
}

/** Undefined while the account has that login, or if it is gone. */
export async function newLoginOf(look: Look, id: number, login: string): Promise<string | undefined> {
  const account = await look.get<Account>(route`/user/${id}`).catch(unless(404));
  return account && fold(account.login) !== fold(login) ? account.login : undefined;
}

/** Anybody can take a login that has been given up, and would get the invitation. */
export const givenUp = (login: string, next: string): Error =>
  new Error(`${login} has changed their login to ${next}; write that in the source`);

/** What to remember of the people who have access. Throws if a declared login is no longer that person's. */
export async function peopleIn(look: Look, scope: Scope, key: string, present: readonly Account[]): Promise<Memory> {
  const ids = new Map(present.map(({ login, id }) => [fold(login), id]));
  const accounts: Record<string, number> = {};
  for (const login of scope.declaredNames(key).map(fold)) {
    const id = ids.get(login) ?? member(scope.memory.accounts ?? {}, login);
    if (id === undefined) continue;
    const next = scope.isDeclared && !ids.has(login) && (await newLoginOf(look, id, login));
    if (next) throw givenUp(login, next);
    accounts[login] = id;
  }
  return { accounts, inborn: scope.memory.inborn?.filter((login) => ids.has(login)) };
}
