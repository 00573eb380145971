import { expect, it } from 'vitest';
import { describeOnAws, templateText } from './bed.ts';
import { assembly, cdk, synthesize } from './cdk.ts';
import { parameter, resource } from './templates.ts';

const JOBS = templateText({ Jobs: resource('SQS::Queue') });
const named = (id: string, stackName: string) => (app: InstanceType<typeof cdk.App>) =>
  new cdk.aws_sqs.Queue(new cdk.Stack(app, id, { stackName }), 'Jobs');
const including = (entries: string) => `version: 1\ntargets: { prod: { type: aws } }\ninclude: { ${entries} }\n`;
const exporting = (Value: string) => ({
  Resources: { Own: parameter('own') },
  Outputs: { Colour: { Value, Export: { Name: 'colour' } } },
});

describeOnAws('a stack is its name in an account and region', (bed) => {
  it('so its resources are not taken for those of another name', async () => {
    const project = assembly(bed, named('Data', 'data-prod'));
    await project.apply();
    synthesize(project, named('Data', 'data-dev'));
    for (const command of ['apply', 'destroy'])
      expect((await project.run(command, '--yes')).stderr).toContain(
        'the state has stack data-prod where the source now has data-dev',
      );
  });

  it('so they move along when its construct is renamed', async () => {
    const project = assembly(bed, named('Old', 'data'));
    await project.apply();
    synthesize(project, named('New', 'data'));
    expect(await bed.writesOf(() => project.apply())).toEqual([]);
    expect(await project.json('state', 'list')).toMatchObject({ records: [{ target: 'New' }] });
  });

  it('or its include', async () => {
    const project = bed.project({
      'jobs.json': templateText({ Jobs: resource('SQS::Queue'), News: resource('SNS::Topic') }),
      'trueup.yaml': including('old: { path: jobs.json, target: prod }'),
    });
    await project.apply();
    project.edit('trueup.yaml', 'old:', 'new:');
    await project.apply('--only', 'new/News');
    expect(await project.plan()).toEqual(['move new/Jobs@prod (renamed)']);
  });

  it('so another path does not build it twice', async () => {
    const project = bed.project({ 'jobs.json': JOBS, 'copy/jobs.json': JOBS });
    await project.apply('-f', 'jobs.json');
    expect((await project.run('plan', '-f', 'copy/jobs.json')).stderr).toContain(
      'stack jobs is deployed here already, with its state in .trueup/cloudformation-jobs.json',
    );
    await project.apply('-f', 'copy/jobs.json', '--stack-name', 'other');
  });

  it('so a stranger of that name does not overwrite its exports', async () => {
    await bed.template(exporting('red')).apply();
    expect(await bed.template(exporting('green')).plan()).toContain('blocked stack.exports@aws (managed-elsewhere)');
  });
});

describeOnAws('a stack that needs another', (bed) => {
  it('is blocked if that is left out', async () => {
    const project = assembly(bed, (app) => {
      const { queueUrl: stringValue } = named('Data', 'data')(app);
      return new cdk.aws_ssm.StringParameter(new cdk.Stack(app, 'Api'), 'Url', { stringValue });
    });
    const { changes } = await project.json('plan', '--target', 'Api');
    expect(changes).toMatchObject([
      { action: 'blocked', detail: expect.stringMatching(/Jobs\w+@Data, which is left out/) },
    ]);
  });

  it('gets what that writes to Parameter Store in the same run', async () => {
    const { StringParameter } = cdk.aws_ssm;
    const project = assembly(bed, named('Data', 'data'));
    for (const stringValue of ['one', 'two']) {
      synthesize(project, (app) => {
        const [data, api] = [new cdk.Stack(app, 'Data'), new cdk.Stack(app, 'Api')];
        api.addDependency(data);
        return [
          new StringParameter(data, 'Given', { parameterName: '/given', stringValue }),
          new StringParameter(api, 'Seen', {
            parameterName: '/seen',
            stringValue: StringParameter.valueForStringParameter(api, '/given'),
          }),
        ];
      });
      await project.apply();
      expect((await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter!.Value).toBe(stringValue);
    }
  });

  it('can be destroyed once a parameter that it read has gone', async () => {
    await bed.aws.ssm('PutParameter', { Name: '/given', Type: 'String', Value: 'one' });
    const Parameters = { Given: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/given' } };
    const project = bed.template({ Parameters, Resources: { Seen: parameter({ Ref: 'Given' }) } });
    await project.apply();
    await bed.aws.ssm('DeleteParameter', { Name: '/given' });
    expect((await project.run('plan')).stderr).toContain('there is no SSM parameter /given');
    expect(await bed.writesOf(() => project.destroy())).toEqual(['ssm DeleteParameter']);
  });

  it("waits for another include's export, and lets that be made", async () => {
    const project = bed.project({
      'net.json': templateText(exporting('red')),
      'use.json': templateText({ Seen: parameter({ 'Fn::ImportValue': 'colour' }, { Name: '/seen' }) }),
      'trueup.yaml': including('net: { path: net.json, target: prod }, use: { path: use.json, target: prod }'),
    });
    expect((await project.run('apply', '--yes')).output).toContain('apply again once it is there');
    await project.apply();
    expect((await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter!.Value).toBe('red');
  });
});
