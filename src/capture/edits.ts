import { type Content, digestOf } from '../model/bytes.ts';
import type { SourceFiles } from '../model/context.ts';
import type { Edit, Splice } from '../model/format.ts';
import { cached } from '../support/collections.ts';
import { realPath } from '../support/source-files.ts';
import { applySplices } from '../support/splice.ts';

/** Edits to one version of the source, none of which gets in another's way. */
export class EditSet {
  /** By real path, in text order. */
  readonly #byFile = new Map<string, Edit[]>();
  readonly #realPaths = new Map<string, string>();

  constructor(candidates: Iterable<readonly Edit[]> = []) {
    for (const edits of candidates) this.add(edits);
  }

  /** Two wants may well call for the very same edit, such as of a param that they share. */
  admits(edits: readonly Edit[]): boolean {
    return edits.every((edit) => {
      const { neighbours } = this.#place(edit);
      return neighbours.some((other) => isSame(edit, other)) || neighbours.every((other) => isApart(edit, other));
    });
  }

  add(edits: readonly Edit[]): void {
    for (const edit of edits) {
      const { list, index, neighbours } = this.#place(edit);
      if (!neighbours.some((other) => isSame(edit, other))) list.splice(index, 0, edit);
    }
  }

  /** The new content of each edited file, by its real path. */
  async applyTo(files: SourceFiles): Promise<Map<string, Content>> {
    const edited = new Map<string, Content>();
    for (const [file, edits] of this.#byFile) {
      const [first] = edits;
      if (first === undefined) continue;
      edited.set(
        file,
        'content' in first ? first.content : applySplices(await files.text(first.file), edits as Splice[]),
      );
    }
    return edited;
  }

  /** Where an edit belongs: after all that start no later. */
  #place(edit: Edit): { list: Edit[]; index: number; neighbours: readonly Edit[] } {
    const list = cached(
      this.#byFile,
      cached(this.#realPaths, edit.file, () => realPath(edit.file)),
      () => [],
    );
    let [index, end] = [0, list.length];
    while (index < end) {
      const middle = (index + end) >> 1;
      if (startOf(list[middle] as Edit) <= startOf(edit)) index = middle + 1;
      else end = middle;
    }
    let first = Math.max(index - 1, 0);
    while (first > 0 && startOf(list[first] as Edit) === startOf(edit)) first--;
    return { list, index, neighbours: list.slice(first, index + 1) };
  }
}

function startOf(edit: Edit): number {
  return 'content' in edit ? 0 : edit.start;
}

function isSame(a: Edit, b: Edit): boolean {
  if ('content' in a || 'content' in b)
    return 'content' in a && 'content' in b && digestOf(a.content) === digestOf(b.content);
  return a.start === b.start && a.end === b.end && a.text === b.text;
}

/** Edits that touch may each assume that the other's text is still there. */
function isApart(a: Edit, b: Edit): boolean {
  if ('content' in a || 'content' in b) return false;
  const bothRemove = a.text === '' && b.text === '';
  return bothRemove ? a.end <= b.start || b.end <= a.start : a.end < b.start || b.end < a.start;
}
