import { describe, expect, it } from 'vitest';
import { file, ToyProject } from '../toy/project.ts';

const declared = (text: string) => ({ a: file('a', text), other: file('other', 'x') });

async function saved() {
  const project = await ToyProject.applied({ ...declared('old'), gone: file('gone', 'x') });
  project.declare(declared('new'));
  await project.must('plan', '--out', 'saved');
  return project;
}

describe('a saved plan', () => {
  it('is applied as it was made, and only once', async () => {
    const project = await saved();
    await project.apply('saved');
    expect([project.read('a'), project.has('gone')]).toEqual(['new', false]);
    expect((await project.run('apply', 'saved', '--yes')).stderr).toContain('the state has changed');
  });

  it.each<[string, (project: ToyProject) => unknown, string]>([
    ['the source', (project) => project.declare(declared('newer')), 'the source has changed'],
    ['the record', (project) => project.must('state', 'forget', 'other'), 'the state has changed'],
    ['a value that it overwrites', (project) => project.write('a', 'hot'), 'a has changed live'],
    ['an object that it deletes', (project) => project.write('gone', 'hot'), 'gone has changed live'],
    ['a hold', (project) => project.must('hold', 'a'), 'a is blocked now'],
  ])('is refused once %s has moved', async (_, move, message) => {
    const project = await saved();
    await move(project);
    expect(await project.run('apply', 'saved', '--yes')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect(project.read('a')).not.toBe('new');
    expect(project.has('gone')).toBe(true);
  });

  it('is refused once a content file has changed', async () => {
    const project = new ToyProject({ a: { type: 'host.file', spec: { path: 'a', contentFile: 'a.txt' } } });
    project.write('a.txt', 'reviewed');
    await project.must('plan', '--out', 'saved');
    project.write('a.txt', 'slipped in');
    expect([(await project.run('apply', 'saved', '--yes')).status, project.has('a')]).toEqual([1, false]);
  });

  it('leaves alone what has drifted elsewhere since', async () => {
    const project = await saved();
    project.write('other', 'hot');
    await project.apply('saved');
    expect([project.read('a'), project.read('other')]).toEqual(['new', 'hot']);
    expect(await project.plan()).toEqual(['update other (drift)']);
  });

  it('keeps its environment, params and selection, and works with no state yet', async () => {
    const top = { params: { text: 'base', name: 'base' }, environments: { prod: { params: { name: 'prod' } } } };
    const project = new ToyProject(
      { a: file('${{ params.name }}', '${{ params.text }}'), other: file('other', 'x') },
      top,
    );
    await project.must('plan', '--out', 'saved', '--env', 'prod', '--param', 'text=given', '--only', 'a');
    expect(project.has('.trueup')).toBe(false);
    expect((await project.run('apply', 'saved', '--yes', '--param', 'text=other')).stderr).toContain(
      'has its own --param',
    );
    await project.apply('saved');
    expect([project.read('prod'), project.has('other')]).toEqual(['given', false]);
  });

  it('can destroy', async () => {
    const project = await ToyProject.applied(declared('x'));
    await project.must('plan', '--destroy', '--out', 'saved');
    await project.apply('saved');
    expect([project.has('a'), project.has('other')]).toEqual([false, false]);
  });

  it.each<[string, (text: string) => string, string]>([
    ['is no plan', () => 'version: 1\n', 'is not a saved plan'],
    ['is cut short', (text) => text.slice(0, -40), 'is not a saved plan'],
    ['is of a newer format', (text) => text.replace('"formatVersion": 1', '"formatVersion": 3'), 'Upgrade trueup'],
    ['has been altered', (text) => text.replace(/"terms": "..../, '"terms": "AAAA'), 'damaged or altered'],
  ])('that %s is refused', async (_, alter, message) => {
    const project = await saved();
    project.write('saved', alter(project.read('saved')));
    expect(await project.run('apply', 'saved', '--yes')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  });
});
