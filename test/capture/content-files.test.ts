import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MAX_TEXT_BYTES } from '../../src/model/bytes.ts';
import { applied, expectAgreed, expectCapture, file, refusalsOf, stack } from './captures.ts';

const ONE = stack('', file('a', 'contentFile: files/a'));
const SHARED = stack('', file('a', 'contentFile: files/a'), file('b', 'contentFile: ./files/../files/a'));

it('writes text to a contentFile as it is, expressions and all', async () => {
  const project = await applied({ 'trueup.yaml': ONE, 'files/a': 'one\r\n' });
  project.write('live/a', 'one\r\n${{ two }}');
  await expectCapture(project, [['\r\n', '\r\n${{ two }}', 'files/a']]);
});

it.each([
  ['binary over text', 'one', Buffer.from([0, 255, 10])],
  ['text over binary', Buffer.from([0, 255, 10]), Buffer.from('one')],
  ['nothing over text', 'one', Buffer.alloc(0)],
  ['large text', 'one', Buffer.alloc(MAX_TEXT_BYTES + 1, 'line\n')],
  ['large binary', Buffer.alloc(MAX_TEXT_BYTES + 1, 0xfe), Buffer.alloc(3 * MAX_TEXT_BYTES, 0xff)],
])('writes %s to a contentFile', async (_, before, live) => {
  const project = await applied({ 'trueup.yaml': ONE, 'files/a': before });
  project.write('live/a', live);
  await project.capture();
  expect(readFileSync(project.path('files/a')).equals(live)).toBe(true);
  expect(project.read()).toBe(ONE);
  await expectAgreed(project);
});

it('refuses large content that has no file of its own', async () => {
  const project = await applied(stack('', file('a', 'content: one')));
  project.write('live/a', Buffer.alloc(20_000, 0xff));
  expect(await refusalsOf(project)).toMatch(/^trueup.yaml:3:\d+: refused: content of a.*too large.*\n.*"contentFile"/);
});

it('edits a shared contentFile only if all its users drifted alike', async () => {
  const project = await applied({ 'trueup.yaml': SHARED, 'files/a': 'one' });
  project.write('live/a', 'two');
  expect(await refusalsOf(project)).toContain('would also change content of b');

  project.write('live/b', 'three');
  expect(await refusalsOf(project)).toMatch(/also change content of b[^]*also change content of a/);

  project.write('live/b', 'two');
  await expectCapture(project, [['one', 'two', 'files/a']]);
});

it('captures into a stack file that is too large to be held as text', async () => {
  const project = await applied(stack(`# ${'-'.repeat(MAX_TEXT_BYTES)}\n\n\n\n`, file('a', 'content: one')));
  project.write('live/a', 'two');
  const { stdout } = await expectCapture(project, [['one', 'two']]);
  expect(stdout).toContain(`+${file('a', 'content: two')}`);
});
