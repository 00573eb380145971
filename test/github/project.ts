import { dump } from 'js-yaml';
import { describe, expect, onTestFinished } from 'vitest';
import { GITHUB_API } from '../../scripts/git-bed.js';
import { lacksFile } from '../needs.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { GitHubStandIn } from './stand-in/server.ts';

export const lacksDescription = () => lacksFile(GITHUB_API, "GitHub's API description");

export const describeWithGitHub = (name: string, suite: () => void) =>
  describe.skipIf(lacksDescription())(name, () => {
    suite();
  });

/** Any departure from GitHub's description fails the test that it happens in. */
export async function startGitHub() {
  const github = await GitHubStandIn.start();
  onTestFinished(() => {
    github.close();
    expect(github.faults).toEqual([]);
  });
  const env = {
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.token,
    TRUEUP_GITHUB_WRITE_PAUSE: '0',
    XDG_CACHE_HOME: scratchFolder(),
  };
  return { github, env };
}

/** Applies, and expects that to have left nothing to do. */
export async function expectSettled(project: Project, ...args: string[]) {
  const ran = await project.apply(...args);
  expect(await project.plan()).toEqual([]);
  return ran;
}

/** A stack file on the organisation of a stand-in. */
export class OrgProject extends Project {
  static async start(entries: Record<string, object> = {}) {
    const { github, env } = await startGitHub();
    const project = new OrgProject();
    Object.assign(project.env, env);
    return { project: project.declare(entries), github, org: github.org };
  }

  /** Each key is a kind and an id, as `team core`. Each entry is a spec, with the resource's other keys under `with`. */
  declare(entries: Record<string, object>, target: object = {}, rest: object = {}) {
    const resources = Object.entries(entries).map(([key, entry]) => {
      const [kind, id = kind] = key.split(' ');
      const { with: keys, ...spec } = entry as { with?: object };
      return [id, { type: `github.${kind}`, target: 'gh', ...keys, spec }];
    });
    const targets = { gh: { type: 'github', org: 'acme', ...target } };
    this.write(
      'trueup.yaml',
      dump({ version: 1, ...rest, targets, resources: Object.fromEntries(resources) }, { noRefs: true }),
    );
    return this;
  }

  settle(...args: string[]) {
    return expectSettled(this, ...args);
  }
}
