/** Live edits, as the console makes them. */
import type { LiveEdit } from './case.ts';

type Texts = Record<string, string>;

export const queue =
  (Attributes: object): LiveEdit =>
  (aws, QueueUrl) =>
    aws.sqs('SetQueueAttributes', { QueueUrl, Attributes });

export const queueTags =
  (Tags: Texts): LiveEdit =>
  (aws, QueueUrl) =>
    aws.sqs('TagQueue', { QueueUrl, Tags });

export const maxReceives =
  (maxReceiveCount: number): LiveEdit =>
  async (aws, QueueUrl) => {
    const { Attributes } = await aws.sqs('GetQueueAttributes', { QueueUrl, AttributeNames: ['All'] });
    const RedrivePolicy = JSON.stringify({ ...JSON.parse(Attributes!.RedrivePolicy!), maxReceiveCount });
    await aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { RedrivePolicy } });
  };

export const displayName =
  (AttributeValue: string): LiveEdit =>
  (aws, TopicArn) =>
    aws.sns('SetTopicAttributes', { TopicArn, AttributeName: 'DisplayName', AttributeValue });

export const lambda =
  (settings: object): LiveEdit =>
  (aws, FunctionName) =>
    aws.lambda('UpdateFunctionConfiguration', { FunctionName, ...settings });

/** An undefined value removes the variable. */
export const variables =
  (changed: Record<string, string | undefined>): LiveEdit =>
  async (aws, FunctionName) => {
    const { Environment } = await aws.lambda('GetFunctionConfiguration', { FunctionName });
    const entries = Object.entries({ ...Environment?.Variables, ...changed });
    const Variables = Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    await aws.lambda('UpdateFunctionConfiguration', { FunctionName, Environment: { Variables } });
  };

export const retention =
  (retentionInDays: number): LiveEdit =>
  (aws, logGroupName) =>
    aws.logs('PutRetentionPolicy', { logGroupName, retentionInDays });

export const parameter =
  (Value: string, Type = 'String'): LiveEdit =>
  (aws, Name) =>
    aws.ssm('PutParameter', { Name, Value, Type, Overwrite: true });

export const alarm =
  (settings: object): LiveEdit =>
  async (aws, name) => {
    const { MetricAlarms } = await aws.cloudWatch('DescribeAlarms', { AlarmNames: [name] });
    const { AlarmName, Namespace, MetricName, Statistic, Period, EvaluationPeriods, Threshold, ComparisonOperator } =
      MetricAlarms![0]!;
    const metric = { Namespace, MetricName, Statistic, Period };
    await aws.cloudWatch('PutMetricAlarm', {
      AlarmName,
      ...metric,
      EvaluationPeriods,
      Threshold,
      ComparisonOperator,
      ...settings,
    });
  };

export const rule =
  (settings: object): LiveEdit =>
  async (aws, id) => {
    const { Name, State, ScheduleExpression, EventPattern } = await aws.events('DescribeRule', {
      Name: id.split(/[/|]/).at(-1),
    });
    await aws.events('PutRule', { Name, State, ScheduleExpression, EventPattern, ...settings });
  };

export const capacity =
  (ReadCapacityUnits: number, WriteCapacityUnits: number): LiveEdit =>
  (aws, TableName) =>
    aws.dynamoDb('UpdateTable', { TableName, ProvisionedThroughput: { ReadCapacityUnits, WriteCapacityUnits } });

export const expiry =
  (Days: number): LiveEdit =>
  async (aws, Bucket) => {
    const { Rules } = await aws.s3('GetBucketLifecycleConfiguration', { Bucket });
    const LifecycleConfiguration = { Rules: Rules!.map((one) => ({ ...one, Expiration: { Days } })) };
    await aws.s3('PutBucketLifecycleConfiguration', { Bucket, LifecycleConfiguration });
  };

/** Sets the actions of the first statement in the only inline policy of the role at a construct path. */
export const actions =
  (role: string, Action: string[]): LiveEdit =>
  async (aws, _, idOf) => {
    const RoleName = idOf(role);
    const [PolicyName] = (await aws.iam('ListRolePolicies', { RoleName })).PolicyNames!;
    const { PolicyDocument } = await aws.iam('GetRolePolicy', { RoleName, PolicyName });
    const document = JSON.parse(decodeURIComponent(PolicyDocument!));
    document.Statement[0].Action = Action;
    await aws.iam('PutRolePolicy', { RoleName, PolicyName, PolicyDocument: JSON.stringify(document) });
  };
