import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws, REGION, templateText } from './bed.ts';
import { att, parameter, ref, resource, tags } from './templates.ts';

const template = (DelaySeconds: unknown = ref('Delay')) => ({
  Parameters: { Delay: { Type: 'Number', Default: 1 } },
  Resources: {
    Jobs: resource('SQS::Queue', { DelaySeconds, VisibilityTimeout: 60 }),
    Seen: parameter(att('Jobs'), { Name: '/seen' }),
  },
});

describeOnAws('a stack that another tool deploys', (bed) => {
  const queues = async () => (await bed.aws.sqs('ListQueues')).QueueUrls ?? [];
  const set = async (Attributes: object) =>
    bed.aws.sqs('SetQueueAttributes', { QueueUrl: (await queues())[0], Attributes });

  async function byCloudFormation() {
    const Parameters = [{ ParameterKey: 'Delay', ParameterValue: '7' }];
    await bed.aws.cloudFormation('CreateStack', {
      StackName: 'app',
      TemplateBody: templateText(template()),
      Parameters,
    });
    // moto gives a queue's name as its physical id, where AWS gives its URL.
    const [url] = await queues();
    bed.rewrite(/^cloudformation ListStackResources/, (body) =>
      body.replace(`>${url!.split('/').at(-1)}<`, `>${url}<`),
    );
    return bed.template(template());
  }

  async function byCdkd(state: object = {}) {
    const { QueueUrl } = await bed.aws.sqs('CreateQueue', {
      QueueName: 'app-Jobs',
      Attributes: { DelaySeconds: 1, VisibilityTimeout: 60 },
    });
    const Arn = `arn:aws:sqs:${REGION}:${ACCOUNT}:app-Jobs`;
    const properties = { Name: '/seen', Type: 'String', Value: Arn };
    await bed.aws.ssm('PutParameter', properties);
    const resources = {
      Jobs: {
        physicalId: QueueUrl,
        resourceType: 'AWS::SQS::Queue',
        properties: { DelaySeconds: 1, VisibilityTimeout: 60 },
        attributes: { Arn },
        provisionedBy: 'sdk',
      },
      Seen: { physicalId: '/seen', resourceType: 'AWS::SSM::Parameter', properties },
    };
    const Bucket = `cdkd-state-${ACCOUNT}`;
    await bed.aws.s3('CreateBucket', { Bucket, CreateBucketConfiguration: { LocationConstraint: REGION } });
    await bed.aws.s3('PutObject', {
      Bucket,
      Key: `cdkd/app/${REGION}/state.json`,
      Body: JSON.stringify({ version: 8, resources, ...state }),
    });
    return bed.template(template());
  }

  const TOOLS = [
    ['cloudformation', byCloudFormation, 'CloudFormation stack app'],
    ['cdkd', byCdkd, 'cdkd stack app'],
  ] as const;

  it.each(TOOLS)('%s: drift and capture work, and nothing is written', async (tool, deploy, manager) => {
    const project = await deploy();
    const writes = await bed.writesOf(async () => {
      expect(await project.drift()).toEqual([]);
      await set({ VisibilityTimeout: 90 });
      expect(await project.drift()).toEqual(['Jobs VisibilityTimeout']);
      await project.capture();
      expect(project.read('app.json')).toContain('"VisibilityTimeout": 90');

      project.declare({ ...template(), Resources: { ...template(3).Resources, More: parameter('more') } });
      const { status, output } = await project.run('apply', '--yes');
      expect([status, output.includes(manager), output.includes(`--from-${tool}`)]).toEqual([1, true, true]);
      await project.run('destroy', '--yes');
    });
    expect(writes).toEqual([]);
  });

  it.each(TOOLS)('%s: import takes it over, and makes nothing anew', async (tool, deploy) => {
    const project = await deploy();
    const before = await queues();
    expect(await bed.writesOf(() => project.must('import', `--from-${tool}`, '--yes'))).toEqual([]);
    expect(await project.plan()).toEqual([]);

    project.declare(template(3));
    expect(await bed.writesOf(() => project.apply())).toEqual(['sqs SetQueueAttributes']);
    expect(await queues()).toEqual(before);
    await project.destroy();
    expect(await queues()).toEqual([]);
  });

  it.each(TOOLS)('%s: apply with --adopt writes to what is there, and makes nothing anew', async (_, deploy) => {
    const project = await deploy();
    project.declare(template(3));
    expect(await bed.writesOf(() => project.apply('--adopt'))).toEqual(['sqs SetQueueAttributes']);
  });

  it.each(TOOLS)('%s: import names what the source lacks', async (tool, deploy) => {
    const project = await deploy();
    project.declare({ Jobs: template(1).Resources.Jobs });
    expect((await project.must('import', `--from-${tool}`, '--dry-run')).stderr).toContain(
      'Seen (AWS::SSM::Parameter /seen) is left out',
    );
  });

  it('a change of the template that CloudFormation has not deployed is no drift', async () => {
    const project = await byCloudFormation();
    project.declare(template(3));
    expect(await project.drift()).toEqual([]);
    await project.must('import', '--from-cloudformation', '--yes');
    expect((await project.change('Jobs@aws')).fields).toMatchObject([
      { path: 'DelaySeconds', side: 'source', recorded: 7 },
    ]);
  });

  it('a resource that cdkd has on Cloud Control stays there', async () => {
    const model = { LogGroupName: 'logs', Tags: tags({ a: 'b' }) };
    bed.control.objects.set('AWS::Logs::LogGroup logs', model);
    const Logs = {
      physicalId: 'logs',
      resourceType: 'AWS::Logs::LogGroup',
      properties: model,
      provisionedBy: 'cc-api',
    };
    const project = await byCdkd({ resources: { Logs } });
    project.declare({ Logs: resource('Logs::LogGroup', { ...model, RetentionInDays: 7 }) });
    await project.must('import', '--from-cdkd', '--yes');
    expect(await bed.writesOf(() => project.apply())).toEqual(['cloudcontrolapi UpdateResource']);
  });

  it('nothing is made while it cannot be told who deploys it', async () => {
    const project = await byCdkd({ version: 99 });
    const writes = await bed.writesOf(async () => {
      expect((await project.run('apply', '--yes')).output).toContain('newer than trueup reads');
      bed.refuse(/^cloudformation DescribeStacks/, 'AccessDenied', 'not allowed', undefined, 403);
      expect((await project.run('apply', '--yes', '--stack-name', 'other')).output).toContain(
        'cannot tell what another tool has deployed',
      );
    });
    expect(writes).toEqual([]);
  });

  it('import says so when there is no such stack', async () => {
    const { status, stderr } = await bed.template(template()).run('import', '--from-cloudformation', '--yes');
    expect([status, stderr]).toEqual([1, expect.stringContaining('finds nothing of this source deployed')]);
  });
});
