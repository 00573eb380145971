import { describe, expect, it } from 'vitest';
import { file, task, ToyProject } from '../toy/project.ts';

const install = task({ command: 'echo default > conf; echo default > sample' });
const after = { dependsOn: 'install' };

describe('an object that an earlier change of the run brings', () => {
  it.each(['revert', 'capture'])('is taken over, with onDrift: %s, and history keeps what it held', async (onDrift) => {
    const project = new ToyProject({ install, conf: file('conf', 'ours\n', { ...after, onDrift }) });

    await project.apply();

    expect(project.read('conf')).toBe('ours\n');
    expect(await project.plan()).toEqual([]);
    expect((await project.must('history', '1')).stdout).toContain('default');
  });

  it("is not trueup's to delete", async () => {
    const project = new ToyProject({ install, conf: file('conf', 'default\n', after) });
    await project.apply();

    await project.must('destroy', '--yes');

    expect(project.read('conf')).toBe('default\n');
  });

  it('is deleted in the same run if it is declared absent', async () => {
    const absent = { ...after, absent: true };
    const project = new ToyProject({
      install,
      sample: file('sample', undefined, absent),
      never: file('never', undefined, absent),
    });
    expect(await project.change('sample')).toMatchObject({ action: 'delete', conditional: true });

    await project.apply();

    expect(project.has('sample')).toBe(false);
    expect(await project.plan()).toEqual([]);
  });

  it('is left alone if somebody made it while the plan waited for approval', async () => {
    const project = new ToyProject({ install: task({ command: 'true' }), conf: file('conf', 'ours\n', after) });
    project.world.ask = async () => {
      project.write('conf', 'theirs\n');
      return 'yes';
    };

    expect(await project.run('apply')).toMatchObject({ status: 1, stderr: expect.stringContaining('has appeared') });
    expect(project.read('conf')).toBe('theirs\n');
  });
});
