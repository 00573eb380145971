import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { ACTIONLINT } from '../../scripts/git-bed.js';
import { ROOT } from '../../scripts/project.js';
import { withBinary } from '../cli/binary.ts';
import { GIT_ENV, git, pushAsColleague } from '../git/remote.ts';
import { lacks } from '../needs.ts';
import { Project, TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { standIn } from './stand-ins.ts';

interface Job {
  readonly if: string;
  readonly steps: readonly { uses?: string; with?: object; run?: string; env?: Record<string, string> }[];
}

const FILE = join(ROOT, 'examples/ci/trueup.yml');
const workflow = load(readFileSync(FILE, 'utf8')) as { on: object; permissions: object; jobs: Record<string, Job> };
const run = promisify(execFile);

describe('the workflow in examples/ci', () => {
  const binary = withBinary();

  it.skipIf(lacks(ACTIONLINT))('passes actionlint', async () => {
    expect(await run(ACTIONLINT, [FILE])).toMatchObject({ stdout: '' });
  });

  it("gives a fork's code no secret, and no text of a pull request to a shell", () => {
    const { check, plan, capture } = workflow.jobs;
    const steps = Object.values(workflow.jobs).flatMap((job) => job.steps);

    expect(Object.keys(workflow.on)).toEqual(['pull_request', 'schedule', 'workflow_dispatch']);
    expect(workflow.permissions).toEqual({ contents: 'read' });
    expect(JSON.stringify(check)).not.toMatch(/secrets\.|token|"environment"|"permissions"/);
    expect(plan?.if).toContain('&& github.event.pull_request.head.repo.full_name == github.repository &&');
    expect(capture?.if).toMatch(/^github\.event_name != 'pull_request' &&/);
    expect(steps.filter((step) => step.run?.includes('${{'))).toEqual([]);
    for (const step of steps.filter(({ uses }) => uses?.startsWith('actions/checkout')))
      expect(step.with).toMatchObject({ 'persist-credentials': false });
  });

  it('checks and plans a pull request, and proposes a live edit, each in a fresh clone', async () => {
    const forge = await standIn('github');
    const live = new Project();
    const stackWith = (motd: string, limits: string) => `version: 1
name: web
resources:
  motd: { type: host.file, spec: { path: ${live.path('motd')}, content: ${motd} } }
  limits: { type: host.file, spec: { path: ${live.path('limits')}, content: ${limits} } }
`;
    live.write('trueup.yaml', stackWith('hello', 'low'));
    await live.apply();
    const base = pushAsColleague(forge.url, { 'trueup.yaml': live.read() });
    const expressions: Record<string, string | undefined> = {
      '${{ github.event.pull_request.base.sha }}': base,
      '${{ github.token }}': forge.env.GITHUB_TOKEN,
      '${{ secrets.TRUEUP_STATE_KEY }}': TEST_KEY,
    };

    /** Gives the job's summary. A clone stands for the steps that check out and install. */
    async function runJob(name: string, source?: string) {
      const [clone, home] = [new Project(), scratchFolder({ summary: '' })];
      git(clone.folder, 'clone', '--quiet', forge.url, '.');
      if (source !== undefined) {
        clone.write('trueup.yaml', source);
        git(clone.folder, 'checkout', '--quiet', '--detach');
        git(clone.folder, 'commit', '--quiet', '--all', '--message', 'Propose');
      }
      const runner = {
        ...GIT_ENV,
        PATH: binary.PATH,
        HOME: home,
        GITHUB_API_URL: forge.flags.at(-1),
        GITHUB_REF_NAME: 'main',
        GITHUB_STEP_SUMMARY: join(home, 'summary'),
      };
      for (const step of workflow.jobs[name]!.steps.filter((each) => each.run?.includes('trueup '))) {
        const own = Object.entries(step.env ?? {}).map(([key, value]) => [key, expressions[value] ?? value]);
        const env = { ...runner, ...Object.fromEntries(own) };
        await run('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run!], { cwd: clone.folder, env });
      }
      return readFileSync(runner.GITHUB_STEP_SUMMARY, 'utf8');
    }

    await runJob('check', stackWith('welcome', 'low'));
    await expect(runJob('check', stackWith('welcome', 'low, mode: loud'))).rejects.toThrow('"mode"');
    live.write('limits', 'high');
    const planned = await runJob('plan', stackWith('welcome', 'low'));
    expect(planned).toMatch(/content: "hello" → "welcome" +\(changed in the source\)/);
    expect(planned).toMatch(/content: "high" → "low" +\(changed live; overwritten\)/);
    expect(planned).not.toMatch(/^ {0,3}\S/m);

    expect(await runJob('capture')).toContain('Opened');
    expect(await runJob('capture')).toContain('Nothing is new');
    const pulls = await forge.pulls();
    expect(pulls).toHaveLength(1);
    expect(`${git(forge.url, 'show', `${pulls[0]?.branch}:trueup.yaml`)}\n`).toBe(stackWith('hello', 'high'));
    expect([live.read('motd'), live.read('limits')]).toEqual(['hello', 'high']);
  });
});
