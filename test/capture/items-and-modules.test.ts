import { expect, it } from 'vitest';
import { applied, expectCapture, file, refusalsOf, stack } from './captures.ts';

const items = (forEach: string, content: string) =>
  `  site:\n    type: host.file\n    forEach: ${forEach}\n    spec: { path: "live/\${{ each.key }}", content: "${content}" }\n`;

it('edits the item that drifted', async () => {
  const project = await applied(stack('', items('{ web: 80, api: 81, db: 82 }', 'port ${{ each.value }}')));
  project.write('live/web', 'port 8080');
  project.write('live/db', 'port 5432');
  await expectCapture(project, [
    ['web: 80', 'web: 8080'],
    ['db: 82', 'db: 5432'],
  ]);
});

it('edits a part of an item, in the param that holds the items', async () => {
  const head = 'params:\n  users:\n    - { shell: sh }\n    - { shell: zsh }';
  const project = await applied(stack(head, items('${{ params.users }}', 'shell ${{ each.value.shell }}')));
  project.write('live/1', 'shell fish');
  await expectCapture(project, [['zsh', 'fish']]);
});

it('edits the text that items share only if all drifted alike', async () => {
  const project = await applied(stack('', items('[a, b]', 'hello ${{ each.key }}')));
  project.write('live/a', 'goodbye a');
  expect(await refusalsOf(project)).toMatch(/would also change content of site\[b\].*\n.*each\.value/);
  project.write('live/b', 'goodbye b');
  await expectCapture(project, [['hello', 'goodbye']]);
});

const MODULE = `version: 1
params: { name: , port: 80 }
resources:
  conf: { type: host.file, spec: { path: "live/\${{ params.name }}", content: "port \${{ params.port }}\\nmode fast" } }
`;
const withModule = (...includes: string[]) => ({
  'trueup.yaml': `version: 1\nparams: { main: 8080 }\ninclude:\n${includes.map((entry) => `  ${entry}\n`).join('')}`,
  'site/trueup.yaml': MODULE,
});
const SHOP = 'shop: { path: site, params: { name: shop, port: "${{ params.main }}" } }';
const BLOG = 'blog: { path: site, params: { name: blog } }';

it("follows a module's param to where it is set", async () => {
  const project = await applied(withModule(SHOP, BLOG));
  project.edit('site/live/shop', '8080', '9090');
  project.edit('site/live/blog', '80', '81');
  await expectCapture(project, [
    ['8080', '9090'],
    ['name: blog', 'name: blog, port: 81'],
  ]);
});

it("edits a module's own text only if every include of it drifted alike", async () => {
  const project = await applied(withModule(SHOP, BLOG));
  project.edit('site/live/shop', 'fast', 'safe');
  expect(await refusalsOf(project)).toMatch(/^site\/trueup.yaml:4:\d+: .*would also change content of blog\/conf/);
  project.edit('site/live/blog', 'fast', 'safe');
  await expectCapture(project, [['fast', 'safe', 'site/trueup.yaml']]);
});

it('captures only what is selected', async () => {
  const project = await applied(stack('', file('a', 'content: one'), file('b', 'content: uno')));
  project.write('live/a', 'two');
  project.write('live/b', 'dos');
  await project.capture('--exclude', 'a');
  expect(project.read()).toBe(stack('', file('a', 'content: one'), file('b', 'content: dos')));
  expect(await project.plan()).toEqual(['update a (drift)']);
});
