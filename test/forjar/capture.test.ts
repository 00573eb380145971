import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ForjarProject, yaml } from './project.ts';

const TEXT = yaml`
  includes: [more.yaml]
  params:
    port: 8080 # the public one
    shared: both
  resources:
    conf:
      type: file
      path: HERE/conf
      mode: '0644'
      content: |
        port = {{params.port}}
        name = {{params.shared}}
        debug = off
    copy: { type: file, path: HERE/copy, source: files/copy }
    one:
      type: recipe
      recipe: site
      inputs:
        name: one
        size: 10
    two: { type: recipe, recipe: site, inputs: { name: two, size: 10 } }
    last: { type: task, command: "true", depends_on: [copy, conf] }
`;

const FILES = {
  'more.yaml': 'resources:\n  more: { type: file, path: HERE/more, content: "{{params.shared}} old" }\n',
  'files/copy': 'old\n',
  'recipes/site.yaml': yaml`
    recipe: { name: site, inputs: { name: { type: string }, size: { type: int } } }
    resources:
      page: { type: file, path: "HERE/{{inputs.name}}", content: "size = {{inputs.size}}\ncache = on\n" }
  `,
};

async function applied() {
  const project = new ForjarProject(TEXT, FILES);
  await project.apply();
  const texts = () =>
    Object.fromEntries(['forjar.yaml', ...Object.keys(FILES)].map((name) => [name, project.read(name)]));
  return { project, texts, before: texts() };
}

it.each([
  ['conf', 'debug = off', 'debug = on', 'forjar.yaml', 'debug = off', 'debug = on'],
  ['conf', '8080', '9090', 'forjar.yaml', 'port: 8080', 'port: 9090'],
  ['more', 'old', 'new', 'more.yaml', '}} old', '}} new'],
  ['copy', 'old', '{{ new }}', 'files/copy', 'old', '{{ new }}'],
  ['one', '10', '20', 'forjar.yaml', 'size: 10', 'size: 20'],
])('in %s, %s becoming %s goes to %s', async (live, from, to, file, written, rewritten) => {
  const { project, texts, before } = await applied();
  project.edit(live, from, to);
  await project.capture();
  expect(texts()).toEqual({ ...before, [file]: before[file]?.replace(written, rewritten) });
  expect(await project.plan()).toEqual([]);
});

it('writes a mode as four digits in quotes', async () => {
  const { project } = await applied();
  chmodSync(project.path('conf'), 0o600);
  await project.capture();
  expect(project.read('forjar.yaml')).toContain("mode: '0600'");
});

it.each([
  ['a param that another resource reads', 'conf', 'both', 'mine', 'more'],
  ['a recipe that another use shares', 'one', 'cache = on', 'cache = off', 'two/page'],
  ['text with double braces', 'conf', 'off', '{{ off }}', 'forjar has no escape'],
])('refuses %s', async (_, live, from, to, reason) => {
  const { project, texts, before } = await applied();
  project.edit(live, from, to);
  expect(await project.run('capture', '--yes')).toMatchObject({ status: 1, output: expect.stringContaining(reason) });
  expect(texts()).toEqual(before);
});

it('prunes a resource and its mentions', async () => {
  const { project } = await applied();
  project.remove('copy');
  await project.capture('--prune');
  expect(project.read('forjar.yaml')).not.toContain('copy');
  expect(await project.plan()).toEqual([]);
});

it('writes into the environment that is chosen', async () => {
  const project = new ForjarProject(yaml`
    params: { port: 80 }
    environments: { prod: { params: { other: 1 } } }
    resources: { a: { type: file, path: HERE/a, content: "port {{params.port}}" } }
  `);
  await project.apply('--env', 'prod');
  project.write('a', 'port 81');
  await project.capture('--env', 'prod');
  expect(project.read('forjar.yaml')).toContain(
    'params: { port: 80 }\nenvironments: { prod: { params: { other: 1, port: 81 } } }',
  );
});

it.each(['content: old-text', 'source: HERE/source'])('shows no text of a sensitive file with %s', async (keys) => {
  const config = `resources: { a: { type: file, path: HERE/a, sensitive: true, ${keys} } }`;
  const project = new ForjarProject(config, { source: 'old-text' });
  await project.apply();
  project.write('a', 'new-text');
  const shown = [await project.run('capture', '--dry-run', '--json'), await project.capture()];
  expect(shown.map(({ output }) => output).join('')).not.toMatch(/old-text|new-text/);
  expect(await project.plan()).toEqual([]);
});

it('shows the diff of a file that only refers to a secret', async () => {
  const project = new ForjarProject('resources: { a: { type: file, path: HERE/a, content: "n=1 {{secrets.pin}}" } }');
  project.env.FORJAR_SECRET_PIN = 'a-long-pin';
  await project.apply();
  project.write('a', 'n=2 a-long-pin');
  expect((await project.capture()).output).toMatch(/^\+.*n=2 \{\{secrets.pin/m);
});
