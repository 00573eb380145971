import { cached } from '../../support/collections.ts';
import { textAt } from '../../support/pick.ts';
import type { Api } from './client/api.ts';
import { addressOf } from './client/settings.ts';
import type { Sighting } from './observe.ts';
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
 * Everybody who has edited it since trueup wrote it `at`, the latest first; without that, the latest alone.
 * Nobody if the audit trail cannot or may not tell.
 */
export function authorsOf({ org, name, id, object }: Sighting, at: string | undefined): Promise<string | undefined> {
  const modified = textAt(object, 'lastModified');
  if (id === undefined || modified === undefined || modified === at) return Promise.resolve(undefined);
  return org.lookUps.run(async () => {
    try {
      const trail = await cached(trails, org, () => trailOf(org));
      const since = Date.parse(at || modified);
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
      // The one that is nearest to that time is trueup's own.
      const distance = ({ time }: { readonly time: number }): number => Math.abs(time - since);
      const own = writes
        .filter((write) => distance(write) <= SAME_WRITE_MS)
        .toSorted((a, b) => distance(a) - distance(b))[0];
      const edits = at ? writes.filter(({ time }) => time > (own?.time ?? since)) : writes.slice(0, 1);
      return [...new Set(edits.flatMap(({ by }) => by ?? []))].join(', ') || undefined;
    } catch {
      trails.set(org, Promise.resolve(undefined));
      return undefined;
    }
  });
}
