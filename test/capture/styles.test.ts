import { chmodSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { applied, expectCapture, file, stack } from './captures.ts';

const block = (spec: string) => `version: 1
# Above.
resources:
  a:
    type: host.file   # Beside.
    spec:
      ${spec}
      path: live/a

# Below.
`;

it.each([
  ['plain', 'content: one   # why', 'two', 'content: two   # why'],
  ['plain, to text that needs quotes', 'content: one', 'a: b', 'content: "a: b"'],
  ['plain, to nothing', 'content: one', '', 'content: ""'],
  ['plain, to lines', 'content: one', 'one\ntwo\n', 'content: |\n        one\n        two'],
  ['a number', 'content: 80', '443', 'content: 443'],
  ['a boolean', 'content: true', 'false', 'content: false'],
  ['single quotes', "content: 'one'", "it's", "content: 'it''s'"],
  ['double quotes', 'content: "one\\n"', 'a "b"\n', 'content: "a \\"b\\"\\n"'],
  ['literal', 'content: | # why\n        a\n        b', 'a\nc\n', 'content: | # why\n        a\n        c'],
  ['literal, losing its last break', 'content: |\n        a', 'a', 'content: |-\n        a'],
  ['literal, gaining a blank line', 'content: |\n        a', 'a\n\n', 'content: |+\n        a\n'],
  ['literal, to an indented line', 'content: |\n        a', ' a\n', 'content: |2\n         a'],
  ['folded', 'content: >\n        a b\n        c d', 'a b c e\n', 'content: >\n        a b\n        c e'],
  ['what looks like an expression', 'content: one', 'x ${{ 1 + 1 }}', 'content: x $${{ 1 + 1 }}'],
])('captures into a scalar: %s', async (_, before, live, after) => {
  const project = await applied(block(before));
  project.write('live/a', live);
  await expectCapture(project, [[before, after]]);
  expect(project.read('live/a')).toBe(live);
});

it('captures into flow maps, and quotes what they would misread', async () => {
  const project = await applied(stack('', file('a', 'content: one'), file('b', 'content: uno')));
  project.write('live/a', 'two');
  project.write('live/b', 'x, y}\n');
  await expectCapture(project, [
    ['one', 'two'],
    ['uno', '"x, y}\\n"'],
  ]);
});

it('keeps a JSON stack file JSON', async () => {
  const spec = { path: 'live/a', mode: '0644', content: 'one\n' };
  const text = JSON.stringify({ version: 1, resources: { a: { type: 'host.file', spec } } }, null, '\t');
  const project = await applied({ 'trueup.json': text });
  project.write('live/a', 'one\n"é"\t\u0007\n');
  chmodSync(project.path('live/a'), 0o600);
  await expectCapture(project, [
    ['"one\\n"', '"one\\n\\"é\\"\\t\\u0007\\n"', 'trueup.json'],
    ['0644', '0600', 'trueup.json'],
  ]);
});

it('keeps a byte order mark, CRLF, comments, empty documents and an unquoted mode', async () => {
  const text = `---\n---\n${block('mode: 0640 # é\n      content: |\n        one')}---\n`;
  const project = await applied(`\uFEFF${text.replaceAll('\n', '\r\n')}`);
  project.write('live/a', 'one\ntwo 😀\n');
  chmodSync(project.path('live/a'), 0o600);
  const { stdout } = await expectCapture(project, [
    ['0640', '0600'],
    ['one\r\n', 'one\r\n        two 😀\r\n'],
  ]);
  expect(stdout).toContain('\n+        two 😀\n');
});

it('writes small binary content as !!binary', async () => {
  const project = await applied(block('content: one'));
  project.write('live/a', Buffer.from([0, 1, 255]));
  await expectCapture(project, [['content: one', 'content: !!binary AAH/']]);
});

it("captures a directory's mode and where a symlink leads", async () => {
  const project = await applied(`version: 1
resources:
  folder: { type: host.directory, spec: { path: live/folder, mode: "0755" } }
  link: { type: host.symlink, spec: { path: live/link, target: blue } }
`);
  chmodSync(project.path('live/folder'), 0o700);
  project.remove('live/link');
  symlinkSync('green', project.path('live/link'));
  await expectCapture(project, [
    ['0755', '0700'],
    ['blue', 'green'],
  ]);
});

const ALIASED = stack('', file('a', 'content: &text one'), file('b', 'content: *text'));

it('edits an anchor when all its aliases drifted alike', async () => {
  const project = await applied(ALIASED);
  for (const id of ['a', 'b']) project.write(`live/${id}`, 'two');
  await expectCapture(project, [['one', 'two']]);
});

it('replaces an alias that drifted alone', async () => {
  const project = await applied(ALIASED);
  project.write('live/b', 'two');
  await expectCapture(project, [['*text', 'two']]);
});

it('hands an anchor that drifted alone on to its first alias', async () => {
  const project = await applied(ALIASED);
  project.write('live/a', 'two');
  await expectCapture(project, [
    ['&text one', 'two'],
    ['*text', '&text one'],
  ]);
});

it('gives an anchor and its alias each its own value', async () => {
  const project = await applied(ALIASED);
  project.write('live/a', 'two');
  project.write('live/b', 'three');
  await expectCapture(project, [
    ['&text one', 'two'],
    ['*text', '&text three'],
  ]);
});

const MERGED = stack('x-base: &base { mode: "0644", content: one }', file('a', '<<: *base'), file('b', '<<: *base'));

it('edits a merged map for what all share, and overrides it for the rest', async () => {
  const project = await applied(MERGED);
  for (const id of ['a', 'b']) chmodSync(project.path(`live/${id}`), 0o600);
  project.write('live/b', 'two');
  await expectCapture(project, [
    ['0644', '0600'],
    ['live/b, <<: *base', 'live/b, <<: *base, content: two'],
  ]);
});
