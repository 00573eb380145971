/** A stack's life, which real AWS can go through too: it is made of what the CDK writes, and of nothing that is paid by the hour. */
import { randomUUID } from 'node:crypto';
import type * as Cdk from 'aws-cdk-lib';
import { expect, onTestFinished } from 'vitest';
import type { Aws } from '../../src/platforms/aws/client/aws.ts';
import { AwsProject } from './bed.ts';
import { cdk, synthesize } from './cdk.ts';
import { survivorsOfDestroy } from './records.ts';

const { aws_dynamodb: dynamodb, aws_ec2: ec2, aws_events: events, aws_lambda: lambda } = cdk;
const removalPolicy = cdk.RemovalPolicy.DESTROY;

function addService(stack: Cdk.Stack, isChanged: boolean) {
  const queue = new cdk.aws_sqs.Queue(stack, 'Jobs', { visibilityTimeout: cdk.Duration.seconds(isChanged ? 90 : 60) });
  const topic = new cdk.aws_sns.Topic(stack, 'News');
  const bucket = new cdk.aws_s3.Bucket(stack, 'Files', { versioned: isChanged, removalPolicy });
  const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
  const billingMode = dynamodb.BillingMode.PAY_PER_REQUEST;
  const table = new dynamodb.Table(stack, 'Orders', { partitionKey, billingMode, removalPolicy });
  const handler = new lambda.Function(stack, 'Handler', {
    runtime: lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline(`exports.handler = async () => ${isChanged};`),
    environment: { TABLE: table.tableName, BUCKET: bucket.bucketName },
    logGroup: new cdk.aws_logs.LogGroup(stack, 'Logs', { removalPolicy }),
    ...(!isChanged && { memorySize: 256 }),
  });
  table.grantReadWriteData(handler);
  topic.addSubscription(new cdk.aws_sns_subscriptions.SqsSubscription(queue));
  handler.addEventSource(new cdk.aws_lambda_event_sources.SqsEventSource(queue, { enabled: false }));
  const targets = [new cdk.aws_events_targets.LambdaFunction(handler)];
  const rule = new events.Rule(stack, 'Orders placed', { eventPattern: { source: ['shop'] }, targets });
  const parameter = new cdk.aws_ssm.StringParameter(stack, 'Rule', { stringValue: rule.ruleName });
  stack.exportValue(parameter.parameterName);
  return new cdk.CfnOutput(stack, 'Queue', { value: queue.queueUrl });
}

function addNetwork(stack: Cdk.Stack, isChanged: boolean) {
  const vpc = new ec2.Vpc(stack, 'Vpc', { availabilityZones: [cdk.Fn.select(0, cdk.Fn.getAzs())], natGateways: 0 });
  const group = new ec2.SecurityGroup(stack, 'Web', { vpc });
  group.addIngressRule(ec2.Peer.ipv4('10.0.0.0/16'), ec2.Port.tcp(isChanged ? 8443 : 443));
}

/** It has no native provider, so Cloud Control makes it. */
function addRepository(stack: Cdk.Stack, imageScanOnPush: boolean) {
  return new cdk.aws_ecr.Repository(stack, 'Images', { imageScanOnPush, removalPolicy });
}

/** With credentials of any other than `account`, trueup blocks the stack. */
export async function tour(account: string, env: Record<string, string>, aws: Aws) {
  const project = new AwsProject({}, env, ['-f', 'cdk.out']);
  const stackName = `trueup-tour-${randomUUID().slice(0, 8)}`;
  onTestFinished(async () => {
    await project.run('destroy', '--yes');
  }, 1_800_000);

  for (const isChanged of [false, true]) {
    synthesize(project, (app) => {
      const stack = new cdk.Stack(app, 'Tour', { stackName, env: { account } });
      for (const add of [addService, addNetwork, addRepository]) add(stack, isChanged);
    });
    await project.apply();
    expect(await project.plan()).toEqual([]);
    expect(await project.drift()).toEqual([]);
  }

  await aws.sqs('TagQueue', { QueueUrl: await project.output('Queue'), Tags: { by: 'hand' } });
  await expect.poll(() => project.drift(), { interval: 5000 }).toEqual([expect.stringMatching(/^Jobs\w+ Tags/)]);
  await project.apply();
  await expect.poll(() => project.drift(), { interval: 5000 }).toEqual([]);
  expect(await survivorsOfDestroy(project)).toEqual([]);
}
