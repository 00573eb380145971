import { Project } from '../project.ts';

export const IMPORTS =
  "import { aws, cpln, each, expression, github, host, include, kubernetes, outputs, params, resource, secrets, stack, targets, terraform } from 'trueup/stack';";

/** A project whose `trueup.ts` has `body` from its second line on. `#{` stands for `${`. */
export function typed(body: string, files: Record<string, string> = {}): Project {
  return new Project({ 'trueup.ts': `${IMPORTS}\n${body.replaceAll('#{', '${')}\n`, ...files });
}
