import type { PlainMap } from '../../model/value.ts';
import { textAt } from '../../support/pick.ts';

/** By uid, the version of each object. */
export type Versions = Map<string, string>;

const GONE = 'gone';

export function noteVersions(versions: Versions, objects: readonly PlainMap[]): void {
  for (const object of objects)
    versions.set(textAt(object, 'metadata', 'uid') ?? '', textAt(object, 'metadata', 'resourceVersion') ?? '');
}

/**
 * How far a watch has come. Versions have no order, and a quiet watch is told the cluster's only once a minute. So it
 * has caught up with a list once it has seen each object as the list has it.
 */
export class Position {
  #versions: Versions = new Map();
  /** With nothing, the watch has been cut off. */
  readonly #barriers = new Set<(sighting?: string) => void>();

  /** The watch starts over from a list, or with none has ended. */
  restart(versions: Versions = this.#versions): void {
    this.#versions = versions;
    for (const tell of this.#barriers) tell();
  }

  see(object: PlainMap, isDeleted: boolean): void {
    const uid = textAt(object, 'metadata', 'uid') ?? '';
    if (isDeleted) this.#versions.delete(uid);
    else noteVersions(this.#versions, [object]);
    for (const tell of this.#barriers) tell(`${uid} ${this.#versions.get(uid) ?? GONE}`);
  }

  /** Waits until all that `list` shows has been seen. False if the watch was cut off first. */
  async reach(list: () => Promise<Versions>, signal: AbortSignal): Promise<boolean> {
    const [start, seen] = [new Map(this.#versions), new Set<string | undefined>()];
    let look = (sighting?: string): unknown => seen.add(sighting);
    const tell = (sighting?: string): unknown => look(sighting);
    const cutOff = (): unknown => tell();
    this.#barriers.add(tell);
    signal.addEventListener('abort', cutOff);
    try {
      const listed = await list();
      const awaited = new Set(
        [...listed.keys(), ...start.keys()]
          .filter((uid) => listed.get(uid) !== start.get(uid))
          .map((uid) => `${uid} ${listed.get(uid) ?? GONE}`)
          .filter((sighting) => !seen.has(sighting)),
      );
      if (seen.has(undefined) || signal.aborted) return false;
      if (awaited.size === 0) return true;
      return await new Promise((resolve) => {
        look = (sighting) => {
          if (sighting === undefined) resolve(false);
          else if (awaited.delete(sighting) && awaited.size === 0) resolve(true);
        };
      });
    } finally {
      this.#barriers.delete(tell);
      signal.removeEventListener('abort', cutOff);
    }
  }
}
