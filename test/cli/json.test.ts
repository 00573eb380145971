import { describe, expect, it } from 'vitest';
import { applied, file, stackOf, task } from './stacks.ts';

const NOTHING = {
  create: 0,
  update: 0,
  replace: 0,
  delete: 0,
  adopt: 0,
  forget: 0,
  move: 0,
  run: 0,
  blocked: 0,
  none: 0,
};

describe('--json', () => {
  it('gives a plan with a count for each action and the three versions of each field', async () => {
    const project = await applied([file('conf', 'recorded'), file('same', 'x')]);
    project.write('conf', 'live');
    project.edit('trueup.yaml', '"recorded"', '"declared"');

    expect(await project.json('plan')).toEqual({
      formatVersion: 1,
      stack: 'shop',
      environment: null,
      offline: false,
      summary: { ...NOTHING, update: 1, none: 1 },
      changes: [
        {
          address: 'conf',
          type: 'host.file',
          target: 'local',
          identity: './conf',
          action: 'update',
          reason: 'conflict',
          detail: expect.any(String),
          drift: 'edited',
          changedAt: expect.stringMatching(/Z$/),
          fields: [
            { path: 'content', side: 'both', declared: 'declared', recorded: 'recorded', live: 'live', written: true },
          ],
        },
        expect.objectContaining({ address: 'same', action: 'none', reason: 'agreed', fields: [] }),
      ],
    });
  });

  it('gives drift in the same shape, with only what drifted', async () => {
    const project = await applied([file('conf', 'one'), file('same', 'x')]);
    project.write('conf', 'two');

    expect(await project.json('drift')).toMatchObject({
      formatVersion: 1,
      summary: { ...NOTHING, update: 1 },
      changes: [
        { address: 'conf', fields: [{ path: 'content', side: 'live', declared: 'one', recorded: 'one', live: 'two' }] },
      ],
    });
  });

  it('gives what became of each change of an apply', async () => {
    const project = stackOf([
      file('conf', 'x'),
      task('broken', 'echo why; exit 3'),
      file('later', 'x', 'dependsOn: [broken],'),
    ]);

    expect(await project.json('apply', '--yes')).toMatchObject({
      status: 'failed',
      runs: [1],
      summary: { ...NOTHING, create: 1 },
      changes: [
        { address: 'conf', result: 'done' },
        { address: 'broken', result: 'failed', error: 'the command exited with status 3:\nwhy' },
        { address: 'later', result: 'skipped' },
      ],
    });
  });

  it.each([
    'plan',
    'drift',
    'status',
    'validate',
    'render',
    'graph',
    'history',
    'history 1',
    'hold',
    'hold conf',
    'state list',
    'state show conf',
    'state forget conf',
    'state move conf other',
    'state rekey',
    'apply --yes',
    'run job --yes',
    'capture --yes',
    'sync --yes',
    'destroy --yes',
    'init -f other.yaml',
  ])('makes all of the stdout of `%s` one versioned document', async (line) => {
    const project = await applied([file('conf', 'one'), task('job', 'echo noise')]);
    project.write('conf', 'two');

    expect(await project.json(...line.split(' '))).toMatchObject({ formatVersion: 1 });
  });

  it('prints no document for a command that cannot start', async () => {
    const project = stackOf(['conf: { type: nothing }']);

    expect(await project.run('plan', '--json')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('error:'),
    });
  });
});

describe('--json-errors', () => {
  it.each([
    ['plan', { message: expect.stringContaining('nothing'), origin: { line: 5 } }],
    ['output port', { message: 'there is no output "port"' }],
    ['plan --nonsense', { message: "unknown option '--nonsense'" }],
    ['plan --parallel 0', { message: expect.stringContaining('whole number') }],
    ['state', { message: 'a command is needed' }],
  ])('gives the error of `%s` as a document', async (line, error) => {
    const { status, stdout, stderr } = await stackOf(['conf: { type: nothing }']).run(
      ...line.split(' '),
      '--json-errors',
    );

    expect([status, stderr]).toEqual([1, expect.stringMatching(/\S/)]);
    expect(JSON.parse(stdout)).toMatchObject({ formatVersion: 1, errors: [{ severity: 'error', ...error }] });
  });

  it('gives a result as --json does', async () => {
    const project = stackOf([file('conf', 'one')]);

    expect(await project.run('plan', '--json-errors')).toEqual(await project.run('plan', '--json'));
  });
});
