import { relative } from 'node:path';
import { type Diagnostic, problem } from '../../model/diagnostic.ts';
import type { Declaration, LoadRequest, Move, RecordedGroup } from '../../model/format.ts';
import { equal } from '../../model/value.ts';
import type { StackSource } from './stack.ts';

export interface Whereabouts {
  readonly moves: Move[];
  readonly diagnostics: Diagnostic[];
}

/**
 * A stack is its name in an account and region, whatever file, construct or include it comes from. Most of its resources
 * are known only to its state, so under another name it would be overwritten, and with another state built twice.
 */
export async function whereaboutsOf(
  { recordedGroups, context }: LoadRequest,
  stacks: readonly StackSource[],
  declarations: readonly Declaration[],
): Promise<Whereabouts> {
  const groups = (await recordedGroups?.()) ?? [];
  const found: Whereabouts = { moves: [], diagnostics: [] };
  const isHomeOf = ({ scope, account }: StackSource, group: RecordedGroup): boolean =>
    !group.elsewhere && group.target === account.target.name && equal(group.scope, scope);

  for (const stack of stacks) {
    const { name, scope, account, template } = stack;
    const here = groups.find((group) => isHomeOf(stack, group));
    const namesakes = groups.filter((group) => group.name === name && group.pin === account.aws?.pin);
    const former = namesakes.find(({ elsewhere }) => !elsewhere);
    if (here && here.name !== name) {
      const hint = `Go back to that name. To have both, include the source from a trueup.yaml with an environment for each.`;
      found.diagnostics.push(problem(`the state has stack ${here.name} where the source now has ${name}`, hint));
    } else if (!here && former) {
      const own = declarations.filter(
        ({ address, group }) => address.target === account.target.name && equal(group?.scope, scope),
      );
      for (const { address } of own) {
        const from = {
          scope: [...former.scope, ...address.scope.slice(scope.length)],
          id: address.id,
          target: former.target,
        };
        found.moves.push({ from, to: address, locate: () => template.locate([]), isImplied: true });
      }
    } else if (!here && namesakes[0]?.elsewhere) {
      const folder = relative(context.cwd, namesakes[0].elsewhere);
      const hint =
        'Give trueup the path that it had then, or give this stack another name. If the source has moved, rename that folder to match.';
      found.diagnostics.push(problem(`stack ${name} is deployed here already, with its state in ${folder}`, hint));
    }
  }
  return found;
}
