import type { Plain } from '../../model/value.ts';
import type { Api } from '../../platforms/kubernetes/client/api.ts';
import { mapAt } from '../../support/pick.ts';

/** Asks the cluster who an account is. The server ignores `nonce`, and its audit event shows it. */
export async function selfReview(api: Api, nonce?: string): Promise<Plain> {
  const { body } = await api.request({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    query: { nonce },
    body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
  });
  return mapAt(body, 'status', 'userInfo');
}
