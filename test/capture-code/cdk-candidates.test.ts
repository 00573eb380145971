import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { cdkDialect } from '../../src/formats/cdk/code/dialect.ts';
import { Library } from '../../src/formats/cdk/code/library.ts';
import type { Plain } from '../../src/model/value.ts';
import { editing } from './candidates.ts';

const edited = editing(['new Made('], cdkDialect(ROOT, new Library(ROOT, undefined)));

const program = (made: string, props: string) => {
  const [service, name] = made.split('.');
  return `import * as cdk from 'aws-cdk-lib';
import * as lib from 'aws-cdk-lib/aws-${service}';
import { ${name} as Made } from 'aws-cdk-lib/aws-${service}';
const it = new Made(this, 'It', { ${props} });`;
};

const policy = (...Action: string[]) => [{ Action, Effect: 'Allow', Resource: '*' }];
const inline = (actions: string) =>
  `inlinePolicies: { tidy: new lib.PolicyDocument({ statements: [new lib.PolicyStatement({ actions: [${actions}], resources: ['*'] })] }) }`;

describe("the first candidate in a CDK app, by the library's own declarations", () => {
  it.each<[string, string, Plain, string, Plain | undefined, string]>([
    [
      'sqs.Queue',
      'fifo: true',
      {},
      'MessageRetentionPeriod',
      86_400,
      'fifo: true, retentionPeriod: cdk.Duration.days(1)',
    ],
    ['sqs.Queue', 'fifo: true', {}, 'ContentBasedDeduplication', true, 'fifo: true, contentBasedDeduplication: true'],
    ['lambda.Function', 'a', {}, 'Environment', { Variables: { A: 'b' } }, "a, environment: { A: 'b' }"],
    ['lambda.Function', 'a', {}, 'Environment.Variables.A', 'b', "a, environment: { A: 'b' }"],
    ['lambda.Function', 'a', {}, 'EphemeralStorage.Size', 2048, 'a, ephemeralStorageSize: cdk.Size.gibibytes(2)'],
    ['lambda.Function', 'a', {}, 'TracingConfig.Mode', 'Active', 'a, tracing: lib.Tracing.ACTIVE'],
    ['lambda.Function', 'a', {}, 'ReservedConcurrentExecutions', 5, 'a, reservedConcurrentExecutions: 5'],
    ['lambda.Function', 'a', {}, 'Architectures', ['arm64'], 'a, architecture: lib.Architecture.ARM_64'],
    [
      'lambda.Function',
      'ephemeralStorageSize: cdk.Size.gibibytes(1)',
      { EphemeralStorage: { Size: 1024 } },
      'EphemeralStorage.Size',
      1536,
      'ephemeralStorageSize: cdk.Size.mebibytes(1536)',
    ],
    [
      'lambda.Function',
      'memorySize: cdk.Size.gibibytes(1).toMebibytes()',
      { MemorySize: 1024 },
      'MemorySize',
      2048,
      'memorySize: cdk.Size.gibibytes(2).toMebibytes()',
    ],
    ['logs.LogGroup', 'a', { RetentionInDays: 731 }, 'RetentionInDays', 7, 'a, retention: lib.RetentionDays.ONE_WEEK'],
    ['kms.Key', 'a', {}, 'EnableKeyRotation', true, 'a, enableKeyRotation: true'],
    ['ecr.Repository', 'a', {}, 'ImageScanningConfiguration.ScanOnPush', true, 'a, imageScanOnPush: true'],
    [
      'dynamodb.Table',
      'a',
      {},
      'TimeToLiveSpecification',
      { AttributeName: 'ends', Enabled: true },
      "a, timeToLiveAttribute: 'ends'",
    ],
    [
      's3.Bucket',
      'lifecycleRules: [{ expiration: cdk.Duration.days(30) }]',
      { LifecycleConfiguration: { Rules: [{ ExpirationInDays: 30 }] } },
      'LifecycleConfiguration.Rules[0].ExpirationInDays',
      45,
      'lifecycleRules: [{ expiration: cdk.Duration.days(45) }]',
    ],
    [
      's3.Bucket',
      'a',
      {},
      'LifecycleConfiguration',
      { Rules: [{ ExpirationInDays: 30, Status: 'Enabled' }] },
      'a, lifecycleRules: [{ expiration: cdk.Duration.days(30) }]',
    ],
    [
      's3.Bucket',
      "lifecycleRules: [{ id: 'a' }]",
      { LifecycleConfiguration: { Rules: [{ Id: 'a' }] } },
      'LifecycleConfiguration.Rules[Id=b]',
      { Id: 'b', ExpirationInDays: 7, Status: 'Enabled' },
      "lifecycleRules: [{ id: 'a' }, { id: 'b', expiration: cdk.Duration.days(7) }]",
    ],
    [
      'iam.Role',
      inline("'s3:A', 's3:B', 's3:C'"),
      { Policies: [{ PolicyName: 'tidy', PolicyDocument: { Statement: policy('s3:A', 's3:B', 's3:C') } }] },
      'Policies[PolicyName=tidy].PolicyDocument.Statement',
      policy('s3:A', 's3:C'),
      inline("'s3:A', 's3:C'"),
    ],
    [
      'ssm.StringParameter',
      "stringValue: ['EUR', 'USD'].join(',')",
      { Value: 'EUR,USD' },
      'Value',
      'EUR,USD,GBP',
      "stringValue: ['EUR', 'USD', 'GBP'].join(',')",
    ],
    [
      'ssm.StringParameter',
      "stringValue: 'one, two'",
      { Value: 'one, two' },
      'Value',
      'one, three',
      "stringValue: 'one, three'",
    ],
    [
      'ssm.StringParameter',
      'stringValue: JSON.stringify({ a: 1, b: true })',
      { Value: '{"a":1,"b":true}' },
      'Value',
      '{"a":2,"b":true}',
      'stringValue: JSON.stringify({ a: 2, b: true })',
    ],
    [
      'events.Rule',
      "schedule: lib.Schedule.cron({ minute: '0', hour: '3' })",
      { ScheduleExpression: 'cron(0 3 * * ? *)' },
      'ScheduleExpression',
      'cron(30 3 ? * MON *)',
      "schedule: lib.Schedule.cron({ minute: '30', hour: '3', weekDay: 'MON' })",
    ],
  ])('%s { %s }', async (made, props, spec, field, after, expected) => {
    expect((await edited(program(made, props), spec, field, after))[0]).toBe(program(made, expected));
  });
});

it('does not leave a tag that is worked out dead behind a second statement', async () => {
  const code = `${program('sqs.Queue', 'a')}\ncdk.Tags.of(it).add('stage', process.env.STAGE);`;
  const spec = { Tags: [{ Key: 'stage', Value: 'dev' }] };
  await expect(edited(code, spec, 'Tags[Key=stage].Value', 'test')).rejects.toThrow('no literal');
});
