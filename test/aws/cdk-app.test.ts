import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws, REGION } from './bed.ts';
import { cdkApp } from './cdk.ts';

const OUTPUT = (value: string) =>
  `new cdk.CfnOutput(new cdk.Stack(app, 'Shop', { env }), 'Seen', { value: ${value} });`;

describeOnAws('a CDK project', (bed) => {
  it('is deployed as it is, and a live edit is captured into its code', async () => {
    const project = cdkApp(
      bed,
      `const stack = new cdk.Stack(app, 'Shop', { env });
       const jobs = new cdk.aws_sqs.Queue(stack, 'Jobs', { visibilityTimeout: cdk.Duration.seconds(60) });
       new cdk.CfnOutput(stack, 'Url', { value: jobs.queueUrl });`,
    );
    await project.apply();
    const [QueueUrl] = (await bed.aws.sqs('ListQueues')).QueueUrls!;
    expect(QueueUrl).toMatch(/\/Shop-Jobs[\dA-F]{8}-[\da-f]{12}$/);
    expect(await project.plan()).toEqual([]);

    await bed.aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { VisibilityTimeout: 90 } });
    const code = project.read('app.cjs');
    const { status, output } = await project.run('capture', '--yes');
    expect([status, project.read('app.cjs')]).toEqual([0, code.replace('seconds(60)', 'seconds(90)')]);
    expect(output).toContain('Captured 1 edit into 1 file.');

    await project.destroy();
    expect((await bed.aws.sqs('ListQueues')).QueueUrls ?? []).toEqual([]);
  });

  it('gets its context from each source, the nearest winning, however large', async () => {
    const project = cdkApp(
      bed,
      OUTPUT(
        `['a', 'b', 'c', 'd'].map((key) => app.node.tryGetContext(key)).join() + app.node.tryGetContext('big').length + env.account + env.region`,
      ),
      { context: { c: 'config', d: 'config', big: 'x'.repeat(200_000) } },
      {
        'home/.cdk.json': JSON.stringify({ context: { a: 'home', b: 'home' } }),
        'cdk.context.json': JSON.stringify({ b: 'saved', c: 'saved' }),
      },
    );
    project.env.HOME = project.path('home');
    await project.apply('-c', 'd=flag');
    expect(await project.output('Seen')).toBe(`home,saved,config,flag200000${ACCOUNT}${REGION}`);
  });

  it('is refused for a look-up that finds nothing', async () => {
    const project = cdkApp(
      bed,
      `cdk.aws_ec2.Vpc.fromLookup(new cdk.Stack(app, 'Shop', { env }), 'Vpc', { vpcId: 'vpc-1' });`,
    );
    const { status, stderr } = await project.run('apply', '--yes');
    expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot look up vpc-provider:.*vpc-1/)]);
  });

  it('has its look-ups answered and saved', async () => {
    const { aws } = bed;
    const VpcId = (await aws.ec2('CreateVpc', { CidrBlock: '10.9.0.0/16' })).Vpc!.VpcId;
    const subnets = [];
    for (const [index, zone] of ['a', 'b'].entries()) {
      const subnet = { VpcId, CidrBlock: `10.9.${index}.0/24`, AvailabilityZone: REGION + zone };
      subnets.push((await aws.ec2('CreateSubnet', subnet)).Subnet!.SubnetId);
    }
    const { GroupId } = await aws.ec2('CreateSecurityGroup', { VpcId, GroupName: 'web', Description: 'web' });
    await aws.ssm('PutParameter', { Name: '/colour', Value: 'green', Type: 'String' });
    const { KeyId } = (await aws.kms('CreateKey')).KeyMetadata!;
    await aws.kms('CreateAlias', { AliasName: 'alias/shop', TargetKeyId: KeyId });
    const zone = await aws.route53('CreateHostedZone', { Name: 'example.com', CallerReference: 'a' });
    const { ImageId } = await aws.ec2('RegisterImage', { Name: 'base-1' });
    const [balancer] = (
      await aws.elb('CreateLoadBalancer', { Name: 'web', Subnets: subnets, SecurityGroups: [GroupId] })
    ).LoadBalancers!;
    const [listener] = (
      await aws.elb('CreateListener', {
        LoadBalancerArn: balancer!.LoadBalancerArn,
        Protocol: 'HTTP',
        Port: 80,
        DefaultActions: [
          { Type: 'fixed-response', FixedResponseConfig: { StatusCode: '200', ContentType: 'text/plain' } },
        ],
      })
    ).Listeners!;
    bed.control.objects.set('AWS::IAM::Role reader', {
      RoleName: 'reader',
      Arn: `arn:aws:iam::${ACCOUNT}:role/reader`,
    });

    const project = cdkApp(
      bed,
      `const stack = new cdk.Stack(app, 'Shop', { env });
       const { aws_ec2: ec2, aws_elasticloadbalancingv2: elb } = cdk;
       const vpc = ec2.Vpc.fromLookup(stack, 'Vpc', { vpcId: '${VpcId}' });
       const loadBalancerArn = '${balancer!.LoadBalancerArn}';
       new cdk.CfnOutput(stack, 'Seen', { value: [
         stack.availabilityZones[0],
         vpc.vpcCidrBlock,
         ...vpc.isolatedSubnets.map(({ subnetId }) => subnetId),
         ec2.SecurityGroup.fromLookupByName(stack, 'Group', 'web', vpc).securityGroupId,
         cdk.aws_ssm.StringParameter.valueFromLookup(stack, '/colour'),
         cdk.aws_ssm.StringParameter.valueFromLookup(stack, '/missing', 'usual'),
         cdk.aws_kms.Key.fromLookup(stack, 'Key', { aliasName: 'alias/shop' }).keyId,
         cdk.aws_route53.HostedZone.fromLookup(stack, 'Zone', { domainName: 'example.com' }).hostedZoneId,
         ec2.MachineImage.lookup({ name: 'base-*' }).getImage(stack).imageId,
         elb.ApplicationLoadBalancer.fromLookup(stack, 'Balancer', { loadBalancerArn }).loadBalancerDnsName,
         elb.ApplicationListener.fromLookup(stack, 'Listener', { loadBalancerArn, listenerPort: 80 }).listenerArn,
         cdk.aws_iam.Role.fromLookup(stack, 'Role', { roleName: 'reader' }).roleArn,
       ].join(' ') });`,
    );
    await project.apply();
    expect((await project.output('Seen')).split(' ')).toEqual([
      `${REGION}a`,
      '10.9.0.0/16',
      ...subnets,
      GroupId,
      'green',
      'usual',
      KeyId,
      zone.HostedZone!.Id!.split('/').at(-1),
      ImageId,
      balancer!.DNSName,
      listener!.ListenerArn,
      `arn:aws:iam::${ACCOUNT}:role/reader`,
    ]);
    expect(project.read('cdk.context.json')).toContain('"green"');
    expect(project.read('cdk.context.json')).not.toContain('usual');
    expect(await bed.callsOf(() => project.plan())).not.toContain('ec2 DescribeVpcs');
  });

  it('is not deployed with a look-up that is unresolved', async () => {
    const project = cdkApp(
      bed,
      `const stack = new cdk.Stack(app, 'Shop', { env });
       new cdk.aws_sqs.Queue(stack, 'Jobs', { queueName: cdk.aws_ssm.StringParameter.valueFromLookup(stack, 'nowhere') });`,
    );
    const writes = await bed.writesOf(async () => {
      expect((await project.run('apply', '--yes')).stderr).toMatch(/cannot look up ssm:.*parameterName=nowhere/);
      project.flags[1] = 'cdk.out';
      expect((await project.run('apply', '--yes')).stderr).toMatch(/the look-up ssm:.* is unresolved/);
    });
    expect(writes).toEqual([]);
  });

  it('shows why its app has failed, and takes no old assembly for a new one', async () => {
    const project = cdkApp(bed, OUTPUT("'one'"));
    await project.apply();
    project.write('app.cjs', "throw new Error('no such construct')");
    expect(await project.run('plan')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no such construct'),
    });
    project.write('app.cjs', '');
    expect((await project.run('plan')).stderr).toContain('the app has written no assembly');
  });
});
