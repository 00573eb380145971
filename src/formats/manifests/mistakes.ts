import type { FieldPath } from '../../model/field-path.ts';
import { asMap, type Plain, type PlainMap } from '../../model/value.ts';

/** Its message never quotes a value. */
export interface Mistake {
  readonly path: FieldPath;
  readonly message: string;
  readonly hint: string;
}

const API_VERSION = /^(?:[a-z\d][a-z\d.-]*\/)?[a-z\d][a-z\d-]*$/i;
const KIND = /^[a-z][a-z\d-]*$/i;
/** The server has stricter rules for most kinds. These hold for all, as a name is part of a URL's path. */
const NAME = /^(?!\.\.?$)[^/%\p{Cc}]+$/u;
const ACTION = /(?<!\$)\{\{/;
const HELM_ACTION = /(?<!\$)\{\{(?:- |[^{}\n]{0,200}\.(?:Values|Release|Chart|Capabilities)\b|\s*include )/;

/** For a document that does not parse, with an error on the line of this index. */
export function isTemplate(text: string, errorLine: number): boolean {
  return HELM_ACTION.test(text) || ACTION.test(text.split('\n')[errorLine] ?? '');
}

/** Whether it is meant as an object, however many mistakes it has. A chart's `Chart.yaml` has an `apiVersion` too. */
export function resemblesObject({ apiVersion, kind, metadata, items }: PlainMap): boolean {
  return [apiVersion, kind, metadata ?? items].filter((field) => field !== undefined).length > 1;
}

/** What keeps an object from having an address. All else is for its type to check. */
export function mistakesIn({ apiVersion, kind, metadata }: PlainMap): Mistake[] {
  if (typeof apiVersion === 'string' && apiVersion.startsWith('kustomize.config.k8s.io/')) {
    const hint = 'Name it kustomization.yaml and give trueup its folder, or leave it out.';
    return [{ path: ['apiVersion'], message: 'this is for kustomize, and no object of a cluster', hint }];
  }
  const { name, namespace, generateName } = asMap(metadata);
  const generated = {
    path: ['metadata', 'generateName'],
    message: '"generateName" would make a new object on every apply',
    hint: 'Give it a "name".',
  };
  return [
    ...check(['apiVersion'], apiVersion, API_VERSION, 'Write it like "v1" or "apps/v1".'),
    ...check(['kind'], kind, KIND, 'Write it like "Deployment".'),
    // The server ignores `generateName` beside a name, as in an exported Pod.
    ...(generateName && !name ? [generated] : check(['metadata', 'name'], name, NAME, 'Write it like "name: api".')),
    ...((namespace ?? '') === '' ? [] : check(['metadata', 'namespace'], namespace, NAME, 'Write it like "shop".')),
  ];
}

function check(path: readonly string[], value: Plain | undefined, form: RegExp, hint: string): Mistake[] {
  const field = `"${path.join('.')}"`;
  if ((value ?? '') === '') return [{ path, message: `the object has no ${field}`, hint }];
  if (typeof value !== 'string')
    return [{ path, message: `${field} must be text`, hint: `${hint} Text such as 123 or "no" needs quotes.` }];
  if (ACTION.test(value))
    return [{ path, message: `${field} holds a template`, hint: 'Render the file first, or leave it out.' }];
  return form.test(value) ? [] : [{ path, message: `${field} is not valid`, hint }];
}
