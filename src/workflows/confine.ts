import { basename } from 'node:path';
import type { Confinement, Context, Environment } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { Registry } from '../model/format.ts';
import { Unreachable } from '../model/platform.ts';
import { CONFINED_HINT, confinedFiles, isStateKey, notAllowed } from '../support/confinement.ts';
import { realPath } from '../support/source-files.ts';
import type { StackRequest } from './locate.ts';

export interface Allowances extends Pick<Confinement, 'kubeconfig'> {
  /** This process's environment, for trueup's own `git`, `kustomize`, caches and key files. The source never sees it. */
  readonly ownEnv: Environment;
  /** Those whose targets it may reach. Left out, the ones that can do with nothing but the run's own credentials. */
  readonly platforms?: readonly string[] | undefined;
}

const CONFINABLE_PLATFORMS = ['kubernetes', 'aws', 'cpln', 'github'];

/** They would lead to this machine's own files. */
const MACHINE_PLACE = /^(?:HOME|TMPDIR|XDG_\w+)$/;

/**
 * The request, for a source that is not trusted with this process's rights. It may read the checkout at `root`, and use
 * the variables of the request's context, less the state's keys.
 */
export function confine(request: StackRequest, root: string, allowances: Allowances): StackRequest {
  const { context, registry } = request;
  const { ownEnv, kubeconfig, platforms = CONFINABLE_PLATFORMS } = allowances;
  const variables = Object.entries(context.env);
  const keys = Object.fromEntries(variables.filter(([name]) => isStateKey(name)));
  const own = ownMeans(context, { ...ownEnv, ...keys });
  const confinement = { root: realPath(root), kubeconfig, own };
  return {
    ...request,
    registry: confinedRegistry(registry, platforms),
    context: {
      ...context,
      confinement,
      env: Object.fromEntries(variables.filter(([name]) => !isStateKey(name) && !MACHINE_PLACE.test(name))),
      files: confinedFiles(context.files, confinement),
      isUnattended: true,
      spawn: (command) => fail(notAllowed(`run a program, such as ${basename(command)}`), CONFINED_HINT),
    },
  };
}

function ownMeans(context: Context, given: Environment): Confinement['own'] {
  const count = Number(given.GIT_CONFIG_COUNT) || 0;
  // Git would take a committed folder that looks like a repository for one, and run what its configuration names.
  const env = {
    ...given,
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: 'safe.bareRepository',
    [`GIT_CONFIG_VALUE_${count}`]: 'explicit',
  };
  return { env, spawn: (command, args, options) => context.spawn(command, args, { env, ...options }) };
}

/** The other platforms keep their types, so that what uses them still loads and plans offline. */
function confinedRegistry(registry: Registry, reachable: readonly string[]): Registry {
  return {
    ...registry,
    use: async (plugin) => fail(notAllowed(`load the plug-in "${plugin}"`), CONFINED_HINT),
    async platform(name) {
      const platform = await registry.platform(name);
      if (platform === undefined || reachable.includes(name)) return platform;
      const refusal = notAllowed(platform.isLocal ? `use ${name}` : `reach a ${name} target`);
      return { ...platform, connect: () => Promise.reject(new Unreachable('no-binding', refusal)) };
    },
  };
}
