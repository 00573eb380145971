import { describe, expect, it } from 'vitest';
import { objectionTo } from '../../src/controller/operator/mirror/claims.ts';
import type { MirrorResource } from '../../src/controller/operator/mirror/spec.ts';
import { checkSubmitter } from '../../src/controller/operator/mirror/submitter.ts';
import { ApiError, type ApiRequest } from '../../src/platforms/kubernetes/client/api.ts';

const REPO = 'https://git.example.com/acme/infra.git';
const at = (second: number) => new Date(second * 1000).toISOString();

function mirror(id: string, second: number, spec: object = {}, status: object = {}) {
  const [namespace, name] = id.split('/');
  const resource = { kind: 'Mirror', namespace, name, generation: 1, createdAt: at(second), status };
  return { ...resource, spec: { repo: REPO, branch: 'main', path: name, ...spec } } as MirrorResource;
}

describe('of two Mirrors', () => {
  const elder = mirror('shop/z', 1);

  it.each([
    ['has a folder of its own', mirror('shop/a', 2, { repo: 'https://GIT.example.com/acme/infra' }), undefined],
    ['is on another branch', mirror('blog/z', 2, { branch: 'other' }), undefined],
    ['is in another namespace', mirror('blog/a', 2, { repo: 'git@git.example.com:acme/infra' }), 'BranchTaken'],
    ['has other credentials', mirror('shop/a', 2, { credentialsSecretRef: { name: 'git' } }), 'BranchTaken'],
    ['is as old, and later by name', mirror('zoo/a', 1), 'BranchTaken'],
    ['has a folder around it', mirror('shop/a', 2, { path: '.' }), 'FolderTaken'],
    ['has a folder inside it', mirror('shop/a', 2, { path: './z/inner/' }), 'FolderTaken'],
  ])('the older always runs, when the younger %s', (_, younger, reason) => {
    const all = [younger, elder];
    expect(all.map((each) => objectionTo(each, all)?.reason)).toEqual([reason, undefined]);
  });

  it.each([{ repo: 'https://git.example.com/other.git' }, { branch: 'other' }, { path: 'other' }])(
    'one that has been moved from %o stalls, and takes nothing',
    ({ repo = REPO, branch = 'main', path = 'a' }: Record<string, string | undefined>) => {
      const moved = mirror('shop/a', 0, {}, { destination: { repository: repo, branch, path } });
      expect([moved, elder].map((each) => objectionTo(each, [moved, elder])?.reason)).toEqual(['Immutable', undefined]);
    },
  );
});

describe("a request's submitter", () => {
  const DENIED = new ApiError(403, "ValidatingAdmissionPolicy 'trueup-submitter' with binding 'x' denied request");
  const SOUND = { generation: 1, creationTimestamp: at(0) };

  function check({ policy = SOUND, binding = SOUND, probe = DENIED, generation = 1 }: Record<string, unknown>) {
    const request = async ({ method, path }: ApiRequest) => {
      const answer = method === 'POST' ? probe : path.includes('bindings') ? binding : policy;
      if (answer instanceof Error) throw answer;
      return { body: { metadata: answer as typeof SOUND }, warnings: [] };
    };
    return checkSubmitter({ request }, { ...mirror('shop/a', 60), generation: generation as number });
  }

  it('counts under a policy that is in force', async () => {
    await expect(check({})).resolves.toBeUndefined();
  });

  it.each([
    [{ policy: new ApiError(404, 'not found') }, 'cannot be read'],
    [{ binding: new ApiError(403, 'forbidden') }, 'cannot be read'],
    [{ binding: { ...SOUND, generation: 2 } }, 'has been edited'],
    [{ policy: { ...SOUND, creationTimestamp: at(56) } }, 'was not yet in force'],
    [{ binding: { generation: 1 } }, 'was not yet in force'],
    [{ probe: {} }, 'it was admitted'],
    [{ probe: new ApiError(403, 'cannot create resource') }, 'did not deny'],
    [{ probe: new ApiError(503, 'unavailable') }, 'unavailable'],
    [{ generation: 2 }, 'has been changed'],
  ])('does not count otherwise (%#)', async (fault, message) => {
    await expect(check(fault)).rejects.toThrow(message);
  });
});
