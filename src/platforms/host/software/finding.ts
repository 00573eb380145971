import { messageOf } from '../../../model/diagnostic.ts';
import type { Discovered, Found } from '../../../model/platform.ts';
import type { StackFacts } from '../../../model/resource-type.ts';

export interface Sought {
  readonly identity: string;
  /** Gives the object, or why it is nothing to declare. Throws why it cannot be read. */
  readonly look: () => Promise<Found | string> | Found | string;
}

export async function discoverEach(sought: readonly Sought[], stack: StackFacts): Promise<Discovered> {
  const unique = [...new Map(sought.map((each) => [each.identity, each])).values()];
  const outcomes = await Promise.all(
    unique.map(async ({ identity: what, look }) => {
      try {
        const seen = stack.names(what) ? 'the stack already declares it' : await look();
        return typeof seen === 'string' ? { leftOut: { what, reason: seen } } : { found: seen };
      } catch (error) {
        return { unread: { what, reason: messageOf(error) } };
      }
    }),
  );
  return {
    found: outcomes.flatMap(({ found }) => found ?? []),
    leftOut: outcomes.flatMap(({ leftOut }) => leftOut ?? []),
    unread: outcomes.flatMap(({ unread }) => unread ?? []),
  };
}
