import { sha256 } from '../../../model/bytes.ts';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import { canonical, equal, isList, isMap, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import { declaredAs, isDynamic } from '../schemas/conform.ts';
import { isAmong, picked } from './kind.ts';
import type { Reading } from './reading.ts';
import { hasReferences, withReferencesResolved } from './references.ts';
import { Viewer } from './view.ts';
import type { Visit } from './visit.ts';

const digestOf = (value: Value | undefined): string => sha256(canonical(value ?? null));

export function digestsOf(applied: PlainMap, sent: PlainMap): PlainMap | undefined {
  const digests = referencesIn(applied).map((path) => [formatPath(path), digestOf(valueAt(sent, path))]);
  return digests.length > 0 ? (Object.fromEntries(digests) as PlainMap) : undefined;
}

const isSecure = (value: unknown): boolean => isDynamic(value) && /resolve:(?:ssm-secure|secretsmanager):/.test(value);

function referencesIn(value: Value | undefined, at: FieldPath = []): FieldPath[] {
  const parts = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return isDynamic(value) ? [at] : parts.flatMap(([key, part]) => referencesIn(part, [...at, key]));
}

/**
 * A view has each dynamic reference in place of its value. Here a value that a person has changed is put back into it, as
 * a secret if it stands for one. `behind` are the properties that nobody has touched, and whose references give something else by now.
 */
export async function checkReferences(
  visit: Visit,
  reading: Reading,
  view: PlainMap,
  declared: ValueMap | undefined,
): Promise<{ value: PlainMap; behind: string[] }> {
  const { kind, aws, kept } = visit;
  const { secrets } = aws.context;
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
    for (const path of referencesIn(referring)) {
      const [name, live] = [path[0] as string, valueAt(seen, path)];
      if (isAmong(name, kind.createOnly) || !isDynamic(valueAt(view, path)) || equal(live, valueAt(resolved, path)))
        continue;
      const written = kept.resolved?.[formatPath(path)];
      if (written === undefined || written === digestOf(live)) {
        behind.push(name);
        continue;
      }
      value = withValueAt(value, path, live) as PlainMap;
      if (secrets.foundIn(valueAt(resolved, path)) || isSecure(valueAt(referring, path))) secrets.add(live ?? '');
    }
  }
  for (const path of referencesIn(declared)) {
    const live = valueAt(value, path);
    const isHidden = isSecure(valueAt(declared, path)) || valueAt(kept.applied, path) === null;
    if (isHidden && typeof live === 'string' && !isDynamic(live)) secrets.add(live);
  }
  return { value, behind: [...new Set(behind)] };
}
