import { linesOf } from '../../support/lines.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Edit, Proposal, Splice } from '../../model/format.ts';
import { isList } from '../../model/value.ts';
import { applySplices } from '../../support/splice.ts';
import { editsOf } from './edit-field.ts';
import type { ManifestFile } from './manifest-file.ts';
import type { Part } from './parts.ts';
import type { Place } from './site.ts';

/** Comments that are about the file, even with no empty line between them and its first document. */
const ABOUT_THE_FILE = /copyright|licen[sc]e|SPDX-|generated|yaml-language-server|vim:|-\*-/i;
const NOTHING = /^(?:\s|---|\.\.\.)*$/;

const isComment = (line: string): boolean => line.trimStart().startsWith('#');
const isBlank = (line: string): boolean => line.trim() === '';
const isContent = (line: string): boolean => !isBlank(line) && !isComment(line);

/**
 * Takes out a document or an item of a list. The first of either reaches into the second, so that capture never makes
 * both edits at once: when all go, one is then proposed last, sees that it is alone, and takes the list or file along.
 */
export function removeObject(place: Place): Proposal {
  const { file, part } = place;
  const item = outermostEmptied(place);
  if (item.length > 0) return { candidates: removeItem(place, item) };
  const edits = [{ file: file.path, ...removeDocument(file, part) }];
  const others = file.parts.some((other) => other !== part && !NOTHING.test(file.bodyOf(other)));
  const isEmptied = !others && NOTHING.test(applySplices(file.text, edits));
  // A file that something names has to stay.
  return { candidates: isEmptied ? [[{ file: file.path, content: null }], edits] : [edits] };
}

/** The path of the item to take out: the object, or a list that holds nothing else. */
function outermostEmptied({ document, path }: Place): FieldPath {
  let item = path;
  for (; item.length > 0; item = item.slice(0, -2)) {
    const items = valueAt(document, item.slice(0, -1));
    if (isList(items) && items.length > 1) break;
  }
  return item;
}

function removeItem(place: Place, item: FieldPath): Edit[][] {
  const { text } = place.file;
  const candidates = place.file.yaml(place.part).remove(item);
  return candidates.map((splices) => {
    const edits = editsOf(place, splices);
    const [only] = edits;
    if (only === undefined || edits.length > 1) return edits;
    const reach = item.at(-1) === 0 ? (/^\s*\S/.exec(text.slice(only.end))?.[0] ?? '') : '';
    return [
      { ...only, start: withCommentsAbove(text, only.start), end: only.end + reach.length, text: only.text + reach },
    ];
  });
}

/** Where the comments start that stand right above an item's line, and no deeper than its dash. */
function withCommentsAbove(text: string, start: number): number {
  const lineBefore = (offset: number): string => text.slice(text.lastIndexOf('\n', offset - 2) + 1, offset);
  const ending = /^\r?\n/.exec(text.slice(start, start + 2))?.[0].length ?? 0;
  let at = start + ending;
  if (text[at - 1] !== '\n') return start;
  const column = text.slice(at).search(/\S/);
  while (at > 0 && isComment(lineBefore(at)) && lineBefore(at).indexOf('#') <= column) at -= lineBefore(at).length;
  return at - ending;
}

function removeDocument(file: ManifestFile, part: Part): Splice {
  const lines = linesOf(file.bodyOf(part));
  // Comments at the margin below a document are often about the next one, or are one that is switched off.
  const last = lines.findLastIndex(isContent);
  const below = lines.findIndex((line, index) => index > last && line.startsWith('#'));
  const end = part.end - (below < 0 ? 0 : lines.slice(below).join('').length);
  const first = file.parts.find((other) => linesOf(file.bodyOf(other)).some(isContent));
  if (part !== first) return { start: part.start, end, text: '' };

  const hasOwnHeader = part === file.parts.find((other) => !isBlank(file.bodyOf(other)));
  const header = hasOwnHeader ? headerOf(lines) : '';
  const start = header === '' ? part.start : part.body + header.length;
  const next = file.parts.find((other) => other.start > part.start && !isBlank(file.bodyOf(other)));
  if (next === undefined || end < part.end) return { start, end, text: '' };
  if (next.start === next.body) return { start, end: next.body + 1, text: file.text.charAt(next.body) };
  const separator = file.text.slice(next.start, next.body);
  const keepsSeparator = start < part.body || separator.includes('#');
  return { start, end: next.body, text: keepsSeparator ? separator : '' };
}

/** Of the comments that a file starts with, all but those that stand right above its first document. */
function headerOf(lines: readonly string[]): string {
  const leading = lines.slice(0, lines.findIndex(isContent));
  const own = leading.findLastIndex(isBlank) + 1;
  const header = ABOUT_THE_FILE.test(leading.slice(own).join('')) ? leading : leading.slice(0, own);
  return header.some(isComment) ? header.join('') : '';
}
