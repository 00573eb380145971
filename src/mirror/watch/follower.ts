import { messageOf } from '../../model/diagnostic.ts';
import { isForbidden, type WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import { type Page, pagesOf } from '../../platforms/kubernetes/find.ts';
import { ListWatch, metadataAs } from '../../platforms/kubernetes/list-watch.ts';
import { collectionName, type Named } from '../model.ts';
import { noteVersions, Position, type Versions } from './position.ts';
import type { Chosen } from './selection.ts';
import { type LeftOut, type Listed, type Seen, Tracker } from './tracker.ts';
import type { Applier } from './writers.ts';

export interface Trouble {
  readonly reason: string;
  /** Nothing asked for this very type, and the account may not read it. */
  readonly isExpected: boolean;
}

export interface Collected extends Listed {
  /** What `epoch` gave when it began. */
  readonly epoch: number;
}

export interface FollowerListener {
  epoch(): number;
  relisted(listed: Collected): void;
  echoed(object: Named): void;
  seen(seen: Seen): void;
  leftOut(object: LeftOut): void;
  /** With none, it works again. */
  troubled(what: string, trouble: Trouble | undefined): void;
}

/** Follows one collection, and passes on what is an edit. */
export class Follower extends ListWatch<Collected> {
  readonly chosen: Chosen;
  readonly #api: WatchingApi;
  readonly #listener: FollowerListener;
  readonly #position: Position | undefined;
  readonly #health: { trouble?: Trouble | undefined };

  constructor(api: WatchingApi, chosen: Chosen, applier: Applier | undefined, listener: FollowerListener) {
    const tracker = new Tracker(chosen, applier);
    const position = applier?.isGated ? new Position() : undefined;
    const health: { trouble?: Trouble | undefined } = {};
    super(
      api,
      { resource: chosen.resource, namespace: chosen.collection.namespace },
      {
        async gather(pages) {
          const [epoch, versions]: [number, Versions] = [listener.epoch(), new Map()];
          const listed = await tracker.list(position ? noting(pages, versions) : pages);
          position?.restart(versions);
          return { ...listed, epoch };
        },
        relisted: (listed) => listener.relisted(listed),
        seen(object, isDeleted) {
          const { seen, leftOut, echo } = tracker.see(object, isDeleted);
          if (leftOut) listener.leftOut(leftOut);
          if (seen) listener.seen(seen);
          if (echo) listener.echoed(echo);
          position?.see(object, isDeleted);
        },
        troubled(error) {
          health.trouble = troubleOf(error, chosen);
          if (health.trouble) position?.restart();
          listener.troubled(collectionName(chosen.collection), health.trouble);
        },
      },
    );
    [this.chosen, this.#api, this.#listener, this.#position, this.#health] = [chosen, api, listener, position, health];
  }

  /** Waits until it has told of all that the collection has had so far. False if it has to be asked again. */
  async catchUp(signal: AbortSignal): Promise<boolean> {
    const { resource, collection } = this.chosen;
    const { trouble } = this.#health;
    if (trouble?.isExpected || this.#position === undefined) return true;
    if (trouble) throw new Error(`cannot read ${collectionName(collection)}: ${trouble.reason}`);
    return this.#position.reach(async () => {
      const versions: Versions = new Map();
      const accept = metadataAs('PartialObjectMetadataList');
      for await (const { objects } of pagesOf(this.#api, resource, collection.namespace, { accept }))
        noteVersions(versions, objects);
      return versions;
    }, signal);
  }

  override stop(): void {
    this.#listener.troubled(collectionName(this.chosen.collection), undefined);
    this.#position?.restart();
    super.stop();
  }
}

async function* noting(pages: AsyncIterable<Page>, versions: Versions): AsyncGenerator<Page> {
  for await (const page of pages) {
    noteVersions(versions, page.objects);
    yield page;
  }
}

function troubleOf(error: unknown, { isNamed }: Chosen): Trouble | undefined {
  if (error === undefined) return undefined;
  const isExpected = !isNamed && isForbidden(error);
  return { reason: isExpected ? 'the account may not read it' : messageOf(error), isExpected };
}
