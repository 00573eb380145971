import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { Project } from '../project.ts';
import { applied, changeWorld, file, stackFile, stackOf } from './stacks.ts';

describe('a bad stack file', () => {
  it('has all its problems reported together, each with its place and a remedy', async () => {
    const project = stackOf(
      [
        'a: { type: host.fil }',
        'b: { type: host.file, spec: { path: b, contnet: x, mode: "999" } }',
        file('c', '${{ params.prot }}'),
        file('x', '', 'dependsOn: [y],'),
        file('y', '', 'dependsOn: [z],'),
        file('z', '', 'dependsOn: [x],'),
      ],
      'params: { port: 80 }\noutput: {}',
    );

    const { status, stdout, stderr } = await project.run('apply', '--yes');

    expect([status, stdout, project.has('.trueup')]).toEqual([1, '', false]);
    expect(stderr).toMatchInlineSnapshot(`
      "trueup.yaml:4:1: error: the stack file has no key "output"
        Did you mean "outputs"?
      trueup.yaml:6:8: error: there is no type "host.fil"
        Did you mean "host.file"?
      trueup.yaml:7:42: error: b: the spec of a host.file has no key "contnet"
        Did you mean "content"?
      trueup.yaml:7:54: error: b: "mode" must be three or four octal digits
        Correct the value.
      trueup.yaml:8:43: error: there is no param "prot"
        Did you mean "port"?
      trueup.yaml:9:25: error: resources depend on each other in a cycle: x -> y -> z -> x
        Remove one of these links: a "dependsOn", a "triggers" or a reference in an expression.
      6 errors.
      "
    `);
  });

  it('has a problem of many items reported once', async () => {
    const project = stackOf(['item: { type: host.file, forEach: 50, spec: { path: "f${{ each.key }}", mode: bad } }']);

    expect((await project.run('validate')).stderr.match(/error:/g)).toHaveLength(1);
  });

  const aliases = Array.from(
    { length: 9 },
    (_, level) => `x-${level + 1}: &a${level + 1} [${`*a${level},`.repeat(10)}]`,
  );

  it.each([
    ['a syntax error', 'version: 1\nresources: [\n', /./],
    ['a duplicate key', 'version: 1\nversion: 1\n', /version/],
    ['a newer version', 'version: 2\n', /version/],
    ['no content', '', /empty/],
    ['bytes that are no text', Uint8Array.of(0xff, 0xfe, 0x76, 0), /UTF-8/],
    ['deep nesting', `version: 1\nx-deep: ${'['.repeat(5000)}${']'.repeat(5000)}\n`, /100/],
    ['an alias bomb', ['version: 1', 'x-0: &a0 x', ...aliases].join('\n'), /1,?000,?000/],
    [
      'too many resources',
      stackFile(['item: { type: host.file, forEach: 1000000000, spec: { path: x } }']),
      /200,?000/,
    ],
  ])('is refused for %s, with a place and a remedy', async (_name, content, message) => {
    const { status, stderr } = await new Project({ 'trueup.yaml': content }).run('plan');

    expect(status).toBe(1);
    expect(stderr).toMatch(/^trueup\.yaml:\d+:\d+: error: .+\n {2}\S.*\n$/);
    expect(stderr).toMatch(message);
  });

  it('is refused past the limit of size', async () => {
    const project = new Project({ 'trueup.yaml': Buffer.alloc(32 * 2 ** 20 + 1, '#') });

    expect((await project.run('plan')).stderr).toContain('larger than the limit of 32 MiB');
  });
});

it('gives the same plan for a BOM, CRLF, comments, empty documents and a bare 0640', async () => {
  const clean = stackFile([
    'conf:',
    '  type: host.file',
    '  spec:',
    '    path: conf',
    '    mode: "0640"',
    '    content: |',
    '      a',
    '      b',
  ]);
  const untidy = `\ufeff# first\n---\n---\n${clean.replace('"0640"', '0640 # bare')}---\n`.replaceAll('\n', '\r\n');

  expect(await new Project({ 'trueup.yaml': untidy }).json('plan')).toEqual(
    await new Project({ 'trueup.yaml': clean }).json('plan'),
  );
});

it.each(['-rf', '$(touch pwned)', `it's "so"`, 'two\nlines'])(
  'takes %j as text, in a path and in content',
  async (name) => {
    const quoted = JSON.stringify(name);
    const project = await applied([
      `odd: { type: host.file, spec: { path: ${quoted}, content: ${quoted}, validate: "test -f %s" } }`,
    ]);

    expect([project.read(name), project.has('pwned')]).toEqual([name, false]);
    expect((await project.must('state', 'list')).stdout.trimEnd().split('\n')).toHaveLength(2);
  },
);

it.each([
  ['paln', 'Did you mean plan?'],
  ['plan --ofline', 'Did you mean --offline?'],
  ['state lst', 'Did you mean list?'],
  ['help state mvoe', 'Did you mean "move"?'],
  ['run', "missing required argument 'TASK'"],
  ['plan extra', 'too many arguments'],
  ['drift empty', "A stack's file or folder goes after -f"],
  ['apply empty', 'To apply a stack file or a folder, give it with -f.'],
  ['apply --prefer mine', 'Allowed choices are source, live'],
  ['plan --offline --out saved', 'cannot be used with'],
  ['plan --out ./trueup.yaml', 'would overwrite the stack file'],
  ['plan --param port', 'needs a name and a value'],
  ['plan --format stak', 'Did you mean "stack"?'],
  ['plan -C nowhere', 'is not a folder'],
  ['plan -C trueup.yaml/below', 'is not a folder'],
  ['plan -C loop', 'is not a folder'],
  ['plan -C empty', 'trueup.yaml, give "-C ..".'],
  ['plan -f empty', 'there is no trueup.yaml in'],
  ['plan -f nowhere.yaml', 'does not exist'],
  ['plan -f empty/notes.txt', 'is in no format that trueup reads'],
  ['apply trueup.yaml', 'is not a saved plan'],
  ['history first', 'there is no run "first"'],
  ['completion csh', 'Allowed choices are bash, zsh, fish'],
])('answers `%s` with "%s"', async (line, message) => {
  const project = stackOf([file('conf', 'x')]);
  project.write('empty/notes.txt', '');
  symlinkSync('loop', project.path('loop'));

  expect(await project.run(...line.split(' '))).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

it('says how to start a stack where none is near, and names the -f of one that was applied', async () => {
  const project = new Project();
  expect((await project.run('plan')).stderr).toContain('Start one with `trueup init`');

  project.write('site.yaml', stackFile([file('conf', 'x')]));
  await project.must('apply', '--yes', '-f', 'site.yaml');
  project.write('k8s/prod/flags.yaml', '');
  for (const state of ['manifests-k8s%2Fprod', 'manifests-k8s%2Fprod@eu', 'claims-gone'])
    project.write(`.trueup/${state}/journal.jsonl`, '');

  expect((await project.run('history')).stderr).toContain('such as "-f site.yaml" or "-f k8s/prod".\n');
});

it('shows no stack trace for a fault of its own, unless asked', async () => {
  const { folder } = stackOf([file('conf', 'x')]);
  async function faultWith(env: Record<string, string>) {
    let printed = '';
    const output = { write: (text: string) => (printed += text) };
    const openStore = () => {
      throw new TypeError('unforeseen');
    };
    await main(['plan'], {
      cwd: folder,
      env,
      stdout: output,
      stderr: output,
      ask: undefined,
      onInterrupt: () => () => {},
      openStore,
    });
    return printed;
  }

  expect(await faultWith({})).toBe(
    'error: unforeseen\n  This is a fault in trueup or a plug-in. TRUEUP_DEBUG=1 shows where.\n',
  );
  expect(await faultWith({ TRUEUP_DEBUG: '1' })).toMatch(/^\s+at /m);
});

it('refuses a second writer by naming the first, and lets readers through', async () => {
  const project = stackOf([file('conf', 'x')]);
  const meanwhile: unknown[] = [];
  changeWorld(project, {
    async ask() {
      meanwhile.push(await project.run('apply', '--yes'), await project.run('plan'));
      return 'y';
    },
  });

  await project.must('apply');

  expect(meanwhile).toMatchObject([{ status: 1, stderr: expect.stringContaining('trueup apply by ') }, { status: 0 }]);
  expect((await project.run('apply', '--yes')).status).toBe(0);
});
