/** `node aws-bare.js deploy|plan|drift GROUPS` sends trueup's calls for the app of `aws-app.js`, and does nothing else. */
import { createRequire } from 'node:module';
import { zipSync } from 'fflate';

const [work, groups] = process.argv.slice(2);
const require = createRequire(import.meta.url);
const NAMES_A_CALL = 10;

function service(name, client, config = {}) {
  const sdk = require(`@aws-sdk/client-${name}`);
  const connection = new sdk[`${client}Client`](config);
  return (operation, input = {}) => connection.send(new sdk[`${operation}Command`](input));
}

const cloudFormation = service('cloudformation', 'CloudFormation');
const dynamoDb = service('dynamodb', 'DynamoDB');
const iam = service('iam', 'IAM');
const lambda = service('lambda', 'Lambda');
const s3 = service('s3', 'S3', { forcePathStyle: true });
const sns = service('sns', 'SNS');
const sqs = service('sqs', 'SQS', { useQueueUrlAsEndpoint: false });
const ssm = service('ssm', 'SSM');

const { Account } = await service('sts', 'STS')('GetCallerIdentity');
const region = process.env.AWS_REGION;
const arn = (name, resource) => `arn:aws:${name}:${region}:${Account}:${resource}`;
const [isDeploy, isDrift] = [work === 'deploy', work === 'drift'];

/** Makes reads whose answer may be that there is no such thing. */
const readAll = (client, operations, input) =>
  Promise.all(
    operations.map((operation) =>
      client(operation, input).catch((error) => {
        if (error.$metadata?.httpStatusCode >= 500 || !/NotFound|NoSuch|ValidationError/.test(error.name)) throw error;
      }),
    ),
  );

async function queue(QueueName, Attributes) {
  if (isDeploy) await sqs('CreateQueue', { QueueName, Attributes });
  const QueueUrl = `${process.env.AWS_ENDPOINT_URL}/${Account}/${QueueName}`;
  await sqs('GetQueueAttributes', { QueueUrl, AttributeNames: ['All'] });
  await sqs('ListQueueTags', { QueueUrl });
  return QueueUrl;
}

async function topic(Name) {
  if (isDeploy) await sns('CreateTopic', { Name, Attributes: { DisplayName: Name } });
  await sns('GetTopicAttributes', { TopicArn: arn('sns', Name) });
  await sns('ListTagsForResource', { ResourceArn: arn('sns', Name) });
}

async function bucket(Bucket) {
  if (isDeploy) {
    await s3('CreateBucket', { Bucket, CreateBucketConfiguration: { LocationConstraint: region } });
    await s3('PutBucketVersioning', { Bucket, VersioningConfiguration: { Status: 'Enabled' } });
  }
  const usual = ['Tagging', 'Encryption', 'OwnershipControls', 'Versioning'];
  const rest = ['Cors', 'LifecycleConfiguration', 'Logging', 'NotificationConfiguration', 'Replication', 'Website'];
  const settings = [...usual, ...(isDrift ? rest : [])].map((name) => `GetBucket${name}`);
  await readAll(s3, [...settings, 'GetPublicAccessBlock', ...(isDrift ? ['GetObjectLockConfiguration'] : [])], {
    Bucket,
  });
}

async function table(TableName) {
  if (isDeploy) {
    await dynamoDb('CreateTable', {
      TableName,
      KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
      BillingMode: 'PAY_PER_REQUEST',
    });
  }
  await dynamoDb('DescribeTable', { TableName });
  await dynamoDb('ListTagsOfResource', { ResourceArn: arn('dynamodb', `table/${TableName}`) });
  if (isDrift) await readAll(dynamoDb, ['DescribeContinuousBackups', 'DescribeTimeToLive'], { TableName });
}

async function role(RoleName) {
  if (isDeploy) {
    const Statement = [{ Effect: 'Allow', Principal: { Service: 'lambda.amazonaws.com' }, Action: 'sts:AssumeRole' }];
    await iam('CreateRole', {
      RoleName,
      AssumeRolePolicyDocument: JSON.stringify({ Version: '2012-10-17', Statement }),
    });
    await iam('AttachRolePolicy', {
      RoleName,
      PolicyArn: 'arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole',
    });
  }
  await readAll(iam, ['GetRole', 'ListAttachedRolePolicies', 'ListRolePolicies'], { RoleName });
}

async function handler(FunctionName, Variables) {
  if (isDeploy) {
    await lambda('CreateFunction', {
      FunctionName,
      Role: `arn:aws:iam::${Account}:role/${FunctionName}`,
      Runtime: 'nodejs22.x',
      Handler: 'index.handler',
      Code: { ZipFile: zipSync({ 'index.js': Buffer.from('exports.handler = async () => {};') }) },
      Environment: { Variables },
    });
  }
  return (await lambda('GetFunction', { FunctionName })).Configuration.FunctionArn;
}

async function parameter(Name, Value) {
  if (isDeploy) await ssm('PutParameter', { Name, Value, Type: 'String' });
  await ssm('ListTagsForResource', { ResourceType: 'Parameter', ResourceId: Name });
  return Name;
}

/** Gives the names of its parameters. */
async function group(number) {
  const [dead, jobs, news, alerts, files, rows, main] = 'dead jobs news alerts files rows main'
    .split(' ')
    .map((name) => `bare-${name}-${number}`);
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: arn('sqs', dead), maxReceiveCount: 3 });
  const [, ...parameters] = await Promise.all([
    topic(alerts),
    queue(dead)
      .then(() => queue(jobs, { RedrivePolicy }))
      .then((url) => parameter(jobs, url)),
    Promise.all([topic(news), bucket(files), table(rows), role(main)])
      .then(() => handler(main, { TABLE: rows, BUCKET: files, TOPIC: arn('sns', news) }))
      .then((functionArn) => parameter(main, functionArn)),
  ]);
  return parameters;
}

await Promise.all([
  readAll(cloudFormation, ['DescribeStacks'], { StackName: 'Bare' }),
  readAll(s3, ['GetObject'], { Bucket: `cdkd-state-${Account}`, Key: `cdkd/Bare/${region}/state.json` }),
]);
const parameters = (await Promise.all(Array.from({ length: Number(groups) }, (_, number) => group(number)))).flat();
while (parameters.length > 0) {
  const Names = parameters.splice(0, NAMES_A_CALL);
  await ssm('GetParameters', { Names });
  if (isDrift)
    await ssm('DescribeParameters', { ParameterFilters: [{ Key: 'Name', Option: 'Equals', Values: Names }] });
}
