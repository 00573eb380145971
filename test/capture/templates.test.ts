import { describe, expect, it } from 'vitest';
import { applied, expectCapture, file, refusalsOf, stack } from './captures.ts';

const PARAMS = 'params: { port: 8080, host: example.com }';
const TEMPLATE = 'listen ${{ params.host }}:${{params.port}}\nworkers 4\nnext ${{ params.port > 0 ? 1 + 1 : 0 }}\n';

describe.each([
  {
    place: 'a templateFile',
    files: { 'trueup.yaml': stack(PARAMS, file('a', 'templateFile: a.tpl')), 'a.tpl': TEMPLATE },
    template: 'a.tpl',
    origin: 'a.tpl:3:6',
  },
  {
    place: 'text with expressions',
    files: { 'trueup.yaml': stack(PARAMS, file('a', `content: ${JSON.stringify(TEMPLATE)}`)) },
    template: 'trueup.yaml',
    origin: 'trueup.yaml:4:47',
  },
])('in $place', ({ files, template, origin }) => {
  const edited = async (from: string, to: string) => {
    const project = await applied(files as Record<string, string>);
    project.edit('live/a', from, to);
    return project;
  };

  it('edits the literal parts and keeps the expressions', async () => {
    await expectCapture(await edited('workers 4', 'workers 16'), [['workers 4', 'workers 16', template]]);
  });

  it("edits the param when an expression's value changed", async () => {
    await expectCapture(await edited('8080', '9090'), [['8080', '9090']]);
  });

  it('edits a param and a literal part together', async () => {
    await expectCapture(await edited('example.com:8080\nworkers 4', 'example.org:8080\nworkers 5'), [
      ['example.com', 'example.org'],
      ['workers 4', 'workers 5', template],
    ]);
  });

  it('escapes live text that looks like an expression', async () => {
    await expectCapture(await edited('workers 4', 'workers ${{ params.port }}'), [
      ['workers 4', 'workers $${{ params.port }}', template],
    ]);
  });

  it('escapes such text in a param too', async () => {
    await expectCapture(await edited('example.com', '${{1}}'), [['example.com', '"$${{1}}"']]);
  });

  it('refuses a computed value, and says where it is', async () => {
    expect(await refusalsOf(await edited('next 2', 'next 3'))).toContain(
      `${origin}: refused: content of a: the value is computed by an expression`,
    );
  });
});

it('refuses binary content for a template', async () => {
  const project = await applied({ 'trueup.yaml': stack('', file('a', 'templateFile: a.tpl')), 'a.tpl': 'one' });
  project.write('live/a', Buffer.from([0, 1]));
  expect(await refusalsOf(project)).toContain('Use "contentFile" instead.');
});

it("refuses a value that comes from another resource's output", async () => {
  const project = await applied(
    stack('', file('a', 'content: one'), file('b', 'content: "sum ${{ resources.a.outputs.sha256 }}"')),
  );
  project.write('live/b', 'sum 0');
  expect(await refusalsOf(project)).toContain('the value comes from resources.a');
});

it('refuses an edit that would move another resource through an output', async () => {
  const project = await applied(
    stack('', file('a', 'content: one'), file('b', 'content: "sum ${{ resources.a.outputs.sha256 }}"')),
  );
  project.write('live/a', 'two');
  expect(await refusalsOf(project)).toContain('would also change content of b');
});
