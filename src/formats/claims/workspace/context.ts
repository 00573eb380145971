import { resolve } from 'node:path';
import * as z from 'zod';
import { didYouMean } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import {
  asMap,
  isMap,
  mapLeaves,
  member,
  type Plain,
  type PlainMap,
  UNKNOWN,
  type Value,
  type ValueMap,
} from '../../../model/value.ts';
import { parseJson } from '../../../support/json.ts';
import { schemaProblems } from '../../../support/schema-problems.ts';
import type { Claim } from '../claim.ts';
import { defined, type Drafting } from '../drafting.ts';
import { joined, type SecretKey, secretIn } from '../values.ts';

const KIND = 'FirestartrProviderConfig';
const PLACEHOLDER = /\$\{\{\s*secrets\.([\w.-]+)\s*\}\}/;

function parsed(value: Plain | undefined): Plain | undefined {
  try {
    return typeof value === 'string' ? parseJson(value.trim() || '{}') : (value ?? {});
  } catch {
    return undefined;
  }
}

const JSON_MAP = z
  .unknown()
  .refine((value) => isMap(parsed(value as Plain)), 'must be a map, or one in JSON')
  .optional();

const SPEC = z.object({
  type: z.string().min(1),
  source: z.string().optional(),
  version: z.union([z.string(), z.number()]).optional(),
  config: JSON_MAP,
  env: JSON_MAP,
  inline: z.string().optional(),
  secrets: z
    .record(
      z.string(),
      z.object({ secretRef: z.object({ name: z.string(), namespace: z.string().optional(), key: z.string() }) }),
    )
    .nullish(),
});

interface Config {
  readonly folder: string;
  readonly type: string;
  readonly source: string | undefined;
  readonly version: string | undefined;
  readonly config: ValueMap;
  readonly env: ValueMap;
  readonly inline: Value | undefined;
}

/** Between the quotes of an HCL string. */
const asHcl = (text: string): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/([$%])\{/g, '$1$1{');

function configNamed(drafting: Drafting, claim: Claim, path: FieldPath): Config | undefined {
  const name = claim.at(path) as string;
  const all = drafting.collection.resources.get(KIND) ?? [];
  const [document, twin] = all.filter((each) => each.at(['metadata', 'name']) === name);
  if (document === undefined || twin) {
    const hint = twin
      ? 'Keep one.'
      : (didYouMean(
          name,
          all.map((each) => each.at(['metadata', 'name'])).filter((each) => typeof each === 'string'),
        ) ?? 'Put it beside the claims.');
    claim.obstruct(path, `there is ${twin ? 'more than one' : 'no'} ${KIND} called "${name}"`, hint);
    return undefined;
  }
  const spec = asMap(document.data.spec);
  const problems = schemaProblems(SPEC, spec, 'its spec');
  for (const { path: inner, message, hint } of problems)
    claim.obstruct(
      path,
      `${KIND} ${name}, at ${document.path}:${document.locate(['spec', ...inner]).line}: ${message}`,
      hint,
    );
  if (problems.length > 0) return undefined;

  function secretNamed(secret: string): Value {
    const entry = member(asMap(spec.secrets), secret);
    if (entry) return secretIn(drafting, claim, asMap(entry).secretRef as unknown as SecretKey);
    claim.obstruct(
      path,
      `${KIND} ${name} uses a secret "${secret}" that it does not list`,
      'Add that to its "secrets".',
    );
    return UNKNOWN;
  }
  const filled = (value: Plain, spell?: (text: string) => string): Value =>
    mapLeaves(value, (leaf) =>
      typeof leaf === 'string' && PLACEHOLDER.test(leaf)
        ? joined(
            leaf.split(PLACEHOLDER).map((part, index) => (index % 2 === 1 ? secretNamed(part) : part)),
            spell,
          )
        : leaf,
    );
  return {
    folder: document.folder,
    type: spec.type as string,
    source: spec.source as string | undefined,
    version: (spec.version as string | number | undefined)?.toString(),
    config: filled(parsed(spec.config) as PlainMap) as ValueMap,
    env: filled(
      mapLeaves(parsed(spec.env) as PlainMap, (leaf) => (typeof leaf === 'object' ? leaf : String(leaf))) as PlainMap,
    ) as ValueMap,
    inline: spec.inline ? filled(spec.inline, asHcl) : undefined,
  };
}

/** By a config's `type`: the backend, and the setting that the state's key goes into. */
const BACKENDS: Readonly<Record<string, (key: string, config: Config) => [type: string, placing: ValueMap]>> = {
  aws: (key) => ['s3', { key }],
  s3: (key) => ['s3', { key }],
  azurerm: (key) => ['azurerm', { key }],
  kubernetes: (key) => ['kubernetes', { secret_suffix: key.replaceAll('/', '-') }],
  gcs: (key) => ['gcs', { prefix: key }],
  local: (key, { folder, config: { path } }) => [
    'local',
    { path: resolve(folder, typeof path === 'string' ? path : '.', `${key}.tfstate`) },
  ],
};

/** The part of a workspace's spec that its `context` gives. One that cannot be honoured in full blocks it. */
export function contextOf(
  drafting: Drafting,
  claim: Claim,
  stateKey: string,
  isInline: boolean,
): ValueMap & { readonly files: ValueMap } {
  const at = (...inner: (string | number)[]): FieldPath => [...claim.blockPath, 'context', ...inner];
  const [providers, files, env]: [Record<string, Value>, Record<string, Value>, Record<string, Value>] = [{}, {}, {}];
  for (const index of claim.maps(at('providers')).keys()) {
    const found = configNamed(drafting, claim, at('providers', index, 'name'));
    if (found === undefined) continue;
    const {
      type,
      source,
      version,
      inline,
      config: { alias, ...config },
    } = found;
    const key = typeof alias === 'string' ? `${type}.${alias}` : type;
    if (inline === undefined && isMap(providers[key]) && providers[key].config)
      claim.obstruct(
        at('providers', index),
        `two of its providers configure ${key}`,
        'Give one an "alias" in its config.',
      );
    // A module from elsewhere says for itself which providers it needs.
    const required = isInline ? defined({ source, version }) : {};
    providers[key] = {
      ...(providers[key] as ValueMap | undefined),
      ...required,
      ...(inline === undefined && { config }),
    };
    if (inline !== undefined) files[`trueup_provider_${index}.tf`] = inline;
    Object.assign(env, found.env);
  }

  const store = claim.at(at('backend')) === undefined ? undefined : configNamed(drafting, claim, at('backend', 'name'));
  const [type, placing] = (store && !store.inline && member(BACKENDS, store.type)?.(stateKey, store)) || [];
  if (store && !type) {
    const hint = `Give its settings as "config", with a "type" of: ${Object.keys(BACKENDS).join(', ')}.`;
    claim.obstruct(
      at('backend'),
      `trueup cannot tell where its ${store.inline ? 'inline' : store.type} backend has its state`,
      hint,
    );
  }
  for (const setting of Object.keys(placing ?? {}).filter((each) => type !== 'local' && store?.config[each]))
    claim.warn(
      at('backend'),
      `its state's key takes the place of its backend's "${setting}"`,
      'Put that into "tfStateKey".',
    );
  Object.assign(env, store?.env);
  const some = (map: ValueMap): ValueMap | undefined => (Object.keys(map).length > 0 ? map : undefined);
  return {
    ...defined<Value>({
      providers: some(providers),
      env: some(env),
      // A backend that cannot be told may hold the state of any record.
      backend: type ? { type, config: { ...store?.config, ...placing } } : claim.at(at('backend')) && UNKNOWN,
    }),
    files,
  };
}
