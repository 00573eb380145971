import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ClaimsProject } from '../claims/claims.ts';
import { describeWithGitHub } from '../github/project.ts';

function withCorpus(project: ClaimsProject) {
  cpSync(join(process.env.TRUEUP_CORPUS!, 'claims'), project.path('claims'), { recursive: true });
  return project;
}

it("loads all of Firestartr's own claims", async () => {
  const project = withCorpus(new ClaimsProject());
  expect(await project.diagnostics()).toEqual([]);
  expect(Object.keys(await project.rendered()).toSorted()).toEqual([
    'ArgoDeployClaim[redis-deploy]',
    'ComponentClaim[component_a]',
    ...['firestartr', 'group_a', 'group_b', 'group_c'].map((name) => `GroupClaim[${name}]`),
    'OrgWebhookClaim[orgwebhook_a]',
    'PushSecret[my-postgres-secret-a]',
    'SecretKey[secret-a/rds_conn]',
    'SecretsClaim[secret_a]',
    ...['parent-workspace-dr-eu', 'parent-workspace-dr-us', 'tfworkspace_variants', 'workspace_a', 'workspace_b'].map(
      (name) => `TFWorkspaceClaim[${name}]`,
    ),
    'UserClaim[user_a]',
  ]);
});

describeWithGitHub("Firestartr's own claims", () => {
  it('apply to an organisation', async () => {
    const { project, org } = await ClaimsProject.onGitHub();
    Object.assign(org, { login: 'firestartr-test' });
    withCorpus(project).env.TRUEUP_SECRET_SECRET_A_RDS_CONN = 'hush-hush';
    await project.apply('--target', 'firestartr-test');
    expect(await project.plan('--target', 'firestartr-test')).toEqual([]);
    const { access, files, oidc } = org.repository('component_a');
    expect([access, oidc.include_claim_keys]).toEqual([
      { 'group-a': 'admin', 'group-b': 'admin', 'group-c': 'maintain' },
      ['patata'],
    ]);
    expect(files.get('.github/CODEOWNERS')?.split('\n')).toHaveLength(6);
  });
});
