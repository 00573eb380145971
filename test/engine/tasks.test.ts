import { describe, expect, it } from 'vitest';
import { file, machine, task, ToyProject } from '../toy/project.ts';

const logged = (name: string, command = 'true') => `echo ${name} >> log; ${command}`;

/** The tasks that ran, once the plan, the drift report and the next plan have been held against that. */
async function applyAndList(project: ToyProject) {
  const planned = (await project.json('plan')).changes.filter(({ action }) => action === 'run');
  const stale = (await project.json('drift')).changes.filter(({ drift }) => drift === 'stale');
  project.write('log', '');
  await project.apply();
  const ran = project.read('log').split('\n').filter(Boolean);
  const addresses = (changes: typeof planned) => changes.map(({ address }) => address);
  expect(addresses(planned)).toEqual(expect.arrayContaining(ran));
  expect(ran).toEqual(expect.arrayContaining(addresses(planned.filter(({ conditional }) => !conditional))));
  expect(addresses(stale)).toEqual(
    addresses(planned.filter(({ reason, detail }) => reason === 'stale' && !detail.includes('may'))),
  );
  expect(await project.plan()).toEqual([]);
  return ran;
}

describe('a chain of tasks', () => {
  async function built() {
    const project = new ToyProject({
      strip: task({
        command: logged('strip', 'grep -v "^#" source > stripped'),
        inputs: ['source'],
        outputs: ['stripped'],
      }),
      pack: task({ command: logged('pack', 'cat stripped > packed'), inputs: ['stripped'], outputs: ['packed'] }),
      announce: task({ command: logged('announce') }, { triggers: ['pack'] }),
    });
    project.write('source', 'code\n');
    expect(await applyAndList(project)).toEqual(['strip', 'pack', 'announce']);
    return project;
  }

  it.each([
    ['an input is saved with the same bytes', 'source', 'code\n', []],
    ['an input changes and the output does not', 'source', '# comment\ncode\n', ['strip']],
    ['an input changes the output', 'source', 'other code\n', ['strip', 'pack', 'announce']],
    ['the last output is altered', 'packed', 'tampered', ['pack']],
    ['the last output is missing', 'packed', undefined, ['pack']],
  ])('when %s', async (_, name, content, expected) => {
    const project = await built();
    if (content === undefined) project.remove(name);
    else project.write(name, content);
    expect(await applyAndList(project)).toEqual(expected);
  });

  it('does not rerun a dependant whose input is made again as it was', async () => {
    const project = await built();
    project.write('stripped', 'tampered');
    expect(await applyAndList(project)).toEqual(['strip']);
  });
});

describe('a task', () => {
  it('runs once, and again when its declaration changes', async () => {
    const project = new ToyProject({ once: task({ command: logged('once') }) });
    expect([await applyAndList(project), await applyAndList(project)]).toEqual([['once'], []]);
    project.declare({ once: task({ command: logged('once'), env: { A: '1' } }) });
    expect(await applyAndList(project)).toEqual(['once']);
    project.declare({ once: task({ command: logged('once'), env: { A: '1' }, timeout: '5m' }) });
    expect(await applyAndList(project)).toEqual([]);
  });

  it('goes by its check', async () => {
    const project = new ToyProject({ t: task({ command: logged('t', 'touch done'), check: 'test -e done' }) });
    project.write('done', '');
    expect(await applyAndList(project)).toEqual([]);
    project.remove('done');
    expect(await applyAndList(project)).toEqual(['t']);
  });

  it('sees in the same apply a declared input change, move or go', async () => {
    const join = task({ command: logged('join', 'cat conf.d/* > all'), inputs: ['conf.d/*'], outputs: ['all'] });
    const project = new ToyProject({ join, a: file('conf.d/a', 'a'), b: file('conf.d/b', 'b') });
    await applyAndList(project);
    for (const [files, all] of [
      [{ a: file('conf.d/a', 'A'), b: file('conf.d/b', 'b') }, 'Ab'],
      [{ a: file('conf.d/z', 'A'), b: file('conf.d/b', 'b') }, 'bA'],
      [{ b: file('conf.d/b', 'b') }, 'b'],
    ] as const) {
      project.declare({ join, ...files });
      expect([await applyAndList(project), project.read('all')]).toEqual([['join'], all]);
    }
  });

  it('is started by `trueup run` alone if it is manual, after what it depends on', async () => {
    const project = new ToyProject({
      conf: file('conf', 'x'),
      apart: file('apart', 'x'),
      migrate: task({ command: 'cat conf >> migrated', manual: true }, { triggers: ['conf'] }),
    });
    await project.must('run', 'migrate', '--yes');
    await project.must('run', 'migrate', '--yes');
    expect([project.read('migrated'), project.has('apart')]).toEqual(['xx', false]);
    project.write('conf', 'hot');
    await project.apply();
    expect([project.read('migrated'), await project.plan()]).toEqual(['xx', []]);
  });

  it('is due again after it failed, even if its outputs look as they did', async () => {
    const project = new ToyProject({ t: task({ command: 'echo same > out; test -e fine', outputs: ['out'] }) });
    project.write('fine', '');
    await project.apply();
    project.remove('out');
    project.remove('fine');
    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect(await project.plan()).toEqual(['run t (triggered)']);
  });

  it('leaves what it did when its declaration goes', async () => {
    const project = await ToyProject.applied({ t: task({ command: 'touch out', outputs: ['out'] }) });
    project.declare({});
    expect(await project.plan()).toEqual(['forget t (kept)']);
    await project.apply();
    expect(project.has('out')).toBe(true);
  });
});

describe('triggers', () => {
  const declared = (text: string) => ({
    a: file('a', text),
    b: file('b', text),
    m: machine({}, { triggers: ['a', 'b'] }),
  });

  it('restart once, however many fired, and also when drift is reverted', async () => {
    const project = await ToyProject.applied(declared('old'));
    project.declare(declared('new'));
    await project.apply();
    expect(project.machines[0]?.restarts).toBe(1);
    project.write('a', 'hot');
    await project.apply();
    expect([project.machines[0]?.restarts, await project.plan()]).toEqual([2, []]);
  });

  it('stay owed through a failed restart and a rename', async () => {
    const project = await ToyProject.applied(declared('old'));
    project.declare(declared('new'));
    project.cloud.intercept = (call) => call.startsWith('update machine') && Promise.reject(new Error('no'));
    await project.run('apply', '--yes');
    project.cloud.intercept = () => {};
    const { m, ...files } = declared('new');
    project.declare({ ...files, n: m }, { moved: [{ from: 'm', to: 'n' }] });
    await project.apply();
    expect([project.machines[0]?.restarts, await project.plan()]).toEqual([1, []]);
  });
});
