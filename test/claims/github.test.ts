import { symlinkSync } from 'node:fs';
import { dump, load } from 'js-yaml';
import { expect, it } from 'vitest';
import { describeWithGitHub } from '../github/project.ts';
import type { Json } from '../github/stand-in/description.ts';
import type { Organisation, Repository } from '../github/stand-in/model.ts';
import { ClaimsProject, component, group, secrets, user } from './claims.ts';

const STRATEGIES = dump({
  defaultValues: {
    strategies: [
      {
        name: 'trunk',
        values: { defaultBranch: 'main', branchProtections: [{ branch: 'main', requiredReviewersCount: 1 }] },
      },
    ],
  },
});
const DEFAULTS = dump({
  ComponentClaim: {
    providers: {
      github: {
        topics: ['shop'],
        labels: [
          { name: 'a', color: 'aaaaaa' },
          { name: 'b', color: 'bbbbbb' },
        ],
      },
    },
  },
});

async function applied() {
  const started = await ClaimsProject.onGitHub(
    user('ada'),
    user('bob'),
    group('core', { members: ['user:ada'] }),
    group('ops'),
    group('web', { parent: 'group:core' }),
    component(
      'api',
      { owner: 'group:core', maintainedBy: ['group:web'] },
      { branchStrategy: { name: 'trunk' }, vars: { actions: [{ name: 'PORT', value: '80' }] } },
    ),
  );
  const { project, org } = started;
  project.write('claims/branch_strategies.yaml', STRATEGIES);
  project.write('claims/claims_defaults.yaml', DEFAULTS);
  org.join('ada-gh', 'bob-gh');
  await project.settle();
  return { ...started, repository: org.repository('api') };
}

const inBlock = (github: object) => ({ providers: { github } });

describeWithGitHub('claims on GitHub', () => {
  it.each<[string, (repository: Repository, org: Organisation) => unknown, string, object]>([
    [
      'a setting from the defaults',
      ({ settings }) => (settings.allow_merge_commit = false),
      'api',
      inBlock({ allowMergeCommit: false }),
    ],
    [
      'a setting that nothing declares',
      ({ settings }) => (settings.has_wiki = false),
      'api',
      inBlock({ hasWiki: false }),
    ],
    ['a topic', ({ settings }) => settings.topics.push('new'), 'api', inBlock({ topics: ['new', 'shop'] })],
    ['a new name', (repository) => repository.rename('orders'), 'api', { name: 'api', ...inBlock({ name: 'orders' }) }],
    [
      'a label of the defaults',
      ({ labels }) => (labels.get('b').color = '123456'),
      'api',
      inBlock({ labels: [{ name: 'a' }, { name: 'b', color: '123456' }] }),
    ],
    [
      'a variable',
      ({ variables }) => variables.set('PORT', '8080'),
      'api',
      inBlock({ vars: { actions: [{ name: 'PORT', value: '8080' }] } }),
    ],
    ['a deleted variable', ({ variables }) => variables.clear(), 'api', inBlock({ vars: { actions: [] } })],
    [
      "a strategy's protection",
      ({ protections }) => (protections.get('main').enforce_admins = true),
      'api',
      inBlock({
        overrides: {
          spec: { branchProtections: [{ branch: 'main', requiredReviewersCount: 1, enforceAdmins: true }] },
        },
      }),
    ],
    [
      'a lifted protection',
      ({ protections }) => protections.clear(),
      'api',
      inBlock({ overrides: { spec: { branchProtections: [] } } }),
    ],
    [
      'a new team',
      ({ teams }, org) => teams.set(org.team('ops'), 'push'),
      'api',
      inBlock({ overrides: { additionalWriters: ['group:ops'] } }),
    ],
    [
      "a team's role",
      ({ teams }, org) => teams.set(org.team('web'), 'pull'),
      'api',
      { maintainedBy: [], ...inBlock({ overrides: { additionalReaders: ['group:web'] } }) },
    ],
    [
      'a team with no claim',
      ({ teams }, org) => teams.set(org.addTeam('theirs'), 'triage'),
      'api',
      inBlock({ overrides: { spec: { permissions: [{ team: 'theirs', role: 'triage' }] } } }),
    ],
    [
      'two people',
      ({ collaborators }) => collaborators.set('bob-gh', 'admin').set('guest', 'pull'),
      'api',
      inBlock({ overrides: { additionalAdmins: ['user:bob'], additionalReaders: ['collaborator:guest'] } }),
    ],
    [
      'a code owner',
      ({ files }) => files.set('.github/CODEOWNERS', '* @acme/core\n*.go @bob-gh\n'),
      'api',
      inBlock({ overrides: { additionalCodeownersRules: [{ path: '*.go', owners: ['user:bob'] }] } }),
    ],
    [
      'code owners without the owner',
      ({ files }) => files.set('.github/CODEOWNERS', '* a@example.com\n'),
      'api',
      inBlock({ overrides: { spec: { repo: { codeowners: '* a@example.com\n' } } } }),
    ],
    [
      'a member',
      (_, org) => org.team('core').members.set('bob-gh', 'member'),
      'core',
      { members: ['user:ada', 'user:bob'] },
    ],
    ['a parent', (_, org) => (org.team('web').parent = org.team('ops')), 'web', { parent: 'group:ops' }],
    ['a role', (_, org) => (org.members.get('bob-gh')!.role = 'admin'), 'bob', inBlock({ role: 'admin' })],
  ])('captures %s into the claim, and never into the shared files', async (_, edit, name, expected) => {
    const { project, repository, org, github } = await applied();
    edit(repository, org);
    await project.capture();
    expect(load(project.read(`claims/${name}.yaml`))).toMatchObject(expected);
    expect([project.read('claims/claims_defaults.yaml'), project.read('claims/branch_strategies.yaml')]).toEqual([
      DEFAULTS,
      STRATEGIES,
    ]);
    expect(await github.writesOf(() => project.settle())).toEqual([]);
  });

  it('changes one line, and keeps its comment', async () => {
    const { project, repository } = await applied();
    project.edit('claims/api.yaml', 'visibility: private', 'visibility: "private" # for now');
    const before = project.read('claims/api.yaml');
    repository.settings.visibility = 'public';
    await project.capture();
    expect(project.read('claims/api.yaml')).toBe(before.replace('"private"', '"public"'));
  });

  it('refuses what no claim can say, and says why', async () => {
    const { project, repository, org } = await applied();
    org.join('eve');
    org.team('ops').members.set('eve', 'member');
    repository.teams.delete(org.team('core'));
    const { status, output } = await project.run('capture', '--yes');
    expect([status, output.includes('eve has no UserClaim'), output.includes(`the claim's "owner"`)]).toEqual([
      1,
      true,
      true,
    ]);
  });

  it('prunes the claim of what was deleted, unless another refers to it', async () => {
    const { project, org } = await applied();
    org.removeTeam(org.team('ops'));
    await project.capture('--prune');
    org.members.delete('ada-gh');
    await project.run('capture', '--yes', '--prune');
    expect([project.has('claims/ops.yaml'), project.has('claims/ada.yaml')]).toEqual([false, true]);
  });

  it('archives the repository of the last claim when that goes', async () => {
    const { project, org } = await ClaimsProject.onGitHub(component('api'));
    await project.settle();
    project.remove('claims/api.yaml');
    await project.settle('--allow-delete');
    expect(org.repository('api').settings.archived).toBe(true);
  });

  it.each([
    ['observe-only', 0],
    ['create-only', 1],
  ])('obeys the policy %s', async (policy, made) => {
    const { project, org } = await ClaimsProject.onGitHub(group('core', {}, { policy }));
    await project.apply();
    await project.declare(group('core', { description: 'new' }, { policy })).apply();
    expect(org.teams.map(({ description }) => description)).toEqual(Array.from({ length: made }, () => null));
  });

  it('makes settings, variables, webhooks and secrets, and shows or stores no secret', async () => {
    const reference = 'ref:secretsclaim:vault:token';
    const { project, org } = await ClaimsProject.onGitHub(
      secrets('vault', 'token'),
      component(
        'api',
        {},
        {
          secrets: { dependabot: [{ name: 'TOKEN', value: reference }] },
          vars: { actions: [{ name: 'HIDDEN', value: reference }] },
        },
      ),
      {
        kind: 'OrgWebhookClaim',
        name: 'ci',
        owner: 'group:nobody',
        ...inBlock({
          name: 'ci',
          orgName: 'ACME',
          webhook: { url: 'https://example.com', contentType: 'json', events: ['push'], secretRef: reference },
        }),
      },
      {
        kind: 'OrgSettingsClaim',
        name: 'org',
        ...inBlock({
          name: 'org',
          org: 'acme',
          billing_email: 'pay@example.com',
          actions_variables: [
            { name: 'A', value: '1', visibility: 'selected', selected_repositories: ['component:api'] },
          ],
        }),
      },
    );
    project.env.TRUEUP_SECRET_VAULT_TOKEN = 'hush-hush-hush';
    const { output } = await project.apply('--exclude', 'SecretsClaim');
    expect([org.hooks[0].config.secret, org.repository('api').secrets.dependabot!.get('TOKEN')]).toEqual([
      'hush-hush-hush',
      'hush-hush-hush',
    ]);
    expect([org.settings.billing_email, org.settings.name, org.variables.get('A').selected_repository_ids]).toEqual([
      'pay@example.com',
      undefined,
      [org.repository('api').id],
    ]);
    expect(
      output +
        (await project.must('render')).output +
        (await project.must('state', 'show', 'ComponentClaim[api]@acme')).output,
    ).not.toContain('hush-hush');
  });

  it('allows one OrgSettingsClaim for an organisation, however that is spelt', async () => {
    const settings = (name: string, org: string) => ({
      kind: 'OrgSettingsClaim',
      name,
      ...inBlock({ name, org, billing_email: 'a@example.com' }),
    });
    expect(await ClaimsProject.of(settings('a', 'acme'), settings('b', 'Acme')).diagnostics()).toEqual([
      expect.stringContaining('both declare organization'),
    ]);
  });

  it('imports an organisation as claims that have nothing to write', async () => {
    const { project, github, org } = await ClaimsProject.onGitHub();
    const core = org.addTeam('Core Team', { description: 'The core' }, 'Ada_L');
    org.addTeam('web', { parent: core }, 'bob');
    const api = org.addRepository('My.API_', { topics: ['b', 'a'], description: '${{ text }}' });
    api.teams.set(core, 'admin').set(org.team('web'), 'triage');
    org.join('cy');
    api.collaborators.set('cy', 'push').set('guest', 'pull').set('bob', 'push');
    api.protections.set('main', { enforce_admins: true });
    api.files.set('.github/CODEOWNERS', '# Ours\n* @acme/core-team\n');
    org.addRepository('.github', { auto_init: false, archived: true }).teams.set(core, 'admin');
    org.addRepository('orphan');
    expect(await github.writesOf(() => project.must('import', '--yes', '--org', 'acme'))).toEqual([]);
    const claim = load(project.read('claims/components/my.api.yaml')) as Json;
    expect([claim.owner, claim.providers.github.overrides]).toEqual([
      'group:core-team',
      {
        additionalWriters: ['user:cy'],
        // He is an admin only by the parent of his team, which hides his own role.
        additionalReaders: ['collaborator:guest', 'user:bob'],
        spec: {
          permissions: [{ role: 'triage', team: 'web' }],
          branchProtections: [{ branch: 'main', enforceAdmins: true }],
        },
      },
    ]);
    expect([await project.plan(), project.read('claims/components/orphan.yaml').includes('group:nobody')]).toEqual([
      [],
      true,
    ]);
    org.addRepository('later');
    await project.must('import', '--yes', '--name', 'LATER');
    expect([project.has('claims/components/later.yaml'), await project.plan()]).toEqual([true, []]);
  });
});

describeWithGitHub('a folder of claims', () => {
  async function appliedThroughLink() {
    const { project } = await ClaimsProject.onGitHub(group('core'));
    project.write('more/ops.yaml', dump(group('ops')));
    symlinkSync('../more', project.path('claims/more'));
    await project.apply();
    return project;
  }

  it('with a link that leads nowhere loses nothing without --allow-delete', async () => {
    const project = await appliedThroughLink();
    project.remove('more');
    expect((await project.run('plan')).stdout).toContain('the link more leads nowhere; give --allow-delete');
  });

  it('with such a link does not forget what it has adopted either', async () => {
    const project = await appliedThroughLink();
    project.remove('.trueup');
    await project.apply();
    project.remove('more');
    expect(await project.plan()).toEqual([expect.stringMatching(/^blocked .*ops.* \(needs-allow-delete\)$/)]);
    expect(await project.plan('--allow-delete')).toEqual([expect.stringMatching(/^forget .*ops/)]);
  });
});
