import { Address } from '../../model/address.ts';
import { type Diagnostic, problem } from '../../model/diagnostic.ts';
import type { Declaration, LoadRequest, Site } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { groupKind, isBuiltIn, localName, nameOf, OBJECT_TYPE } from '../../platforms/kubernetes/names.ts';
import type { ManifestObject } from './documents.ts';
import { lifecycleUnder } from './plain-source.ts';

export interface Declared {
  readonly declarations: readonly Declaration[];
  readonly diagnostics: readonly Diagnostic[];
}

const NONE: readonly string[] = [];

/** One declaration for each object and target. */
export function declare(
  objects: readonly ManifestObject[],
  targets: readonly string[],
  folder: string,
  { parent, defaults }: LoadRequest,
): Declared {
  const excess = objects[Math.floor(LIMITS.resources / targets.length)];
  if (excess !== undefined) {
    const message = `the stack would pass the limit of ${LIMITS.resources} resources`;
    return { declarations: [], diagnostics: [problem(message, 'Split it into several.', excess.site.locate([]))] };
  }
  const lifecycle = lifecycleUnder(defaults);
  const common = { type: OBJECT_TYPE, folder, dependsOn: NONE, triggers: NONE, absent: false, lifecycle };
  const scope = parent?.scope ?? NONE;
  const declarations: Declaration[] = [];
  const diagnostics: Diagnostic[] = [];
  const seen = new Map<string, Site>();
  for (const { manifest, spec = manifest, site, obstacle } of objects) {
    const name = nameOf(manifest);
    const key = localName(name);
    const id = isBuiltIn(name.group) ? name.kind : groupKind(name);
    const first = seen.get(`${id}/${key}`);
    if (first !== undefined) {
      const { file, line } = first.locate([]);
      const message = `${id} ${key} is declared twice: here and at ${file}:${line}`;
      diagnostics.push(problem(message, 'Remove or rename one of the two.', site.locate([])));
      continue;
    }
    seen.set(`${id}/${key}`, site);
    for (const target of targets)
      declarations.push(
        Object.assign({ address: new Address({ scope, id, key, target }), spec, site, obstacle }, common),
      );
  }
  return { declarations, diagnostics };
}
