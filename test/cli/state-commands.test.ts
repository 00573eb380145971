import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { StatusRow } from '../../src/report/status.ts';
import { scratchFolder } from '../scratch.ts';
import { applied, appliedInTurn, changeWorld, file, NOON, stackFile, stackOf, steady, task } from './stacks.ts';

describe('status', () => {
  it('tells each object apart by its state', async () => {
    const kept = [
      file('conf', 'x'),
      file('edited', 'x'),
      file('removed', 'x'),
      task('job', 'true', 'dependsOn: [conf],'),
    ];
    const project = await appliedInTurn([...kept, file('dropped', 'x'), file('left', 'x', 'onRemove: keep,')]);
    project.write('edited', 'y');
    project.remove('removed');
    project.write('trueup.yaml', stackFile(kept));
    await project.must('hold', 'conf');

    const { stdout } = await project.must('status');

    expect(steady(stdout, project).replace(/\b[\da-f]{8}\b/g, 'xxxxxxxx')).toMatchInlineSnapshot(`
      "ADDRESS  ID         STATE                 READY  VERSION   LAST CHANGE              OWNERSHIP  REFERENCES
      conf     ./conf     present, held         yes    xxxxxxxx  YYYY-MM-DD hh:mm:ss UTC  created    -
      edited   ./edited   drifted               yes    xxxxxxxx  YYYY-MM-DD hh:mm:ss UTC  created    -
      removed  ./removed  absent                -      -         -                        created    -
      job      -          done                  -      -         -                        created    conf
      dropped  ./dropped  present, undeclared   yes    xxxxxxxx  YYYY-MM-DD hh:mm:ss UTC  created    -
      left     ./left     not-read, undeclared  -      -         -                        created    -
      "
    `);
  });

  it('gives an object a new version when it changes', async () => {
    const project = await applied([file('conf', 'x')]);
    const version = async () => (await project.json<{ resources: StatusRow[] }>('status')).resources[0]?.version;
    const before = await version();
    expect(await version()).toBe(before);

    project.write('conf', 'y');

    expect(await version()).not.toBe(before);
  });
});

describe('output', () => {
  const head =
    'secrets: { key: { command: echo hunter2 } }\noutputs: { port: 80, list: [a, b], text: "a\\nb", hidden: "${{ secrets.key }}" }';

  it('lists all outputs, and prints one bare', async () => {
    const project = await applied([file('conf', 'x')], head);

    expect((await project.must('output')).stdout).toBe(
      'port = 80\nlist = ["a","b"]\ntext = a\\nb\nhidden = (secret)\n',
    );
    expect((await project.must('output', 'text')).stdout).toBe('a\nb\n');
    expect(await project.json('output')).toEqual({ port: 80, list: ['a', 'b'], text: 'a\nb', hidden: '(secret)' });
    expect((await project.run('output', 'prot')).stderr).toContain('Did you mean "port"?');
  });

  it('prints a secret only with --reveal, and never its mask in its place', async () => {
    const project = await applied([file('conf', 'x')], head);

    expect(await project.run('output', 'hidden')).toMatchObject({ status: 1, stdout: '' });
    expect((await project.must('output', 'hidden', '--reveal')).stdout).toBe('hunter2\n');
  });

  it('masks in the list what looks like a credential', async () => {
    const project = await applied([file('conf', 'x')], 'outputs: { url: "postgres://app:hunter22@db/app" }');

    expect((await project.must('output')).stdout).toBe('url = postgres://app:(sensitive)@db/app\n');
  });
});

describe('history', () => {
  async function withHotfixOverwritten() {
    const project = stackOf([file('conf', 'one\n'), file('other', 'x')], 'environments: { prod: {} }');
    await project.apply('--env', 'prod');
    project.write('conf', 'hotfix\n');
    return { project, overwriting: await project.apply('--env', 'prod') };
  }

  it('shows what a run overwrote, and the very command that brings it back', async () => {
    const { project, overwriting } = await withHotfixOverwritten();

    const { stdout } = await project.must('history', '2', '--env', 'prod');

    expect(overwriting.stdout).toContain('`trueup capture --from-history 2 --env prod` brings it back.');
    expect(stdout).toMatch(/^2 +2030-01-31 12:00:00 UTC +apply +\S+ +succeeded +1 +1 updated$/m);
    expect(stdout.slice(stdout.indexOf('ADDRESS'))).toMatchInlineSnapshot(`
      "ADDRESS  ACTION  RESULT  DETAIL
      conf     update  done    content changed live

      conf had, live:
          content:
            hotfix

      \`trueup capture --from-history 2 --env prod\` writes these values into the source.
      "
    `);
  });

  it('lists the newest run first, and with a selector only those that touched it', async () => {
    const { project } = await withHotfixOverwritten();
    const runs = async (...flags: string[]) =>
      (await project.json<{ runs: { id: number }[] }>('history', '--env', 'prod', ...flags)).runs.map(({ id }) => id);

    expect(await runs()).toEqual([2, 1]);
    expect(await runs('--only', 'other')).toEqual([1]);
  });

  it('keeps all that a failed command printed', async () => {
    const project = stackOf([task('broken', 'echo first; echo second; false')]);
    await project.run('apply', '--yes');

    expect((await project.must('history', '1')).stdout).toContain('status 1:\n    first\n    second\n');
  });
});

describe('hold', () => {
  it('stops writes until its time is up', async () => {
    const project = await applied([file('conf', 'x')]);
    project.write('conf', 'hotfix');

    const { stdout } = await project.must('hold', 'conf', '--for', '1h30m', '--reason', 'incident 41');

    expect(stdout).toBe('conf is held until 2030-01-31 13:30:00 UTC.\n');
    expect((await project.must('hold')).stdout).toMatch(/^conf .* incident 41$/m);
    expect(await project.run('apply', '--yes')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('incident 41'),
    });
    expect(project.read('conf')).toBe('hotfix');
    changeWorld(project, { now: () => new Date(NOON.getTime() + 91 * 60_000) });
    expect(await project.plan()).toEqual(['update conf (drift)']);
    expect((await project.must('hold')).stdout).toBe('Nothing is held.\n');
  });

  it('takes selectors in place of an address, and releases only what was held', async () => {
    const project = await applied([file('a', 'x', 'tags: [web],'), file('b', 'x', 'tags: [web],'), file('c', 'x')]);

    expect(await project.json('hold', '--tag', 'web', '--for', '1h')).toMatchObject({ addresses: ['a', 'b'] });
    expect(await project.json('hold', '--only', 'b')).toMatchObject({ holds: [{ address: 'b' }] });
    expect((await project.must('hold', 'a', '--release')).stdout).toBe('a is released.\n');
    expect((await project.must('hold', 'c', '--release')).stdout).toBe('It was not held.\n');
  });

  it.each([
    ['conf --for 2', 'is not a length of time'],
    ['conf --for 0h', 'is not a length of time'],
    ['--reason why', 'no resource is named'],
  ])('refuses `%s`', async (line, message) => {
    const project = await applied([file('conf', 'x')]);

    expect(await project.run('hold', ...line.split(' '))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

describe('state', () => {
  it('lists and shows records while the source is broken', async () => {
    const project = await applied([file('conf', 'x'), task('job', 'true')]);
    project.write('trueup.yaml', '{ broken');

    expect((await project.must('state', 'list')).stdout).toMatchInlineSnapshot(`
      "ADDRESS  TYPE       OBJECT  STANDING
      conf     host.file  ./conf  created
      job      host.task  -       created
      "
    `);
    expect(await project.json('state', 'show', 'conf')).toMatchObject({
      records: [{ address: 'conf', identity: './conf', standing: 'created', fields: { content: { declared: 'x' } } }],
    });
    expect((await project.run('hold', 'conf')).status).toBe(0);
  });

  it('forgets a record and leaves its object', async () => {
    const project = await applied([file('conf', 'x')]);

    await project.must('state', 'forget', 'conf');

    expect(await project.plan()).toEqual(['adopt conf (exists)']);
  });

  it('moves a record, so that a renamed task does not run again', async () => {
    const project = await applied([task('old', 'true'), task('other', ': other')]);
    project.edit('trueup.yaml', 'old:', 'new:');

    expect((await project.run('state', 'move', 'old', 'other')).stderr).toContain('other would have two records');
    expect((await project.run('state', 'move', 'old', 'a b')).stderr).toContain('"a b" is not an address');
    expect((await project.must('state', 'move', 'old', 'new')).stdout).toBe('Moved old to new.\n');
    expect(await project.plan()).toEqual([]);
  });
});

describe("the state's key", () => {
  it('is made on first use, for its owner alone and apart from the state', async () => {
    const project = stackOf([file('conf', 'x')]);
    const config = scratchFolder();
    project.env = { ...project.env, TRUEUP_STATE_KEY: undefined, XDG_CONFIG_HOME: config };

    await project.apply();

    const keys = join(config, 'trueup/keys');
    expect(readdirSync(keys).map((name) => statSync(join(keys, name)).mode & 0o777)).toEqual([0o600]);
    expect(await project.plan()).toEqual([]);
  });

  it.each([
    ['wrong', 'another key, as long as the right one is', 'holds the key with id'],
    ['missing', undefined, 'is not there'],
  ])('is refused when %s, and never shows as drift', async (_name, key, message) => {
    const project = await applied([file('conf', 'x')]);
    project.env = { ...project.env, TRUEUP_STATE_KEY: key, XDG_CONFIG_HOME: scratchFolder() };

    for (const line of ['drift', 'apply --yes', 'state list', 'state rekey'])
      expect(await project.run(...line.split(' '))).toMatchObject({
        status: 1,
        stdout: '',
        stderr: expect.stringContaining(message),
      });
  });

  it('can be changed with no secret at hand, after which only the new one opens the state', async () => {
    const project = await applied([file('conf', '${{ secrets.key }}')], 'secrets: { key: { command: echo hunter2 } }');
    const next = 'the next key, which is just as long as the first';
    project.env.TRUEUP_NEW_STATE_KEY = next;

    expect((await project.must('state', 'rekey')).output).not.toContain(next);

    expect((await project.run('plan')).status).toBe(1);
    project.env.TRUEUP_STATE_KEY = next;
    expect(await project.plan()).toEqual([]);
  });

  it('moves into a new key file when no new key is given', async () => {
    const project = await applied([file('conf', 'x')]);
    project.env.XDG_CONFIG_HOME = scratchFolder();

    const { file: keyFile } = await project.json<{ file: string }>('state', 'rekey');

    project.env.TRUEUP_STATE_KEY = undefined;
    expect(statSync(keyFile).mode & 0o777).toBe(0o600);
    expect(await project.plan()).toEqual([]);
  });
});
