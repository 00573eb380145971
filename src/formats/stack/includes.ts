import { resolve } from 'node:path';
import { isError, type Origin } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Source } from '../../model/format.ts';
import type { Lifecycle } from '../../model/lifecycle.ts';
import { LIMITS } from '../../model/limits.ts';
import { UNKNOWN, type ValueMap } from '../../model/value.ts';
import { proposalOf } from '../../support/candidates.ts';
import { cached } from '../../support/collections.ts';
import { located } from '../../support/expressions/derive.ts';
import { abandon, together } from '../../support/problems.ts';
import { reserve } from './for-each.ts';
import type { Includer } from './includer.ts';
import { DEFAULT_KEYS, defaultsAt } from './lifecycle.ts';
import type { Module } from './module.ts';
import { change } from './propose/change.ts';
import { checkTarget, requiredTargets } from './placement.ts';
import { INCLUDE, type IncludeKeys } from './schema.ts';
import { labelsOf } from './selector.ts';
import { evaluateMap } from './spec.ts';
import { type WrittenSync, withSync } from './sync.ts';
import { joinTarget, targetNamed, visibleTargetNames } from './targets.ts';
import { listOf } from './written.ts';

export interface Include {
  readonly path: FieldPath;
  /** Left out when its `when` is false. */
  readonly source?: Source;
  readonly hasErrors: boolean;
  readonly dependsOn: readonly string[];
}

const KEYS = ['path', 'format', 'stackName', 'cdkContext', 'target', 'dependsOn', ...DEFAULT_KEYS] as const;

export function includeIds(module: Module): string[] {
  return Object.keys(module.file.section('include'));
}

/** What each include that is in effect and readable has loaded, by id. */
export async function includedSources(module: Module): Promise<Map<string, Source>> {
  const sources = new Map<string, Source>();
  for (const id of includeIds(module)) {
    const source = (await module.problems.attempt(() => includeNamed(module, id)))?.source;
    if (source !== undefined) sources.set(id, source);
  }
  return sources;
}

export function includeNamed(module: Module, id: string): Promise<Include> {
  return module.once('include', id, async () => {
    const path = ['include', id];
    module.checkName('include', id);
    const entry = module.check(INCLUDE, path, `include "${id}"`, module.file.at(path));
    const { when = true } = await module.settle(INCLUDE, path, entry, ['when']);
    if (!when) return { path, hasErrors: false, dependsOn: [] };

    const [keys, params] = await together([
      () => module.settle(INCLUDE, path, entry, KEYS),
      () => evaluateMap(module, [...path, 'params'], entry.params),
    ]);
    const source = await loadSource(module, id, keys, params);
    const diagnostics = source.diagnostics.map((each) =>
      each.origin ? each : { ...each, origin: module.file.locate([...path, 'path']) },
    );
    module.problems.add(diagnostics);
    for (const target of source.targets) joinTarget(module, module.joinedTargets, target);
    return { path, source, hasErrors: diagnostics.some(isError), dependsOn: listOf(keys.dependsOn) };
  });
}

async function loadSource(module: Module, id: string, keys: IncludeKeys, params: ValueMap): Promise<Source> {
  const { request, file, stack } = module;
  const entryPath = ['include', id];
  const targets = await requiredTargets(module, entryPath, keys.target);
  if (keys.target !== undefined && targets.length === 0) {
    module.fail([...entryPath, 'target'], `include "${id}" has no target`, 'Name one, or switch it off with "when".');
  }
  // A target's settings may rest on this very include, so only its name is asked for.
  const visible = visibleTargetNames(module);
  await together(
    targets.filter((name) => !visible.has(name)).map((name) => () => checkTarget(module, entryPath, name)),
  );
  checkLimits(module, entryPath);

  const path = resolve(file.folder, keys.path);
  const parent = includerOf(module, id, targets);
  const { defaults, sync } = await defaultsAt(module, entryPath, keys);
  const countBefore = stack.resourceCount;
  try {
    if ((await request.context.files.kind(path)) === undefined) {
      module.fail([...entryPath, 'path'], `there is nothing at ${path}`, 'A relative path starts at this file.');
    }
    const format = await request.registry.format(path, request.context.files, keys.format);
    for (const key of ['stackName', 'cdkContext'] as const) {
      if (keys[key] !== undefined && !format.options?.includes(key))
        module.fail([...entryPath, key], `"${key}" means nothing to the ${format.name} format`, 'Remove it.');
    }
    const options = { ...request.options, stackName: keys.stackName, cdkContext: keys.cdkContext };
    const source = await format.load({ ...request, path, params, defaults, options, parent });
    // A stack file has counted its own resources.
    if (stack.resourceCount === countBefore) reserve(module, entryPath, source.declarations.length);
    return sync === undefined ? source : syncedBy(source, sync);
  } catch (error) {
    throw located(error, () => file.locate([...entryPath, 'path']));
  }
}

function syncedBy(source: Source, sync: WrittenSync): Source {
  const synced = new Map<Lifecycle, Lifecycle>();
  const declarations = source.declarations.map((declaration) => ({
    ...declaration,
    lifecycle: cached(synced, declaration.lifecycle, () => withSync(declaration.lifecycle, sync)),
  }));
  return { ...source, declarations };
}

function checkLimits(module: Module, path: FieldPath): void {
  const { stack, scope } = module;
  if (stack.resourceCount > LIMITS.resources || stack.includeCount > LIMITS.resources) abandon();
  if (scope.length >= LIMITS.includeDepth) {
    module.fail(path, `includes nest deeper than the limit of ${LIMITS.includeDepth}`, 'Include it from higher up.');
  }
  if (++stack.includeCount > LIMITS.resources) {
    module.fail(path, `the stack would pass the limit of ${LIMITS.resources} includes`, 'Split it into several.');
  }
}

function includerOf(module: Module, id: string, targets: readonly string[]): Includer {
  const paramsPath = ['include', id, 'params'];
  return {
    scope: [...module.scope, id],
    targets,
    stack: module.stack,
    chain: [...(module.includer?.chain ?? []), module.file],
    problems: module.problems,
    targetNames: visibleTargetNames(module),
    target: (name) => targetNamed(module, name),
    labels: (name) => labelsOf(module, name),
    locateParam: (name): Origin => module.file.locate([...paramsPath, name]),
    proposeParam: (path, value, outputs = () => UNKNOWN) =>
      proposalOf(() => change({ module, outputs }, paramsPath, path, value)),
  };
}
