import type { Store, StoredEntry } from '../../model/store.ts';
import { checkBlobName } from '../blob-name.ts';
import { Lock, type Timing } from './lock.ts';
import { Reader } from './reader.ts';
import type { Shelf } from './shelf.ts';
import { leaseOf } from './writer.ts';

/** What a URL names. As a `.trueup` folder does, it holds a state for each stack and environment, by name. */
export interface Home {
  open(name: string): Store;
  names(): Promise<string[]>;
  close(): Promise<void>;
}

export function sharedStore(shelf: Shelf, timing: Timing): Store {
  const reader = new Reader(shelf);
  return {
    location: shelf.location,
    isShared: true,
    load: async () => ({ entries: (await reader.contents()).entries.map((json) => JSON.parse(json) as StoredEntry) }),
    readBlob: async (name) => reader.blob(checkBlobName(name)),
    blobNames: async () => [...(await reader.contents()).blobs.keys()],
    async lock(holder) {
      const lock = await Lock.take(shelf, holder, timing);
      return leaseOf(shelf, lock, reader).catch(async (error: unknown) => {
        await lock.release(true);
        throw error;
      });
    },
  };
}
