/** Turns a `Stack` into the controller's definition. */
import { posix } from 'node:path';
import { checkBranchName } from '../../../git/repository.ts';
import type { Environment } from '../../../model/context.ts';
import { fail, problem, UserError } from '../../../model/diagnostic.ts';
import type { Plain } from '../../../model/value.ts';
import { stateOf } from '../../../state/state.ts';
import { isStateKey } from '../../../support/confinement.ts';
import { schemaProblems } from '../../../support/schema-problems.ts';
import { confine } from '../../../workflows/confine.ts';
import type { StackDefinition } from '../../definition.ts';
import { pollMsOf, requestOf, settingsOf, timingProblems } from '../../settings.ts';
import type { Host } from '../kind.ts';
import { FINALIZER, stackName } from '../resource.ts';
import { publishOutputs } from './outputs.ts';
import { STACK_SPEC, type Stack } from './spec.ts';
import { refuseIfElsewhere, refuseIfMisplaced, storeOf } from './state.ts';

export function versionOf({ uid, generation }: Stack): string {
  return `${uid}/${generation}`;
}

/** Throws if the spec is wrong, or names what is missing or not allowed. */
export async function defineStack(stack: Stack, host: Host): Promise<StackDefinition> {
  const { spec, namespace } = stack;
  const misshapen = schemaProblems(STACK_SPEC, spec as unknown as Plain, 'the spec');
  const problems = misshapen.length > 0 ? misshapen : await timingProblems(spec);
  if (problems.length > 0) throw new UserError(problems.map(({ message, hint }) => problem(message, hint)));
  if (spec.branch !== undefined) checkBranchName(spec.branch);

  const tenant = host.tenant(stack);
  const url = tenant.repository(spec.repo);
  // Passing over it would start an empty state beside the one that is meant.
  if (spec.state !== undefined && !tenant.isTrusted && !stack.isDeleting) {
    const hint = 'Move that state to the operator with `trueup state migrate`, and take the key out.';
    fail('"state" needs a namespace that the operator was given with --trust', hint);
  }
  if (!stack.finalizers.includes(FINALIZER)) await refuseIfMisplaced(stack, host);
  const { credentialsSecretRef: login, signingKeySecretRef: signer, variablesFrom = [] } = spec;
  const credentials = (): ReturnType<typeof tenant.gitCredentials> => tenant.gitCredentials(url, login);
  async function variables(): Promise<Environment> {
    const secrets = await Promise.all(variablesFrom.map((reference) => tenant.secret(reference)));
    const given = secrets.flatMap((secret) => Object.entries(secret)).filter(([name]) => !isStateKey(name));
    const { TRUEUP_STATE_KEY } = host.env;
    return { ...(tenant.isTrusted && host.env), ...Object.fromEntries(given), TRUEUP_STATE_KEY };
  }
  const files = (): Promise<[string, string | undefined]> =>
    Promise.all([tenant.kubeconfig(spec), signer && tenant.signingKeyFile(signer)]);
  // What has yet to be made, such as a Secret, is waited for here and uses up none of the stack's retries.
  const [[, signingKey]] = await Promise.all([files(), credentials(), variables()]);
  let hasState = stack.status.appliedCommit !== undefined;

  return {
    ...settingsOf(spec),
    signingKey,
    name: stackName(stack),
    version: versionOf(stack),
    source: {
      kind: 'git',
      url,
      branch: spec.branch,
      path: posix.join(spec.path ?? '.', '.').replace(/\/$/, ''),
      pollMs: pollMsOf(spec, 'git'),
      credentials,
      credentialsKey: `${namespace} ${login?.namespace ?? namespace}/${login?.name ?? ''}`,
    },
    request: requestOf(spec),
    variables,
    async adapt(given, root) {
      const [file] = await files();
      const request = { ...given, openStore: () => storeOf(stack, host) };
      if (tenant.isTrusted) {
        return { ...request, context: { ...request.context, env: { ...request.context.env, KUBECONFIG: file } } };
      }
      const allowances = {
        ownEnv: host.gitEnv,
        kubeconfig: { file, isTrusted: spec.kubeconfigSecretRef === undefined },
      };
      const confined = confine({ ...request, ownsStore: true }, root, allowances);
      hasState ||= (await stateOf(storeOf(stack, host))).envelope !== undefined;
      if (!hasState) await refuseIfElsewhere(confined, stack, host);
      return confined;
    },
    publish: (outputs) => publishOutputs(stack, outputs, host),
  };
}
