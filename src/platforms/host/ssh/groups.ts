import { dirname } from 'node:path/posix';
import { batcher } from '../../../support/batcher.ts';
import { groupBy } from '../../../support/collections.ts';

/** Even paths of the greatest length then fit into one argument list. */
const GROUP_SIZE = 256;

/** Tools print such a name in ways of their own, so it never shares a request. */
const AWKWARD = /[\n\r\\]/;

/** What came of one item of a group. An error in a group of several may be another item's fault. */
export type Outcome<Result> = { readonly result: Result } | { readonly error: Error };

export type Group<Item> = readonly [Item, ...Item[]];

/** Splits items into those that one request can serve. An item with no key stays alone. */
function groupsOf<Item extends { readonly path: string }>(
  items: readonly Item[],
  keyOf: (item: Item) => string | undefined,
): Group<Item>[] {
  const alike = groupBy<Item, unknown>(items, (item) => (AWKWARD.test(item.path) ? item : (keyOf(item) ?? item)));
  return [...alike.values()].flatMap((members) => slices(members, GROUP_SIZE));
}

export function byFolder<Item extends { readonly path: string }>(group: Group<Item>): Map<string, Group<Item>> {
  return groupBy(group, ({ path }) => dirname(path));
}

function slices<Item>(items: readonly Item[], size: number): Group<Item>[] {
  return items.flatMap((first, index) =>
    index % size === 0 ? [[first, ...items.slice(index + 1, index + size)]] : [],
  );
}

/**
 * Serves the calls that are made together with one `attempt` for each group. Items that fail are tried again in halves,
 * until each has succeeded or has failed alone. So `attempt` must throw if it cannot tell what it has changed.
 */
export function grouped<Item extends { readonly path: string }, Result>(
  keyOf: (item: Item) => string | undefined,
  attempt: (group: Group<Item>) => Promise<readonly Outcome<Result>[]>,
): (item: Item) => Promise<Result> {
  interface Call {
    readonly path: string;
    readonly item: Item;
    resolve(result: Result): void;
    reject(error: unknown): void;
  }

  async function serve(calls: Group<Call>): Promise<void> {
    const [first, ...others] = calls;
    try {
      const outcomes = await attempt([first.item, ...others.map(({ item }) => item)]);
      const failed: Call[] = [];
      for (const [index, call] of calls.entries()) {
        const outcome = outcomes[index] as Outcome<Result>;
        if ('result' in outcome) call.resolve(outcome.result);
        else if (others.length === 0) call.reject(outcome.error);
        else failed.push(call);
      }
      await Promise.all(slices(failed, Math.ceil(failed.length / 2)).map(serve));
    } catch (error) {
      for (const call of calls) call.reject(error);
    }
  }

  const enqueue = batcher(async (calls: readonly Call[]) => {
    await Promise.all(groupsOf(calls, ({ item }) => keyOf(item)).map(serve));
    return calls;
  });
  return (item) => new Promise((resolve, reject) => void enqueue({ path: item.path, item, resolve, reject }));
}
