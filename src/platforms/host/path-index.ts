import { addTo } from '../../support/collections.ts';
import { ancestorsOf } from './paths.ts';

/** Finds resources by path, at a cost that follows the path's depth and the number found. */
export class PathIndex {
  readonly #positions = new Map<string, number[]>();
  #descendants: Map<string, string[]> | undefined;

  add(path: string, position: number): void {
    addTo(this.#positions, path, position);
  }

  at(path: string): readonly number[] {
    return this.#positions.get(path) ?? [];
  }

  nearestAbove(path: string): readonly number[] {
    if (this.#positions.size === 0) return [];
    for (const folder of ancestorsOf(path)) if (this.#positions.has(folder)) return this.at(folder);
    return [];
  }

  below(folder: string, test: (path: string) => boolean): readonly number[] {
    if (this.#descendants === undefined) {
      this.#descendants = new Map();
      for (const path of this.#positions.keys())
        for (const ancestor of ancestorsOf(path)) addTo(this.#descendants, ancestor, path);
    }
    return (this.#descendants.get(folder) ?? []).filter(test).flatMap((path) => this.at(path));
  }
}
