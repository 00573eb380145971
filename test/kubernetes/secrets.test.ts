import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DriftProject, FILE, replaced, SOURCE, WEB } from './drifting.ts';

const VALUES = {
  long: 'MARK-long-0123456789abcdefghijklmnopqrstuvwxyz-0123456789abcdefghijklmnopqrstuvwxyz',
  short: 'Q7#',
  word: 'zebrafish',
  first: 'MARK first line',
  second: 'MARK second line',
  changed: 'MARK-changed-live',
  added: 'quokka',
  next: 'MARK-next-in-source',
};
const SECRET = `apiVersion: v1
kind: Secret
metadata:
  name: keys
data:
  long: ${btoa(VALUES.long)}
  word: ${btoa(VALUES.word)}
stringData:
  short: "${VALUES.short}"
  lines: |
    ${VALUES.first}
    ${VALUES.second}
`;
const APP = `${SECRET}---\n${WEB}`;

function leaksIn(text: string): string[] {
  // Three bytes make four digits, which random text holds now and then, so those count only as a word.
  const isEncoded = (digits: string) =>
    digits.length > 4 ? text.includes(digits) : new RegExp(`\\b${digits}\\b`).test(text);
  const encoded = (value: string) => btoa(value.slice(0, value.length - (value.length % 3)));
  return Object.values(VALUES).filter((value) => text.includes(value) || isEncoded(encoded(value)));
}

/** Runs the command as text and as JSON, and gives the text. */
async function quietly(project: DriftProject, ...args: string[]) {
  const { output } = await project.run(...args, ...SOURCE);
  const asJson = await project.run(...args, ...SOURCE, '--json');
  expect(leaksIn(output + asJson.output), `${args.join(' ')}:\n${output}${asJson.output}`).toEqual([]);
  return output;
}

async function expectNoLeak(project: DriftProject) {
  const commands = [
    'plan --out plan.out',
    'drift',
    'capture --dry-run --prune --allow-sensitive',
    'render',
    'status',
    'history',
    'history 1',
    'history 2',
    'state show Secret[keys]',
    'state show Deployment[web]',
  ];
  for (const command of commands) await quietly(project, ...command.split(' '));
  const files = readdirSync(project.folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => file !== project.path(FILE));
  for (const file of files) expect(leaksIn(readFileSync(file, 'utf8')), file).toEqual([]);
}

const deploy = (project: DriftProject, ...flags: string[]) => quietly(project, 'apply', '--yes', '--no-wait', ...flags);

it('keeps declared values out of sight, from their creation to their deletion', async () => {
  const project = new DriftProject({ [FILE]: APP });
  await expectNoLeak(project);
  expect(project.has('plan.out')).toBe(true);
  await deploy(project);
  expect(await quietly(project, 'state', 'show', 'Secret[keys]')).toContain('data.short');
  project.edit(FILE, VALUES.second, VALUES.next);
  await expectNoLeak(project);
  expect(await deploy(project)).toContain('data.lines');
  project.write(FILE, WEB);
  await expectNoLeak(project);
  await deploy(project);
  expect(await project.exists('secret', 'keys')).toBe(false);
  await expectNoLeak(project);
});

it('reports a live change by its key, and neither captures nor keeps it', async () => {
  const project = await DriftProject.applied(APP);
  await project.patch('secret/keys', { stringData: { long: VALUES.changed, extra: VALUES.added } });
  expect(await project.drift()).toEqual(['data.long by kubectl-patch', 'data.extra by kubectl-patch']);
  await expectNoLeak(project);
  expect(await quietly(project, 'capture', '--yes', '--allow-sensitive')).toContain('the field is secret');
  expect(project.read(FILE)).toBe(APP);
  await deploy(project);
  expect(Object.keys((await project.get('secret', 'keys')).data)).toEqual(['lines', 'long', 'short', 'word']);
  await expectNoLeak(project);
});

it('captures the removal of keys and the lines beside the values', async () => {
  const project = await DriftProject.applied(APP);
  await project.kubectl('label', 'secret/keys', 'team=red');
  await project.patch('secret/keys', { data: { short: null, word: null } });
  await project.kubectl('label', 'deployment/web', 'tier-');
  await expectNoLeak(project);
  expect(await quietly(project, 'capture', '--yes')).toContain('+    team: red');
  const lines = [
    ['keys\n', 'keys\n  labels:\n    team: red\n'],
    [`  word: ${btoa(VALUES.word)}\n`, ''],
    [`  short: "${VALUES.short}"\n`, ''],
    ['    tier: front\n', ''],
  ] as const;
  expect(project.read(FILE)).toBe(replaced(APP, lines));
  expect(await project.work()).toEqual([]);
  await expectNoLeak(project);
});

it('masks the diff that prunes a Secret', async () => {
  const project = await DriftProject.applied(APP);
  await project.kubectl('delete', 'secret/keys');
  await expectNoLeak(project);
  expect(await quietly(project, 'capture', '--yes', '--prune')).toContain('-  short: (secret)');
  expect(project.read(FILE)).toBe(WEB);
});

it.each(['long', 'changed'] as const)("recognises a Secret's %s value in an env var", async (name) => {
  const project = await DriftProject.applied(APP);
  await project.patch('secret/keys', { stringData: { long: VALUES[name] } });
  await project.kubectl('set', 'env', 'deployment/web', '--containers=app', `DSN=db://app:${VALUES[name]}@db`);
  await expectNoLeak(project);
  expect(await quietly(project, 'capture', '--yes', '--allow-sensitive')).toContain('the live value holds a secret');
  expect(project.read(FILE)).toBe(APP);
  await deploy(project);
  await expectNoLeak(project);
  await quietly(project, 'capture', '--yes', '--from-history', '2');
  expect(project.read(FILE)).toBe(APP);
});

it('never shows the copy that kubectl apply keeps, and drops it with the next write', async () => {
  const project = new DriftProject({ [FILE]: APP });
  await project.kubectl('apply', '-f', FILE);
  await expectNoLeak(project);
  await deploy(project);
  await project.kubectl('apply', '-f', '-', { input: replaced(SECRET, [[VALUES.first, VALUES.changed]]) });
  expect(await project.drift()).toEqual(['data.lines by kubectl-client-side-apply']);
  await expectNoLeak(project);
  await deploy(project);
  expect((await project.get('secret', 'keys')).metadata.annotations).toBeUndefined();
  await expectNoLeak(project);
});

it.each([
  ['a syntax error', `"${VALUES.short}"`, `"${VALUES.short}" oops: [`],
  ['a value that is not base64', btoa(VALUES.word), VALUES.changed],
  ['a value that is not text', `"${VALUES.short}"`, `[${VALUES.word}]`],
  ['a misspelt field', 'stringData:', 'stringdata:'],
  ['a misplaced field', 'data:\n', 'spec:\n'],
  ['a key that the server refuses', '  short:', '  "no key":'],
  [
    'a type that the values do not fit',
    'data:\n',
    `type: kubernetes.io/dockerconfigjson\ndata:\n  .dockerconfigjson: ${btoa(VALUES.changed)}\n`,
  ],
])('quotes no value for %s', async (_, from, to) => {
  const project = new DriftProject({ [FILE]: replaced(SECRET, [[from, to]]) });
  expect(await deploy(project)).toMatch(/error|failed/);
  await expectNoLeak(project);
});
