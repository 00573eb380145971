import { basename, dirname, relative } from 'node:path';
import { type AddressParts, parseAddress } from '../../model/address.ts';
import type { SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import type { LoadRequest, Move, Source } from '../../model/format.ts';
import { isList, type Value, type ValueMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { Evaluator } from '../../support/expressions/evaluator.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { realPath } from '../../support/source-files.ts';
import { wholeInclude } from '../../support/whole-include.ts';
import { STACK_FILE_NAMES, stackFileIn } from './detect.ts';
import { flatten } from './flatten.ts';
import { isIncluder, type WholeStack } from './includer.ts';
import { inventoryOf } from './inventory.ts';
import { Module } from './module.ts';
import { namesIn } from './names.ts';
import { checkOutline } from './outline.ts';
import { checkParams } from './params.ts';
import { usePlugins } from './plugins.ts';
import { courseOf, ROLLOUT_ID } from './procedure.ts';
import { warnOfHosts } from './refused-hosts.ts';
import { lintSettingsOf, rulesOf } from './rules.ts';
import { dropBrokenReferences } from './salvage.ts';
import { MOVE, OUTLINE } from './schema.ts';
import { fetchSecrets, noteSecrets } from './secrets.ts';
import { openStackFile } from './stack-file.ts';
import { stackTargets } from './targets.ts';

export async function load(request: LoadRequest): Promise<Source> {
  let module: Module;
  try {
    module = await open(request);
  } catch (error) {
    return { ...nothingLoaded(request), diagnostics: diagnosticsOf(error) };
  }
  const { file, problems } = module;
  const isOutlineSound = await checkOutline(module);
  module.inventory = await inventoryOf(module);
  await fetchSecrets(module);
  await checkParams(module);
  const contents = await flatten(module);
  const { procedure, checks, isComplete } = await courseOf(module, contents.declarations);
  warnOfHosts(module, contents.declarations);

  const source = {
    ...contents,
    declarations: [...contents.declarations, ...checks],
    procedure,
    ...(await nameOf(module)),
    targets: await stackTargets(module),
    outputs: await outputsOf(module),
    moves: [...contents.moves, ...(await movesOf(module))],
    rules: await rulesOf(module),
    lint: await lintSettingsOf(module),
    environments: Object.keys(file.section('environments')),
    incomplete: [
      ...contents.incomplete,
      ...(isComplete ? [] : [{ scope: module.scope, id: ROLLOUT_ID }]),
      ...(isOutlineSound ? [] : wholeInclude(request)),
    ],
    diagnostics: problems.all,
  };
  await noteSecrets(module);
  return source.incomplete.length === 0 ? source : dropBrokenReferences(source);
}

async function open(request: LoadRequest): Promise<Module> {
  const { files, secrets } = request.context;
  const includer = isIncluder(request.parent) ? request.parent : undefined;
  const stack: WholeStack = includer?.stack ?? {
    evaluator: new Evaluator(secrets),
    files: new Map(),
    types: new Map(),
    lifecycles: new Map(),
    givenPolicy: request.defaults.policy,
    facts: new Map(),
    resourceCount: 0,
    includeCount: 0,
  };

  const path = await filePath(request.path, files);
  if (includer !== undefined)
    refuseCycle(
      includer.chain.map((file) => file.path),
      path,
    );
  const file = await cached(stack.files, path, () => openStackFile(path, request.context));
  await usePlugins(file, request.registry);
  return new Module(request, file, stack, namesIn);
}

async function filePath(path: string, files: SourceFiles): Promise<string> {
  if ((await files.kind(path)) !== 'folder') return path;
  const hint = `Name one ${STACK_FILE_NAMES[0]}, or give the path of the file.`;
  return (await stackFileIn(path, files)) ?? fail(`there is no stack file in ${path}`, hint);
}

function refuseCycle(chain: readonly string[], path: string): void {
  const real = realPath(path);
  const start = chain.findIndex((file) => realPath(file) === real);
  if (start < 0) return;
  const root = dirname(chain[0] ?? path);
  const cycle = [...chain.slice(start), path].map((file) => relative(root, file)).join(' -> ');
  fail(`these files include one another in a circle: ${cycle}`, 'Move what they share to a file of its own.');
}

function nothingLoaded(request: LoadRequest): Omit<Source, 'diagnostics'> {
  return {
    name: basename(dirname(request.path)),
    declarations: [],
    targets: [],
    outputs: {},
    moves: [],
    environments: [],
    includes: [],
    switchedOff: [],
    incomplete: wholeInclude(request),
  };
}

async function nameOf(module: Module): Promise<Pick<Source, 'name' | 'isNameChosen'>> {
  const { file, problems } = module;
  const settled = await problems.attempt(() => module.settle(OUTLINE, [], file.data, ['name']));
  return typeof settled?.name === 'string'
    ? { name: settled.name, isNameChosen: true }
    : { name: basename(file.folder) };
}

async function outputsOf(module: Module): Promise<ValueMap> {
  const outputs: [string, Value][] = [];
  for (const [name, written] of Object.entries(module.file.section('outputs'))) {
    const value = await module.problems.attempt(() => module.evaluate(['outputs', name], written));
    if (value !== undefined) outputs.push([name, value]);
  }
  return Object.fromEntries(outputs);
}

async function movesOf(module: Module): Promise<Move[]> {
  const { moved } = module.file.data;
  const moves: Move[] = [];
  for (const [index, written] of (isList(moved) ? moved : []).entries()) {
    const path = ['moved', index];
    await module.problems.attempt(async () => {
      const entry = module.check(MOVE, path, 'an entry of "moved"', written);
      const texts = await module.settle(MOVE, path, entry, ['from', 'to']);
      const address = (key: 'from' | 'to'): AddressParts => {
        const hint = 'Write id, id[key], id@target or include/id.';
        const parts =
          parseAddress(texts[key]) ?? module.fail([...path, key], `"${texts[key]}" is not an address`, hint);
        return module.scoped(parts);
      };
      moves.push({ from: address('from'), to: address('to'), locate: () => module.file.locate(path) });
    });
  }
  return moves;
}
