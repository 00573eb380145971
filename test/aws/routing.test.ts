import { expect, it } from 'vitest';
import { describeOnAws, isWrite, templateText } from './bed.ts';
import { att, parameter, resource } from './templates.ts';

const GROUP = 'AWS::Logs::LogGroup';
const logs = (more: object = {}) => ({ Logs: resource('Logs::LogGroup', { LogGroupName: 'logs', ...more }) });
const DROPPED = { DeletionProtectionEnabled: false };
const ALLOW = ['--allow-unsupported-properties', `${GROUP}:DeletionProtectionEnabled`];

describeOnAws('routing', (bed) => {
  async function refusal(template: object, ...flags: string[]) {
    const project = bed.template({ First: parameter('first'), ...template });
    let said = '';
    expect(await bed.writesOf(async () => (said = (await project.run('apply', '--yes', ...flags)).stderr))).toEqual([]);
    return said;
  }

  it('is native when nothing would be dropped', async () => {
    expect(await bed.writesOf(() => bed.template(logs()).apply())).toEqual(['logs CreateLogGroup']);
  });

  it('goes through Cloud Control with all properties rather than drop one, says so, and stays there', async () => {
    const project = bed.template(logs({ ...DROPPED, RetentionInDays: 7 }));
    expect((await project.apply()).stderr).toMatch(/goes through Cloud Control.*DeletionProtectionEnabled/);
    expect(bed.control.of(GROUP)).toMatchObject([{ ...DROPPED, RetentionInDays: 7 }]);

    project.declare(logs({ RetentionInDays: 14 }));
    expect(await bed.writesOf(() => project.apply())).toEqual(['cloudcontrolapi UpdateResource']);
    expect(await bed.writesOf(() => project.destroy())).toEqual(['cloudcontrolapi DeleteResource']);
  });

  it('is native with a drop that is allowed, and sends it once that is no longer so', async () => {
    const project = bed.template(logs(DROPPED));
    const writes = await bed.writesOf(async () =>
      expect((await project.apply(...ALLOW)).stderr).toContain('it is deployed without DeletionProtectionEnabled'),
    );
    expect([writes, await project.plan(...ALLOW)]).toEqual([['logs CreateLogGroup'], []]);

    bed.control.objects.set(`${GROUP} logs`, { LogGroupName: 'logs' });
    await project.apply();
    expect([bed.control.of(GROUP), await project.plan()]).toMatchObject([[DROPPED], []]);
  });

  it('moves to Cloud Control when a property comes that would be dropped', async () => {
    const project = bed.template(logs());
    await project.apply();
    bed.control.objects.set(`${GROUP} logs`, { LogGroupName: 'logs' });
    project.declare(logs(DROPPED));
    expect(await bed.writesOf(() => project.apply())).toEqual(['cloudcontrolapi UpdateResource']);
  });

  it('takes a property that is newer than trueup through Cloud Control, and refuses a slip', async () => {
    expect((await bed.template(logs({ Hologram: true })).must('plan')).stderr).toContain('goes through Cloud Control');
    expect(await refusal(logs({ RetentionInDay: 7 }))).toContain('"RetentionInDays"');
  });

  it('fails before any change where Cloud Control cannot take what would be dropped', async () => {
    const Files = resource('FSx::FileSystem', {
      FileSystemType: 'WINDOWS',
      SubnetIds: ['subnet-1'],
      WindowsConfiguration: { ThroughputCapacity: 8 },
      OntapConfiguration: { DeploymentType: 'MULTI_AZ_1' },
    });
    const said = await refusal({ Files });
    for (const part of [
      'Files',
      'WindowsConfiguration (the native provider is for Lustre only)',
      'OntapConfiguration (the native provider is for Lustre only)',
      'Cloud Control cannot provision the type',
      '--allow-unsupported-properties AWS::FSx::FileSystem:WindowsConfiguration,AWS::FSx::FileSystem:OntapConfiguration',
      'may still refuse',
    ])
      expect(said).toContain(part);
    expect((await bed.template({ Files }).run('validate')).status).toBe(1);

    const flag = /--allow-unsupported-properties (\S+)\./.exec(said)![1]!;
    expect(await bed.template({ Files }).plan('--allow-unsupported-properties', flag)).toEqual([
      'create Files@aws (new)',
    ]);
  });

  it('fails likewise where the provider opts out', async () => {
    const Emptier = resource('Custom::S3AutoDeleteObjects', {
      ServiceToken: 'unused',
      BucketName: 'files',
      Prefix: 'tmp/',
    });
    expect(await refusal({ Emptier })).toMatch(/would drop Prefix.*its provider opts out of Cloud Control/);
  });

  it('fails likewise for a nested stack, unless the drop is allowed', async () => {
    const project = bed.template({
      Inner: resource('CloudFormation::Stack', { TemplateURL: 'inner.json', TimeoutInMinutes: 5 }),
    });
    project.write('inner.json', templateText(logs()));
    const override = '--allow-unsupported-properties AWS::CloudFormation::Stack:TimeoutInMinutes';
    expect((await project.run('apply', '--yes')).stderr).toMatch(
      new RegExp(`Inner: .*would drop TimeoutInMinutes.*opts out[^]*${override}`),
    );
    expect(bed.proxy.calls.map(({ name }) => name).filter(isWrite)).toEqual([]);
    expect((await project.apply(...override.split(' '))).stderr).toContain('deployed without TimeoutInMinutes');
  });

  it('refuses a type that nothing can make, unless it is allowed', async () => {
    const Domain = resource('SDB::Domain');
    expect(await refusal({ Domain })).toContain('--allow-unsupported-types AWS::SDB::Domain');
    expect(await refusal({ Jobs: resource('SQS::Queu') })).toContain('AWS::SQS::Queue');

    bed.control.alsoHandled.add('AWS::SDB::Domain');
    await bed.template({ Domain }).apply('--allow-unsupported-types', 'AWS::SDB::Domain');
    expect(bed.control.of('AWS::SDB::Domain')).toHaveLength(1);
  });

  it('takes every other type through Cloud Control, with its attributes', async () => {
    const project = bed.template({
      Stream: resource('Kinesis::Stream', { ShardCount: '2' }),
      Seen: parameter(att('Stream'), { Name: '/seen' }),
    });
    await project.apply();
    const [stream] = bed.control.of('AWS::Kinesis::Stream');
    expect(stream).toMatchObject({ ShardCount: 2, Name: expect.stringMatching(/^app-stream-/) });
    expect((await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter!.Value).toBe(stream!.Arn);
    expect(await project.plan()).toEqual([]);
  });
});
