/** Cases that users of other tools have reported. The CDK's and those of secrets are with their kin. */
import { expect, it } from 'vitest';
import { describeOnAws } from './bed.ts';
import { att, lambda, parameter, ref, resource, role } from './templates.ts';

describeOnAws('reported cases', (bed) => {
  async function changed(before: object, after: object, ...flags: string[]) {
    const project = bed.template(before);
    await project.apply();
    project.declare(after);
    await project.apply(...flags);
    expect(await project.plan()).toEqual([]);
    return project;
  }

  it('a MemorySize that is deleted goes back to 128', async () => {
    const fn = (more: object) => ({ Role: role(), Fn: lambda({ FunctionName: 'fn', ...more }) });
    await changed(fn({ MemorySize: 256 }), fn({}));
    expect((await bed.aws.lambda('GetFunction', { FunctionName: 'fn' })).Configuration!.MemorySize).toBe(128);
  });

  it('a service moves to the new revision of its task definition in the same run', async () => {
    const web = (Image: string) => ({
      Cluster: resource('ECS::Cluster', { ClusterName: 'main' }),
      Task: resource('ECS::TaskDefinition', {
        Family: 'web',
        ContainerDefinitions: [{ Name: 'web', Memory: 128, Image }],
      }),
      Service: resource('ECS::Service', {
        Cluster: ref('Cluster'),
        ServiceName: 'web',
        TaskDefinition: ref('Task'),
        DesiredCount: 0,
      }),
    });
    await changed(web('web:1'), web('web:2'));
    const { services } = await bed.aws.ecs('DescribeServices', { cluster: 'main', services: ['web'] });
    expect(services![0]!.taskDefinition).toMatch(/web:2$/);
  });

  it('a group follows the latest version of its launch template in the same run', async () => {
    bed.control.behaviours['AWS::EC2::LaunchTemplate'] = {
      updated: (model) => ({ ...model, LatestVersionNumber: '2' }),
    };
    const group = (InstanceType: string) => ({
      Launch: resource('EC2::LaunchTemplate', { LaunchTemplateData: { InstanceType } }),
      Group: resource('AutoScaling::AutoScalingGroup', {
        MinSize: '1',
        MaxSize: '1',
        LaunchTemplate: { LaunchTemplateId: ref('Launch'), Version: att('Launch', 'LatestVersionNumber') },
      }),
    });
    await changed(group('t3.micro'), group('t3.small'));
    expect(bed.control.of('AWS::AutoScaling::AutoScalingGroup')).toMatchObject([{ LaunchTemplate: { Version: '2' } }]);
  });

  it('Ref of a backup selection is the selection id alone', async () => {
    bed.control.behaviours['AWS::Backup::BackupSelection'] = {
      created: (model) => ({ ...model, SelectionId: 'chosen', Id: 'chosen_plan' }),
    };
    const Selection = resource('Backup::BackupSelection', {
      BackupPlanId: 'plan',
      BackupSelection: { SelectionName: 'all', IamRoleArn: 'arn' },
    });
    await bed.template({ Selection, Seen: parameter(ref('Selection'), { Name: '/seen' }) }).apply();
    expect((await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter!.Value).toBe('chosen');
  });

  it('destroying the Glue table a|b leaves the table a', async () => {
    const type = 'AWS::Glue::Table';
    bed.control.behaviours[type] = { created: (model) => ({ ...model, Id: 'a|b', Name: 'a|b' }) };
    for (const id of ['a', 'shop|a']) bed.control.objects.set(`${type} ${id}`, { TableInput: { Name: 'a' } });
    const Table = resource('Glue::Table', { CatalogId: '1', DatabaseName: 'shop', TableInput: { Name: 'a|b' } });
    const project = bed.template({ Table });
    await project.apply();
    expect(bed.control.of(type)).toHaveLength(3);
    await project.destroy();
    expect(bed.control.of(type)).toEqual([{ TableInput: { Name: 'a' } }, { TableInput: { Name: 'a' } }]);
  });

  it('DeletionPolicy Snapshot gets a finished snapshot first, or a refusal', async () => {
    bed.backDatabases();
    const policy = { DeletionPolicy: 'Snapshot' };
    const project = bed.template({
      Data: resource('RDS::DBInstance', { DBInstanceIdentifier: 'data' }, policy),
      Cache: resource(
        'ElastiCache::CacheCluster',
        { CacheNodeType: 'cache.t3.micro', Engine: 'redis', NumCacheNodes: 1 },
        policy,
      ),
    });
    await project.apply();
    bed.rewrite(/DescribeDBSnapshots/, (body) => body.replace('>available<', '>creating<'), 2);
    let output = '';
    const calls = await bed.callsOf(async () => ({ output } = await project.run('destroy', '--yes', '--no-wait')));
    expect(calls.filter((name) => /Snapshot|DeleteResource/.test(name)).map((name) => name.split(' ')[1])).toEqual([
      'CreateDBSnapshot',
      ...Array(3).fill('DescribeDBSnapshots'),
      'DeleteResource',
    ]);
    expect(output).toContain('its policy asks for a snapshot');
    expect(bed.control.of('AWS::ElastiCache::CacheCluster')).toHaveLength(1);
  });

  it("an unrelated edit sends a service's write-only volume settings again", async () => {
    const VolumeConfigurations = [{ Name: 'data', ManagedEBSVolume: { RoleArn: 'arn', SizeInGiB: 1 } }];
    // The native provider does not know this one, so the service is on Cloud Control.
    const service = (DesiredCount: number) => ({
      Service: resource('ECS::Service', { Cluster: 'main', Monitoring: {}, DesiredCount, VolumeConfigurations }),
    });
    await changed(service(1), service(2));
    expect(bed.control.of('AWS::ECS::Service')).toMatchObject([{ DesiredCount: 2, VolumeConfigurations }]);
  });

  it("a cluster's new version is patched without the block that holds IpFamily", async () => {
    const cluster = (Version: string) => ({
      Cluster: resource('EKS::Cluster', {
        RoleArn: 'arn',
        ResourcesVpcConfig: { SubnetIds: ['a'] },
        KubernetesNetworkConfig: { IpFamily: 'ipv4' },
        Version,
      }),
    });
    await changed(cluster('1.33'), cluster('1.34'));
    expect(bed.control.patches).toEqual([[{ op: 'add', path: '/Version', value: '1.34' }]]);
  });

  it('a property that is both write-only and create-only is in no patch', async () => {
    const cluster = (Version: string) => ({
      Cluster: resource('EKS::Cluster', {
        RoleArn: 'arn',
        ResourcesVpcConfig: { SubnetIds: ['a'] },
        BootstrapSelfManagedAddons: false,
        Version,
      }),
    });
    await changed(cluster('1.33'), cluster('1.34'));
    expect(bed.control.patches).toEqual([[{ op: 'add', path: '/Version', value: '1.34' }]]);
  });

  it('what was deleted by hand is made again, not patched', async () => {
    const both = (size: number) => ({
      Jobs: resource('SQS::Queue', { DelaySeconds: size }),
      Stream: resource('Kinesis::Stream', { ShardCount: size }),
    });
    const project = bed.template(both(1));
    await project.apply();
    await bed.aws.sqs('DeleteQueue', { QueueUrl: await project.idOf('Jobs') });
    bed.control.objects.clear();
    project.declare(both(2));
    expect((await bed.writesOf(() => project.apply())).toSorted()).toEqual([
      'cloudcontrolapi CreateResource',
      'sqs CreateQueue',
    ]);
  });

  it('CloudFront origins in another order are no drift', async () => {
    const Origins = ['a', 'b', 'c'].map((Id) => ({ Id, DomainName: `${Id}.example.com` }));
    const DefaultCacheBehavior = { TargetOriginId: 'a', ViewerProtocolPolicy: 'https-only' };
    const project = bed.template({
      Site: resource('CloudFront::Distribution', {
        DistributionConfig: { Enabled: true, DefaultCacheBehavior, Origins },
      }),
    });
    await project.apply();
    const reorder = (origins: typeof Origins) =>
      bed.control.edit('AWS::CloudFront::Distribution', ['DistributionConfig', 'Origins'], origins);
    reorder(Origins.toReversed());
    expect([await project.drift(), await project.plan()]).toEqual([[], []]);
    reorder(Origins.with(0, { Id: 'a', DomainName: 'other.example.com' }).toReversed());
    expect(await project.drift()).toHaveLength(1);
  });
});
