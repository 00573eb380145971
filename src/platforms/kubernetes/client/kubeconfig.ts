/** Finds kubeconfig files and merges them. They come from the disk, never from a commit or from capture's edits. */
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { codeOf, isError } from '../../../model/diagnostic.ts';
import { formatPath } from '../../../model/field-path.ts';
import { Unreachable } from '../../../model/platform.ts';
import { isUtf16, systemReason } from '../../../support/source-files.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import {
  type ClusterEntry,
  type ContextEntry,
  type KubeconfigFile,
  kubeconfigSchema,
  type UserEntry,
} from './kubeconfig-schema.ts';

export interface Defined<Entry> {
  readonly entry: Entry;
  /** For messages: `the user "dev" in /home/dev/.kube/config`. */
  readonly label: string;
  /** Where its relative paths start. */
  readonly folder: string;
}

export interface Kubeconfig {
  /** Those that exist. */
  readonly files: string[];
  currentContext: string | undefined;
  readonly clusters: Map<string, Defined<ClusterEntry>>;
  readonly users: Map<string, Defined<UserEntry>>;
  readonly contexts: Map<string, Defined<ContextEntry>>;
}

export function defaultKubeconfigPaths({ env, cwd }: Context): string[] {
  if (!env.KUBECONFIG) return env.HOME ? [join(env.HOME, '.kube/config')] : [];
  return [...new Set(env.KUBECONFIG.split(delimiter).flatMap((path) => (path ? resolve(cwd, path) : [])))];
}

/** The first file to define a name has it whole, and the first to set the current context decides it. */
export async function readKubeconfig(paths: readonly string[], context: Context): Promise<Kubeconfig> {
  const merged: Kubeconfig = {
    files: [],
    currentContext: undefined,
    clusters: new Map(),
    users: new Map(),
    contexts: new Map(),
  };
  for (const path of paths) {
    // It may be a pipe, which can be read only once.
    const file = await context.once(`kubeconfig ${path}`, async () => readFile(path));
    if (file === undefined) continue;
    merged.files.push(path);
    merged.currentContext ??= file['current-context'];
    define(merged.clusters, path, 'cluster', file.clusters);
    define(merged.users, path, 'user', file.users);
    define(merged.contexts, path, 'context', file.contexts);
  }
  return merged;
}

function define<Key extends string, Entry>(
  known: Map<string, Defined<Entry>>,
  path: string,
  key: Key,
  items: readonly ({ readonly name?: string } & { readonly [_ in Key]?: Entry })[] = [],
): void {
  const seen = new Set<string>();
  for (const item of items) {
    const name = item.name ?? '';
    if (seen.has(name)) throw unusable(path, `it defines the ${key} "${name}" twice`);
    seen.add(name);
    const entry = (item[key] ?? {}) as Entry;
    if (!known.has(name)) known.set(name, { entry, label: `the ${key} "${name}" in ${path}`, folder: dirname(path) });
  }
}

function readFile(path: string): KubeconfigFile | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw unusable(path, systemReason(error));
  }
  if (isUtf16(bytes)) throw unusable(path, 'it is UTF-16, and has to be saved as UTF-8');
  const { documents, diagnostics } = readYaml(path, bytes.toString(), { lastKeyWins: true, looseIndentation: true });
  const fault = diagnostics.find(isError);
  // The parser's own words may quote a credential.
  if (fault) throw unusable(path, `it is not valid YAML at line ${fault.origin?.line ?? 1}`);
  const { data, error } = kubeconfigSchema.safeParse(documents[0] ?? {});
  if (data) return data;
  const field = (error?.issues[0]?.path ?? []) as (string | number)[];
  const isOtherFile = field.length === 0 || field[0] === 'kind';
  throw unusable(path, isOtherFile ? 'it holds something else' : `"${formatPath(field)}" has the wrong type of value`);
}

function unusable(path: string, why: string): Unreachable {
  return new Unreachable('no-binding', `cannot read the kubeconfig ${path}: ${why}`);
}
