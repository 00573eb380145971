import { basename, dirname, join, relative } from 'node:path';
import { type Diagnostic, isError, problem } from '../../model/diagnostic.ts';
import type { Declaration, LoadRequest, Source, TargetDeclaration } from '../../model/format.ts';
import type { ValueMap } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import { homeOf } from '../../support/home.ts';
import { Problems } from '../../support/problems.ts';
import { realPath } from '../../support/source-files.ts';
import { wholeInclude } from '../../support/whole-include.ts';
import { Answers } from './answers.ts';
import { outputsOf, withCompanions } from './companions.ts';
import { type Draft, draftsOf, type Outline, orderAfter } from './declare.ts';
import { deployedStack, type Sighting } from './legacy/find.ts';
import { withLegacies } from './legacy/legacies.ts';
import { type Pass, Scope } from './scope.ts';
import type { StackSource } from './stack.ts';
import { misplacedStacks } from './whereabouts.ts';

export interface Gathered {
  readonly stacks: readonly StackSource[];
  /** Those that it adds to the ones of whatever includes it. */
  readonly targets: readonly TargetDeclaration[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The stacks of a template or an assembly, as one source. */
export async function sourceOf(
  request: LoadRequest,
  { stacks, targets, diagnostics: given }: Gathered,
): Promise<Source> {
  const { path, parent, environment, context } = request;
  const sightings = await Promise.all(stacks.map(deployedStack));
  const answers = new Answers();
  const declared = await answers.settle(() => declare(request, answers, stacks, sightings));
  const misplaced = await misplacedStacks(request, stacks);
  const refused =
    environment === undefined || parent
      ? []
      : [
          problem(
            `it has no environments, so "${environment}" cannot be chosen`,
            'Leave --env out, or include it from a trueup.yaml that has them.',
          ),
        ];
  const diagnostics = [
    ...refused,
    ...given,
    ...misplaced,
    ...sightings.flatMap(({ warnings = [] }) => warnings),
    ...declared.diagnostics,
  ];
  const whole = diagnostics.some(isError) ? wholeInclude({ parent }) : [];
  const real =
    (await context.files.kind(path)) === 'folder' ? realPath(path) : join(realPath(dirname(path)), basename(path));
  return {
    ...declared,
    name:
      stacks.length === 1 && !stacks[0]?.app
        ? (stacks[0]?.name as string)
        : relative(homeOf(real, context.cwd), real) || '.',
    targets,
    moves: [],
    environments: [],
    incomplete: [...whole, ...declared.incomplete],
    diagnostics,
  };
}

type Declared = Pick<
  Source,
  'declarations' | 'outputs' | 'includes' | 'incomplete' | 'switchedOff' | 'guards' | 'diagnostics'
>;

function declare(
  request: LoadRequest,
  answers: Answers,
  stacks: readonly StackSource[],
  sightings: readonly Sighting[],
): Declared {
  const pass: Pass = { request, answers, problems: new Problems(), roots: [], isPast: false };
  pass.roots.push(...stacks.map((stack, index) => new Scope(pass, stack, stack.template, sightings[index]?.deployed)));
  const outline: Outline = {
    includes: stacks.map(({ scope }) => scope.join('/')).filter(Boolean),
    incomplete: [],
    switchedOff: [],
    guards: [],
    count: 0,
  };

  const outputs: [stack: string, name: string, value: ValueMap[string]][] = [];
  const drafts = new Map<StackSource, Draft[]>();
  for (const root of pass.roots) {
    const { stack } = root;
    const own = draftsOf(root, outline, stack.tags ?? {});
    const label = stack.app ? stack.name : stack.account.target.name;
    for (const [name, value] of Object.entries(outputsOf(root))) outputs.push([label, name, value]);
    drafts.set(stack, root.report(() => withCompanions(root, own)) ?? own);
  }
  for (const [stack, own] of drafts)
    for (const earlier of stack.after ?? []) orderAfter(own, drafts.get(earlier) ?? []);

  const obstacles = new Map(stacks.map((stack, index) => [stack, sightings[index]?.obstacle]));
  const groups = new Map(
    stacks.map((stack) => [stack, { name: stack.name, scope: stack.scope, pin: stack.account.aws?.pin }]),
  );
  const declarations = withLegacies(pass, [...drafts.values()].flat()).map(
    ({ scope, declaration, after }): Declaration => ({
      ...declaration,
      dependsOn: [...after],
      group: groups.get(scope.stack),
      obstacle: declaration.obstacle ?? obstacles.get(scope.stack) ?? scope.root.obstacle,
    }),
  );
  // An output goes by its own name, unless several stacks have one of that name.
  const named = [...groupBy(outputs, ([, name]) => name).values()].flatMap((alike) =>
    alike.map(([stack, name, value]) => [alike.length > 1 ? `${stack}.${name}` : name, value] as const),
  );
  return {
    declarations,
    outputs: Object.fromEntries(named),
    includes: outline.includes,
    incomplete: outline.incomplete,
    switchedOff: outline.switchedOff,
    guards: outline.guards,
    diagnostics: pass.problems.all,
  };
}
