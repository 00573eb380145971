import { expect, it } from 'vitest';
import { Project } from '../project.ts';

async function errorsOf(text: string) {
  const { stderr } = await new Project({ 'trueup.yaml': text }).run('validate');
  return stderr.split('\n').filter((line) => line.includes('error:'));
}

it.each([
  ['a dependency', 'dependsOn: [cc]', 'x', 'there is no resource or include "cc"'],
  ['a target', 'target: web9', 'x', 'there is no target "web9"'],
  ['a key', 'protcet: true', 'x', 'has no key "protcet"'],
  ['a value', 'onDrift: ignore', 'x', '"onDrift" must be'],
  ['an expression', 'protect: true', '${{ params.nope }}', 'there is no param "nope"'],
])("does not let a mistake in %s hide one in the same resource's spec", async (_, key, content, message) => {
  const text = `version: 1\nresources:\n  a:\n    type: host.file\n    ${key}\n    spec:\n      path: /a\n      content: ${content}\n      mdoe: "0644"\n`;
  expect(await errorsOf(text)).toEqual([
    expect.stringContaining(message),
    expect.stringMatching(/:9:7: .*no key "mdoe"/),
  ]);
});

it('reports a misspelt "spec" once, and not all that is then missing', async () => {
  expect(await errorsOf('version: 1\nresources:\n  a: { type: host.file, sepc: { path: /a } }\n')).toHaveLength(1);
});

it.each(['1', '"1"', '1.0'])('reads version: %s', async (version) => {
  expect(await errorsOf(`version: ${version}\nresources: {}\n`)).toEqual([]);
});

it.each([
  ['```yaml\nversion: 1\nresources: {}\n```\n', /:1:1: error: the file has a Markdown fence/],
  ['// stack\n{\n  "version": 1\n}\n', /:1:1: error: the file starts with a comment/],
])('names what is no YAML in %j', async (text, message) => {
  expect(await errorsOf(text)).toEqual([expect.stringMatching(message)]);
});
