import { describe, expect, it } from 'vitest';
import type { Project } from '../project.ts';
import { applied, changeWorld, file, stackOf, task } from './stacks.ts';

/** Returns the questions that get this answer. */
function answering(project: Project, answer: string): string[] {
  const questions: string[] = [];
  changeWorld(project, {
    async ask(question) {
      questions.push(question.trim());
      return answer;
    },
  });
  return questions;
}

describe('asking', () => {
  it.each(['y', 'Y', ' yes '])('goes ahead on "%s"', async (answer) => {
    const project = stackOf([file('conf', 'x')]);
    const questions = answering(project, answer);

    await project.must('apply');

    expect(questions).toEqual(['Go ahead? [y/N]']);
    expect(project.read('conf')).toBe('x');
  });

  it.each(['n', '', 'yes, but'])('changes nothing on "%s"', async (answer) => {
    const project = stackOf([file('conf', 'x')]);
    answering(project, answer);

    expect(await project.run('apply')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/Nothing was changed.\n$/),
    });
    expect(project.has('conf')).toBe(false);
  });

  it.each(['apply', 'destroy', 'run job', 'capture'])(
    'makes `%s` need --yes where there is no terminal',
    async (line) => {
      const project = await applied([file('conf', 'x'), task('job', 'touch ran')]);
      project.remove('ran');
      project.write('conf', 'edit');
      const source = project.read();

      expect(await project.run(...line.split(' '))).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('Give --yes'),
      });
      expect([project.read('conf'), project.has('ran'), project.read()]).toEqual(['edit', false, source]);
    },
  );

  it('asks nothing when there is nothing to do', async () => {
    const project = await applied([file('conf', 'x')]);

    expect(await project.run('apply')).toMatchObject({ status: 0, output: 'Nothing to do: 1 unchanged.\n' });
  });

  it('shows the plan on stderr when stdout is for JSON', async () => {
    const project = stackOf([file('conf', 'x')]);
    answering(project, 'n');

    const { stdout, stderr } = await project.run('apply', '--json');

    expect(stderr).toContain('Plan: 1 to create.');
    expect(JSON.parse(stdout)).toMatchObject({ status: 'declined', runs: [] });
  });

  it('lists the records and asks before forgetting several', async () => {
    const project = await applied(['item: { type: host.file, forEach: [a, b], spec: { path: "${{ each.key }}" } }']);
    answering(project, 'n');

    expect(await project.run('state', 'forget', 'item')).toMatchObject({
      status: 1,
      stderr: 'item[a]\nitem[b]\n',
      stdout: 'Nothing was changed.\n',
    });
    expect(await project.plan()).toEqual([]);
  });
});
