import type { Need } from '../../model/need.ts';
import type { Inquiry } from '../../model/platform.ts';
import { textAt } from '../../support/pick.ts';
import { atLeast, programNeed } from '../../support/programs.ts';
import { gitSourceOf } from './binary/git-source.ts';
import { USUAL_BINARIES, type Workshop } from './binary/workshop.ts';

/** What a module's providers and backend sign in with is the module's own affair. */
export async function terraformNeeds({ target, context, resources, failure }: Inquiry<Workshop>): Promise<Need[]> {
  // Asked for its version, Terraform would ask its makers for the newest one.
  const here = { env: { ...context.env, CHECKPOINT_DISABLE: '1' }, cwd: target.root };
  const binaries = new Set(resources.map(({ spec }) => textAt(spec, 'binary')));
  const needs = await Promise.all(
    Array.from(binaries, async (binary) => {
      const found = await (binary === undefined
        ? programNeed(USUAL_BINARIES, 'Install OpenTofu or Terraform, or set the workspace\'s "binary".', here)
        : programNeed([binary], 'Install it, or correct the workspace\'s "binary".', here));
      return atLeast([1, 0], found, context, here);
    }),
  );
  if (resources.some(({ spec }) => gitSourceOf(textAt(spec, 'module') ?? ''))) {
    const git = await programNeed(['git'], 'A module comes from a repository. Install Git.', here);
    needs.push(await atLeast([2, 31], git, context, here));
  }
  const hint = 'Set XDG_CACHE_HOME to a folder that can be written to.';
  if (failure)
    needs.push({ kind: 'state', name: "Terraform's cache", status: 'missing', detail: failure.detail, hint });
  return needs;
}
