import { isAbsolute, relative } from 'node:path';
import { type Diagnostic, problem } from '../../model/diagnostic.ts';
import type { LoadRequest } from '../../model/format.ts';
import { equal } from '../../model/value.ts';
import type { StackSource } from './stack.ts';

/**
 * A stack is its name in an account and region, whatever file, construct or include it comes from. Most of its resources
 * are known only to its state, so under another name it would be overwritten, and with another state built twice.
 */
export async function misplacedStacks(
  { recordedGroups, context }: LoadRequest,
  stacks: readonly StackSource[],
): Promise<Diagnostic[]> {
  const groups = (await recordedGroups?.()) ?? [];
  const own = groups.filter(({ elsewhere }) => !elsewhere);
  return stacks.flatMap(({ name, scope, account }) => {
    const here = own.find((group) => group.target === account.target.name && equal(group.scope, scope));
    if (here && here.name !== name) {
      const hint =
        'Go back to that name. To have both, include the source from a trueup.yaml with an environment for each.';
      return problem(`the state has stack ${here.name} where the source now has ${name}`, hint);
    }
    const namesakes = groups.filter((group) => group.name === name && group.pin === account.aws?.pin);
    const [{ elsewhere } = {}] = namesakes;
    if (!elsewhere || namesakes.some((group) => own.includes(group))) return [];
    const hint =
      'Give trueup the path that it had then, or give this stack another name. If the source has moved, rename that folder to match.';
    return problem(
      `stack ${name} is deployed here already, with its state in ${isAbsolute(elsewhere) ? relative(context.cwd, elsewhere) : elsewhere}`,
      hint,
    );
  });
}
