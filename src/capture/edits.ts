import { type Content, digestOf } from '../model/bytes.ts';
import type { SourceFiles } from '../model/context.ts';
import type { Edit as ProposedEdit, Splice } from '../model/format.ts';
import { cached } from '../support/collections.ts';
import { overlayFiles, realPath } from '../support/source-files.ts';
import { applySplices } from '../support/splice.ts';

/** `file` is the real path, so that two names of a file are one. `name` is the one that the source was read by. */
export type Edit = ProposedEdit & { readonly name: string };

export interface FileEdit {
  /** Its real path. */
  readonly file: string;
  /** As it was read, and proven against. */
  readonly before: Content;
  /** Null if it is deleted. */
  readonly after: Content | null;
}

/** By real path. */
export type FileEdits = ReadonlyMap<string, FileEdit>;

export function editedFiles(files: SourceFiles, edited: FileEdits): SourceFiles {
  return overlayFiles(files, new Map(Array.from(edited, ([file, { after }]) => [file, after])));
}

/** Edits to one version of the source, none of which gets in another's way. */
export class EditSet {
  /** By real path, in text order. */
  readonly #byFile = new Map<string, Edit[]>();

  constructor(candidates: Iterable<readonly Edit[]> = []) {
    for (const edits of candidates) this.add(edits);
  }

  /** Two wants may well call for the very same edit, such as of a param that they share. */
  admits(edits: readonly Edit[], fit: (a: Edit, b: Edit) => boolean = isApart): boolean {
    return edits.every((edit) => {
      const { neighbours } = this.#place(edit);
      return neighbours.some((other) => isSame(edit, other)) || neighbours.every((other) => fit(edit, other));
    });
  }

  add(edits: readonly Edit[]): void {
    for (const edit of edits) {
      const { list, index, neighbours } = this.#place(edit);
      if (!neighbours.some((other) => isSame(edit, other))) list.splice(index, 0, edit);
    }
  }

  /** `base` holds the edits that these were made on top of. */
  async applyTo(files: SourceFiles, base: FileEdits): Promise<FileEdits> {
    const edited = new Map(base);
    const current = editedFiles(files, base);
    for (const [file, edits] of this.#byFile) {
      const [first] = edits;
      if (first === undefined) continue;
      const before = base.get(file)?.before ?? (await files.content(first.name));
      const after =
        'content' in first ? first.content : applySplices(await current.text(first.name), edits as Splice[]);
      edited.set(file, { file, before, after });
    }
    return edited;
  }

  /** Where an edit belongs: after all that start no later. */
  #place(edit: Edit): { list: Edit[]; index: number; neighbours: readonly Edit[] } {
    const list = cached(this.#byFile, edit.file, () => []);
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

export function byRealPath(edit: ProposedEdit): Edit {
  return { ...edit, name: edit.file, file: realPath(edit.file) };
}

function startOf(edit: Edit): number {
  return 'content' in edit ? 0 : edit.start;
}

const keys = new WeakMap<Edit, string>();

/** Equal for equal edits. */
export function editKey(edit: Edit): string {
  return cached(keys, edit, () =>
    JSON.stringify(
      'content' in edit
        ? [edit.file, edit.content === null ? null : digestOf(edit.content)]
        : [edit.file, edit.start, edit.end, edit.text],
    ),
  );
}

function isSame(a: Edit, b: Edit): boolean {
  return editKey(a) === editKey(b);
}

/** Edits that touch may each assume that the other's text is still there. */
export function isApart(a: Edit, b: Edit): boolean {
  if (a.file !== b.file) return true;
  if ('content' in a || 'content' in b) return false;
  const bothRemove = a.text === '' && b.text === '';
  return bothRemove ? a.end <= b.start || b.end <= a.start : a.end < b.start || b.end < a.start;
}

/** Insertions at one place can at least follow one another, as new entries of a map do. */
export function canStack(a: Edit, b: Edit): boolean {
  return isApart(a, b) || [a, b].every((edit) => 'text' in edit && edit.start === edit.end);
}
