import { type FieldPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import { equal, isList, isMap, mapValues, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import { declaredAs, isDynamic } from '../schemas/conform.ts';
import { fingerprintOf } from './kept.ts';
import { isAmong, picked } from './kind.ts';
import type { Reading } from './reading.ts';
import { hasReferences, withReferencesResolved } from './references.ts';
import { Viewer } from './view.ts';
import type { Visit } from './visit.ts';

export function digestsOf(applied: PlainMap, { properties }: Reading): PlainMap | undefined {
  const referring = picked(applied, (_, value) => hasReferences(value));
  if (Object.keys(referring).length === 0) return undefined;
  return mapValues(referring, (_, name) => fingerprintOf(picked(properties, (each) => each === name)));
}

function referencesIn(value: Value | undefined, at: FieldPath = []): FieldPath[] {
  const parts = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return isDynamic(value) ? [at] : parts.flatMap(([key, part]) => referencesIn(part, [...at, key]));
}

/**
 * A view has each dynamic reference in place of its value. Here a value that a person has changed is put back into it, as
 * a secret. `behind` are the properties that nobody has touched, and whose references give something else by now.
 */
export async function checkReferences(
  visit: Visit,
  reading: Reading,
  view: PlainMap,
  declared: ValueMap | undefined,
): Promise<{ value: PlainMap; behind: string[] }> {
  const { kind, aws, kept } = visit;
  const unread = kept.route === 'sdk' ? kind.unread : kind.schema.writeOnly;
  const referring = picked(kept.applied ?? {}, (name, value) => hasReferences(value) && !isAmong(name, unread));
  const behind: string[] = [];
  let value = view;
  if (Object.keys(referring).length > 0) {
    // What it refers to may be gone, and the resource must still be there to be deleted or pointed elsewhere.
    const resolved = await withReferencesResolved(aws, referring, kind.type).then(
      (values) => declaredAs(kind.schema, values) as PlainMap,
      () => referring,
    );
    const seen = new Viewer(kind, kept.route, resolved, kept.baseline).view(reading.properties);
    const digests = digestsOf(referring, reading);
    for (const path of referencesIn(referring)) {
      const [name, live] = [path[0] as string, valueAt(seen, path)];
      if (isAmong(name, kind.createOnly) || !isDynamic(valueAt(view, path)) || equal(live, valueAt(resolved, path)))
        continue;
      if (kept.resolved?.[name] === undefined || kept.resolved[name] === digests?.[name]) behind.push(name);
      else value = withValueAt(value, path, live) as PlainMap;
    }
  }
  for (const path of [...referencesIn(referring), ...referencesIn(declared)]) {
    const live = valueAt(value, path);
    if (typeof live === 'string' && !isDynamic(live)) aws.context.secrets.add(live);
  }
  return { value, behind: [...new Set(behind)] };
}
