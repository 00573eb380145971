import { cached } from '../../support/collections.ts';
import { textAt } from '../../support/pick.ts';
import type { Api } from './client/api.ts';
import { addressOf } from './client/settings.ts';
import type { Memory, Sighting } from './observe.ts';
import type { Org } from './org.ts';

/** Undefined once it has failed, so that it is left alone. */
const trails = new WeakMap<Org, Promise<Api | undefined>>();

async function trailOf({ api }: Org): Promise<Api | undefined> {
  const url = textAt(await api.get('/discovery'), 'endpoints', 'audit');
  return url === undefined ? undefined : api.sibling(addressOf(url));
}

/** The event of a write is timed a moment after the object. */
const SAME_WRITE_MS = 2000;

/**
 * Everybody who has edited it since trueup left it as declared, the latest first; without that, the latest alone.
 * Nobody if the audit trail cannot or may not tell.
 */
export function authorsOf(
  { org, name, id, object }: Sighting,
  { at, drifted }: Memory = {},
): Promise<string | undefined> {
  const modified = textAt(object, 'lastModified');
  if (id === undefined || modified === undefined || (modified === at && !drifted)) return Promise.resolve(undefined);
  return org.lookUps.run(async () => {
    try {
      const trail = await cached(trails, org, () => trailOf(org));
      const since = Date.parse(drifted?.since || at || modified);
      const fromEvent = new Date(since - SAME_WRITE_MS).toISOString();
      const query = new URLSearchParams({ resourceType: name.kind, contextName: 'cpln', fromEvent });
      const events = await trail?.list(
        `/audit/org/${org.name}/resource/id/${encodeURIComponent(id)}?${query.toString()}`,
      );
      const writes = (events ?? [])
        .filter((event) => /^(?:create|edit)$/.test(textAt(event, 'action', 'type') ?? ''))
        .filter((event) => !/fail|error|denied/i.test(textAt(event, 'result', 'status') ?? ''))
        .map((event) => ({
          time: Date.parse(textAt(event, 'eventTime') ?? ''),
          by: textAt(event, 'subject', 'email') ?? textAt(event, 'subject', 'name'),
        }))
        .toSorted((a, b) => b.time - a.time);
      // The one that is nearest to the time of a write of trueup's is that write.
      const own = [at, ...(drifted?.own ?? [])].map((text = '') => {
        const distance = ({ time }: { readonly time: number }): number => Math.abs(time - Date.parse(text));
        return writes
          .filter((each) => distance(each) <= SAME_WRITE_MS)
          .toSorted((a, b) => distance(a) - distance(b))[0];
      });
      const edits = at ? writes.filter((write) => write.time >= since && !own.includes(write)) : writes.slice(0, 1);
      return [...new Set(edits.flatMap(({ by }) => by ?? []))].join(', ') || undefined;
    } catch {
      trails.set(org, Promise.resolve(undefined));
      return undefined;
    }
  });
}
