import { expect, it } from 'vitest';
import { describeWithGitHub, startGitHub } from './project.ts';
import { tour } from './tour.ts';

describeWithGitHub('the tour of a scratch organisation', () => {
  it('leaves nothing behind on the stand-in', async () => {
    const { github, env } = await startGitHub();
    await tour('acme', env);
    const { repositories, teams, hooks, variables } = github.org;
    expect([...repositories, ...teams, ...hooks, ...variables]).toEqual([]);
  });
});
