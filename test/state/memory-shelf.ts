import type { Timing } from '../../src/state/shared/lock.ts';
import type { Shelf } from '../../src/state/shared/shelf.ts';
import { sharedStore } from '../../src/state/shared/store.ts';

/** A stand-in for a server, for tests of what is built on a shared store. */
export function memoryPlace(location = 'memory://test') {
  const pieces = new Map<string, Buffer>();
  let head: { data: Buffer; version: string; ageMs: number } | undefined;
  const shelf: Shelf = {
    location,
    readHead: async () => head,
    async swapHead(data, version) {
      if (version !== head?.version) return undefined;
      head = { data, version: `${Number(version ?? 0) + 1}`, ageMs: 0 };
      return head.version;
    },
    readPiece: async (name) => pieces.get(name),
    writePiece: async (name, data) => void pieces.set(name, data),
    deletePiece: async (name) => void pieces.delete(name),
    pieceNames: async () => [...pieces.keys()],
  };
  return { open: (timing: Timing = {}) => sharedStore(shelf, timing) };
}
