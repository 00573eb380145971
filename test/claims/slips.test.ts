import { dump } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { TOFU } from '../../scripts/tofu-bed.js';
import { describeWithGitHub } from '../github/project.ts';
import { lacks } from '../needs.ts';
import { ClaimsProject, component, group, providerConfig, secrets, user, workspace } from './claims.ts';

const { providers, ...bare } = group('ops');
const argo = (argocd: object) => ({
  kind: 'ArgoDeployClaim',
  name: 'a',
  providers: { argocd: { name: 'a', ...argocd } },
});
const rendered = (name: string, key: string, claim: string) => ({
  apiVersion: 'firestartr.dev/v1',
  kind: 'FirestartrTerraformWorkspace',
  metadata: { name, annotations: { 'firestartr.dev/external-name': 'net', 'firestartr.dev/claim-ref': claim } },
  spec: { firestartr: { tfStateKey: key } },
});

describe('a slip', () => {
  it.each<[string, unknown, string]>([
    ['ops.yaml', [group('ops')], 'cannot be inside a list'],
    ['ops.yaml', { claims: [group('ops')] }, 'cannot be inside a list'],
    ['ops.yaml', { ...group('ops'), apiVersion: 'firestartr.dev/v1', kind: 'GroupClam' }, 'no kind of claim'],
    ['ops.yaml', { ...bare, providers: {}, ...providers }, '"github" belongs under "providers"'],
    ['ops.yaml', group('ops', { policy: 'observe' }), '"policy" belongs under "providers.github"'],
    ['a.yaml', argo({ policy: 'observ' }), 'policy" must be'],
    ['a.yaml', argo({ sync: { enabled: true, period: 60 } }), 'must be a time'],
    ['a.yaml', workspace('a', { values: { a: '${{ tfworkspaces:b:outputs.id }}' } }), 'looks like a reference'],
    ['a.yaml', workspace('a', { values: { a: '${{ secrets.vault.key }}' } }), 'looks like a reference'],
    ['a.yaml', workspace('a', { values: { a: 'ref:secretclaim:vault:key' } }), 'looks like a reference'],
    ['claims_defaults.yaml', { ComponentClaims: {} }, 'no kind of claim'],
    [
      'branch_strategies.yaml',
      { defaultValues: { strategies: [{ name: 'a', values: { branchProtection: [] } }] } },
      'no key',
    ],
    ['defaults_github_repository.yaml', { defaultValues: { repo: { allowMergeComit: false } } }, 'no key'],
    ['defaults_github_repository.yaml', { repo: {} }, 'needs "defaultValues"'],
  ])('in %s is an error: %j', async (file, document, message) => {
    const project = ClaimsProject.of(secrets('vault', 'key'));
    project.write(`claims/${file}`, dump(document));
    expect(await project.diagnostics()).toEqual([expect.stringMatching(new RegExp(`^${file}:\\d+ .*${message}`))]);
  });

  it("is not seen in an expression of GitHub's workflows", async () => {
    const project = ClaimsProject.of(workspace('a', { values: { a: '${{ secrets.GITHUB_TOKEN }}' } }));
    expect(await project.diagnostics()).toEqual([]);
  });

  it('is seen in defaults that lie beside only some claims', async () => {
    const project = ClaimsProject.of(group('ops'));
    project.write('claims/a/claims_defaults.yaml', 'GroupClaim: {}');
    expect(await project.diagnostics()).toEqual([]);
    project.write('claims/a/dev.yaml', dump(group('dev')));
    expect(await project.diagnostics()).toEqual([expect.stringContaining('outside its folder')]);
  });
});

describe('a workspace claim', () => {
  it('has the policy of its annotation before that of the defaults', async () => {
    const project = ClaimsProject.of({ ...workspace('a'), annotations: { 'firestartr.dev/policy': 'observe' } });
    project.write(
      'claims/claims_defaults.yaml',
      'TFWorkspaceClaim: { providers: { terraform: { policy: full-control } } }',
    );
    expect((await project.rendered())['TFWorkspaceClaim[a]'].policy).toBe('observe');
  });

  it('takes the state that was rendered for it, and refuses a choice of two', async () => {
    const project = ClaimsProject.of(workspace('net'), rendered('r1', 'own', 'TFWorkspaceClaim/net'));
    project.declare(rendered('r2', 'other', 'TFWorkspaceClaim/old'));
    expect((await project.rendered())['TFWorkspaceClaim[net]'].spec.stateKey).toBe('own');
    project.declare(rendered('r2', 'other', 'TFWorkspaceClaim/net'));
    expect(await project.diagnostics()).toEqual([expect.stringContaining('states other and own')]);
  });

  it('is detected beside a manifest that it uses', async () => {
    const project = ClaimsProject.of(workspace('z', { files: [{ source: 'cm.yaml', destination: 'cm.yaml' }] }));
    project.write('claims/cm.yaml', 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n');
    expect((await project.must('validate')).output).toBe('Valid: 1 resource.\n');
  });

  it.skipIf(lacks(TOFU))('keeps the state that it may point at while its backend is missing', async () => {
    const claim = (name: string) =>
      workspace(name, {
        policy: 'full-control',
        tfStateKey: 'k',
        module: 'resource "terraform_data" "a" {}',
        context: { providers: [], backend: { name: 'store' } },
      });
    const project = ClaimsProject.of(claim('a'), providerConfig('store', { type: 'local' })).withTofu();
    await project.apply();
    for (const name of ['a', 'store']) project.remove(`claims/${name}.yaml`);
    expect(await project.declare(claim('z')).plan('--allow-delete')).toEqual([
      'blocked TFWorkspaceClaim[z] (refused)',
      'blocked TFWorkspaceClaim[a] (waiting)',
    ]);
  });
});

describeWithGitHub('a claim on GitHub', () => {
  it('is blocked by a misspelt key, which would have emptied its team', async () => {
    const { project } = await ClaimsProject.onGitHub(user('ada'), group('ops', { members: ['user:ada'] }));
    await project.settle();
    project.declare(group('ops', { member: ['user:ada'] }));
    expect(await project.plan()).toEqual(['blocked GroupClaim[ops]@acme (refused)']);
  });

  it('keeps a policy that was tightened while it was blocked', async () => {
    const { project } = await ClaimsProject.onGitHub(user('ada'), component('api'));
    await project.settle();
    await project.declare(component('api', {}, { policy: 'observe', features: [{ name: 'a' }] })).run('apply', '--yes');
    project.remove('claims/api.yaml');
    expect(await project.plan()).toEqual(['forget ComponentClaim[api]@acme (kept)']);
  });

  it('makes no team of all members while it only observes', async () => {
    const { project, github } = await ClaimsProject.onGitHub(
      component('a', {}, { policy: 'observe', orgPermissions: 'view' }),
    );
    expect(await github.writesOf(() => project.apply())).toEqual([]);
    await project.declare(component('b', {}, { orgPermissions: 'view' })).settle();
    expect(github.org.repository('b').access).toEqual({ 'acme-all': 'pull' });
  });
});
