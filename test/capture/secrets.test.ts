import { expect, it } from 'vitest';
import { Project } from '../project.ts';
import { applied, expectCapture, type Files, file, refusalsOf, stack } from './captures.ts';

const SECRET = 'c0rrect-h0rse-battery';
const HEAD = 'secrets: { db: { env: DB } }';
const LOGIN = file('a', 'content: "user ann\\nlogin ${{ secrets.db }}\\n"');

async function withSecret(files: Files, ...args: string[]) {
  const project = new Project(files);
  project.env.DB = SECRET;
  await project.apply(...args);
  return project;
}

async function expectKeptOut(project: Project, reason: string, ...args: string[]) {
  const refusals = await refusalsOf(project, '--allow-sensitive', ...args);
  expect(refusals).toContain(reason);
  const { output } = await project.run('capture', '--dry-run', '--json', ...args);
  expect(refusals + output).not.toContain(SECRET);
}

it('captures the text around a secret, and keeps the reference', async () => {
  const project = await withSecret({ 'trueup.yaml': stack(HEAD, LOGIN) });
  project.edit('live/a', 'ann', 'bob');
  expect((await expectCapture(project, [['ann', 'bob']])).output).not.toContain(SECRET);
});

it("refuses a live change to a secret's value", async () => {
  const project = await withSecret({ 'trueup.yaml': stack(HEAD, LOGIN) });
  project.edit('live/a', SECRET, 'rotated-by-hand');
  await expectKeptOut(project, 'the value comes from a secret');
});

it.each([
  ['a literal', 'content: one', `one ${SECRET}`],
  ['a literal, in base64', 'content: one', Buffer.from(SECRET).toString('base64')],
  ['a second place in its template', 'content: "login ${{ secrets.db }}"', `login ${SECRET}\nagain ${SECRET}`],
  ['!!binary', 'content: one', `\0${SECRET}`],
  ['a binary contentFile', 'contentFile: a', `\0${SECRET}\0`],
  ['a large contentFile, across two chunks', 'contentFile: a', `${'-'.repeat(2 ** 21 - 5)}${SECRET}`],
])('never writes a known secret into %s', async (_, spec, live) => {
  const project = await withSecret({ 'trueup.yaml': stack(HEAD, file('a', spec)), a: 'one' });
  project.write('live/a', live);
  await expectKeptOut(project, 'holds a secret');
});

it("never writes another environment's secret", async () => {
  const head = `params: { name: test }
secrets: { db: { file: "\${{ params.name }}.key" } }
environments: { prod: { params: { name: prod } } }`;
  const keys = { 'test.key': 'only-for-tests', 'prod.key': SECRET };
  const project = await applied({ 'trueup.yaml': stack(head, file('a', 'contentFile: a')), a: 'one', ...keys });
  project.write('live/a', `\0${SECRET}`);
  await expectKeptOut(project, 'holds a secret', '--all-envs');
});

it('does not write out a secret that the source no longer uses', async () => {
  const project = await withSecret({ 'trueup.yaml': stack(HEAD, LOGIN) });
  project.write('trueup.yaml', stack('', file('a', 'content: none')));
  project.edit('live/a', 'ann', 'bob');
  expect(await refusalsOf(project, '--prefer', 'live')).toContain('may hold an earlier secret');
});

it.each([
  ['text', 'content: one', 'password=hunter2hunter2', ['one', 'password=hunter2hunter2']],
  ['binary content', 'contentFile: a', '\0password=hunter2hunter2', ['one', '\0password=hunter2hunter2', 'a']],
] as const)('needs --allow-sensitive for a credential in %s, and never shows it', async (_, spec, live, edit) => {
  const project = await applied({ 'trueup.yaml': stack('', file('a', spec)), a: 'one' });
  project.write('live/a', live);
  const refusals = await refusalsOf(project);
  expect(refusals).toMatch(/looks like a credential\n.*--allow-sensitive/);
  const { output } = await expectCapture(project, [edit], '--allow-sensitive');
  expect(refusals + output).not.toContain('hunter2');
});

it('does not ask about a credential that the source already has', async () => {
  const project = await applied(stack('', file('a', 'content: "password=hunter2hunter2\\nuser ann"')));
  project.edit('live/a', 'ann', 'bob');
  expect((await expectCapture(project, [['ann', 'bob']])).output).not.toContain('hunter2');
});

it('neither prints nor writes what has taken the place of a secret in a content file', async () => {
  const project = new Project({
    pw: 'the-old-value\n',
    'trueup.yaml': `version: 1\nsecrets: { s: { file: pw } }\nresources:\n  c: { type: host.file, spec: { path: c, contentFile: pw } }\n`,
  });
  await project.apply();
  project.write('c', 'the-new-value\n');
  const { status, output } = await project.run('capture', '--yes');
  expect([status, output.includes('the-new-value'), project.read('pw')]).toEqual([1, false, 'the-old-value\n']);
});
