import { type FieldPath, parsePath } from '../../model/field-path.ts';
import { DEFAULT_LIFECYCLE, type Defaults, type Lifecycle } from '../../model/lifecycle.ts';
import { cached } from '../../support/collections.ts';
import type { Module } from './module.ts';
import { DEFAULTS, type DefaultKeys, type ResourceKeys, type Tags } from './schema.ts';
import { checkedSync, checkSyncPolicy, type WrittenSync, withSync } from './sync.ts';
import { listOf } from './written.ts';

export const DEFAULT_KEYS = ['onDrift', 'onRemove', 'policy', 'tags', 'sync'] as const;

function tagsOf(tags: Tags | null | undefined): string[] {
  if (Array.isArray(tags)) return tags.map(String);
  return Object.entries(tags ?? {}).map(([key, value]) => `${key}=${value}`);
}

/** The nearer one wins, and tags add up. */
function combineDefaults(farther: DefaultKeys, nearer: DefaultKeys): Defaults {
  const onDrift = nearer.onDrift ?? farther.onDrift;
  const onRemove = nearer.onRemove ?? farther.onRemove;
  const policy = nearer.policy ?? farther.policy;
  const tags = [...new Set([...tagsOf(farther.tags), ...tagsOf(nearer.tags)])];
  return {
    ...(onDrift && { onDrift }),
    ...(onRemove && { onRemove }),
    ...(policy && { policy }),
    ...(tags.length > 0 && { tags }),
  };
}

export interface FileDefaults {
  readonly defaults: Defaults;
  /** The file's own. An includer's is laid over what it has loaded, whatever the format. */
  readonly sync: WrittenSync | undefined;
}

/** What holds for all that the file declares. A flag on the command line is nearer than the file; an includer is not. */
export function fileDefaults(module: Module): Promise<FileDefaults> {
  const { request, file } = module;
  return module.once('defaults', 'all', async () => {
    const own = await module.problems.attempt(() => {
      const entry = module.check(DEFAULTS, ['defaults'], '"defaults"', file.data.defaults ?? {});
      return module.settle(DEFAULTS, ['defaults'], entry, DEFAULT_KEYS);
    });
    const [farther, nearer] = request.parent ? [request.defaults, own ?? {}] : [own ?? {}, request.defaults];
    const sync = await module.problems.attempt(() => checkedSync(module, ['defaults'], own?.sync));
    return { defaults: combineDefaults(farther, nearer), sync };
  });
}

/** What holds for a resource or an include. The nearer `sync` counts as a whole. */
export async function defaultsAt(module: Module, path: FieldPath, keys: DefaultKeys): Promise<FileDefaults> {
  const inherited = await fileDefaults(module);
  const defaults = combineDefaults(inherited.defaults, keys);
  const sync = keys.sync === undefined ? inherited.sync : await checkedSync(module, path, keys.sync);
  checkSyncPolicy(module, path, sync, keys.policy, defaults.policy ?? DEFAULT_LIFECYCLE.policy);
  return { defaults, sync };
}

/** Equal lifecycles are one object. */
export function lifecycleOf(
  module: Module,
  path: FieldPath,
  { defaults, sync }: FileDefaults,
  keys: Pick<ResourceKeys, 'protect' | 'ignore'>,
): Lifecycle {
  const ignore = listOf(keys.ignore).map((text, index) => {
    const hint = 'Write it like mode, env.PATH, ports[0], containers[name=app].image or labels["a.b/c"].';
    return parsePath(text) ?? module.fail([...path, 'ignore', index], `"${text}" is not a field path`, hint);
  });
  const protect = keys.protect ?? DEFAULT_LIFECYCLE.protect;
  const lifecycle = withSync({ ...DEFAULT_LIFECYCLE, ...defaults, protect, ignore }, sync);
  return cached(module.stack.lifecycles, JSON.stringify(lifecycle), () => lifecycle);
}
