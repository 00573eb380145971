import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';
import { file, stackOf, task } from './stacks.ts';

describe('init', () => {
  it.each([[[]], [['-f', 'trueup.json']], [['-f', 'sub']]])(
    'starts a stack that applies, given %j',
    async (flags: string[]) => {
      const project = new Project({ 'sub/.keep': '' });

      const { stdout } = await project.must('init', ...flags);
      await project.apply(...flags);

      expect(stdout).toContain(`\`${['trueup apply', ...flags].join(' ')}\``);
      expect(project.read(flags.includes('sub') ? 'sub/hello.txt' : 'hello.txt')).toMatch(/^Hello from trueup/);
    },
  );

  it('writes JSON into a .json file', async () => {
    const project = new Project();
    await project.must('init', '-f', 'trueup.json');

    expect(JSON.parse(project.read('trueup.json'))).toMatchObject({ version: 1 });
  });

  it('leaves a stack file that is there, whichever name it has', async () => {
    const project = new Project({ 'trueup.yml': 'mine' });

    expect(await project.run('init')).toMatchObject({ status: 1, stderr: expect.stringContaining('is there already') });
    expect([project.read('trueup.yml'), project.has('trueup.yaml')]).toEqual(['mine', false]);
  });
});

describe('validate', () => {
  const head = 'params: { mode: "0644" }\nenvironments: { test: {}, prod: { params: { mode: nonsense } } }';
  const moded = 'conf: { type: host.file, spec: { path: conf, mode: "${{ params.mode }}" } }';

  it('fetches no secret and leaves no state', async () => {
    const project = stackOf([file('conf', '${{ secrets.key }}')], 'secrets: { key: { command: touch fetched } }');

    expect(await project.run('validate')).toMatchObject({ status: 0, output: 'Valid: 1 resource.\n' });
    expect(project.has('fetched') || project.has('.trueup')).toBe(false);
  });

  it('checks every environment, unless one is chosen', async () => {
    const project = stackOf([moded], head);

    expect(await project.run('validate')).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('in environment prod: '),
    });
    expect((await project.run('validate', '--env', 'test')).status).toBe(0);
  });

  it('gives its problems as JSON, for editors and CI', async () => {
    const project = stackOf(['conf: { type: host.fil }']);

    expect((await project.run('validate', '--json')).status).toBe(1);
    expect(await project.json('validate')).toMatchObject({
      valid: false,
      diagnostics: [
        {
          severity: 'error',
          hint: 'Did you mean "host.file"?',
          origin: { file: project.path('trueup.yaml'), line: 5, column: 11 },
        },
      ],
    });
  });
});

it('prints a schema that knows the types, with no stack at hand', async () => {
  const { stdout } = await new Project().must('schema');

  expect(JSON.parse(stdout)).toMatchObject({ title: 'trueup stack file', properties: { resources: {} } });
  expect(stdout).toContain('"host.symlink"');
});

describe('render and graph', () => {
  const resources = [
    file('conf', 'port = ${{ params.port }}\n', 'onDrift: capture,'),
    file('key', '${{ secrets.key }}'),
    task('reload', 'echo ${{ resources.key.outputs.path }}', 'triggers: [conf],'),
  ];
  const head = 'params: { port: 80 }\nsecrets: { key: { env: KEY } }';

  it('renders resolved values, with params from the command line', async () => {
    expect((await stackOf(resources, head).must('render', '--param', 'port=443')).stdout).toMatchInlineSnapshot(`
      "resources:
        conf:
          type: host.file
          target: local
          onDrift: capture
          spec:
            path: conf
            content: |
              port = 443
        key:
          type: host.file
          target: local
          spec:
            path: key
            content: (secret)
        reload:
          type: host.task
          target: local
          dependsOn:
            - conf
            - key
          triggers:
            - conf
          spec:
            command: (known after apply)
      outputs: {}
      "
    `);
  });

  it('draws Mermaid and DOT', async () => {
    const project = stackOf(resources, head);

    expect((await project.must('graph')).stdout).toMatchInlineSnapshot(`
      "flowchart LR
        n0["conf<br>host.file"]
        n1["key<br>host.file"]
        n2["reload<br>host.task"]
        n0 -- triggers --> n2
        n1 --> n2
      "
    `);
    expect((await project.must('graph', '--dot', '--exclude', 'key')).stdout).toMatchInlineSnapshot(`
      "digraph trueup {
        rankdir=LR;
        "conf" [shape=box, label="conf\\nhost.file"];
        "reload" [shape=box, label="reload\\nhost.task"];
        "conf" -> "reload" [label="triggers"];
      }
      "
    `);
  });

  it('keeps the quotes of an address from ending its label', async () => {
    const project = stackOf([`item: { type: host.file, forEach: ['a"b'], spec: { path: x } }`]);

    expect((await project.must('graph')).stdout).toContain('n0["item[#34;a#92;#34;b#34;]<br>host.file"]');
    expect((await project.must('graph', '--dot')).stdout).toContain(String.raw`"item[\"a\\\"b\"]" [shape`);
  });
});
