/** Where a new object's file goes. */
import { isKustomizationFile } from '../../formats/manifests/folder.ts';
import { sha256 } from '../../model/bytes.ts';
import { didYouMean } from '../../model/diagnostic.ts';
import { member } from '../../model/value.ts';
import { apiVersionOf } from '../../platforms/kubernetes/names.ts';
import { textAt } from '../../support/pick.ts';
import type { Mirrored } from '../model.ts';

export interface Placement {
  /** By `group/version/resource`, as in `apps/v1/deployments` or `v1/secrets`. */
  readonly byType?: Readonly<Record<string, string>> | undefined;
  readonly default?: string | undefined;
}

export const USUAL_TEMPLATE = '{namespace}/{group}/{resource}/{name}.yaml';

const VARIABLE = /\{([^{}]*)\}/g;
const YAML_ENDING = /(?:\.sops)?\.(ya?ml)$/;
const LONGEST_NAME = 200;

const VARIABLES: Readonly<Record<string, (object: Mirrored) => string>> = {
  namespace: ({ namespace = '_cluster' }) => namespace,
  name: ({ name }) => escaped(name),
  kind: ({ collection }) => escaped(collection.kind),
  group: ({ collection }) => escaped(collection.group),
  version: ({ collection }) => escaped(collection.version),
  apiVersion: ({ collection }) => apiVersionOf(collection).split('/').map(escaped).join('/'),
  resource: ({ collection }) => escaped(collection.resource),
  scope: ({ collection }) => (collection.isNamespaced ? 'namespaced' : 'cluster'),
  sensitiveSuffix: () => '.yaml',
};

export function declaredTemplate(
  { byType = {}, default: fallback }: Placement,
  { collection }: Mirrored,
): string | undefined {
  return member(byType, `${apiVersionOf(collection)}/${collection.resource}`) ?? fallback;
}

/** It follows the template's name. */
export function placementProblem(template: string): string | undefined {
  for (const [, name = ''] of template.matchAll(VARIABLE)) {
    if (Object.hasOwn(VARIABLES, name) || /^label:\S+$/.test(name)) continue;
    const known = [...Object.keys(VARIABLES), 'label:KEY'];
    return `has no variable {${name}}. ${didYouMean(name, known) ?? `There are: ${known.join(', ')}`}`;
  }
  const fixed = template.replace(/\{sensitiveSuffix\}$/, '.yaml').replace(VARIABLE, 'x');
  if (/[{}]/.test(fixed)) return 'has a brace without its pair';
  if (fixed.startsWith('/') || fixed.split('/').includes('..'))
    return 'must stay inside the folder: no ".." and no leading "/"';
  if (/(?:^|\/)\.|[\\\p{Cc}]/u.test(fixed)) return 'must name no hidden file, and hold no backslash';
  return YAML_ENDING.test(fixed) ? undefined : 'must end with .yaml, .yml or {sensitiveSuffix}';
}

/** The variables that it lacks to give each object a file of its own. */
export function ambiguityOf(template: string, fixed: { type: boolean; namespace: boolean }): string[] {
  const needed = [['name'], ...(fixed.namespace ? [] : [['namespace']]), ...(fixed.type ? [] : [['resource', 'kind']])];
  return needed.filter((names) => !names.some((name) => template.includes(`{${name}}`))).map(([name]) => `{${name}}`);
}

/** From the target's folder. */
export function placedPath(template: string, object: Mirrored, isSensitive: boolean): string {
  const filled = template.replace(VARIABLE, (_, name: string) =>
    name.startsWith('label:')
      ? escaped(textAt(object.content, 'metadata', 'labels', name.slice('label:'.length)) ?? '_unlabeled')
      : (VARIABLES[name]?.(object) ?? ''),
  );
  const path = filled.split('/').filter(Boolean).join('/');
  if (isSensitive) return path.replace(YAML_ENDING, '.sops.$1');
  return isKustomizationFile(path) ? path.replace(/[^/]+$/, (name) => `%6B${name.slice(1)}`) : path;
}

/** One segment that is no hidden file and that every system can check out, whatever the text. */
function escaped(text: string): string {
  const fit = text.replace(/^\.|\.(?=sops$)|[^\w.@+=-]/gu, (sign) =>
    Buffer.from(sign).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
  return fit.length <= LONGEST_NAME ? fit : `${fit.slice(0, LONGEST_NAME - 17)}-${sha256(text).slice(0, 16)}`;
}
