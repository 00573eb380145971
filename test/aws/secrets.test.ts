import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ACCOUNT, type AwsProject, describeOnAws, REGION } from './bed.ts';
import { handleCustomResources } from './handlers.ts';
import { att, lambda, ref, resource, role, sub } from './templates.ts';

const SECRET = 'correct-horse-battery';
const OTHER = 'correct-horse-stapled';

const withValue = (TOKEN: unknown) => ({
  Role: role(),
  Fn: lambda({ FunctionName: 'fn', Environment: { Variables: { TOKEN } } }),
});

/** All that the commands print, and all that is in the project's folder. */
async function traces(project: AwsProject) {
  const printed = [];
  for (const command of [
    'plan --out saved.plan',
    'plan --json',
    'drift',
    'drift --json',
    'capture --yes',
    'status --json',
    'render',
    'output --json',
    'state show Fn@aws',
    'apply --yes',
    'history --json',
  ])
    printed.push((await project.run(...command.split(' '))).output);
  const files = readdirSync(project.folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return [...printed, ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))].join('\n');
}

describeOnAws('a secret reaches the resource, and neither the state nor the output', (bed) => {
  const live = async () =>
    (await bed.aws.lambda('GetFunction', { FunctionName: 'fn' })).Configuration!.Environment!.Variables!.TOKEN;
  const store = (Value: string) =>
    bed.aws.ssm('PutParameter', { Name: '/token', Type: 'SecureString', Value, Overwrite: true });

  async function expectHidden(project: AwsProject, expected = SECRET) {
    const { output } = await project.apply();
    expect([await live(), await project.plan()]).toEqual([expected, []]);
    expect(output + (await traces(project))).not.toContain('correct-horse');
    await bed.aws.lambda('UpdateFunctionConfiguration', {
      FunctionName: 'fn',
      Environment: { Variables: { TOKEN: OTHER } },
    });
    expect(await traces(project)).not.toContain('correct-horse');
    expect(await live()).toBe(expected);
  }

  it('from a NoEcho parameter', async () => {
    const template = {
      Parameters: { Token: { Type: 'String', NoEcho: true } },
      Resources: withValue(sub('Bearer ${Token}')),
      Outputs: { Token: { Value: ref('Token') } },
    };
    await expectHidden(bed.template(template, '--param', `Token=${SECRET}`), `Bearer ${SECRET}`);
  });

  it.each(['ssm', 'ssm-secure'])('from a SecureString, through {{resolve:%s}}', async (service) => {
    await store(SECRET);
    await expectHidden(bed.template(withValue(`{{resolve:${service}:/token}}`)));
  });

  it('from a key of a secret that the same run makes, by its ARN', async () => {
    const made = resource('SecretsManager::Secret', { Description: 'token', SecretString: sub('{"key":"${Token}"}') });
    const reference = { 'Fn::Join': ['', ['{{resolve:secretsmanager:', ref('Made'), ':SecretString:key::}}']] };
    const template = {
      Parameters: { Token: { Type: 'String', NoEcho: true } },
      Resources: { Made: made, ...withValue(reference) },
    };
    await expectHidden(bed.template(template, '--param', `Token=${SECRET}`));
  });

  it('from a custom resource that says NoEcho', async () => {
    handleCustomResources(bed, () => ({ PhysicalResourceId: 'one', NoEcho: true, Data: { Token: SECRET } }));
    const Thing = resource('Custom::Thing', { ServiceToken: `arn:aws:lambda:${REGION}:${ACCOUNT}:function:handler` });
    await expectHidden(bed.template({ Thing, ...withValue(att('Thing', 'Token')) }));
  });

  it('after it has been rotated', async () => {
    await store(OTHER);
    const project = bed.template(withValue('{{resolve:ssm-secure:/token}}'));
    await project.apply();
    await store(SECRET);
    await expectHidden(project);
  });

  it('when the NoEcho parameter has a default, which capture leaves', async () => {
    const Parameters = { Token: { Type: 'String', NoEcho: true, Default: 'change-me' } };
    await expectHidden(bed.template({ Parameters, Resources: withValue(ref('Token')) }), 'change-me');
  });

  it('and a live edit of it is drift, where a rotation is none', async () => {
    await store(SECRET);
    const project = bed.template(withValue('{{resolve:ssm-secure:/token}}'));
    await project.apply();
    await store(OTHER);
    expect([await project.drift(), await project.plan()]).toEqual([[], ['update Fn@aws (outdated)']]);
    await bed.aws.lambda('UpdateFunctionConfiguration', {
      FunctionName: 'fn',
      Environment: { Variables: { TOKEN: 'correct-horse-typed' } },
    });
    expect(await project.drift()).toEqual(['Fn Environment.Variables.TOKEN']);
    expect(await traces(project)).not.toContain('correct-horse');
  });

  it('when AWS quotes it in an error', async () => {
    await store(SECRET);
    bed.refuse(/^lambda POST/, 'InvalidParameterValueException', `${SECRET} is not allowed`);
    const { output } = await bed.template(withValue('{{resolve:ssm-secure:/token}}')).run('apply', '--yes');
    expect(output).toContain('is not allowed');
    expect(output).not.toContain(SECRET);
  });
});
