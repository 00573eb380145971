/** A request's `submitter` counts only if the API server has vouched for it, by the policy of `deploy/admission.yaml`. */
import { fail, messageOf } from '../../../model/diagnostic.ts';
import { type Api, ApiError } from '../../../platforms/kubernetes/client/api.ts';
import { numberAt, textAt } from '../../../support/pick.ts';
import { GROUP, type Resource, VERSION } from '../resource.ts';

export const POLICY = 'trueup-submitter';
/** An API server takes up a new policy within a second or two, and creation times are whole seconds. */
export const POLICY_LEAD_MS = 5000;

const INSTALL = `Delete the policy ${POLICY} and its binding if they are there, apply deploy/admission.yaml, and make a new request.`;

export const requestsPath = (namespace: string): string =>
  `/apis/${GROUP}/${VERSION}/namespaces/${namespace}/commitrequests`;

/** Throws a `UserError` unless the policy is in force now, and has been unchanged since before the request was made. */
export async function checkSubmitter(api: Pick<Api, 'request'>, request: Resource): Promise<void> {
  const refuse = (why: string): never => fail(`its submitter is not verified, as ${why}`, INSTALL);
  if (request.generation !== 1) fail('it has been changed since it was made', 'Make a new request.');
  for (const [plural, what] of [
    ['validatingadmissionpolicies', `the admission policy ${POLICY}`],
    ['validatingadmissionpolicybindings', `the binding of the admission policy ${POLICY}`],
  ]) {
    const { body } = await api
      .request({ path: `/apis/admissionregistration.k8s.io/v1/${plural}/${POLICY}` })
      .catch((error: unknown) =>
        isRefusal(error) ? refuse(`${what} cannot be read: ${error.message}`) : Promise.reject(error),
      );
    if (numberAt(body, 'metadata', 'generation') !== 1) refuse(`${what} has been edited`);
    const lead = Date.parse(request.createdAt) - Date.parse(textAt(body, 'metadata', 'creationTimestamp') ?? '');
    if (!(lead >= POLICY_LEAD_MS)) refuse(`${what} was not yet in force when it was made`);
  }
  const forged = {
    apiVersion: `${GROUP}/${VERSION}`,
    kind: request.kind,
    metadata: { generateName: 'probe-' },
    spec: { mirrorName: 'probe', message: 'probe', submitter: 'somebody else' },
  };
  const answer = await api
    .request({ method: 'POST', path: requestsPath(request.namespace), query: { dryRun: 'All' }, body: forged })
    .then(
      () => 'it was admitted',
      (error: unknown) => (isRefusal(error) ? messageOf(error) : Promise.reject(error)),
    );
  if (!answer.includes(`ValidatingAdmissionPolicy '${POLICY}'`))
    refuse(`the policy did not deny a dry run with a false one: ${answer}`);
}

function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && [403, 404, 422].includes(error.status);
}
