import { problem } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Edit, Proposal, Splice } from '../../model/format.ts';
import { isList, isMap, type Plain } from '../../model/value.ts';
import type { Place } from './site.ts';

/** Lists and maps that mean the same empty as left out, which not all do: `emptyDir: {}`, `podSelector: {}`. */
const OPTIONAL = /(?:^|\.)metadata\.(?:labels|annotations)$|^(?:data|stringData|binaryData)$|ontainers\.#\.env$/;

/** `paths` start at the object, and are all the places where the field is written. */
export function editField(place: Place, paths: readonly FieldPath[], value: Plain | undefined): Proposal {
  const yaml = place.file.yaml(place.part);
  const [first = []] = paths;
  const refuse = (message: string): Proposal => ({
    candidates: [],
    refusal: problem(message, 'Edit it by hand.', yaml.locate([...place.path, ...first])),
  });
  if (value !== undefined && first[0] === 'stringData') return refuse("a Secret's value is never written");
  const found =
    value === undefined
      ? paths
          .map((path) => removals(place, path))
          .reduce((some, more) => some.flatMap((a) => more.map((b) => [...a, ...b])))
      : yaml.set([...place.path, ...first], value);
  if (found.length === 0) return refuse('there is no way to write the change here');
  return { candidates: found.map((splices) => editsOf(place, splices)) };
}

/** Splices of a document, as edits of its file. */
export function editsOf({ file, part }: Place, splices: readonly Splice[]): (Edit & Splice)[] {
  return splices.map(({ start, end, text }) => ({
    file: file.path,
    start: start + part.body,
    end: end + part.body,
    text,
  }));
}

/** The last label takes `labels:` along. */
function removals({ file, part, document, path: object }: Place, field: FieldPath): Splice[][] {
  const yaml = file.yaml(part);
  const path = [...object, ...field];
  const siblings = valueAt(document, path.slice(0, -1));
  const isLast =
    (isList(siblings) || isMap(siblings)) &&
    Object.keys(siblings).length === 1 &&
    valueAt(document, path) !== undefined;
  const parent = field.slice(0, -1).map((segment) => (typeof segment === 'string' ? segment : '#'));
  return [...(isLast && OPTIONAL.test(parent.join('.')) ? yaml.remove(path.slice(0, -1)) : []), ...yaml.remove(path)];
}
