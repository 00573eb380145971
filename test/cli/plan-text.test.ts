import { chmodSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Unreachable } from '../../src/model/platform.ts';
import { hostPlatform } from '../../src/platforms/host/platform.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { Project } from '../project.ts';
import { applied, appliedInTurn, file, stackFile, stackOf, steady, task } from './stacks.ts';

const lines = (amount: number): string => Array.from({ length: amount }, (_, index) => `line ${index + 1}\n`).join('');
const conf = (content: string, keys = ''): string =>
  `conf: { type: host.file, ${keys} spec: { path: conf, mode: "0640", content: ${JSON.stringify(content)} } }`;

describe('a plan', () => {
  it('reads in execution order, with resolved values', async () => {
    const project = stackOf(
      [
        file('stamp', '${{ resources.reload.outputs.stdout }}'),
        task('reload', 'echo done', 'triggers: [conf],'),
        conf('port = ${{ params.port }}\n'),
        file('found', 'here'),
      ],
      'params: { port: 8080 }',
    );
    project.write('found', 'here');

    expect((await project.must('plan')).stdout).toMatchInlineSnapshot(`
      "+ create  conf  host.file ./conf
          it does not exist
          mode: "0640"
          content:
            + port = 8080

      > run     reload  host.task  [cannot be undone]
          it has never run
          command: "echo done"
          cwd: "."

      + create  stamp  host.file ./stamp
          it does not exist
          content: (known after apply)

      = adopt   found  host.file ./found
          it already exists

      Plan: 2 to create, 1 to adopt, 1 to run.
      "
    `);
  });

  it('goes from live to the source for what it writes, and says which live changes that costs', async () => {
    const project = await applied([conf(lines(9)), file('edited', 'one'), file('both', 'one'), file('removed', 'one')]);
    project.write('conf', lines(9).replace('line 8', 'hotfix'));
    chmodSync(project.path('conf'), 0o600);
    project.write('both', 'live');
    project.remove('removed');
    project.write(
      'trueup.yaml',
      stackFile([conf(lines(9)), file('edited', 'two'), file('both', 'source'), file('removed', 'one')]),
    );

    expect((await project.must('plan')).stdout).toMatchInlineSnapshot(`
      "~ update  conf  host.file ./conf
          mode and content changed live
          mode: "0600" → "0640"  (changed live; overwritten)
          content:  (changed live; overwritten)
            … from line 6
              line 6
              line 7
            - hotfix
            + line 8
              line 9

      ~ update  edited  host.file ./edited
          content changed in the source
          content: "one" → "two"  (changed in the source)

      ~ update  both  host.file ./both
          content changed both in the source and live
          content: "live" → "source"  (changed on both sides; overwritten)

      + create  removed  host.file ./removed
          it was deleted live
          content: "one"

      Plan: 1 to create, 3 to update.
      This overwrites live changes to conf, both and removed.
      To keep an edit, run \`trueup capture\` first.
      "
    `);
  });

  it('names both sides, with no arrow, for what it does not write', async () => {
    const resources = [
      conf('one\n', 'onDrift: report,'),
      file('both', 'one', 'onDrift: capture,'),
      task('after', 'true', 'triggers: [both],'),
    ];
    const project = await applied(resources);
    project.write('conf', 'live\n');
    chmodSync(project.path('conf'), 0o600);
    project.write('both', 'live');
    project.edit('trueup.yaml', '"one"', '"source"');

    const { status, stdout } = await project.run('plan');

    expect(status).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "· leave   conf  host.file ./conf
          mode and content changed live; left as it is (onDrift: report)
          mode: source "0640", live "0600"  (changed live)
          content:  (changed live; - source, + live)
            - one
            + live

      ! blocked both  host.file ./both
          conflict: content changed both in the source and live; choose with --prefer source or --prefer live
          content: source "source", live "live"  (changed on both sides)

      Plan: 1 blocked, 1 drifted and left, 1 unchanged.
      "
    `);
  });

  it('marks what cannot be undone, and shows an edit that a delete takes along', async () => {
    const project = await appliedInTurn([
      file('old', 'x'),
      file('named', 'x'),
      file('gone', 'x'),
      file('guarded', 'x', 'protect: true,'),
      task('once', 'true'),
    ]);
    project.write('gone', 'edit');
    project.write(
      'trueup.yaml',
      stackFile([file('old', 'x').replace('path: old', 'path: new'), file('named', 'x').replace('named', 'renamed')]),
    );

    expect((await project.run('plan')).stdout).toMatchInlineSnapshot(`
      "± replace old  host.file ./new  [cannot be undone]
          it was ./old
          content: "x"

      → move    renamed  host.file ./named
          it was named

      - delete  gone  host.file ./gone  [cannot be undone]
          it is no longer declared
          content: record "x", live "edit"  (changed live; the edit is deleted with it)

      ! blocked guarded  host.file ./guarded
          protected: it is no longer declared, but it is protected; to delete it, declare it without "protect" and apply first, or use \`trueup state forget\`

      / forget  once  host.task
          it is no longer declared; what it did stays

      Plan: 1 to replace, 1 to delete, 1 to forget, 1 to move, 1 blocked.
      This overwrites live changes to gone.
      "
    `);
  });

  it('does not put a value that is not known yet down to the source', async () => {
    const project = await applied([task('make', 'echo one'), file('stamp', '${{ resources.make.outputs.stdout }}')]);
    project.edit('trueup.yaml', 'echo one', 'echo two');

    expect((await project.must('plan')).stdout).toContain(
      'content: "one" → (known after apply)  (follows an earlier change)',
    );
  });

  it('says once what kept many resources from being read', async () => {
    const connect = () => Promise.reject(new Unreachable('read-failed', 'the host is down'));
    const registry = createRegistry([
      { name: 'host', prefix: 'host.', load: async () => ({ ...hostPlatform, connect }) },
    ]);
    const project = stackOf(
      'abcdefgh'.split('').map((id) => file(id, 'x')),
      '',
      { registry },
    );

    const { status, stdout } = await project.run('plan');

    expect(status).toBe(1);
    expect(stdout.match(/! blocked/g)).toHaveLength(1);
    expect(stdout).toContain('likewise b, c, d, e, f and 2 more\n\nPlan: 8 blocked.');
    expect((await project.run('drift')).stdout).toContain('8 resources not observed.');
  });

  it('cuts long texts and lines short, says so, and has them whole in JSON', async () => {
    const project = stackOf([file('tall', lines(50)), file('wide', `${'x'.repeat(1499)}\n`)]);

    const { stdout } = await project.must('plan');

    expect(stdout).toContain('+ line 20\n      … 30 more lines; --json has them all');
    expect(stdout).toContain('x… 500 more characters');
    expect((await project.change('tall')).fields).toMatchObject([{ declared: lines(50) }]);
  });

  it('shows a change that is only in line ends', async () => {
    const project = await applied([file('conf', 'a\nb\n')]);
    project.write('conf', 'a\r\nb');

    expect((await project.must('plan')).stdout).toContain(
      '      - a\\r\n      - b\n      \\ No newline at end of file\n      + a\n      + b\n',
    );
  });

  it('describes binary content by its size and digest', async () => {
    const project = await applied([file('conf', 'text')]);
    project.write('conf', Uint8Array.of(0xff, 0, 0xfe));

    expect((await project.must('plan')).stdout).toMatch(/content: \(3 bytes, sha256 \w{12}\) → "text"/);
  });
});

describe('drift', () => {
  it('names both sides of each edit', async () => {
    const build = 'build: { type: host.task, spec: { command: touch out, outputs: [out] } }';
    const project = await applied([
      conf('a\nb\n'),
      file('removed', 'x'),
      'banned: { type: host.file, absent: true, spec: { path: banned } }',
      build,
    ]);
    project.write('conf', 'a\nc\n');
    chmodSync(project.path('conf'), 0o600);
    project.remove('removed');
    project.write('banned', '');
    project.remove('out');

    expect(steady((await project.run('drift')).stdout, project)).toMatchInlineSnapshot(`
      "~ edited   conf  host.file ./conf
          last changed at YYYY-MM-DD hh:mm:ss UTC
          mode: source "0640", live "0600"  (changed live)
          content:  (changed live; - source, + live)
              a
            - b
            + c

      - deleted  removed  host.file ./removed

      + appeared banned  host.file ./banned
          last changed at YYYY-MM-DD hh:mm:ss UTC

      > stale    build  host.task
          its output out is missing

      4 resources drifted.
      \`trueup capture\` writes the edits into the source; \`trueup plan\` shows what an apply would do.
      "
    `);
  });

  it('leaves out what only the source changed', async () => {
    const project = await applied([file('conf', 'one')]);
    project.edit('trueup.yaml', '"one"', '"two"');

    expect(await project.run('drift')).toMatchObject({ status: 0, output: 'No drift.\n' });
  });

  it('says so if there is none because nothing has been applied', async () => {
    const project = new Project({
      'trueup.yaml': 'version: 1\nresources: { a: { type: host.file, spec: { path: a, content: b } } }',
    });

    expect(await project.run('drift')).toMatchObject({
      status: 0,
      stdout: 'No drift.\n',
      stderr: 'This state has no record of an apply. `trueup plan` shows what is missing.\n',
    });
  });
});

describe('a suggested command', () => {
  it.each([['drift'], ['plan'], ['apply', '--yes']])(
    'of %s is about the same stack and environment',
    async (...args) => {
      const project = stackOf([file('motd', 'hello')], 'environments: { prod: {} }');
      const same = ['-f', 'trueup.yaml', '--env', 'prod'];
      await project.apply(...same);
      project.write('motd', 'closed');

      expect((await project.run(...args, ...same)).stdout).toContain('`trueup capture -f trueup.yaml --env prod`');
    },
  );
});
