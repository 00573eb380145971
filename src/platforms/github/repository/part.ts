import type { PlainMap } from '../../../model/value.ts';
import { route } from '../client/route.ts';
import type { Edit } from '../edit.ts';
import { fold } from '../names.ts';
import type { View } from '../object-type.ts';
import type { Account, ListedRepository, Look } from '../org.ts';
import type { Scope } from '../scope.ts';

export type Repository = ListedRepository &
  PlainMap & {
    readonly owner: Account;
    readonly default_branch: string;
    readonly archived: boolean;
    readonly has_pages: boolean;
  };

export const pathOf = ({ owner, name }: Repository): string => route`/repos/${owner.login}/${name}`;

/** A field of a repository that has requests of its own. */
export interface Part {
  readonly key: string;
  /** Called only if the scope covers the field. */
  read(
    look: Look,
    repository: Repository,
    scope: Scope,
  ): Promise<Pick<View, 'value' | 'added' | 'outdated' | 'memory'>>;
  write(repository: Repository, edit: Edit): Promise<void>;
}

/** The entries of those names that exist. */
export async function readEntries<T>(
  names: readonly string[],
  read: (name: string) => Promise<T | undefined>,
): Promise<Record<string, T>> {
  const entries = await Promise.all(names.map(async (name) => [name, await read(name)] as const));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Record<string, T>;
}

/** The same out of a list, whose names ignore case. */
export async function readNamed<Item extends { readonly name: string }, T>(
  names: readonly string[],
  list: () => Promise<Item[]>,
  valueOf: (item: Item) => T,
): Promise<Record<string, T>> {
  const items = new Map((names.length > 0 ? await list() : []).map((item) => [fold(item.name), valueOf(item)]));
  return readEntries(names, async (name) => items.get(fold(name)));
}
