import type { FieldPath } from '../../../model/field-path.ts';
import { asMap, isList, isMap, type Plain } from '../../../model/value.ts';
import { splitAssignment } from './settings.ts';

/** A text that names a file or a folder, unless it turns out to be a URL or inline YAML. */
export interface Reference {
  readonly role: Role;
  readonly text: string;
  readonly at: FieldPath;
}

/** A `plugin` is a configuration that may name further files. A `secret` is a file of secret values. */
export type Role = 'resource' | 'component' | 'plugin' | 'file' | 'secret';

/** In lower case, as kustomize takes its keys in any case. `*` is each item of a list. */
type Pattern = readonly [Role, string];

const generatorPatterns = (role: Role, prefix: string): Pattern[] =>
  ['files.*', 'envs.*', 'env'].map((rest) => [role, prefix + rest]);

const KUSTOMIZATION: readonly Pattern[] = [
  ['resource', 'resources.*'],
  ['resource', 'bases.*'],
  ['component', 'components.*'],
  ['plugin', 'generators.*'],
  ['plugin', 'transformers.*'],
  ['plugin', 'validators.*'],
  ['file', 'patches.*.path'],
  ['file', 'patchesstrategicmerge.*'],
  ['file', 'patchesjson6902.*.path'],
  ['file', 'replacements.*.path'],
  ['file', 'configurations.*'],
  ['file', 'crds.*'],
  ['file', 'openapi.path'],
  ...generatorPatterns('file', 'configmapgenerator.*.'),
  ...generatorPatterns('secret', 'secretgenerator.*.'),
];

const PLUGIN: readonly Pattern[] = [
  ['file', 'path'],
  ['file', 'paths.*'],
  ['file', 'replacements.*.path'],
  ['file', 'targetfilepath'],
];

export function referencesOfKustomization(settings: Plain): Reference[] {
  return referencesIn(settings, KUSTOMIZATION);
}

/** Those of a built-in generator's or transformer's own configuration. */
export function referencesOfPlugin(config: Plain): Reference[] {
  if (!isMap(config) || config.apiVersion !== 'builtin') return [];
  return referencesIn(config, [
    ...PLUGIN,
    ...generatorPatterns(config.kind === 'SecretGenerator' ? 'secret' : 'file', ''),
  ]);
}

function referencesIn(root: Plain, patterns: readonly Pattern[]): Reference[] {
  return patterns.flatMap(([role, pattern]) =>
    textsAt(root, pattern.split('.'), []).map(({ text, at }) => ({
      role,
      at,
      text: pattern.endsWith('files.*') ? splitAssignment(text).rest : text,
    })),
  );
}

function textsAt(value: Plain, [step, ...rest]: readonly string[], at: FieldPath): Omit<Reference, 'role'>[] {
  if (step === undefined) return typeof value === 'string' && value !== '' ? [{ text: value, at }] : [];
  if (step === '*') return isList(value) ? value.flatMap((item, index) => textsAt(item, rest, [...at, index])) : [];
  return Object.entries(asMap(value)).flatMap(([key, item]) =>
    // By way of upper case, as Go also takes the long s for an s.
    key.toUpperCase().toLowerCase() === step ? textsAt(item, rest, [...at, key]) : [],
  );
}
