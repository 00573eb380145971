import { isList, isMap, type Plain, type PlainMap } from '../../../model/value.ts';
import { groupBy } from '../../../support/collections.ts';
import { stringifyJson } from '../../../support/json.ts';
import type { Spec } from '../spec.ts';

/** In a `.tf.json` every string is a template. */
function asText(value: Plain): Plain {
  if (typeof value === 'string') return value.replace(/([$%])\{/g, '$1$1{');
  if (isList(value)) return value.map(asText);
  return isMap(value)
    ? (Object.fromEntries(Object.entries(value).map(([key, part]) => [asText(key), asText(part)])) as PlainMap)
    : value;
}

/** The files that `providers` come to, by name. What they require lays over what the module does. */
export function providerFiles({
  providers = {},
}: Spec): Record<'trueup_override.tf.json' | 'trueup_providers.tf.json', string> {
  const entries = Object.entries(providers).map(([key, provider]) => {
    const [name = '', alias] = key.split('.');
    return { name, alias, ...provider };
  });
  const required = entries
    .filter(({ source, version }) => source ?? version)
    .map(({ name, source, version }) => [name, { source, version }]);
  const configured = [
    ...groupBy(
      entries.filter(({ config, alias }) => config ?? alias),
      ({ name }) => name,
    ),
  ].map(([name, all]) => [name, all.map(({ alias, config = {} }) => ({ ...(asText(config) as PlainMap), alias }))]);
  return {
    'trueup_override.tf.json': stringifyJson(
      required.length > 0 ? { terraform: { required_providers: Object.fromEntries(required) as object } } : {},
    ),
    'trueup_providers.tf.json': stringifyJson(
      configured.length > 0 ? { provider: Object.fromEntries(configured) as object } : {},
    ),
  };
}

const HAS_BACKEND =
  /^[\uFEFF \t]*(?:terraform\s*\{\s*)?(?:backend\s+"|cloud\s*\{)|"terraform"\s*:[^]*"(?:backend|cloud)"\s*:\s*[[{]/m;

export function declaresBackend(text: string): boolean {
  return HAS_BACKEND.test(text);
}
