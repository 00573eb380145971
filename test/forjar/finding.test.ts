import { expect, it } from 'vitest';
import { config } from '../formats/forjar-harness.ts';
import { Project } from '../project.ts';
import { yaml } from './project.ts';

function projectWith(name: string, files: Record<string, string> = {}) {
  const project = new Project(files);
  const resources = `resources: { a: { type: file, path: ${project.path('a')}, content: "port {{params.port}}" } }`;
  project.write(name, config(`params: { port: 80 }\n${resources}`));
  return project;
}

it.each(['forjar.yaml', 'web.yml', 'Hostfile'])('reads a config called %s', async (name) => {
  expect(await projectWith(name).plan('-f', name)).toEqual([expect.stringMatching(/^create a@localhost/)]);
});

it('takes a folder and its forjar.yaml for one stack', async () => {
  const project = projectWith('infra/forjar.yaml');
  await project.apply('-f', 'infra');
  expect(await project.plan('-f', 'infra/forjar.yaml')).toEqual([]);
});

it('says how to use a forjar.yaml that is there', async () => {
  expect((await projectWith('forjar.yaml').run('plan')).stderr).toContain('give -f forjar.yaml');
});

it('gives the line of a syntax error', async () => {
  const project = new Project({ 'forjar.yaml': 'name: x\nresources: [\n  a: b: c\n' });
  expect((await project.run('validate', '-f', 'forjar.yaml')).stderr).toMatch(/forjar\.yaml:\d+:\d+: error/);
});

it('is included with params, captures into them, and leaves what it drops', async () => {
  const stack = yaml`
    version: 1
    include:
      old: { path: infra, params: { port: 81 } }
  `;
  const project = projectWith('infra/forjar.yaml', { 'trueup.yaml': stack });
  await project.apply();
  expect(project.read('a')).toBe('port 81');

  project.write('a', 'port 82');
  await project.capture();
  expect(project.read()).toBe(stack.replace('81', '82'));

  project.write('infra/forjar.yaml', config(''));
  await project.apply();
  expect([project.has('a'), await project.plan()]).toEqual([true, []]);
});
