import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { Api } from '../../src/platforms/github/client/api.ts';
import { createContext } from '../../src/support/context.ts';
import { OrgProject } from './project.ts';

/** Makes, changes and deletes objects with names of its own. It invites nobody, and leaves the settings alone. */
export async function tour(org: string, env: Record<string, string | undefined>) {
  const name = `trueup-${randomBytes(4).toString('hex')}`;
  const project = new OrgProject();
  Object.assign(project.env, env);
  const declare = (suffix: string) =>
    project.declare(
      {
        'team parent': { name: `${name} parent`, members: {} },
        'team child': { name: `${name}${suffix}`, parent: `${name} parent` },
        'repository repo': {
          name: `${name}${suffix}`,
          // Free organisations protect only public repositories.
          visibility: 'public',
          archiveOnDestroy: false,
          hasDiscussions: true,
          topics: [`topic${suffix}`],
          defaultBranch: 'trunk',
          branches: { site: 'orphan', 'release/1': 'default' },
          protections: {
            trunk: { statusChecks: [`test${suffix}`], requiredReviewersCount: 1, requireSignedCommits: suffix !== '' },
          },
          teams: { [`${name}${suffix}`]: 'push' },
          collaborators: {},
          labels: { Bug: { color: suffix ? '00ff00' : 'ff0000' } },
          variables: { TEXT: `text${suffix}` },
          secrets: { TOKEN: `a-made-up-value${suffix}` },
          oidc: { includeClaimKeys: ['repo'] },
          codeowners: `* @${org}/${name}${suffix}\n`,
        },
        variable: {
          name: name.replace('-', '_'),
          value: `text${suffix}`,
          visibility: 'selected',
          repositories: [`${name}${suffix}`],
        },
        webhook: {
          url: `https://example.com/${name}${suffix}`,
          events: ['push'],
          active: false,
          secret: 'a-made-up-secret',
        },
      },
      { org },
    );
  try {
    for (const suffix of ['', '-renamed'])
      expect((await declare(suffix).settle()).output).not.toContain('has not taken');
    const api = await Api.open({ org }, createContext({ cwd: '/', env }));
    await api.send('PATCH', `/repos/${org}/${name}-renamed`, { has_issues: false });
    await project.capture();
    expect([project.read().includes('hasIssues: false'), await project.plan()]).toEqual([true, []]);
  } finally {
    await project.must('destroy', '--yes', '--allow-delete');
  }
}
