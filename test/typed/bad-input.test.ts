import { describe, expect, it } from 'vitest';
import { typed } from './programs.ts';

const LIBRARY = {
  'lib.ts': 'export function check(n: number): void {\n  if (n > 1) throw new RangeError(`${n} is too many`);\n}',
};

describe('a trueup.ts that is wrong', () => {
  it.each([
    ['throws', "import { check } from './lib.ts';\ncheck(2);", /lib\.ts:2:20.*RangeError: 2 is too many/s],
    ['throws later', "setTimeout((): void => { throw new Error('late'); });", /trueup\.ts:2:32.*late/s],
    ['does not parse', 'const a = 1;\nconst b: = 2;', /trueup\.ts:3:10.*not valid TypeScript/s],
    ['declares a constant twice', 'const a = 1;\nconst a = 2;', /trueup\.ts:3:7.*already been declared/s],
    ['imports no file', "\nimport './nowhere';", /trueup\.ts:3:8.*cannot find "\.\/nowhere"/s],
    ['imports no name', "import { nothing } from './lib.ts';\nnothing();", /trueup\.ts:2:.*nothing/s],
    [
      'uses an id twice',
      "host.file('a', {});\nhost.file('a', {});",
      /trueup\.ts:3:6.*declared twice, first at trueup\.ts:2/s,
    ],
    ['gives what is not data', "host.file('a', { content: new Date() });", /trueup\.ts:2:6.*spec\.content is a Date/s],
    [
      'changes a reference',
      "outputs({ a: `#{params({ n: 'x' }).n}`.toUpperCase() });",
      /trueup\.ts:2:1.*reference was changed/s,
    ],
    [
      'declares in a namespace',
      "namespace A { type B = 1; }\nnamespace C { host.file('a', {}); }",
      /trueup\.ts:3:1.*namespace/s,
    ],
    ['exits early', "host.file('a', {});\nprocess.exit(0);", /exited with 0 before its stack was complete/],
    ['declares nothing', '// Soon.', /declares nothing/],
    ['exports a function', "host.file('a', {});\nexport default () => host.file('b', {});", /exports a function/],
    ['catches a refusal', "try { host.file('a', { content: new Date() }); } catch {}", /trueup\.ts:2:12.*is a Date/s],
    [
      'does not await',
      "void (async () => { await new Promise(setImmediate); host.file('a', {}); })();",
      /trueup\.ts:2:.*await what declares it/s,
    ],
    [
      'encodes a reference',
      "host.file('a', { path: 'a', content: btoa(`#{params({ n: 'x' }).n}`) });",
      /trueup\.ts:2:.*spec\.content is made by changing/s,
    ],
    ['throws what is no error', 'throw { code: 1 };', /threw \{ code: 1 \}/],
    ['waits for nothing', 'await new Promise(() => {});', /never happens/],
  ])('is refused when it %s', async (_, body, expected) => {
    const { status, stderr } = await typed(body, LIBRARY).run('plan');
    expect(stderr).toMatch(expected);
    expect(status).toBe(1);
  });

  it.each(['console.log(text)', 'throw new Error(text)', 'console.log(text); process.exit(3)'])(
    'has a secret masked in %s',
    async (statement) => {
      const project = typed(`secrets({ t: { env: 'TOK' } });\nconst text = 'is ' + process.env.TOK;\n${statement};`);
      project.env.TOK = 'hunter2hunter2';
      expect((await project.run('validate')).stderr).toContain('is (secret)');
    },
  );

  it('is ended when it hangs', async () => {
    const project = typed('for (;;);');
    project.env.TRUEUP_PROGRAM_TIMEOUT = '0.3';
    expect(await project.run('plan')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('did not end within 0.3 s'),
    });
  });

  it('has every slip against a schema shown at its own line and column', async () => {
    const project = typed(`const a: unknown = host.file('a', {
  path: 'a',
  content: 'a' as string, mdoe: '0644',
});
host.flie('b', {});
host.file('c', { path: 'c', content: '' }, {
  onDrift: 'never',
});`);
    const { diagnostics } = await project.json<{ diagnostics: { origin: { line: number; column: number } }[] }>(
      'validate',
    );
    expect(diagnostics.map(({ origin }) => `${origin.line}:${origin.column}`).toSorted()).toEqual([
      '4:27',
      '6:6',
      '8:3',
    ]);
  });
});
