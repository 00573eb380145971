import { expect, it } from 'vitest';
import { describeWithGitHub, OrgProject } from './project.ts';
import { Answer } from './stand-in/server.ts';

const api = (spec: object = {}) => ({ 'repository api': { name: 'api', ...spec } });

async function applied(spec: object = {}, others: Record<string, object> = {}) {
  const started = await OrgProject.start({ ...others, ...api(spec) });
  await started.project.settle();
  return { ...started, repository: started.org.repository('api') };
}

describeWithGitHub('a repository', () => {
  const WHOLE = {
    description: 'Takes orders',
    visibility: 'internal',
    topics: ['shop', 'api'],
    hasDiscussions: true,
    defaultBranch: 'trunk',
    branches: { 'release/1': 'default', 'gh-pages': 'orphan' },
    protections: {
      trunk: { requiredReviewersCount: 2, statusChecks: ['test'], enforceAdmins: true, requireSignedCommits: true },
    },
    teams: { 'Core Team': 'admin' },
    collaborators: { guest: 'read' },
    labels: { Bug: { color: '#FF0000' }, 'needs: review/é': { color: '000000' }, c: { color: 'cccccc' } },
    pages: { source: { branch: 'gh-pages' }, cname: 'docs.example.com' },
    variables: { port: 8080, A: 'a', B: 'b' },
    secrets: { token: 'actions-secret' },
    dependabotSecrets: { TOKEN: 'dependabot-secret' },
    codespacesSecrets: { TOKEN: 'codespaces-secret' },
    oidc: { includeClaimKeys: ['repo', 'context'] },
    files: { 'docs/a b#?.md': 'é\n' },
    codeowners: '* @acme/core-team\n',
  };
  const TEAM = { 'team core': { name: 'Core Team' } };

  it('is made with all its parts', async () => {
    const { repository, project } = await applied(WHOLE, TEAM);
    expect(repository.settings).toMatchObject({
      visibility: 'internal',
      default_branch: 'trunk',
      has_discussions: true,
      topics: ['shop', 'api'],
    });
    expect(Object.fromEntries(Array.from(repository.branches, ([name, files]) => [name, files.size]))).toEqual({
      trunk: 3,
      'release/1': 3,
      'gh-pages': 0,
    });
    expect(repository.protections.get('trunk')).toMatchObject({
      required_signatures: true,
      required_pull_request_reviews: { required_approving_review_count: 2 },
    });
    expect([repository.access, [...repository.invitations.keys()]]).toEqual([{ 'core-team': 'admin' }, ['guest']]);
    expect([...repository.labels.keys()]).toEqual(['bug', 'needs: review/é', 'c']);
    expect(repository.pages).toMatchObject({ build_type: 'legacy', cname: 'docs.example.com' });
    expect(Object.values(repository.secrets).map((store) => store.get('TOKEN'))).toEqual([
      'actions-secret',
      'codespaces-secret',
      'dependabot-secret',
    ]);
    expect([
      repository.variables.get('PORT'),
      repository.files.get('docs/a b#?.md'),
      repository.oidc.use_default,
    ]).toEqual(['8080', 'é\n', false]);
    expect((await project.must('drift')).stdout).not.toContain('actions-secret');
  });

  it('loses the entries that leave the source, but no branch and nothing that was never declared', async () => {
    const { repository, project } = await applied({ ...WHOLE, protections: { trunk: {} } }, TEAM);
    repository.labels.set('theirs', { color: '111111' });
    repository.variables.set('THEIRS', 'x');
    repository.secrets.actions!.set('THEIRS', 'x');
    await project.declare({ ...TEAM, ...api() }).settle();
    const { labels, variables, secrets, files, branches, protections, teams, invitations } = repository;
    expect(
      [labels, variables, secrets.actions!, files, protections, teams, invitations].map((each) => [...each.keys()]),
    ).toEqual([['theirs'], ['THEIRS'], ['THEIRS'], ['README.md', '.github/CODEOWNERS'], [], [], []]);
    expect([branches.size, repository.pages, repository.oidc.use_default]).toEqual([3, undefined, true]);
    expect(repository.settings).toMatchObject({
      description: '',
      topics: [],
      visibility: 'internal',
      has_discussions: true,
    });
  });

  it('keeps an entry whose name is only respelt', async () => {
    const { repository, project, github } = await applied({
      labels: { bug: { color: 'ff0000' } },
      secrets: { token: 'hush-hush' },
    });
    project.declare(api({ name: 'API', labels: { BUG: { color: 'ff0000' } }, secrets: { TOKEN: 'hush-hush' } }));
    expect(await github.writesOf(() => project.settle())).toEqual(['PUT /repos/acme/api/actions/secrets/TOKEN']);
    expect(repository.secrets.actions!.size).toBe(1);
  });

  it('is renamed by an update, and its old name can be used again', async () => {
    const { repository, project, github, org } = await applied();
    project.declare(api({ name: 'orders', topics: ['a'] }));
    expect(await github.writesOf(() => project.settle())).toEqual([
      'PATCH /repos/acme/api',
      'PUT /repos/acme/orders/topics',
    ]);
    await project.declare({ ...api({ name: 'orders' }), 'repository next': { name: 'api' } }).settle();
    expect([org.repository('orders'), org.repositories.length]).toEqual([repository, 2]);
  });

  it('that was renamed live is captured or renamed back, even when another has taken its name', async () => {
    const { repository, project, org } = await applied();
    repository.rename('orders');
    await project.settle();
    expect(repository.name).toBe('api');
    repository.rename('orders');
    org.addRepository('api');
    await project.capture();
    expect([project.read().includes('name: orders'), await project.plan()]).toEqual([true, []]);
  });

  it('is not renamed back by a stack that has no record of it', async () => {
    const { project, org } = await OrgProject.start(api());
    org.addRepository('api').rename('orders');
    expect((await project.change('api@gh')).detail).toContain('renamed to orders');
  });

  it('is archived when it leaves the source, and deleted only if that was asked for by name', async () => {
    const { repository, project, org } = await applied(
      {},
      { 'repository scrap': { name: 'scrap', archiveOnDestroy: false } },
    );
    const { stdout } = await project.declare({}).settle();
    expect(stdout).toContain('it stays, as an archive');
    expect(stdout).toContain('it takes along its code');
    expect([org.repositories, repository.settings.archived]).toEqual([[repository], true]);
  });

  it.each([
    [{ archiveOnDestroy: false }, {}],
    [{}, { archiveOnDestroy: false }],
  ])('is only archived by destroy if it was applied as %j and is now %j', async (before, now) => {
    const { project, org } = await applied(before);
    await project.declare(api(now)).must('destroy', '--yes');
    expect(org.repository('api').settings.archived).toBe(true);
  });

  it('that is archived is neither written to nor reopened, unless the source says so', async () => {
    const { repository, project, github } = await applied({ description: 'one' });
    repository.settings.archived = true;
    expect(
      await github.writesOf(async () =>
        expect((await project.run('apply', '--yes')).output).toContain('it is archived'),
      ),
    ).toEqual([]);
    await project.capture();
    await project.settle();
    expect(await project.declare(api({ description: 'two', archived: true })).plan()).toEqual([
      'blocked api@gh (refused)',
    ]);
    await project.declare(api({ description: 'two', archived: false })).settle();
    await project.declare(api({ description: 'three', topics: ['old'], archived: true })).settle();
    expect(repository.settings).toMatchObject({ description: 'three', topics: ['old'], archived: true });
  });

  it('has a setting watched that is not declared, and left alone when drift is only reported', async () => {
    const { repository, project } = await applied();
    repository.settings.has_wiki = false;
    await project.declare(api({ description: 'new' })).apply('--on-drift', 'report');
    expect([repository.settings.has_wiki, await project.plan()]).toEqual([false, ['update api@gh (drift)']]);
    await project.settle();
    expect(repository.settings.has_wiki).toBe(true);
  });

  it('keeps the rules of a protection that cannot be declared', async () => {
    const { repository, project } = await applied({
      protections: { main: { statusChecks: ['test'], requiredReviewersCount: 1 } },
    });
    const theirs = { required_linear_history: true, restrictions: { users: ['ada'], teams: [], apps: [] } };
    Object.assign(repository.protections.get('main'), theirs, {
      required_status_checks: { strict: true, checks: [{ context: 'test', app_id: 15 }] },
    });
    repository.protections.get('main').required_pull_request_reviews.dismiss_stale_reviews = true;
    await project
      .declare(api({ protections: { main: { statusChecks: ['lint', 'test'], requiredReviewersCount: 2 } } }))
      .settle();
    expect(repository.protections.get('main')).toMatchObject({
      ...theirs,
      required_status_checks: { strict: true, checks: [{ context: 'lint' }, { context: 'test', app_id: 15 }] },
      required_pull_request_reviews: { dismiss_stale_reviews: true, required_approving_review_count: 2 },
    });
  });

  it('gets a new default branch with its files, and keeps the old one', async () => {
    const { repository, project } = await applied({ defaultBranch: 'main', files: { a: '1' } });
    repository.branches.set('next', new Map());
    await project.declare(api({ defaultBranch: 'next', files: { a: '1' } })).settle();
    expect([repository.files.get('a'), [...repository.branches.keys()]]).toEqual(['1', ['main', 'next']]);
  });

  it('with no first commit takes its default branch from its first file', async () => {
    const { repository } = await applied({ autoInit: false, defaultBranch: 'trunk', files: { a: '1' } });
    expect([...repository.branches]).toEqual([['trunk', new Map([['a', '1']])]]);
  });

  it('compares CODEOWNERS by its rules', async () => {
    const { repository, project } = await applied({ codeowners: '* @acme/a @b\n' });
    repository.files.set('.github/CODEOWNERS', '# Ours\r\n*\t@B   @acme/a # all\r\n');
    expect(await project.plan()).toEqual([]);
  });

  it('gets a secret again that was deleted live', async () => {
    const { repository, project } = await applied({ secrets: { TOKEN: 'hush-hush' } });
    repository.secrets.actions!.clear();
    await project.settle();
    expect(repository.secrets.actions!.get('TOKEN')).toBe('hush-hush');
  });

  it('says which setting GitHub has dropped without a word', async () => {
    const { project, github } = await OrgProject.start(api({ allowAutoMerge: true }));
    github.quirks.ignored = ['allow_auto_merge'];
    expect((await project.settle()).output).toContain('GitHub has not taken allowAutoMerge');
  });

  it('that was left half made is finished, and still counts as created', async () => {
    const { project, github, org } = await OrgProject.start(
      api({ topics: ['a'], collaborators: {}, labels: { new: { color: 'ffffff' } } }),
    );
    github.intercept = (call) => (call === 'POST /repos/acme/api/labels' ? new Answer(502) : undefined);
    expect((await project.run('apply', '--yes')).status).toBe(1);
    github.intercept = () => undefined;
    expect(await github.writesOf(() => project.settle())).toEqual(['POST /repos/acme/api/labels']);
    await project.declare({}).settle();
    expect(org.repository('api').settings.archived).toBe(true);
  });

  it('is taken for deleted only by a credential that would see it', async () => {
    const { project, github, org } = await applied();
    github.quirks.isOutsider = true;
    expect(await project.plan()).toEqual(['blocked api@gh (read-failed)']);
    expect((await project.run('capture', '--yes', '--prune')).status).toBe(1);
    github.quirks.isOutsider = false;
    org.removeRepository('api');
    expect(await project.plan()).toEqual(['create api@gh (drift)']);
  });

  it('does not take a protection that it may not see for a missing one', async () => {
    const { project, github } = await applied({ protections: { main: {} } });
    github.intercept = (call) => (call.endsWith('/protection') ? new Answer(404, 'Not Found') : undefined);
    expect(await project.plan()).toEqual(['blocked api@gh (read-failed)']);
  });

  it.each([
    [{ name: '..' }],
    [{ files: { '../x': '' } }],
    [{ protections: { 'release/*': {} } }],
    [{ labels: { a: { color: 'ffffff' }, A: { color: 'ffffff' } } }],
  ])('refuses %j', async (spec) => {
    const { project } = await OrgProject.start(api(spec));
    expect(await project.run('validate')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/trueup\.yaml:\d+/),
    });
  });
});
