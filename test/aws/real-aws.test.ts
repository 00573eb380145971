/** What AWS does and moto does not, brought about by the proxy. */
import { expect, it } from 'vitest';
import { describeOnAws } from './bed.ts';
import { assembly, cdk } from './cdk.ts';
import { allow, lambda, policy, ref, resource, role } from './templates.ts';

describeOnAws("AWS's ways", (bed) => {
  const sentTo = (name: RegExp) => JSON.parse(bed.proxy.calls.findLast((call) => name.test(call.name))!.text);
  async function changed(one: object, other: object, before = () => {}) {
    const project = bed.template(one);
    await project.apply();
    project.declare(other);
    before();
    await project.apply();
    return project;
  }

  it('a new object shows late', async () => {
    bed.refuse(/GetQueueAttributes/, 'QueueDoesNotExist', 'not yet', 12);
    expect((await bed.template({ Jobs: resource('SQS::Queue') }).run('apply', '--yes')).status).toBe(0);
  });

  it('an update shows late, and the value that it removes is not taken for a default', async () => {
    const lag = () =>
      bed.rewrite(/GetQueueAttributes/, (body) => body.replace(/("VisibilityTimeout": )"\d+"/, '$1"300"'), 5);
    const project = await changed(
      { Jobs: resource('SQS::Queue', { VisibilityTimeout: 300 }) },
      { Jobs: resource('SQS::Queue') },
      lag,
    );
    expect(await project.drift()).toEqual([]);
  });

  it('a queue that loses its key stays encrypted', async () => {
    await changed(
      { Jobs: resource('SQS::Queue', { KmsMasterKeyId: 'alias/aws/sqs' }) },
      { Jobs: resource('SQS::Queue') },
    );
    expect(sentTo(/SetQueueAttributes/).Attributes).toMatchObject({ KmsMasterKeyId: '', SqsManagedSseEnabled: 'true' });
  });

  it('logs as text take no levels', async () => {
    const logging = (LoggingConfig: object) => ({ Role: role(), Fn: lambda({ LoggingConfig }) });
    const project = bed.template(logging({ LogFormat: 'JSON', ApplicationLogLevel: 'DEBUG', LogGroup: 'g' }));
    await project.apply();
    project.declare(logging({ LogGroup: 'g' }));
    await project.apply('--no-wait');
    expect(sentTo(/^lambda PUT .*configuration/).LoggingConfig).toEqual({ LogFormat: 'Text', LogGroup: 'g' });
  });

  it("an API's body replaces its settings, which are then set again", async () => {
    const Body = { openapi: '3.0.1', info: { title: 'theirs', version: '1' }, paths: {} };
    const Policy = policy(allow('execute-api:Invoke'));
    await bed.template({ Api: resource('ApiGateway::RestApi', { Name: 'ours', Body, Policy }) }).apply();
    const paths = sentTo(/^apigateway PATCH/).patchOperations.map(({ path }: { path: string }) => path);
    expect(paths).toEqual(['/name', '/policy']);
  });

  it("an old deployment of a service has failed, which is not the new one's failure", async () => {
    const deployments = [
      { id: 'new', status: 'PRIMARY', rolloutState: 'COMPLETED' },
      { id: 'old', status: 'ACTIVE', rolloutState: 'FAILED', rolloutStateReason: 'no' },
    ];
    bed.rewrite(/DescribeServices/, (body) =>
      JSON.stringify({ services: JSON.parse(body).services.map((each: object) => ({ ...each, deployments })) }),
    );
    const project = bed.template({
      Cluster: resource('ECS::Cluster'),
      Task: resource('ECS::TaskDefinition', {
        Cpu: '0.25 vCPU',
        Memory: '1GB',
        ContainerDefinitions: [{ Name: 'app', Image: 'app' }],
      }),
      Service: resource('ECS::Service', { Cluster: ref('Cluster'), TaskDefinition: ref('Task') }),
    });
    await project.apply();
    expect(sentTo(/RegisterTaskDefinition/)).toMatchObject({ cpu: '256', memory: '1024' });
  });

  it("a function's network interface outlasts it", async () => {
    const project = bed.template({
      Vpc: resource('EC2::VPC', { CidrBlock: '10.0.0.0/16' }),
      Subnet: resource('EC2::Subnet', { VpcId: ref('Vpc'), CidrBlock: '10.0.0.0/24' }),
    });
    await project.apply();
    const SubnetId = await project.idOf('Subnet');
    for (const Description of ['AWS Lambda VPC ENI-fn', 'theirs'])
      await bed.aws.ec2('CreateNetworkInterface', { SubnetId, Description });
    bed.refuse(/DeleteSubnet/, 'DependencyViolation');
    await project.run('destroy', '--yes', '--timeout', '1s');
    expect((await bed.aws.ec2('DescribeNetworkInterfaces')).NetworkInterfaces).toMatchObject([
      { Description: 'theirs' },
    ]);
  });

  it("a VPC gets its IPv6 block after it is made, and the CDK spells a flow log's options its own way", async () => {
    bed.control.behaviours['AWS::EC2::VPCCidrBlock'] = {
      created: (model) => ({ ...model, Ipv6CidrBlock: '2001:db8::/56' }),
    };
    const project = assembly(bed, (app) => {
      const { aws_ec2: ec2 } = cdk;
      const vpc = new ec2.Vpc(new cdk.Stack(app, 'Net'), 'Vpc', {
        ipProtocol: ec2.IpProtocol.DUAL_STACK,
        maxAzs: 1,
        subnetConfiguration: [{ name: 'inner', subnetType: ec2.SubnetType.PRIVATE_ISOLATED }],
      });
      vpc.addFlowLog('Flow', {
        destination: ec2.FlowLogDestination.toS3(undefined, undefined, { perHourPartition: true }),
      });
    });
    await project.run('apply', '--yes');
    const sent = (name: string) => bed.proxy.calls.find((call) => call.name === `ec2 ${name}`)!.text;
    expect(decodeURIComponent(sent('CreateSubnet'))).toContain('Ipv6CidrBlock=2001:db8::/64');
    expect(sent('CreateFlowLogs')).toContain('DestinationOptions.PerHourPartition=true');
  });
});
