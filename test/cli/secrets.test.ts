import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { withBinary } from './binary.ts';

const binaryEnv = withBinary();

/** Every secret holds the mark twice, around characters that each encoding changes. */
const MARK = 'zq7Mark3dXv';
const secret = (name: string): string => `${MARK}-${name} "\\é/+${MARK}`;

/** The mark is the same in JSON and in a URL. In base64 it has a spelling for each of three positions. */
const SPELLINGS = [
  MARK,
  Buffer.from(MARK).toString('hex'),
  ...[0, 1, 2].map((skipped) => Buffer.from(MARK.slice(skipped, skipped + 9)).toString('base64')),
];

const STACK = `version: 1
secrets:
  fromEnv: { env: MARKED }
  fromFile: { file: vault/file }
  fromCommand: { command: cat vault/command }
params:
  viaParam: "param-\${{ secrets.fromFile }}"
resources:
  conf:
    type: host.file
    spec:
      path: live/conf
      content: |
        workers = 4
        one = \${{ secrets.fromEnv }}
        two = \${{ params.viaParam }}
  templated: { type: host.file, spec: { path: live/templated, templateFile: conf.tmpl } }
  plain: { type: host.file, spec: { path: live/plain, content: "nothing to hide\\n" } }
  shipped: { type: host.file, spec: { path: live/shipped, contentFile: vault/file } }
  job:
    type: host.task
    dependsOn: [conf]
    spec:
      command: |
        echo '\${{ secrets.fromCommand }}' > live/made; echo "$ONE"
      check: |
        test -e live/made && test -n '\${{ secrets.fromFile }}'
      env: { ONE: "\${{ secrets.fromEnv }}" }
  reader: { type: host.task, spec: { command: cat vault/file } }
  copy: { type: host.file, spec: { path: live/copy, content: "\${{ resources.reader.outputs.stdout }}" } }
  failing:
    type: host.task
    spec:
      manual: true
      env: { ONE: "\${{ secrets.fromEnv }}" }
      command: |
        cat vault/command; echo "$ONE" >&2; echo "user:$ONE" | base64 -w0; echo
        node -p 'JSON.stringify(process.env.ONE) + encodeURIComponent(process.env.ONE)'; exit 1
  rejected:
    type: host.file
    tags: [rejected]
    spec: { path: live/rejected, content: "\${{ secrets.fromFile }}", validate: "cat %s; exit 1" }
outputs:
  direct: \${{ secrets.fromEnv }}
  nested: { list: ["\${{ secrets.fromCommand }}"] }
  printed: \${{ resources.reader.outputs.stdout }}
`;

const READERS = [
  'plan',
  'plan --offline',
  'plan --destroy',
  'drift',
  'status',
  'capture --dry-run',
  'output',
  'history',
  'state show conf',
  'state show job',
];

/** Loaded into the program ahead of its own code. */
const LOG_ARGUMENTS = `
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    require('node:fs').appendFileSync(__dirname + '/arguments', options.args.join(' ') + '\\n');
    return spawn.call(this, options);
  };`;

function markedProject(): Project {
  const project = new Project({
    'trueup.yaml': STACK,
    'conf.tmpl': 'level = info\nthree = ${{ secrets.fromCommand }}\n',
    'vault/file': `${secret('file')}\n`,
    'vault/command': `${secret('command')}\n`,
  });
  project.env.MARKED = secret('env');
  return project;
}

function expectUnmarked(text: string, where: string): void {
  const lines = text.split('\n').filter((line) => SPELLINGS.some((spelling) => line.includes(spelling)));
  expect(lines, where).toEqual([]);
}

/** Only the vault and the live files may hold a secret. */
function expectFilesUnmarked({ folder }: Project, after: string): void {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name).slice(folder.length + 1);
    if (entry.isFile() && !/^(?:vault|live)\//.test(path))
      expectUnmarked(readFileSync(join(folder, path), 'latin1'), `${path} after ${after}`);
  }
}

async function appliedProject(): Promise<Project> {
  const project = markedProject();
  await project.apply('--exclude', 'rejected');
  return project;
}

describe.each([
  ['as text', []],
  ['with --json', ['--json']],
])('%s, trueup', (_form, flags) => {
  /** Returns all that was printed. */
  async function runSearching(project: Project, ...lines: string[]): Promise<string> {
    let printed = '';
    for (const line of lines) {
      const { output } = await project.run(...line.split(' '), ...flags);
      expectUnmarked(output, line);
      expectFilesUnmarked(project, line);
      printed += output;
    }
    return printed;
  }

  it('shows a secret nowhere on its way to the target', async () => {
    const project = markedProject();

    await runSearching(project, 'validate', 'render', 'graph', 'plan --out saved.plan', 'apply saved.plan --yes');
    await runSearching(
      project,
      ...READERS,
      'history 1',
      'state list',
      'state show copy',
      'output direct',
      'output printed',
    );

    expect(project.read('live/conf')).toContain(secret('env'));
    expect(project.read('live/templated')).toContain(secret('command'));
    expect(project.read('live/copy')).toBe(secret('file'));
    await runSearching(project, 'state rekey', 'destroy --yes');
  });

  it('masks it, however it is encoded, in what a failing task or validator prints', async () => {
    const project = await appliedProject();

    expect(await runSearching(project, 'run failing --yes', 'history 2')).toMatch(
      /command exited with status 1:(?:\s+|\\n)\(secret\)/,
    );
    expect(await runSearching(project, 'apply --yes', 'history 3')).toMatch(
      /validate.{1,2} exited with status 1:(?:\s+|\\n)\(secret\)/,
    );
  });

  it('masks it in the errors of the source', async () => {
    const project = markedProject();
    project.edit(
      'trueup.yaml',
      'path: live/plain,',
      'path: live/plain, mode: "${{ secrets.fromEnv }}", owner: "${{ int(secrets.fromFile) }}",',
    );
    project.edit('trueup.yaml', 'cat vault/command }', 'cat vault/file >&2; exit 1 }');

    expect(await runSearching(project, 'plan')).toContain('is not available');
  });

  it('shows neither the old nor the new value of a rotated secret', async () => {
    const project = await appliedProject();
    project.env.MARKED = secret('rotated');
    project.write('live/conf', project.read('live/conf').replace('workers = 4', 'workers = 8'));

    await runSearching(
      project,
      ...READERS,
      'plan --out saved.plan',
      'capture --yes --prefer live',
      'apply --yes',
      'history 2',
      ...READERS,
    );

    expect(project.read('live/conf')).toContain(secret('rotated'));
  });

  it('keeps it out of the source when an edit beside it is captured', async () => {
    const project = await appliedProject();
    project.write('live/conf', project.read('live/conf').replace('workers = 4', 'workers = 8'));
    project.write('live/templated', project.read('live/templated').replace('info', 'debug'));

    await runSearching(project, ...READERS, 'capture --yes', ...READERS);

    expect(project.read()).toContain('workers = 8');
    expect(project.read('conf.tmpl')).toContain('level = debug');
  });

  it.each([
    ['as it is', secret('file')],
    ['in base64', Buffer.from(`user:${secret('file')}`).toString('base64')],
    ['in JSON', JSON.stringify({ value: secret('file') })],
  ])('neither shows, captures nor keeps it when somebody pastes it into a live file %s', async (_how, pasted) => {
    const project = await appliedProject();
    project.write('live/plain', `pasted = ${pasted}\n`);

    const printed = await runSearching(
      project,
      ...READERS,
      'capture --yes --allow-sensitive',
      'sync --yes',
      'history 2',
      'capture --from-history 2 --yes',
    );

    expect(printed).toContain('the live value holds a secret');
    expect(project.read()).toBe(STACK);
  });
});

it('hands it to no process as an argument', () => {
  const project = markedProject();
  const logger = scratchFolder({ 'log.cjs': LOG_ARGUMENTS });
  const env = {
    ...binaryEnv,
    MARKED: secret('env'),
    NODE_OPTIONS: `--require ${JSON.stringify(join(logger, 'log.cjs'))}`,
  };

  for (const line of ['apply --yes', 'run failing --yes', 'drift', 'destroy --yes']) {
    const { stdout, stderr } = spawnSync('trueup', line.split(' '), { cwd: project.folder, env, encoding: 'utf8' });
    expectUnmarked(stdout + stderr, line);
  }

  const logged = readFileSync(join(logger, 'arguments'), 'utf8');
  expect(logged).toContain('cat vault/command');
  expect(project.read('live/made')).toContain(secret('command'));
  expectUnmarked(logged, 'the arguments');
});
