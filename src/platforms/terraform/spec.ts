import { relative, resolve } from 'node:path';
import * as z from 'zod';
import { type FieldTraits, InvalidSpec, type Setting } from '../../model/resource-type.ts';
import { asMap, isMap, type PlainMap, type Value, type ValueMap } from '../../model/value.ts';
import type { FieldPath } from '../../model/field-path.ts';

type Texts = Readonly<Record<string, string>>;

export interface ProviderSpec {
  readonly source?: string;
  readonly version?: string;
  readonly config?: PlainMap;
}

/** Prepared: its paths start at the stack's folder. */
export interface Spec {
  readonly inline?: string;
  readonly module?: string;
  readonly version?: string;
  readonly root?: string;
  readonly values?: PlainMap;
  readonly varFiles?: readonly string[];
  readonly files?: Texts;
  readonly providers?: Readonly<Record<string, ProviderSpec>>;
  readonly backend?: { readonly type?: string; readonly config?: PlainMap };
  readonly workspace?: string;
  readonly stateKey?: string;
  readonly env?: Texts;
  readonly gitTokens?: Texts;
  readonly binary?: string;
}

const text = z.string().min(1);
const map = z.record(z.string(), z.unknown());
const texts = z.record(z.string(), z.string());

export const SPEC: z.ZodType = z.strictObject({
  inline: text.optional().describe('The module, as HCL.'),
  module: text
    .optional()
    .describe('The module, as a path that starts with `.` or `/`, or as any address that the binary takes.'),
  version: text.optional().describe('For a module of a registry.'),
  root: text
    .optional()
    .describe('The folder of a root module, which is run where it is, with its own backend and var files.'),
  values: map.nullish().describe("The module's variables."),
  varFiles: z.array(text).optional().describe('Files of variables, which `values` win over.'),
  files: texts.optional().describe("More files for the module's folder: the text of each, by its path."),
  providers: z
    .record(
      z.string(),
      z.strictObject({ source: text.optional(), version: text.optional(), config: map.optional() }).nullable(),
    )
    .optional()
    .describe('By name, or `name.alias`: its `source`, `version` and `config`.'),
  backend: z
    .strictObject({ type: text.optional(), config: map.optional() })
    .optional()
    .describe(
      "Its `type` and `config`. With none, the state is kept encrypted in trueup's. For a `root`, only `config`.",
    ),
  workspace: text
    .optional()
    .describe("The backend's workspace. For a `root`, by default the one that is selected there."),
  stateKey: text
    .optional()
    .describe("Names a state that is kept in trueup's, so that it follows a workspace whose id changes."),
  env: texts.optional().describe('More environment variables for the binary.'),
  gitTokens: texts
    .optional()
    .describe("By host: the token for modules that come from it over HTTPS. By default, the environment's for GitHub."),
  binary: text.optional().describe('By default `tofu` if it is on `PATH`, and else `terraform`.'),
});

/** What has changed live, by the address of each of its resources. */
export const DRIFT = 'drift';

export function traitsOf([key]: FieldPath): FieldTraits {
  return {
    implied: key === DRIFT,
    secret: key === 'gitTokens',
    // These become arguments of a process.
    exposed: ['module', 'root', 'varFiles', 'workspace', 'binary'].includes(key as string),
  };
}

export const isLocal = (module: string): boolean => /^\.{1,2}(?:\/|$)|^\//.test(module);

export function prepare(given: ValueMap, { folder, root }: Setting): ValueMap {
  const spec = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const kinds = ['inline', 'module', 'root'].filter((key) => key in spec);
  if (kinds.length !== 1)
    throw new InvalidSpec(
      kinds.slice(1, 2),
      'a workspace needs exactly one of "inline", "module" and "root"',
      'Say where its module is.',
    );
  const backend = isMap(spec.backend) ? spec.backend : undefined;
  if ('root' in spec) {
    const [path] = [['files'], ['providers'], ['version']]
      .filter(([key]) => (key as string) in spec)
      .concat(backend?.type ? [['backend', 'type']] : []);
    if (path)
      throw new InvalidSpec(
        path,
        `a root module is run as it is, so it takes no "${path.join('.')}"`,
        'Put that into the module.',
      );
  } else if (backend && !backend.type) throw new InvalidSpec(['backend'], 'a backend needs "type"', 'Add it.');
  else if (spec.workspace && (!backend || backend.type === 'local'))
    throw new InvalidSpec(['workspace'], '"workspace" needs a remote backend, or a "root"', 'Remove it.');
  if (backend?.type === 'local' && !(isMap(backend.config) && backend.config.path))
    throw new InvalidSpec(
      ['backend'],
      'a local backend needs "config.path"',
      "Add it, or leave the backend out to have the state in trueup's.",
    );
  const outside = Object.keys(asMap(spec.files)).find((path) => !/^(?!\/|(?:.*\/)?\.\.(?:\/|$))./.test(path));
  if (outside !== undefined)
    throw new InvalidSpec(['files', outside], "it is outside the module's folder", 'Give a path inside it.');

  const fromStack = (path: Value): Value =>
    typeof path === 'string' ? `./${relative(root, resolve(folder, path))}` : path;
  return {
    ...spec,
    ...(spec.root && { root: fromStack(spec.root) }),
    ...(typeof spec.module === 'string' && isLocal(spec.module) && { module: fromStack(spec.module) }),
    ...(Array.isArray(spec.varFiles) && { varFiles: spec.varFiles.map(fromStack) }),
    ...(backend?.type === 'local' &&
      isMap(backend.config) && {
        backend: { ...backend, config: { ...backend.config, path: fromStack(backend.config.path as Value) } },
      }),
  };
}

/** The settings by which the backends tell one state from another. */
const PLACING =
  /^(?:address|bucket|container_name|hostname|key|namespace|organization|path|prefix|schema_name|secret_suffix|storage_account_name|workspace_key_prefix|workspaces)$/;

/** Where its state is, unless that is in trueup's with no key, or cannot be told in plain text. */
export function locationOf({ root, backend, workspace, stateKey }: ValueMap): string | undefined {
  if (root === undefined && backend === undefined)
    return typeof stateKey === 'string' ? `state ${stateKey}` : undefined;
  const { type, config } = asMap(backend);
  const placing = Object.entries(asMap(config))
    .filter(([key]) => PLACING.test(key))
    .toSorted(([a], [b]) => (a < b ? -1 : 1));
  const parts = [
    root ?? type,
    ...placing.flatMap(([, value]) => (isMap(value) ? Object.values(value) : value)),
    workspace ?? [],
  ].flat();
  if (!parts.every((part) => typeof part === 'string')) return undefined;
  return `state in ${parts.join(' ').replace(/\/\/[^/@]*@/g, '//')}`;
}
