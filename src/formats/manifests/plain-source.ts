/** What the formats share whose files are nothing but a list of objects. */
import { basename, join, relative } from 'node:path';
import { type Diagnostic, isError, problem } from '../../model/diagnostic.ts';
import type { Guard, LoadRequest, Source } from '../../model/format.ts';
import { DEFAULT_LIFECYCLE, type Defaults, type Lifecycle } from '../../model/lifecycle.ts';
import { homeOf } from '../../support/home.ts';
import { realPath } from '../../support/source-files.ts';
import { wholeInclude } from '../../support/whole-include.ts';

/** `path` is `folder`, or a file in it. */
export function plainSource(
  { context, parent }: LoadRequest,
  path: string,
  folder: string,
  { doubt, ...contents }: Pick<Source, 'declarations' | 'targets' | 'diagnostics' | 'catalog'> & Pick<Guard, 'doubt'>,
): Source {
  const [under] = wholeInclude({ parent });
  const real = path === folder ? realPath(path) : join(realPath(folder), basename(path));
  const isBroken = contents.diagnostics.some(isError);
  return {
    name: relative(homeOf(realPath(folder), context.cwd), real) || '.',
    outputs: {},
    moves: [],
    environments: [],
    includes: [],
    switchedOff: [],
    incomplete: under && isBroken ? [under] : [],
    ...(doubt && { guards: [{ under, doubt }] }),
    ...contents,
  };
}

export function lifecycleUnder(defaults: Defaults): Lifecycle {
  return {
    ...DEFAULT_LIFECYCLE,
    ...Object.fromEntries(Object.entries(defaults).filter(([, value]) => value !== undefined)),
  };
}

/** `types` are what to use in a stack file instead. */
export function refusedOptions({ params, environment, parent }: LoadRequest, types: string): Diagnostic[] {
  const refused = Object.keys(params).map((name) =>
    problem(`manifests have no params, so "${name}" cannot be set`, `Leave it out, or use ${types} in a trueup.yaml.`),
  );
  if (environment === undefined || parent !== undefined) return refused;
  const hint = 'Leave --env out, or include the manifests from a trueup.yaml that has environments.';
  return [...refused, problem(`manifests have no environments, so "${environment}" cannot be chosen`, hint)];
}
