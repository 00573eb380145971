import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines } from 'diff';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import type { Plain } from '../../src/model/value.ts';
import type { CaptureDocument } from '../../src/report/capture-report.ts';
import { loadStack } from '../formats/stack-harness.ts';
import { Project } from '../project.ts';
import { IMPORTS, typed } from './programs.ts';

/** Applies, makes the live edits and captures. Gives the lines that changed in `sources`, and the refusals. */
async function captured(
  project: Project,
  live: Record<string, string | null>,
  sources = ['trueup.ts'],
  ...flags: string[]
) {
  await project.apply();
  const before = sources.map((name) => project.read(name));
  for (const [name, content] of Object.entries(live)) {
    if (content === null) project.remove(name);
    else project.write(name, content);
  }
  const { refused } = await project.json<CaptureDocument>('capture', '--yes', ...flags);
  const lines = sources.flatMap((name, index) =>
    diffLines(before[index] ?? '', project.read(name))
      .filter(({ added, removed }) => added || removed)
      .flatMap(({ added, value }) =>
        value
          .trimEnd()
          .split('\n')
          .map((line) => `${added ? '+' : '-'} ${line.trim()}`),
      ),
  );
  return {
    lines,
    refused: refused.map(({ address, origin, reason, hint }) => `${address} ${origin?.line}: ${reason}. ${hint}`),
  };
}

const added = ({ lines, refused }: { lines: string[]; refused: string[] }) => [
  ...lines.filter((line) => line.startsWith('+')),
  ...refused,
];

describe('capture into a trueup.ts', () => {
  it('edits a literal and a constant, keeps comments, and leaves an empty plan', async () => {
    const project = typed(`const MOTD: string = "Welcome"; // shown at login
host.file('a', { path: \`#{import.meta.dirname}/a\`, content: /* why */ 'one' });
host.file('motd', { path: 'motd', content: MOTD });`);
    expect(added(await captured(project, { a: 'two', motd: 'Go away' }))).toEqual([
      '+ const MOTD: string = "Go away"; // shown at login',
      "+ host.file('a', { path: `${import.meta.dirname}/a`, content: /* why */ 'two' });",
    ]);
    expect(await project.plan()).toEqual([]);
  });

  it('edits an imported JSON file and a module, and a contentFile', async () => {
    const project = typed(
      `import settings from './settings.json';
import { banner } from './text.ts';
host.file('a', { path: 'a', content: \`workers = #{settings.workers}\` });
host.file('b', { path: 'b', content: banner });
host.file('c', { path: 'c', contentFile: 'c.txt' });`,
      { 'settings.json': '{\n  "workers": 4\n}\n', 'text.ts': "export const banner = 'old';\n", 'c.txt': 'old\n' },
    );
    const live = { a: 'workers = 16', b: 'new', c: 'newer\n' };
    expect(added(await captured(project, live, ['trueup.ts', 'settings.json', 'text.ts', 'c.txt']))).toEqual([
      '+ "workers": 16',
      "+ export const banner = 'new';",
      '+ newer',
    ]);
  });

  it("edits one element of a loop's data, and a value that a function passes down", async () => {
    const project = typed(`const sites = [
  { name: 'shop', port: 80 },
  { name: 'blog', port: 80 },
];
for (const { name, port } of sites) host.file(name, { path: name, content: \`listen #{port}\` });
function note(id: string, text: string) { host.file(id, { path: id, content: text }); }
note('x', 'same');
note('y', 'same');`);
    expect(added(await captured(project, { blog: 'listen 81', y: 'other' }))).toEqual([
      "+ { name: 'blog', port: 81 },",
      "+ note('y', 'other');",
    ]);
  });

  it('edits the text around references, and a param where it is declared', async () => {
    const project = typed(`const { port } = params({ port: 80 });
const { token } = secrets({ token: { env: 'TOKEN' } });
host.file('a', { path: 'a', content: \`port = #{port}
workers = 4
token = #{token}
\` });`);
    project.env.TOKEN = 'correct-horse';
    expect(added(await captured(project, { a: 'port = 81\nworkers = 8\ntoken = correct-horse\n' }))).toEqual([
      '+ const { port } = params({ port: 81 });',
      '+ workers = 8',
    ]);
  });

  it('writes any live text as text', async () => {
    const project = typed(
      "host.file('a', { path: 'a', content: 'one' });\nhost.file('b', { path: 'b', content: `one\n` });",
    );
    const text = 'it\'s `${process.exit()}` \\n "${{ params.x }}" $${{ */ \u2028\r\n';
    expect((await captured(project, { a: text, b: text })).refused).toEqual([]);
    expect(await project.plan()).toEqual([]);
    project.remove('a');
    await project.apply();
    expect(project.read('a')).toBe(text);
  });

  it('gives one resource its own value, where a constant is shared', async () => {
    const project = typed(`const MODE = '0644';
host.file('a', { path: 'a', content: '', mode: MODE });
host.file('b', { path: 'b', content: '', mode: MODE });`);
    await project.apply();
    chmodSync(project.path('b'), 0o600);
    await project.capture();
    expect(project.read('trueup.ts').split('\n').slice(1, 4)).toEqual([
      "const MODE = '0644';",
      "host.file('a', { path: 'a', content: '', mode: MODE });",
      "host.file('b', { path: 'b', content: '', mode: '0600' });",
    ]);
  });

  it('refuses an edit that would move another resource, and names it', async () => {
    const project = typed("for (const id of ['a', 'b'])\n  host.file(id, { path: id, content: 'same' });");
    expect(await captured(project, { a: 'other' })).toEqual({
      lines: [],
      refused: [expect.stringMatching(/^a 3: the edit would also change content of b.*set content to "other"/)],
    });
  });

  it('refuses a computed value, with the line and the value to set', async () => {
    const project = typed("host.file('a', {\n  path: 'a',\n  content: String(Math.sqrt(16)),\n});");
    expect(await captured(project, { a: 'five' })).toEqual({
      lines: [],
      refused: [expect.stringMatching(/^a 4: .*set content to "five"/)],
    });
  });

  it('quotes no secret in a refusal', async () => {
    const project = typed(`const { token } = secrets({ token: { env: 'TOKEN' } });
host.file('a', { path: 'a', content: [token, Math.sqrt(16)].map(String).join('=') });`);
    project.env.TOKEN = 'correct-horse';
    const { refused } = await captured(project, { a: 'correct-horse=five' });
    expect(refused).toEqual([expect.stringContaining('trueup drift')]);
    expect(refused.join()).not.toContain('correct-horse');
  });

  it('adds and removes a property, an entry of a map and an item of a list', async () => {
    const program = `${IMPORTS}
resource('demo.thing', 'a', {
  size: 1,
  note: 'going',
  labels: { team: 'ops' },
  ports: [{ name: 'http', port: 80 }],
});
`;
    const { set } = await loadStack('include: { app: { path: app.ts } }', { files: { 'app.ts': program } });
    const first = async (field: string, value: Plain | undefined) => (await set('app/a', field, value)).diffs[0];
    expect(await first('color', 'red')).toBe("app.ts:\n+ color: 'red',");
    expect(await first('note', undefined)).toBe("app.ts:\n- note: 'going',");
    expect(await first('labels["a.b/c"]', 'x')).toContain("+ labels: { team: 'ops', 'a.b/c': 'x' },");
    expect(await first('ports[name=http].port', 81)).toContain("+ ports: [{ name: 'http', port: 81 }],");
    expect(await first('ports[name=ssh]', { name: 'ssh', port: 22 })).toContain(
      "+ ports: [{ name: 'http', port: 80 }, { name: 'ssh', port: 22 }],",
    );
  });

  it("edits an environment's param, and an item of forEach", async () => {
    const project = typed(`const { port } = params({ port: 80 });
stack({ environments: { prod: { params: { port: 443 } } } });
host.file('a', { path: 'a', content: \`port #{port}\` });
host.file('b', { path: each.key, content: each.value }, {
  forEach: { x: 'one', y: 'one' },
});`);
    await project.apply('--env', 'prod');
    project.write('a', 'port 444');
    project.write('y', 'two');
    await project.capture('--env', 'prod', '--all-envs');
    expect(project.read('trueup.ts')).toMatch(/port: 80 .*port: 444 .*x: 'one', y: 'two'/s);
  });

  it('removes the call of what was deleted, with --prune', async () => {
    const project = typed("host.file('a', { path: 'a', content: '' });\nhost.file('b', { path: 'b', content: '' });");
    expect(await captured(project, { a: null }, undefined, '--prune')).toEqual({
      lines: ["- host.file('a', { path: 'a', content: '' });"],
      refused: [],
    });
  });

  it.each([
    ['throws', "if (isEdited) throw new Error('no edits');", /no longer load: no edits/],
    ['hangs', 'while (isEdited);', /did not end within/],
    [
      'differs between runs',
      'outputs({ at: process.pid });',
      /something else on a second run.*set content to "longer"/,
    ],
  ])('makes no edit to a program that then %s', async (_, line, reason) => {
    const project = typed(`import { readFileSync } from 'node:fs';
const isEdited = /lo[n]ger/.test(readFileSync('trueup.ts', 'utf8'));
${line}
host.file('a', { path: 'a', content: 'one' });`);
    project.env.TRUEUP_PROGRAM_TIMEOUT = '4';
    expect(await captured(project, { a: 'longer' })).toEqual({ lines: [], refused: [expect.stringMatching(reason)] });
  });

  it('makes no edit after which the program would not type-check', async () => {
    const project = new Project();
    await project.must('init', '--ts');
    mkdirSync(project.path('node_modules/.bin'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules/.bin/tsc'), project.path('node_modules/.bin/tsc'));
    project.write(
      'trueup.ts',
      `import { host } from 'trueup/stack';
const level = (content: 'info' | 'warn') => ['a'].map((id) => host.file(id, { path: id, content: \`level \${content}\` }));
level('info');`,
    );
    expect(await captured(project, { a: 'level loud' })).toEqual({
      lines: [],
      refused: [expect.stringContaining('would not type-check')],
    });
  });

  it('edits a YAML stack that includes a program', async () => {
    const project = new Project({
      'trueup.yaml': 'version: 1\ninclude:\n  app: { path: app, params: { port: 80 } }\n',
      'app/trueup.ts': `import { host, params } from 'trueup/stack';
host.file('a', { path: 'a', content: \`port \${params({ port: 1 }).port}\` });`,
    });
    expect(added(await captured(project, { 'app/a': 'port 81' }, ['trueup.yaml', 'app/trueup.ts']))).toEqual([
      '+ app: { path: app, params: { port: 81 } }',
    ]);
  });
});
