import { dirname } from 'node:path';
import { didYouMean, fail, problem } from '../../model/diagnostic.ts';
import type { LoadRequest, Source, TargetDeclaration } from '../../model/format.ts';
import { defaultStackName, STACK_NAME } from '../../model/stack-name.ts';
import { asMap, type ValueMap } from '../../model/value.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { Account } from './account.ts';
import { type Gathered, sourceOf } from './source.ts';
import { Template } from './template.ts';

export async function load(request: LoadRequest): Promise<Source> {
  return sourceOf(request, await gathered(() => gather(request)));
}

/** What keeps the stacks from being gathered becomes the source's problems. */
export function gathered(work: () => Promise<Gathered>): Promise<Gathered> {
  return work().catch((error: unknown) => ({ stacks: [], targets: [], diagnostics: diagnosticsOf(error) }));
}

export function ownTarget(name: string, file: string, settings: ValueMap = {}): TargetDeclaration {
  return { name, platform: 'aws', settings, folder: dirname(file), locate: () => ({ file, line: 1, column: 1 }) };
}

/** Those of the include, if it names any. */
export async function inheritedTargets({ parent }: LoadRequest): Promise<TargetDeclaration[]> {
  const found = await Promise.all((parent?.targets ?? []).map(async (name) => parent?.target?.(name)));
  return found.filter((target) => target !== undefined);
}

export function parameterNames({ data: { Parameters } }: Template): string[] {
  return Object.keys(asMap(Parameters));
}

export function strangeParameters(given: readonly string[], known: readonly string[]): Gathered['diagnostics'] {
  const hintFor = (name: string): string =>
    didYouMean(name, known) ?? (known.length > 0 ? `There are: ${known.join(', ')}.` : 'There are none.');
  return given
    .filter((name) => !known.includes(name))
    .map((name) => problem(`there is no parameter "${name}"`, hintFor(name)));
}

async function gather(request: LoadRequest): Promise<Gathered> {
  const { path, context, parent, params, options } = request;
  const { stackName: name = defaultStackName(path) } = options ?? {};
  if (!STACK_NAME.test(name))
    fail(
      `"${name}" cannot be the name of a stack`,
      'Start it with a letter, and use only letters, digits and hyphens.',
    );
  const template = new Template(path, await context.files.text(path));
  const inherited = await inheritedTargets(request);
  const targets = inherited.length > 0 ? [] : [ownTarget('aws', path)];
  const accounts = await Promise.all([...inherited, ...targets].map((target) => Account.of(target, request)));
  return {
    stacks: accounts.map((account) => ({
      name,
      template,
      account,
      params,
      scope: parent?.scope ?? [],
      files: context.files,
    })),
    targets,
    diagnostics: strangeParameters(Object.keys(params), parameterNames(template)),
  };
}
