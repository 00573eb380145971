import { describe, expect, it, onTestFinished } from 'vitest';
import { accountFamily } from '../../src/platforms/host/accounts/family.ts';
import { localSite } from '../conformance/host/site.ts';
import { Project } from '../project.ts';
import { describeLineType } from './line-contract.ts';

describeLineType('on the local machine', localSite);

/** Each is the fields of a spec for the file `f`, and after a `|` what else its resource has. */
function stackOf(...specs: string[]) {
  const entries = specs.map((text, index) => {
    const [fields, more = ''] = text.split(' | ');
    return `\n  r${index}: { type: host.line, spec: { path: f, ${fields} }, ${more} }`;
  });
  return `version: 1\nsecrets: { word: { env: WORD } }\nresources:${entries.join('') || ' {}'}\n`;
}

function projectWith(text: string | undefined, ...specs: string[]) {
  const project = new Project({ 'trueup.yaml': stackOf(...specs), ...(text !== undefined && { f: text }) });
  project.env.WORD = 'hunter2-hunter2';
  return project;
}

async function converged(project: Project, ...specs: string[]) {
  project.write('trueup.yaml', stackOf(...specs));
  await project.apply();
  expect(await project.plan()).toEqual([]);
  return project.read('f');
}

async function complaintOf(project: Project) {
  const { status, output } = await project.run('apply', '--yes');
  expect(status).toBe(1);
  return output;
}

it('edits a file of up to 16 MiB, and leaves one that is a byte longer', async () => {
  const text = `${'a'.repeat(16 * 2 ** 20 - 3)}\n`;
  expect((await converged(projectWith(text), 'line: b')).length).toBe(16 * 2 ** 20);

  const project = projectWith(`${text}cc\n`, 'line: b');
  expect(await complaintOf(project)).toContain('over 16 MiB');
  expect(project.read('f').slice(-5)).toBe('a\ncc\n');
});

it('adds no line that would take a file past 16 MiB, as it could not be read again', async () => {
  const project = projectWith(`${'a'.repeat(16 * 2 ** 20 - 2)}\n`, 'line: b');

  expect(await complaintOf(project)).toContain('over 16 MiB');
  expect(project.read('f').length).toBe(16 * 2 ** 20 - 1);
});

describe('lines and blocks of one file', () => {
  it.each(['\n', '\r\n'])('go where they belong and leave no trace, with the ending %j', async (ending) => {
    const before = ['\ufeff[a]', 'x=1', '[b]', 'y=1', ''].join(ending);
    const project = projectWith(before);
    const specs = [
      String.raw`line: top, before: '^\[a'`,
      `line: z=1, after: '^x='`,
      `name: n, comment: ";", block: "y=2\\n"`,
      `line: y=1, match: ^y=`,
    ];
    const after = ['\ufefftop', '[a]', 'x=1', 'z=1', '[b]', 'y=1', '; BEGIN trueup: n', 'y=2', '; END trueup: n', ''];
    expect(await converged(project, ...specs)).toBe(after.join(ending));
    expect(await converged(project)).toBe(before);
  });

  it('need "create" for a missing file, which then goes with them', async () => {
    const project = projectWith(undefined, 'line: a');
    expect(await complaintOf(project)).toContain('does not exist; "create: true" makes it');
    expect(await converged(project, 'line: a, create: true', 'line: b, create: true')).toBe('a\nb\n');
    await project.must('destroy', '--yes');
    expect(project.has('f')).toBe(false);
  });
});

describe('a line with "match"', () => {
  it('gives back the line that it replaced, after later changes too', async () => {
    const project = projectWith('#Port 22\nend');
    const port = (value: number) => `line: Port ${value}, match: '^#?Port ' | onRemove: delete`;
    expect(await converged(project, port(23))).toBe('Port 23\nend');
    expect(await converged(project, port(24))).toBe('Port 24\nend');
    expect(await converged(project)).toBe('#Port 22\nend');
  });

  it('stays, when its declaration goes, if it replaced another', async () => {
    const project = projectWith('a=1\n');
    await converged(project, 'line: a=2, match: ^a=');
    expect(await converged(project)).toBe('a=2\n');
  });

  it('is the same line under a new pattern', async () => {
    const project = projectWith('');
    await converged(project, 'line: a=1');
    expect(await converged(project, 'line: a=1, match: ^a=')).toBe('a=1\n');
    expect(await converged(project, 'line: a=2, match: ^a *=')).toBe('a=2\n');
    expect(await converged(project)).toBe('');
  });

  it('is refused where several lines match, unless they are all to go', async () => {
    const project = projectWith('a=1\nb\na=2\n', 'line: a=3, match: ^a=');
    expect(await complaintOf(project)).toContain('"match" finds several lines in ./f (1, 3)');
    expect(await converged(project, 'match: ^a= | absent: true')).toBe('b\n');
    project.write('f', 'a=4\nb\n');
    expect(await converged(project, 'match: ^a= | absent: true')).toBe('b\n');
  });

  it('is stopped if it backtracks without end', async () => {
    const project = projectWith(`${'a'.repeat(5000)}!\n`, "line: a, match: '^(a+)+$'");
    expect(await complaintOf(project)).toContain('"match" was stopped');
  });

  it('may be secret, which a line without it may not', async () => {
    const secret = 'line: "key=${{ secrets.word }}"';
    const project = projectWith('key=old\n', secret);
    expect(await complaintOf(project)).toContain('"line" cannot come from a secret');
    project.write('trueup.yaml', stackOf(`${secret}, match: ^key=`));
    expect((await project.apply()).output).not.toContain('hunter2');
    expect(project.read('f')).toBe('key=hunter2-hunter2\n');
  });
});

describe('a block', () => {
  it('comes from a file, into which it is captured', async () => {
    const project = projectWith('end');
    project.write('hosts', 'a\nb\n');
    expect(await converged(project, 'name: n, contentFile: hosts')).toBe(
      'end\n# BEGIN trueup: n\na\nb\n# END trueup: n\n',
    );
    project.edit('f', 'b\n', 'b\nc\n');
    await project.capture();
    expect([project.read('hosts'), await project.plan()]).toEqual(['a\nb\nc\n', []]);
  });

  it.each([
    ['# BEGIN trueup: n\na\nrest\n', 'and has BEGIN on line 1'],
    ['# END trueup: n\n# BEGIN trueup: n\n', 'and has END on line 1, BEGIN on line 2'],
    ['# BEGIN trueup: n\n# BEGIN trueup: m\n# END trueup: n\n', 'holds a marker of another, on line 2'],
  ])('is left alone if its markers are %j', async (text, complaint) => {
    const project = projectWith(text, 'name: n, block: b');
    expect(await complaintOf(project)).toContain(complaint);
    expect(project.read('f')).toBe(text);
  });
});

describe('a spec', () => {
  it.each([
    ['create: true', 'it needs "line" or "block"'],
    ['block: a', 'a block needs "name"'],
    ['line: a, name: n', '"name" does not go with "line"'],
    ['line: "a\\nb"', '"line" must be one line'],
    ['line: a, match: ^b', '"match" does not match "line"'],
    ['line: a, after: "("', '"after" is not a regular expression: unterminated group'],
    ['line: a, match: "[[:alpha:]]"', 'POSIX class'],
    ['name: n, block: "# END trueup: n"', '"block" holds a marker'],
  ])('with %s is refused', async (fields, complaint) => {
    expect(await complaintOf(projectWith('', fields))).toContain(complaint);
  });
});

describe('the finder', () => {
  it('gives blocks and lines that need no change', async () => {
    const { folder, sh, connect } = localSite();
    await sh(String.raw`printf 'a.b = 1\n# a.b is big\n// BEGIN trueup: n\nx\n// END trueup: n\nh:1\n' >f`);
    const host = await connect();
    onTestFinished(() => host.close());
    const path = `${folder}/f`;
    const names = [path, `${path}:a.b`, `${path}:h:1`, `${path}:big`, `${path}:x`, `${path}2`];
    const { found, unread } = await accountFamily.finders.line!(host, names, { names: () => false });
    expect(found.map(({ spec }) => spec)).toEqual([
      { path, name: 'n', comment: '//', block: 'x\n' },
      { path, line: 'a.b = 1', match: String.raw`^a\.b` },
      { path, line: 'h:1' },
      { path, line: '# a.b is big' },
    ]);
    expect(unread).toHaveLength(2);
    const resources = Object.fromEntries(found.map(({ type, spec }, index) => [`r${index}`, { type, spec }]));
    const project = new Project({ 'trueup.yaml': JSON.stringify({ version: 1, resources }) });
    expect(await project.plan()).toEqual(found.map((_, index) => `adopt r${index} (exists)`));
  });
});
