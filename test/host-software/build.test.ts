import { describe, expect, it } from 'vitest';
import { localSite } from '../conformance/host/site.ts';
import { Project } from '../project.ts';
import { describeBuildContract } from './build-contract.ts';

describeBuildContract('on the local machine', localSite);

const STACK = `version: 1
resources:
  app:
    type: host.build
    spec:
      command: echo built >>log; [ out -nt src/main ] || grep -v '#' src/main >out
      env: { LEVEL: 1 }
      inputs: [src]
      artifact: out
  installed:
    type: host.file
    spec:
      path: bin/app
      content: \${{ resources.app.outputs.content }}
  restart:
    type: host.task
    triggers: [installed]
    spec: { command: echo restarted >>log }
`;

async function built(stack = STACK) {
  const project = new Project({ 'trueup.yaml': stack, 'src/main': 'one\n' });
  await project.apply();
  expect([project.read('log'), await project.plan()]).toEqual(['built\nrestarted\n', []]);
  project.write('log', '');
  return project;
}

describe('a build', () => {
  it('restarts what uses it only if the bytes come out different', async () => {
    const project = await built();
    project.write('src/main', 'one\n# a comment\n');
    expect((await project.run('drift')).status).toBe(0);
    expect((await project.apply()).output).toContain('its input src has changed');
    expect(project.read('log')).toBe('built\n');
    project.write('src/main', 'two\n');
    await project.apply();
    expect([project.read('log'), project.read('bin/app')]).toEqual(['built\nbuilt\nrestarted\n', 'two\n']);
    expect(await project.plan()).toEqual([]);
  });

  it.each<[string, (project: Project) => void]>([
    ['its artifact is altered', (project) => project.write('out', 'altered')],
    ['its artifact is deleted', (project) => project.remove('out')],
    ['its command changes', (project) => project.edit('trueup.yaml', 'echo built', 'echo  built')],
    ['a variable is taken out', (project) => project.edit('trueup.yaml', '      env: { LEVEL: 1 }\n', '')],
  ])('runs again when %s', async (_, disturb) => {
    const project = await built();
    disturb(project);
    await project.apply();
    expect([project.read('log'), project.read('bin/app'), await project.plan()]).toEqual(['built\n', 'one\n', []]);
  });

  it('follows an input that the same apply writes', async () => {
    const project = await built(`${STACK}  main: { type: host.file, spec: { path: src/main, content: "one\\n" } }\n`);
    project.edit('trueup.yaml', '"one', '"two');
    await project.apply();
    expect([project.read('bin/app'), await project.plan()]).toEqual(['two\n', []]);
  });

  it.each([
    ['echo half >out; echo no such crate >&2; exit 3; ', /exited with status 3:\s+no such crate/],
    ['rm out; exit 0; ', /did not make/],
  ])('installs nothing when it fails, and stays due: %s', async (failure, message) => {
    const project = await built();
    project.edit('trueup.yaml', 'command: ', `command: ${failure}`);
    expect(await project.run('apply', '--yes')).toMatchObject({ status: 1, output: expect.stringMatching(message) });
    expect(project.read('bin/app')).toBe('one\n');
    project.write('trueup.yaml', STACK);
    await project.apply();
    expect([project.read('log'), project.read('out')]).toEqual(['built\n', 'one\n']);
  });

  it('mends an installed file without building, and refuses to capture it', async () => {
    const project = await built();
    project.write('bin/app', 'edited\n');
    const { status, output } = await project.run('capture', '--yes');
    expect([status, project.read()]).toEqual([1, STACK]);
    expect(output).toContain('trueup.yaml:14:7: refused: content of installed: the value comes from resources.app');
    await project.apply();
    expect([project.read('log'), project.read('bin/app')]).toEqual(['restarted\n', 'one\n']);
  });

  it('gives its bytes through an expression that chooses', async () => {
    const choice = `content: "\${{ resources.app.outputs.sha256 != '' ? resources.app.outputs.content : '' }}"`;
    const project = await built(STACK.replace(/content: .*/, choice));
    expect(project.read('bin/app')).toBe('one\n');
  });
});
