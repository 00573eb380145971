import { describe, expect, it } from 'vitest';
import { fileWith, findingsOf, PRIVATE, projectWith } from './stacks.ts';

const rule = (condition: string, rest = ''): string =>
  `\n  mine:\n    condition: ${JSON.stringify(condition)}\n    message: no${rest}`;

describe('lint', () => {
  it('names the rule, the resource and the line of the field', async () => {
    const project = projectWith(PRIVATE, fileWith('good', '0640') + fileWith('bad', '0644'));

    const { status, stdout } = await project.run('lint');

    expect(stdout).toBe(
      'trueup.yaml:20:7: error: bad: others can read it [private]\n  End the mode with 0.\nChecked 1 rule: 1 error.\n',
    );
    expect(status).toBe(1);
    expect(project.has('.trueup')).toBe(false);
    expect(await project.json('lint')).toMatchObject({
      passed: false,
      valid: true,
      summary: { error: 1, warning: 0 },
      findings: [{ rule: 'private', severity: 'error', outcome: 'broken', address: 'bad', origin: { line: 20 } }],
    });
  });

  it('points at the resource when the condition names several fields', async () => {
    const project = projectWith(rule('resource.spec.mode == resource.spec.content'), fileWith('a', '0600'));

    expect(await findingsOf(project)).toMatchObject([{ origin: { line: 7 } }]);
  });

  it.each(['warning', 'info'])('passes with a finding that is a %s', async (severity) => {
    const project = projectWith(`${PRIVATE}\n    severity: ${severity}`, fileWith('a', '0644'));

    expect((await project.must('lint')).stdout).toContain(`${severity}: a: others can read it`);
  });

  it('prints once what 50 hosts share, and an override apart', async () => {
    const hosts = Array.from({ length: 51 }, (_, index) => `web${index}`);
    const project = projectWith(
      PRIVATE,
      `\n  conf:\n    type: host.file\n    target: [${hosts.join()}]\n    overrides: { web50: { mode: "0666" } }` +
        '\n    spec: { path: /a, content: "${{ target.name }}", mode: "0644" }',
      `targets:\n${hosts.map((name) => `  ${name}: { type: host, address: ${name}.invalid }\n`).join('')}`,
    );

    const { stdout } = await project.run('lint');

    expect(stdout.match(/error: \S+/g)).toEqual(['error: conf@web50:', 'error: conf:']);
    expect(stdout).toContain('conf@web4 and 45 more.');
  });

  it('checks every environment, and says which have a finding', async () => {
    const project = projectWith(
      PRIVATE,
      fileWith('a', '${{ params.mode }}') + fileWith('b', '0644'),
      'params: { mode: "0600" }\nenvironments: { dev: { params: { mode: "0666" } }, prod: {} }',
    );

    const told = (await findingsOf(project)).map(({ address, environments }) => [address, environments]);

    expect(told).toEqual([
      ['a', ['dev']],
      ['b', undefined],
    ]);
    expect(await findingsOf(project, '--env', 'prod')).toMatchObject([{ address: 'b' }]);
  });

  it('counts only the selected resources', async () => {
    const project = projectWith(PRIVATE, fileWith('good', '0640') + fileWith('bad', '0644'));

    expect((await project.must('lint', '--only', 'good')).stdout).toBe('Checked 1 rule: no findings.\n');
    expect((await project.run('lint', '--only', 'none')).stderr).toContain('matches no resource');
  });

  it('fails for a source that is not valid', async () => {
    const project = projectWith(PRIVATE, fileWith('a', 'rw'));

    expect(await project.json('lint')).toMatchObject({ passed: false, valid: false });
    expect((await project.run('lint')).status).toBe(1);
  });
});

describe('a scope', () => {
  const resources = `${fileWith('plain', '0600') + fileWith('tagged', '0600', '\n    tags: { tier: web }')}
  folder: { type: host.directory, target: web, spec: { path: /srv } }`;
  const targets = 'targets: { web: { type: host, address: web.invalid } }';
  const environments = '\nenvironments: { prod: { targets: { big: { type: host, address: big.invalid } } } }';

  it.each([
    ['{ types: "host.*" }', ['plain', 'tagged', 'folder']],
    ['{ types: [host.directory, host.symlink] }', ['folder']],
    ['{ types: kubernetes.object }', []],
    ['{ tags: tier=web }', ['tagged']],
    ['{ targets: [web, big] }', ['folder']],
    ['{ targets: web, types: host.file }', []],
  ])('of %s holds %j', async (scope, addresses) => {
    const project = projectWith(rule('false', `\n    scope: ${scope}`), resources, targets + environments);

    expect((await findingsOf(project)).map(({ address }) => address)).toEqual(addresses);
    await project.must('validate');
  });

  it("of an include's rule is that include", async () => {
    const project = projectWith(' {}', fileWith('outer', '0644'), 'include: { app: { path: app.yaml } }');
    project.write('app.yaml', `version: 1\nrules:${PRIVATE}\nresources:${fileWith('inner', '0644')}\n`);

    expect(await findingsOf(project)).toMatchObject([{ address: 'app/inner' }]);
  });
});

describe('a faulty rule', () => {
  it.each([
    [rule('resource.spec.mode =='), '3:3: error: rule mine: the condition is not valid'],
    [rule('${{ true }}'), 'leave out ${{ }}'],
    [rule('resource.id + "x"'), '3:3: error: rule mine: the condition gives'],
    [rule('resource.spec.mode'), '3:3: error: rule mine: the condition gives neither true nor false'],
    [rule('spec.mode == ""'), 'Did you mean "resource.spec"?'],
    [rule('secrets.token == ""'), 'names "secrets", which it cannot see'],
    [rule('has(resource.spce.mode)'), 'Did you mean "spec"?'],
    [rule('resource.id.matches("(")'), 'not a valid regular expression'],
    [rule('true', '\n    scope: { types: host.fiel }'), 'Did you mean "host.file"?'],
    [rule('true', '\n    scope: { types: "hots.*" }'), 'there is no type called "hots.*"'],
    [rule('true', '\n    scope: { targets: web }'), '6:14: error: there is no target "web"'],
  ])('%j is an error', async (rules, message) => {
    const project = projectWith(rules, fileWith('a', '0600'));

    for (const command of ['validate', 'lint', 'plan']) {
      expect(await project.run(command)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
    }
  });
});

describe('what a rule reads', () => {
  it('is a finding when it is missing, unless has() asks first', async () => {
    const project = projectWith(rule('resource.spec.owner != "root"'), fileWith('a', '0600'));

    const { status, stdout } = await project.run('lint');
    project.edit('trueup.yaml', '"resource', '"!has(resource.spec.owner) || resource');

    expect(status).toBe(1);
    expect(stdout).toContain('The rule cannot be evaluated: there is no "owner".');
    expect(await findingsOf(project)).toEqual([]);
  });

  it('may be given to it, from params', async () => {
    const project = projectWith(
      rule('resource.spec.mode in given.modes', '\n    given: { modes: "${{ params.modes }}" }'),
      fileWith('a', '0600') + fileWith('b', '0644'),
      'params: { modes: ["0600"] }',
    );

    expect(await findingsOf(project)).toMatchObject([{ address: 'b' }]);
  });

  it.each([
    ['resource.spec.content != ""', ['undecided']],
    ['has(resource.spec.content) && "content" in resource.spec', []],
    ['resource.spec.content != "" && resource.spec.mode == "0644"', ['broken']],
  ])('may be a secret, which lint does not have: %s gives %j', async (condition, outcomes) => {
    const project = projectWith(rule(condition), fileWith('a', '0600'), 'secrets: { token: { env: TOKEN } }');
    project.edit('trueup.yaml', 'hello', '${{ secrets.token }}');

    const { status, stdout } = await project.run('lint');

    expect((await findingsOf(project)).map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(status).toBe(outcomes.includes('broken') ? 1 : 0);
    expect(stdout.includes('Could not tell')).toBe(outcomes.includes('undecided'));
  });
});
