import type { BuiltInRule, Fault } from '../../model/rule.ts';
import { isList, isMap, type Value, type ValueMap } from '../../model/value.ts';
import { fitsName, holdsCredential, isStandIn, looksRandom, namingOf } from './credential-signs.ts';

export interface Literal extends Fault {
  /** Only the name of its variable gives it away. */
  readonly isVariable?: boolean;
}

/** The top-level fields of a spec that hold a secret's values, and how each is written. */
export type SecretFields = Readonly<Record<string, 'text' | 'base64'>>;

/** What a secret has beside its values, or names that are no secret in themselves. */
const DESCRIBES = /(?:encoding|user(?:name)?|host|port|region|arn|id|url|type|name|namespace|repos|database|db)$/i;

function inSecret(name: string, text: string): Omit<Fault, 'path'> | undefined {
  if (holdsCredential(text) || fitsName(namingOf(name), text)) return {};
  // Text of several lines is mostly a file of settings.
  if (text.includes('\n') || isStandIn(text) || DESCRIBES.test(name)) return undefined;
  if (looksRandom(text) && !/^[[{]/.test(text)) return {};
  return { message: 'a value of the secret is written out in the source', isDoubtful: true };
}

/** The credentials that stand in a spec as text. A secret of the stack, or an output, is no text. */
export function literalCredentials(spec: Value, secretFields: SecretFields = {}): Literal[] {
  const found: Literal[] = [];
  const path: (string | number)[] = [];
  function judge(text: string, name: string): void {
    const form = Object.hasOwn(secretFields, path[0] ?? '') && secretFields[path[0] as string];
    if (form) {
      const fault = inSecret(name, (form === 'text' ? text : Buffer.from(text, 'base64').toString()).trim());
      if (fault) found.push({ ...fault, path: [...path] });
    } else if (fitsName(namingOf(name), text)) found.push({ path: [...path], isVariable: path.at(-3) === 'env' });
    else if (holdsCredential(text)) found.push({ path: [...path] });
  }
  function visit(value: Value, name: string): void {
    if (typeof value === 'string' || typeof value === 'number') judge(String(value), name);
    else if (isList(value)) value.forEach((item, index) => descend(item, index, flagBefore(value[index - 1], item)));
    else if (isMap(value)) for (const key in value) descend(value[key] as Value, key, nameFor(key, value, name));
  }
  function descend(value: Value, segment: string | number, name: string): void {
    path.push(segment);
    visit(value, name);
    path.pop();
  }
  visit(spec, '');
  return found;
}

/** The word after a flag may as well be the next argument, so it has to look the part. */
const flagBefore = (before: Value | undefined, item: Value): string =>
  typeof before === 'string' && /^--[\w-]+$/.test(before) && typeof item === 'string' && looksRandom(item)
    ? before
    : '';

function nameFor(key: string, map: ValueMap, outer: string): string {
  const variable = map.name ?? map.Name;
  if (typeof variable === 'string' && (key === 'value' || key === 'Value')) return variable;
  return key === 'default' || key === 'Default' ? outer : key;
}

const OF_KUBERNETES: SecretFields = { data: 'base64', stringData: 'text' };

export const LITERAL_CREDENTIAL: BuiltInRule = {
  id: 'any/literal-credential',
  severity: 'warning',
  summary: 'a credential is written out in the source',
  hint: 'Keep it in a secret, and refer to that.',
  check: ({ written }) =>
    literalCredentials(written, written.apiVersion === 'v1' && written.kind === 'Secret' ? OF_KUBERNETES : {}),
};
