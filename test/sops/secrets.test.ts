import { describe, expect, it } from 'vitest';
import { ForjarProject } from '../forjar/project.ts';
import { Project } from '../project.ts';
import { AgeKey, lacksSops } from './sops.ts';

const key = await AgeKey.generate();
const PASSWORD = 'correct-horse-battery';

const stack = (source: string) => `version: 1
secrets: { token: ${source} }
resources:
  conf: { type: host.file, spec: { path: conf, content: "token=\${{ secrets.token }}" } }
`;

describe.skipIf(lacksSops())('a secret of a stack', () => {
  it.each([
    ['{ age: secret }', () => key.age(`${PASSWORD}\n`)],
    ['{ age: secret }', () => key.age(PASSWORD, '--armor')],
    ['{ sops: secret }', () => key.encrypt(`token: ${PASSWORD}\n`)],
    ['{ sops: secret, key: "db.users[0]" }', () => key.encrypt(`db: { users: [${PASSWORD}] }\n`)],
  ])('comes from %s, and is never shown', async (source, encrypt) => {
    const project = new Project({ 'trueup.yaml': stack(source), secret: encrypt() });
    await project.must('validate');
    expect(await project.run('plan')).toMatchObject({ status: 1, stderr: expect.stringContaining('SOPS_AGE_KEY') });

    project.write('keys', `# created: today\r\n${key.identity}\r\n`);
    project.env.SOPS_AGE_KEY_FILE = 'keys';
    expect((await project.apply()).output).not.toContain(PASSWORD);
    expect([project.read('conf'), await project.plan()]).toEqual([`token=${PASSWORD}`, []]);
  });

  it.each([
    ['{ sops: secret }', () => key.encrypt('other: value\n'), 'secret has no text under "token"'],
    ['{ sops: secret }', () => `token: ${PASSWORD}\n`, 'not YAML or JSON that sops has encrypted'],
    ['{ age: secret }', () => PASSWORD, 'not encrypted with age'],
    ['{ age: missing }', () => '', 'no such file'],
  ])('from %s says what is wrong (%#)', async (source, content, reason) => {
    const project = new Project({ 'trueup.yaml': stack(source), secret: content() });
    project.env.SOPS_AGE_KEY = key.identity;
    const { status, output } = await project.run('apply', '--yes');
    expect([status, output.includes(PASSWORD), output]).toEqual([1, false, expect.stringContaining(reason)]);
  });
});

describe.skipIf(lacksSops())('a secret of a forjar config', () => {
  const file = (content: string) => `resources: { a: { type: file, path: HERE/a, content: "${content}" } }`;
  const marker = () => `ENC[age,${key.age(PASSWORD).toString('base64')}]`;

  it('comes from sops', async () => {
    const files = { 'secrets.enc.yaml': key.encrypt(`db-pass: ${PASSWORD}\n`) };
    const project = new ForjarProject(`secrets: { provider: sops }\n${file('{{secrets.db-pass}}')}`, files);
    project.env.HOME = project.folder;
    project.write('.config/sops/age/keys.txt', key.identity);
    expect((await project.apply()).output).not.toContain(PASSWORD);
    expect(project.read('a')).toBe(PASSWORD);
  });

  it.each([
    () => file(`user=one\\npass=${marker()}\\n`),
    () => `params: { pass: "${marker()}" }\n${file('user=one\\npass={{params.pass}}\\n')}`,
  ])('comes from a marker, which a capture keeps (%#)', async (config) => {
    const project = new ForjarProject(config());
    project.env.FORJAR_AGE_KEY = key.identity;
    expect((await project.apply()).output).not.toContain(PASSWORD);
    expect(project.read('a')).toBe(`user=one\npass=${PASSWORD}\n`);

    const before = project.read('forjar.yaml');
    project.edit('a', 'user=one', 'user=two');
    await project.capture();
    expect(project.read('forjar.yaml')).toBe(before.replace('user=one', 'user=two'));
  });
});
