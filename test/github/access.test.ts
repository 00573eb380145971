import { expect, it } from 'vitest';
import { git } from '../git/remote.ts';
import { describeWithGitHub, OrgProject } from './project.ts';

const api = (spec: object = {}) => ({ 'repository api': { name: 'api', ...spec } });

describeWithGitHub('access', () => {
  it.each(['pull', 'admin'])(
    'is taken from a collaborator whose team hides their role, and then has %s',
    async (ops) => {
      const { project, org } = await OrgProject.start(api({ teams: { ops: 'admin' }, collaborators: { al: 'admin' } }));
      org.addTeam('ops', {}, 'al');
      await project.settle();
      await project.declare(api({ teams: { ops }, collaborators: { al: 'pull' } })).settle();
      expect(org.repository('api').collaborators.get('al')).toBe('pull');
    },
  );

  it('of a team that the credential cannot see is not taken to be gone', async () => {
    const { project, github, org } = await OrgProject.start(api({ visibility: 'public', teams: { ops: 'admin' } }));
    org.addTeam('ops', { privacy: 'secret' });
    await project.settle();
    github.quirks.isOutsider = true;
    expect((await project.change('api@gh')).detail).toContain('does not show the team ops');
  });

  it('is never widened to what the source does not say', async () => {
    const { project, org } = await OrgProject.start({ ...api(), 'membership al': { login: 'al' } });
    const { settings } = org.addRepository('api', { visibility: 'public' });
    org.members.set(org.account('al').login, { role: 'admin', state: 'active' });
    await project.settle();
    settings.visibility = 'private';
    org.members.get('al')!.role = 'member';
    expect(await project.plan()).toEqual(['blocked api@gh (refused)', 'blocked al@gh (refused)']);
    await project.capture();
    expect([await project.plan(), project.read()]).toEqual([[], expect.stringContaining('visibility: private')]);
  });

  it('goes to neither of two teams whose names differ only in signs', async () => {
    const { project, org } = await OrgProject.start(api({ teams: { 'C++': 'admin' } }));
    const repository = org.addRepository('api');
    Object.defineProperty(org.addTeam('C#'), 'slug', { value: 'c' });
    Object.defineProperty(org.addTeam('C++'), 'slug', { value: 'c-1' });
    expect((await project.run('apply', '--yes')).output).toContain('cannot be told apart');
    expect(repository.access).toEqual({});
    await project.declare(api({ teams: { 'c-1': 'admin' } })).settle();
    expect(repository.access).toEqual({ 'c-1': 'admin' });
  });

  it('is not offered to whoever takes a login that has been given up', async () => {
    const declared = (login: string) => ({
      ...api({ collaborators: { [login]: 'admin' } }),
      'team ops': { name: 'ops', members: { [login]: 'member' } },
    });
    const { project, github, org } = await OrgProject.start(declared('al'));
    org.join('al');
    await project.settle();
    const lists = [org.accounts, org.members, org.team('ops').members, org.repository('api').collaborators];
    for (const names of lists as Map<string, unknown>[]) names.set('alan', names.get('al')).delete('al');
    expect(await project.plan()).toEqual(['blocked api@gh (read-failed)', 'blocked ops@gh (read-failed)']);
    expect(await github.writesOf(() => project.declare(declared('alan')).settle())).toEqual([]);
  });

  it('is taken from whoever got it between two tries at a create', async () => {
    const { project, org } = await OrgProject.start(api({ collaborators: {}, teams: { ops: 'pull' } }));
    expect((await project.run('apply', '--yes')).status).toBe(1);
    org.addTeam('ops', {}, 'eve');
    org.repository('api').collaborators.set('eve', 'admin');
    await project.apply();
    await project.settle();
    expect(org.repository('api').collaborators.has('eve')).toBe(false);
  });

  it('that is lacking does not pass for a deletion against a baseline', async () => {
    const { project, github, org } = await OrgProject.start({ ...api(), 'team ops': { name: 'ops' } });
    org.addRepository('api');
    org.addTeam('ops', { privacy: 'secret' });
    github.quirks.isOutsider = true;
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Declare']]) git(project.folder, ...args);
    const { changes } = await project.json('drift', '--baseline', 'HEAD');
    expect(changes.map(({ drift, reason }) => drift ?? reason)).toEqual(['read-failed', 'read-failed']);
  });
});
