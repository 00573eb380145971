import { expect, it } from 'vitest';
import { describeWithGitHub, OrgProject } from './project.ts';

describeWithGitHub('people and teams', () => {
  it('invites once, and takes the invitation for a membership', async () => {
    const { project, github, org } = await OrgProject.start({
      'repository api': { name: 'api', collaborators: { guest: 'push' } },
      'team core': { name: 'core', members: { ada: 'maintainer' } },
      'membership ada': { login: 'ada' },
    });
    await project.settle();
    expect([org.members.get('ada')?.state, await github.writesOf(() => project.apply())]).toEqual(['pending', []]);
    org.join('ada');
    expect(await project.plan()).toEqual([]);
  });

  it('changes an invitation in place, and renews one that has expired', async () => {
    const guest = (role: string) => ({ 'repository api': { name: 'api', collaborators: { guest: role } } });
    const { project, org } = await OrgProject.start(guest('pull'));
    await project.settle();
    const { invitations } = org.repository('api');
    const first = invitations.get('guest')!;
    await project.declare(guest('push')).settle();
    expect(invitations.get('guest')).toEqual({ id: first.id, permissions: 'write' });
    first.expired = true;
    await project.settle();
    expect(invitations.get('guest')?.expired).toBeUndefined();
  });

  it('takes a login in another letter case for the same person', async () => {
    const { project, github, org } = await OrgProject.start({
      'membership ada': { login: 'adal', role: 'member' },
      'team core': { name: 'core', members: { ADAL: 'member' } },
      'repository api': { name: 'API', teams: { CORE: 'push' }, collaborators: { aDAl: 'admin' } },
    });
    const repository = org.addRepository('Api');
    repository.teams.set(org.addTeam('core', {}, 'AdaL'), 'push');
    repository.collaborators.set('AdaL', 'admin');
    expect(await github.writesOf(() => project.settle())).toEqual([]);
  });

  it.each([false, true])(
    'takes neither the members of a child team, its creator nor an owner for drift (old server: %s)',
    async (isOld) => {
      const { project, github, org } = await OrgProject.start({
        'team child': { name: 'child', parent: 'parent', members: { bob: 'member', cy: 'maintainer' } },
        'team parent': { name: 'parent', members: { boss: 'member', cy: 'member' } },
      });
      github.quirks.isOld = isOld;
      org.join('bob', 'cy', 'boss', 'eve');
      org.members.get('boss')!.role = 'admin';
      await project.settle();
      org.team('parent').members.set('eve', 'member');
      expect(await github.writesOf(() => project.settle())).toEqual(['DELETE /orgs/acme/teams/parent/memberships/eve']);
    },
  );

  it("takes a role that comes from a team for no change of a collaborator's own", async () => {
    const { project, org } = await OrgProject.start({
      'repository api': { name: 'api', teams: { core: 'maintain' }, collaborators: { ada: 'pull' } },
    });
    org.addTeam('core', {}, 'ada');
    expect((await project.settle()).output).not.toContain('has not taken');
    org.repository('api').collaborators.set('ada', 'admin');
    expect(await project.plan()).toEqual(['update api@gh (drift)']);
  });

  it('leaves others alone in a list that is not exclusive', async () => {
    const { project, org } = await OrgProject.start({
      'team core': { name: 'core', members: { ada: 'member' }, exclusive: false },
    });
    const team = org.addTeam('core', {}, 'bob');
    await project.settle();
    expect([...team.members.keys()]).toEqual(['bob', 'ada']);
  });

  it('renames a team with one request, and its access stays', async () => {
    const stack = (name: string) => ({
      'team core': { name },
      'repository api': { name: 'api', teams: { [name]: 'push' } },
    });
    const { project, github, org } = await OrgProject.start(stack('core'));
    await project.settle();
    expect(await github.writesOf(() => project.declare(stack('Platform Team')).settle())).toEqual([
      'PATCH /orgs/acme/teams/core',
    ]);
    org.team('platform-team').name = 'other';
    expect(await github.writesOf(() => project.settle())).toEqual(['PATCH /orgs/acme/teams/other']);
  });

  it('does not delete a team with children unasked', async () => {
    const { project, org } = await OrgProject.start({ 'team core': { name: 'core' } });
    await project.settle();
    org.addTeam('theirs', { parent: org.team('core') });
    expect(await project.declare({}).change('core@gh')).toMatchObject({
      reason: 'needs-allow-delete',
      detail: expect.stringContaining('team theirs'),
    });
  });

  it('does not take a secret team that it cannot see for a deleted one', async () => {
    const { project, github } = await OrgProject.start({ 'team core': { name: 'core', privacy: 'secret' } });
    await project.settle();
    github.quirks.isOutsider = true;
    expect(await project.plan()).toEqual(['blocked core@gh (read-failed)']);
  });

  it('does not invite whoever takes a login that a member has given up, nor remove the member', async () => {
    const { project, github, org } = await OrgProject.start({ 'membership ada': { login: 'ada' } });
    await project.settle();
    for (const names of [org.accounts, org.members] as Map<string, unknown>[])
      names.set('lovelace', names.get('ada')).delete('ada');
    expect((await project.change('ada@gh')).detail).toContain('changed their login to lovelace');
    expect(
      await github.writesOf(() => project.declare({ 'membership lovelace': { login: 'lovelace' } }).settle()),
    ).toEqual([]);
  });
});

describeWithGitHub('an organisation', () => {
  it('has its settings and variables set, captured, and left when they leave the source', async () => {
    const { project, org } = await OrgProject.start({
      organization: { default_repository_permission: 'read', company: 'Acme' },
      'variable region': { name: 'region', value: 'eu', visibility: 'selected', repositories: ['API', 'b', 'c'] },
      ...Object.fromEntries(['api', 'b', 'c'].map((name) => [`repository ${name}`, { name }])),
    });
    await project.settle();
    expect(org.variables.get('REGION').selected_repository_ids).toHaveLength(3);
    org.settings.default_repository_permission = 'write';
    await project.capture();
    expect(project.read()).toContain('default_repository_permission: write');
    await project.declare({}).settle();
    expect([org.settings.company, org.variables.size]).toEqual(['Acme', 0]);
  });

  it('sends the secret with every update of a webhook, and never drops one that it does not know', async () => {
    const hook = (spec: object) => ({ 'webhook ci': { url: 'https://example.com/ci', events: ['push'], ...spec } });
    const { project, org } = await OrgProject.start(hook({ secret: 'hush-hush' }));
    await project.settle();
    const { output } = await project.declare(hook({ secret: 'hush-hush', url: 'https://example.com/new' })).settle();
    expect(org.hooks).toMatchObject([{ config: { url: 'https://example.com/new', secret: 'hush-hush' } }]);
    expect(output).not.toContain('hush-hush');
    await project.declare(hook({})).settle();
    expect(org.hooks[0].config.secret).toBeUndefined();
    org.hooks[0].config.secret = 'theirs';
    expect(await project.declare(hook({ active: false })).plan()).toEqual(['blocked ci@gh (refused)']);
  });

  it('is imported as resources, with filters', async () => {
    const { project, org } = await OrgProject.start();
    org.addRepository('api-v1', { topics: ['b', 'a'] }).teams.set(org.addTeam('Core Team', {}, 'ada'), 'push');
    org.addRepository('api-empty', { auto_init: false });
    org.addRepository('web');
    await project.must('import', '--yes', '--kind', 'repositories', '--name', '/^api/');
    expect(project.read().match(/type: github\.\w+/g)).toEqual(['type: github.repository', 'type: github.repository']);
    await project.must('import', '--yes');
    await project.must('import', '--yes', '--kind', 'org');
    expect([project.read().match(/type: github\./g)?.length, await project.plan()]).toEqual([7, []]);
  });
});
