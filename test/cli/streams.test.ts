import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Project } from '../project.ts';
import { applied, changeWorld, file, stackOf, task } from './stacks.ts';

/** Makes one stream a terminal, and returns what it is sent. */
function terminalOn(project: Project, stream: 'stdout' | 'stderr'): { text: string } {
  const sent = { text: '' };
  changeWorld(project, { [stream]: { isTTY: true, columns: 80, write: (text: string) => (sent.text += text) } });
  return sent;
}

it('sends results to stdout, and progress as plain lines to stderr', async () => {
  const project = stackOf([
    file('conf', 'x'),
    task('job', 'echo why; false', 'dependsOn: [conf],'),
    file('later', 'x', 'dependsOn: [job],'),
  ]);

  const { stdout, stderr } = await project.run('apply', '--yes');

  expect(stdout).toMatch(/^\+ create {2}conf[^]*\nPlan: .*\n\nNot complete: 1 created, 1 failed, 1 skipped.\n$/);
  expect(stderr).toMatchInlineSnapshot(`
    "
    created   conf
    failed    job: the command exited with status 1:
        why
    skipped   later: job failed
    "
  `);
});

it('says now and then, where it cannot redraw, that a long step is still at work', async () => {
  const project = stackOf([task('slow', 'touch started; until test -e go; do sleep 0.05; done')]);
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());

  const applying = project.apply();
  await expect.poll(() => project.has('started')).toBe(true);
  vi.advanceTimersToNextTimer();
  project.write('go', '');

  expect((await applying).stderr).toMatch(/^0 of 1 done; at work on slow \(\d+s\)$/m);
});

describe('colour', () => {
  it.each([
    [true, {}, true],
    [true, { NO_COLOR: '1' }, false],
    [true, { NO_COLOR: '' }, true],
    [true, { TERM: 'dumb' }, false],
    [false, {}, false],
    [false, { FORCE_COLOR: '1' }, true],
    [false, { FORCE_COLOR: '1', NO_COLOR: '1' }, false],
  ])('on a terminal: %s, with %j, is %s', async (isTerminal, env, isColoured) => {
    const project = stackOf([file('conf', 'x')]);
    Object.assign(project.env, env);
    const sent = isTerminal ? terminalOn(project, 'stdout') : undefined;

    const { stdout } = await project.must('plan');

    expect((sent?.text ?? stdout).includes('\x1b[')).toBe(isColoured);
  });

  it('is decided for each stream', async () => {
    const project = stackOf([file('conf', 'x')]);
    const sent = terminalOn(project, 'stderr');

    expect((await project.apply()).stdout).not.toContain('\x1b');
    expect(sent.text).toContain('\x1b[32mcreated');
  });
});

describe("somebody else's text", () => {
  const HOSTILE = 'a\x1b]0;title\x07\x1b[2J\rb\x9b\x7f\u202ec';
  const OBEYED = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]/;
  const escaped = JSON.stringify(HOSTILE).replace(
    /[^ -~]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

  it('reaches no stream with its control characters', async () => {
    const project = await applied(
      [
        file('conf', 'one\n'),
        `item: { type: host.file, forEach: [${escaped}], spec: { path: "\${{ each.key }}", content: "\${{ each.key }}" } }`,
        'job: { type: host.task, spec: { command: "cat conf; false", manual: true } }',
      ],
      `outputs: { text: ${escaped} }`,
    );
    project.write('conf', `${HOSTILE}\n`);
    const lines = [
      'plan',
      'drift',
      'status',
      'render',
      'graph',
      'graph --dot',
      'output',
      'capture --dry-run',
      'run job --yes',
      'history 2',
      'apply --yes',
      'history 3',
      'hold item',
      'hold',
      'state list',
      'state show item',
    ];

    for (const line of lines) {
      for (const args of [line.split(' '), [...line.split(' '), '--json']])
        expect((await project.run(...args)).output, args.join(' ')).not.toMatch(OBEYED);
    }
  });

  it('keeps its meaning in JSON, and for a script that asks for one output', async () => {
    const project = await applied([file('conf', 'x')], `outputs: { text: ${escaped} }`);

    expect(await project.json('output', 'text')).toBe(HOSTILE);
    expect((await project.must('output', 'text')).stdout).toBe(`${HOSTILE}\n`);

    const sent = terminalOn(project, 'stdout');
    await project.must('output', 'text');
    expect(sent.text).toBe(`${String.raw`a\u001b]0;title\u0007\u001b[2J\rb\u009b\u007f\u202ec`}\n`);
  });
});
