import { mkdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import type { Project } from '../project.ts';
import { applied, file, stackOf, task } from './stacks.ts';

const statusOf = async (project: Project, ...args: string[]): Promise<number> => (await project.run(...args)).status;

/** A name that is too long can be neither read nor found missing. */
const UNREADABLE = `far: { type: host.file, spec: { path: ${'x'.repeat(300)} } }`;

describe('plan', () => {
  it('exits with 0 whether or not there is work, unless asked for details', async () => {
    const project = stackOf([file('conf', 'x')]);
    expect(await statusOf(project, 'plan')).toBe(0);
    expect(await statusOf(project, 'plan', '--detailed-exitcode')).toBe(2);
    expect(project.has('conf') || project.has('.trueup')).toBe(false);

    await project.apply();

    expect(await statusOf(project, 'plan', '--detailed-exitcode')).toBe(0);
  });

  it('does not count drift that is left as work', async () => {
    const project = await applied([file('conf', 'x', 'onDrift: report,')]);
    project.write('conf', 'y');

    expect(await statusOf(project, 'plan', '--detailed-exitcode')).toBe(0);
  });

  it('exits with 1 when something is blocked, even with other work', async () => {
    const project = stackOf([file('conf', 'x'), file('taken', 'x')]);
    mkdirSync(project.path('taken'));

    expect(await statusOf(project, 'plan', '--detailed-exitcode')).toBe(1);
  });

  it('reads nothing live with --offline, and says so', async () => {
    const project = await applied([file('conf', 'one'), file('other', 'x')]);
    project.remove('other');
    project.edit('trueup.yaml', '"one"', '"two"');

    expect(await project.plan('--offline')).toEqual(['update conf (source-changed)']);
    expect((await project.json('plan', '--offline')).offline).toBe(true);
    expect((await project.must('plan', '--offline')).stdout).toContain('nothing live was read');
  });
});

it('adds 2 for drift and 1 for what was not observed', async () => {
  const project = await applied([file('conf', 'x')]);
  expect(await statusOf(project, 'drift')).toBe(0);
  project.write('conf', 'y');
  expect(await statusOf(project, 'drift')).toBe(2);
  project.write('trueup.yaml', `${project.read()}  ${UNREADABLE}\n`);
  expect(await statusOf(project, 'drift')).toBe(3);
  project.write('conf', 'x');
  expect(await statusOf(project, 'drift')).toBe(1);
  expect(await statusOf(project, 'status')).toBe(1);
});

it('applies the rest and exits with 1 when a change fails', async () => {
  const project = stackOf([task('broken', 'exit 7'), file('conf', 'x')]);

  const { status, stdout } = await project.run('apply', '--yes');

  expect(status).toBe(1);
  expect(stdout).toContain('Not complete: 1 created, 1 failed.');
  expect(project.read('conf')).toBe('x');
});
