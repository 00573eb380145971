/** A stand-in for Data Lifecycle Manager, which moto lacks. It follows the service's REST description. */
import { type Hook, json, refusal } from './proxy.js';

export function dlmStandIn(): Hook {
  const policies = new Map<string, Record<string, unknown> & { Tags: Record<string, string> }>();
  let count = 0;
  return (call, next) => {
    const [service, method] = call.name.split(' ');
    if (service !== 'dlm') return next();
    const { pathname, searchParams } = new URL(call.url, 'http://dlm');
    const input = JSON.parse(call.text || '{}');
    const PolicyId = /policy-\w+/.exec(pathname)?.[0];
    if (PolicyId === undefined && method === 'GET') return json({ Policies: [...policies.values()] });
    if (PolicyId === undefined) {
      const id = `policy-${++count}`;
      policies.set(id, {
        Tags: {},
        ...input,
        PolicyId: id,
        PolicyArn: `arn:aws:dlm:us-west-2:123456789012:policy/${id}`,
      });
      return json({ PolicyId: id });
    }
    const policy = policies.get(PolicyId);
    if (policy === undefined) return refusal(call, 'ResourceNotFoundException', 'no such policy', 404);
    if (pathname.startsWith('/tags/')) {
      Object.assign(policy.Tags, input.Tags);
      for (const key of searchParams.getAll('tagKeys')) delete policy.Tags[key];
    } else if (method === 'PATCH') Object.assign(policy, input);
    else if (method === 'DELETE') policies.delete(PolicyId);
    return json(method === 'GET' ? { Policy: policy } : {});
  };
}
