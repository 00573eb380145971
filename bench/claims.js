/** Jobs on folders of claims. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { bundle } from '../scripts/build.js';
import { installGitHubDescription } from '../scripts/git-bed.js';
import { ROOT, TRUEUP, temporaryFolder } from '../scripts/project.js';
import { check, mediansOf, once, timed, timedAside } from './measure.js';
import { PLAN } from './trueup.js';

export const GITHUB_DESCRIPTION = {
  name: "GitHub's API description, which npm fetches",
  install: installGitHubDescription,
};

const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function folderOfClaims({ users, groups, components, workspaces = 0 }) {
  const github = (name, rest) => ({ name, providers: { github: { name, org: 'acme', ...rest } } });
  const owner = (index) => `group:team-${index % groups}`;
  const claims = [
    ...numbered(users, (index) => ({ kind: 'UserClaim', ...github(`user-${index}`, { role: 'member' }) })),
    ...numbered(groups, (index) => ({
      kind: 'GroupClaim',
      members: numbered(4, (offset) => `user:user-${(2 * index + offset) % users}`),
      ...github(`team-${index}`, { privacy: 'closed' }),
    })),
    ...numbered(components, (index) => ({
      kind: 'ComponentClaim',
      type: 'service',
      lifecycle: 'production',
      owner: owner(index),
      maintainedBy: [owner(index + 1)],
      ...github(`repo-${index}`, {
        description: `Service ${index}`,
        visibility: 'private',
        topics: ['service'],
        branchStrategy: { name: 'custom', defaultBranch: 'main' },
        overrides: { spec: { branchProtections: [{ branch: 'main', requiredReviewersCount: 1 }] } },
      }),
    })),
    ...numbered(workspaces, (index) => {
      const values = {
        size: index,
        ...(index % 10 > 0 && { peer: `\${{ tfworkspace:space-${index - 1}:outputs.id }}` }),
      };
      const terraform = {
        name: `space-${index}`,
        source: 'Remote',
        module: 'https://example.com/acme/modules@v1',
        policy: 'apply',
        values,
        context: { providers: [] },
      };
      return { kind: 'TFWorkspaceClaim', name: terraform.name, owner: owner(index), providers: { terraform } };
    }),
  ];
  const folder = temporaryFolder('bench');
  mkdirSync(join(folder, 'claims'));
  for (const claim of claims) writeFileSync(join(folder, 'claims', `${claim.name}.yaml`), dump(claim));
  return folder;
}

const twoThousand = once(() => folderOfClaims({ users: 400, groups: 100, components: 1000, workspaces: 500 }));

export function validate() {
  const sample = timed([process.execPath, TRUEUP, 'validate', '-f', 'claims'], { cwd: twoThousand() });
  check(sample.output === 'Valid: 2000 resources.\n', `validate printed: ${sample.output}`);
  return sample;
}

const PARSE = `const fs = require('node:fs'), { load } = require('js-yaml'), [, folder] = process.argv;
console.log(fs.readdirSync(folder).filter((name) => load(fs.readFileSync(folder + '/' + name, 'utf8')).kind).length);`;

export function bareParse() {
  const sample = timed([process.execPath, '-e', PARSE, join(twoThousand(), 'claims')], { cwd: ROOT });
  check(sample.output === '2000\n', 'the script did not parse every claim');
  return sample;
}

/** With the cache warm and ten repositories pushed to since, and with no cache. `calls` are those that count. */
export async function gitHubPlans(runs) {
  const { GitHubStandIn } = await import(await bundle('test/github/stand-in/server.ts', temporaryFolder('stand-in')));
  const github = await GitHubStandIn.start();
  github.pageSize = 100;
  const cwd = folderOfClaims({ users: 100, groups: 50, components: 500 });
  const env = {
    ...process.env,
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: github.token,
    TRUEUP_GITHUB_WRITE_PAUSE: '0',
  };
  async function run(command, XDG_CACHE_HOME, expectedStatus) {
    const start = github.exchanges.length;
    const sample = await timedAside([...command, '-f', 'claims'], {
      cwd,
      env: { ...env, XDG_CACHE_HOME },
      expectedStatus,
    });
    return { ...sample, calls: github.exchanges.slice(start).filter(({ status }) => status !== 304).length };
  }
  try {
    const warm = temporaryFolder('cache');
    github.org.join(...numbered(100, (index) => `user-${index}`));
    await run([process.execPath, TRUEUP, 'apply', '--yes'], warm);
    const { settings } = github.org.repositories.at(-1);
    settings.has_issues = false;
    await run(PLAN, warm, 2);
    settings.has_issues = true;
    const rounds = [];
    for (let round = 0; round < runs; round++) {
      for (const each of github.org.repositories.slice(0, 10)) each.settings.pushed_at = new Date().toISOString();
      rounds.push([await run(PLAN, warm), await run(PLAN, temporaryFolder('cache'))]);
    }
    check(github.faults.length === 0, github.faults[0]);
    return mediansOf(rounds);
  } finally {
    github.close();
  }
}
