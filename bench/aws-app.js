/** The CDK app of the AWS rows. */
import { createRequire } from 'node:module';
import { temporaryFolder } from '../scripts/project.js';

export const GROUP_SIZE = 10;

/** Gives the folder of an assembly with `count` resources. */
export function synthesized(count) {
  const cdk = createRequire(import.meta.url)('aws-cdk-lib');
  const app = new cdk.App({ outdir: temporaryFolder('bench-assembly') });
  const stack = new cdk.Stack(app, 'Bench');
  for (let group = 0; group < count / GROUP_SIZE; group++) addGroup(cdk, stack, group);
  return app.synth().directory;
}

/** Its longest chain is a table, the function that is told the table's name, and a parameter with the function's ARN. */
function addGroup({ aws_dynamodb: dynamodb, aws_lambda: lambda, aws_s3, aws_sns, aws_sqs, aws_ssm }, stack, group) {
  const dead = new aws_sqs.Queue(stack, `Dead${group}`);
  const queue = new aws_sqs.Queue(stack, `Queue${group}`, { deadLetterQueue: { queue: dead, maxReceiveCount: 3 } });
  const topics = ['News', 'Alerts'].map((name) => new aws_sns.Topic(stack, name + group, { displayName: name }));
  const bucket = new aws_s3.Bucket(stack, `Bucket${group}`, { versioned: true });
  const table = new dynamodb.Table(stack, `Table${group}`, {
    partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
    billingMode: dynamodb.BillingMode.PAY_PER_REQUEST,
  });
  // It brings its role.
  const handler = new lambda.Function(stack, `Handler${group}`, {
    runtime: lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline('exports.handler = async () => {};'),
    environment: { TABLE: table.tableName, BUCKET: bucket.bucketName, TOPIC: topics[0].topicArn },
  });
  return Object.entries({ QueueUrl: queue.queueUrl, HandlerArn: handler.functionArn }).map(
    ([name, stringValue]) => new aws_ssm.StringParameter(stack, name + group, { stringValue }),
  );
}
