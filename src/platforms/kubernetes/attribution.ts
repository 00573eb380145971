import { type FieldPath, formatPath, valueAt } from '../../model/field-path.ts';
import type { Author, Present } from '../../model/resource-type.ts';
import { equal, isList, isMap, type Plain, type PlainMap, type Value } from '../../model/value.ts';
import { differences } from '../../support/differences.ts';
import { itemKeyOf } from './lists.ts';
import { CLIENT_SIDE_APPLY, LAST_APPLIED } from './managers.ts';
import type { Manager, Ownership } from './ownership.ts';
import { textAt } from '../../support/pick.ts';

const FILLED_IN = /^(?:spec|secrets|apiVersion|kind|metadata\.name)\b/;
const FINALIZERS = ['metadata', 'finalizers'];

export interface Differing {
  readonly object: PlainMap;
  readonly ownership: Ownership;
  /** The object's view, and the spec that it differs from. */
  readonly value: PlainMap;
  readonly declared: Value;
  /** With no record, what any stack wrote can only be taken for an earlier source. */
  readonly isRecorded: boolean;
}

/** Says, by the field managers, which differences are people's and which are controllers'. */
export function attribute(differing: Differing): Pick<Present, 'added' | 'controlled' | 'authorOf'> {
  const { object, ownership, value, declared, isRecorded } = differing;
  const lastApplied = lastAppliedIn(object);
  // A client-side apply is also credited with the defaults that the server filled in.
  const managersOf = (path: FieldPath): Manager[] =>
    (ownership.at(path, object)?.managers ?? []).filter(
      ({ name }) =>
        name !== CLIENT_SIDE_APPLY || !lastApplied || valueAt(object, path) === undefined || wasApplied(path),
    );
  const wasApplied = (path: FieldPath): boolean =>
    valueAt(lastApplied, path) !== undefined ||
    (path[0] === 'data' && valueAt(lastApplied, ['stringData', ...path.slice(1)]) !== undefined);

  const added: FieldPath[] = [];
  const controlled: FieldPath[] = [];
  for (const { path, isDeclared } of differences(value, declared, itemKeyOf)) {
    // Whatever its manager is called, a finalizer is some program's claim, and removing it would skip a clean-up.
    if (!isDeclared && equal(path, FINALIZERS)) continue;
    const roles = new Set(managersOf(path).map(({ role }) => role));
    if (roles.has('controller') && !roles.has('person') && !hasParts(ownership, path, object)) controlled.push(path);
    else if (isInjected(path, object)) controlled.push(path);
    else if (!isDeclared && isUntracked(ownership, path)) added.push(path);
    else if (!isDeclared && roles.has('person') && !roles.has('controller') && !roles.has('deployer')) added.push(path);
  }

  const authorOf = (path: FieldPath): Author | undefined => {
    const managers = managersOf(path).filter(({ role }) => role !== 'controller');
    const people = managers.filter(({ role }) => role === 'person');
    const author = latestOf(people.length > 0 ? people : managers);
    // Of a list with an item less, the managers of the other items know nothing.
    if (author === undefined || (people.length === 0 && hasParts(ownership, path, object))) return undefined;
    const deploys = author.role === 'deployer' || (author.role === 'stack' && !isRecorded);
    return { name: author.name, at: author.at, deploys };
  };
  return { added, controlled, authorOf };
}

/**
 * An object that was made with only a name has no managers, and the server then notes none for later edits. Those are
 * taken for a person's, except where the server fills things in itself.
 */
function isUntracked({ isInherited }: Ownership, path: FieldPath): boolean {
  return isInherited && !FILLED_IN.test(formatPath(path));
}

/** A list whose items have managers of their own. */
function hasParts(ownership: Ownership, path: FieldPath, object: PlainMap): boolean {
  const list = valueAt(object, path) as Plain | undefined;
  return isList(list) && list.length > 0 && ownership.at([...path, 0], object)?.isInherited === false;
}

/** Whatever its injector calls itself, an object asks for a CA bundle by an annotation. */
function isInjected(path: FieldPath, object: PlainMap): boolean {
  const annotations = valueAt(object, ['metadata', 'annotations']);
  return (
    path.at(-1) === 'caBundle' && isMap(annotations) && Object.keys(annotations).some((key) => key.includes('/inject-'))
  );
}

/** The entry of a `scale` has no time, and may well be the newest. */
export function latestOf(managers: readonly Manager[]): Manager | undefined {
  return managers.toSorted((a, b) => (a.at ?? '9').localeCompare(b.at ?? '9')).at(-1);
}

function lastAppliedIn(object: PlainMap): Plain | undefined {
  try {
    return JSON.parse(textAt(object, 'metadata', 'annotations', LAST_APPLIED) ?? '') as Plain;
  } catch {
    return undefined;
  }
}
