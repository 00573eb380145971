import { chmodSync } from 'node:fs';
import type { App } from 'aws-cdk-lib';
import { unzipSync } from 'fflate';
import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws, REGION } from './bed.ts';
import { assembly, cdk, synthesize } from './cdk.ts';
import { handleCustomResources } from './handlers.ts';
import { misread, survivorsOfDestroy } from './records.ts';

const { aws_lambda: lambda, aws_s3: s3, aws_sns: sns, aws_sqs: sqs, aws_ssm: ssm, RemovalPolicy, Stack } = cdk;
const OWN_BUCKET = `trueup-assets-${ACCOUNT}-${REGION}`;
const handler = { runtime: lambda.Runtime.NODEJS_22_X, handler: 'index.handler' };

describeOnAws('a cloud assembly', (bed) => {
  const parameterValue = async (Name: string, aws = bed.aws) =>
    (await aws.ssm('GetParameter', { Name })).Parameter!.Value;
  const keysIn = async (Bucket: string) =>
    ((await bed.aws.s3('ListObjectsV2', { Bucket })).Contents ?? []).map(({ Key }) => Key!);

  it('of a serverless app deploys, plans empty and is destroyed', async () => {
    const project = assembly(bed, (app) => {
      const stack = new Stack(app, 'Shop');
      const removalPolicy = RemovalPolicy.DESTROY;
      const table = new cdk.aws_dynamodb.Table(stack, 'Orders', {
        partitionKey: { name: 'id', type: cdk.aws_dynamodb.AttributeType.STRING },
        encryptionKey: new cdk.aws_kms.Key(stack, 'Key', { removalPolicy }),
        removalPolicy,
      });
      const api = new lambda.Function(stack, 'Api', {
        ...handler,
        code: lambda.Code.fromInline('exports.handler = 1'),
        environment: { TABLE: table.tableName },
        logGroup: new cdk.aws_logs.LogGroup(stack, 'Logs', { removalPolicy }),
      });
      table.grantReadWriteData(api);
      new cdk.aws_secretsmanager.Secret(stack, 'Token', { description: 'token' }).grantRead(api);
      new cdk.aws_apigateway.LambdaRestApi(stack, 'Rest', { handler: api, cloudWatchRole: false });
      const jobs = new sqs.Queue(stack, 'Jobs', {
        deadLetterQueue: { queue: new sqs.Queue(stack, 'Dead'), maxReceiveCount: 3 },
      });
      new sns.Topic(stack, 'News').addSubscription(new cdk.aws_sns_subscriptions.SqsSubscription(jobs));
      api.addEventSource(new cdk.aws_lambda_event_sources.SqsEventSource(jobs));
      api.metricErrors().createAlarm(stack, 'Errors', { threshold: 1, evaluationPeriods: 1 });
      const work = new cdk.aws_stepfunctions_tasks.LambdaInvoke(stack, 'Work', { lambdaFunction: api });
      const flow = new cdk.aws_stepfunctions.StateMachine(stack, 'Flow', {
        definitionBody: cdk.aws_stepfunctions.DefinitionBody.fromChainable(work),
      });
      new cdk.aws_events.Rule(stack, 'Nightly', {
        schedule: cdk.aws_events.Schedule.rate(cdk.Duration.days(1)),
        targets: [new cdk.aws_events_targets.SfnStateMachine(flow)],
      });
    });
    await project.apply();
    // moto's CreateFunction ignores LoggingConfig.
    expect.soft(await misread(project)).toEqual([expect.stringMatching(/^Api\w+ LoggingConfig.LogGroup /)]);
    expect([await project.plan(), await project.drift()]).toEqual([[], []]);
    expect(await survivorsOfDestroy(project)).toEqual([]);
  });

  it("has its nested stacks found without the command line's context", async () => {
    const project = bed.project({}, '-f', 'cdk.out');
    const app = new cdk.App({ outdir: project.path('cdk.out') });
    new sqs.Queue(new cdk.NestedStack(new Stack(app, 'Shop'), 'Inner'), 'Jobs');
    app.synth();
    expect(await project.plan()).toEqual([expect.stringMatching(/^create Inner\w+\/Jobs\w+@Shop/)]);
  });

  it('of containers in a network deploys, plans empty and is destroyed', async () => {
    const project = assembly(bed, (app) => {
      const stack = new Stack(app, 'Web');
      const { aws_ec2: ec2, aws_ecs: ecs } = cdk;
      const vpc = new ec2.Vpc(stack, 'Vpc', { restrictDefaultSecurityGroup: true, natGateways: 1 });
      const taskDefinition = new ecs.FargateTaskDefinition(stack, 'Task');
      taskDefinition.addContainer('web', {
        image: ecs.ContainerImage.fromRegistry('nginx'),
        portMappings: [{ containerPort: 80 }],
      });
      const cluster = new ecs.Cluster(stack, 'Cluster', { vpc });
      const service = new ecs.FargateService(stack, 'Service', { cluster, taskDefinition, minHealthyPercent: 100 });
      service.connections.allowFromAnyIpv4(ec2.Port.tcp(80));
    });
    const calls = await bed.callsOf(() => project.apply('--no-wait'));
    expect(calls.filter((name) => name.includes('invocations'))).toEqual([]);
    expect([await project.plan(), await project.drift()]).toEqual([[], []]);
    await project.destroy();
    expect((await bed.aws.ec2('DescribeVpcs')).Vpcs!.filter(({ IsDefault }) => !IsDefault)).toEqual([]);
  });

  it('deploys the stacks of its stages, each in its region, with its tags and after those it uses', async () => {
    const project = assembly(bed, (app) => {
      for (const [name, region] of [
        ['Test', REGION],
        ['Prod', 'eu-west-1'],
      ]) {
        const stage = new cdk.Stage(app, name!, { env: { account: ACCOUNT, region } });
        const jobs = new sqs.Queue(new Stack(stage, 'Data', { tags: { team: 'data' } }), 'Jobs');
        new ssm.StringParameter(new Stack(stage, 'Api'), 'Arn', {
          parameterName: '/queue',
          stringValue: jobs.queueArn,
        });
      }
    });
    await project.apply();
    const europe = await bed.aws.elsewhere({ region: 'eu-west-1' });
    expect(await parameterValue('/queue')).toContain(`:${REGION}:${ACCOUNT}:Test-Data-Jobs`);
    expect(await parameterValue('/queue', europe)).toContain(`:eu-west-1:${ACCOUNT}:Prod-Data-Jobs`);
    const [QueueUrl] = (await europe.sqs('ListQueues')).QueueUrls!;
    expect((await europe.sqs('ListQueueTags', { QueueUrl })).Tags).toEqual({ team: 'data' });
    expect(await project.plan()).toEqual([]);

    await project.destroy('--target', 'Test.Api', '--target', 'Test.Data');
    expect((await bed.aws.sqs('ListQueues')).QueueUrls ?? []).toEqual([]);
    expect((await europe.sqs('ListQueues')).QueueUrls).toHaveLength(1);
  });

  it('passes values into a nested stack and out of it', async () => {
    const project = assembly(bed, (app) => {
      const stack = new Stack(app, 'Shop');
      const topic = new sns.Topic(stack, 'News');
      const inner = new cdk.NestedStack(new cdk.NestedStack(stack, 'Outer'), 'Inner');
      const seen = new ssm.StringParameter(inner, 'In', { stringValue: topic.topicArn });
      new ssm.StringParameter(stack, 'Out', { parameterName: '/out', stringValue: seen.parameterName });
    });
    await project.apply();
    expect(await parameterValue((await parameterValue('/out'))!)).toContain(':Shop-News');
    expect(await project.plan()).toEqual([]);
    expect(await survivorsOfDestroy(project)).toEqual([]);
  });

  function withFileAsset() {
    const project = bed.project({ 'fn/index.js': 'exports.handler = 1', 'fn/bin/tool': '#!/bin/sh' }, '-f', 'cdk.out');
    chmodSync(project.path('fn/bin/tool'), 0o755);
    const build = (app: App) =>
      new lambda.Function(new Stack(app, 'Shop'), 'Api', {
        ...handler,
        code: lambda.Code.fromAsset(project.path('fn')),
      });
    return { project: synthesize(project, build), build };
  }

  it('zips a file asset into a bucket of its own, once', async () => {
    const { project, build } = withFileAsset();
    await project.apply();
    const [Key, ...others] = await keysIn(OWN_BUCKET);
    const zip = await (await bed.aws.s3('GetObject', { Bucket: OWN_BUCKET, Key })).Body!.transformToByteArray();
    expect([Object.keys(unzipSync(zip)), others]).toEqual([['bin/tool', 'index.js'], []]);
    expect(await project.plan()).toEqual([]);

    project.write('fn/index.js', 'exports.handler = 2');
    cdk.AssetStaging.clearAssetHashCache();
    synthesize(project, build);
    const writes = await bed.writesOf(() => project.apply());
    expect(writes.map((name) => name.replace(/\/.*/, ''))).toEqual(['s3 PUT ', 'lambda PUT ']);

    await project.destroy();
    expect(await bed.writesOf(() => project.apply())).not.toContainEqual(expect.stringMatching(/^s3/));
  });

  it("puts a file asset into the CDK's bootstrap bucket if there is one", async () => {
    const Bucket = `cdk-hnb659fds-assets-${ACCOUNT}-${REGION}`;
    await bed.aws.s3('CreateBucket', { Bucket, CreateBucketConfiguration: { LocationConstraint: REGION } });
    await withFileAsset().project.apply();
    expect(await keysIn(Bucket)).toHaveLength(1);
    expect((await bed.aws.s3('ListBuckets')).Buckets).toHaveLength(1);
  });

  it('builds and pushes an image asset, with a stand-in for docker', async () => {
    const project = bed.project(
      { 'image/Dockerfile': 'FROM scratch', docker: '#!/bin/sh\necho "$@" >> "$0.log"\ncat >> "$0.input"' },
      '-f',
      'cdk.out',
    );
    chmodSync(project.path('docker'), 0o755);
    project.env.CDK_DOCKER = project.path('docker');
    synthesize(project, (app) => {
      const stack = new Stack(app, 'Shop');
      const image = new cdk.aws_ecr_assets.DockerImageAsset(stack, 'Image', {
        directory: project.path('image'),
        buildArgs: { A: '$(b) c' },
      });
      new ssm.StringParameter(stack, 'Uri', { parameterName: '/image', stringValue: image.imageUri });
    });
    // What the registry would do on a push.
    bed.on(/^ecr DescribeImages/, async ({ text }, next) => {
      const { repositoryName, imageIds } = JSON.parse(text);
      const imageManifest = JSON.stringify({
        schemaVersion: 2,
        mediaType: 'application/vnd.docker.distribution.manifest.v2+json',
        layers: [],
      });
      if (project.has('docker.log'))
        await bed.aws
          .ecr('PutImage', { repositoryName, imageTag: imageIds[0].imageTag, imageManifest })
          .catch(() => {});
      return next();
    });
    await project.apply();
    const image = await parameterValue('/image');
    expect(image).toContain(`/trueup-container-assets-${ACCOUNT}-${REGION}:`);
    expect(project.read('docker.log').trim().split('\n')).toEqual([
      expect.stringMatching(/^login --username=AWS --password-stdin https:\S+$/),
      `build --build-arg=A=$(b) c --tag=${image} .`,
      `push ${image}`,
    ]);
    expect(project.read('docker.input')).not.toBe('');
    expect(await project.plan()).toEqual([]);
  });

  const bucketApp = (autoDeleteObjects: boolean) => (app: App) =>
    new s3.Bucket(new Stack(app, 'Shop'), 'Files', {
      bucketName: 'files',
      versioned: true,
      autoDeleteObjects,
      removalPolicy: RemovalPolicy.DESTROY,
    });

  it('empties a bucket with autoDeleteObjects when it goes, with no Lambda', async () => {
    const project = assembly(bed, bucketApp(true));
    const calls = await bed.callsOf(async () => {
      await project.apply();
      for (const Body of ['one', 'two']) await bed.aws.s3('PutObject', { Bucket: 'files', Key: 'a', Body });
      await project.destroy();
    });
    expect(calls.filter((name) => name.includes('invocations'))).toEqual([]);
    expect((await bed.aws.s3('ListBuckets')).Buckets!.map(({ Name }) => Name)).not.toContain('files');
  });

  it('keeps the objects when autoDeleteObjects is switched off', async () => {
    const project = assembly(bed, bucketApp(true));
    await project.apply();
    await bed.aws.s3('PutObject', { Bucket: 'files', Key: 'a', Body: 'one' });
    await synthesize(project, bucketApp(false)).apply();
    expect((await project.run('destroy', '--yes')).status).toBe(1);
    expect(await keysIn('files')).toEqual(['a']);
  });

  it("runs the CDK's other custom resources through their functions", async () => {
    const events = handleCustomResources(bed, () => ({ PhysicalResourceId: 'notifications' }));
    const project = assembly(bed, (app) => {
      const stack = new Stack(app, 'Shop');
      const bucket = new s3.Bucket(stack, 'Files', { removalPolicy: RemovalPolicy.DESTROY });
      bucket.addObjectCreatedNotification(new cdk.aws_s3_notifications.SqsDestination(new sqs.Queue(stack, 'Jobs')));
    });
    await project.apply();
    expect(await project.plan()).toEqual([]);
    await project.destroy();
    expect(events.map(({ RequestType }) => RequestType)).toEqual(['Create', 'Delete']);
  });

  it('is refused for an error of a construct, for another account, and for termination protection', async () => {
    const stackWith = (props: object, error?: string) => (app: App) => {
      const jobs = new sqs.Queue(new Stack(app, 'Shop', props), 'Jobs');
      if (error) cdk.Annotations.of(jobs).addError(error);
    };
    const refusalOf = async (build: (app: App) => void) => (await assembly(bed, build).run('apply', '--yes')).output;
    const writes = await bed.writesOf(async () => {
      expect(await refusalOf(stackWith({}, 'it is amiss'))).toContain('Shop/Jobs: it is amiss');
      expect(await refusalOf(stackWith({ env: { account: '999999999999' } }))).toContain(
        'it is for account 999999999999',
      );
    });
    expect(writes).toEqual([]);

    const project = assembly(bed, stackWith({ terminationProtection: true }));
    await project.apply();
    expect((await project.run('destroy', '--yes')).status).toBe(1);
    expect((await bed.aws.sqs('ListQueues')).QueueUrls).toHaveLength(1);
  });

  it('names the construct of an attribute that does not exist', async () => {
    const project = assembly(bed, (app) => {
      const stack = new Stack(app, 'Shop');
      const stringValue = new sqs.CfnQueue(stack, 'Jobs').getAtt('Url').toString();
      new ssm.StringParameter(stack, 'Url', { stringValue });
    });
    expect((await project.run('plan')).stderr).toMatch(
      /Url\w+ \(Shop\/Url\/Resource\): Jobs, a AWS::SQS::Queue, has no attribute "Url"/,
    );
  });
});
