import { expect, it } from 'vitest';
import { linkPackages } from '../../scripts/linked-packages.js';
import { describeOnAws } from '../aws/bed.ts';
import { replaced } from './verdicts.ts';

const [BIN, LIB] = ['bin/shop.ts', 'lib/shop-stack.ts'];
const compilerOptions = {
  target: 'ES2022',
  module: 'NodeNext',
  strict: true,
  skipLibCheck: true,
  inlineSourceMap: true,
};

const FILES = {
  'cdk.json': JSON.stringify({ app: 'tsx bin/shop.ts' }),
  'package.json': '{}',
  'tsconfig.json': JSON.stringify({ compilerOptions, exclude: ['node_modules', 'cdk.out'] }),
  [BIN]: `#!/usr/bin/env node
import * as cdk from 'aws-cdk-lib';
import { ShopStack } from '../lib/shop-stack';

new ShopStack(new cdk.App(), 'Shop', { wait: 5 });
`,
  [LIB]: `import * as cdk from 'aws-cdk-lib';
import * as sqs from 'aws-cdk-lib/aws-sqs';

export class ShopStack extends cdk.Stack {
  constructor(app: cdk.App, id: string, props: { wait: number }) {
    super(app, id);

    const queue = new sqs.Queue(this, 'Jobs', {
      queueName: 'jobs',
      receiveMessageWaitTime: cdk.Duration.seconds(props.wait)
    });
    cdk.Tags.of(queue).add('team', 'shop');
    new sqs.Queue(this, 'Old', { queueName: 'old' });
    const name = 'Mail';
    new cdk.aws_sns.Topic(this, name, { topicName: 'mail', displayName: name });
  }
}
`,
};

describeOnAws('capture into a new CDK project', (bed) => {
  it('prunes, adds a tag that sorts first, and keeps the logical id of a resource that has a name', async () => {
    const project = bed.project(FILES, '-f', '.');
    linkPackages(project.folder, ['aws-cdk-lib', 'constructs', '.bin/tsx', '.bin/tsc']);
    await project.apply();
    const { sqs, sns } = bed.aws;
    const urlOf = async (QueueName: string) => (await sqs('GetQueueUrl', { QueueName })).QueueUrl;
    await sqs('SetQueueAttributes', {
      QueueUrl: await urlOf('jobs'),
      Attributes: { ReceiveMessageWaitTimeSeconds: '9' },
    });
    await sqs('TagQueue', { QueueUrl: await urlOf('jobs'), Tags: { app: "it's" } });
    await sqs('DeleteQueue', { QueueUrl: await urlOf('old') });
    const [{ TopicArn } = {}] = (await sns('ListTopics')).Topics!;
    await sns('SetTopicAttributes', { TopicArn, AttributeName: 'DisplayName', AttributeValue: 'Post' });

    const { status, output } = await project.run('capture', '--yes', '--prune');

    expect(status, output).toBe(0);
    expect({ ...FILES, [BIN]: project.read(BIN), [LIB]: project.read(LIB) }).toEqual(
      replaced(FILES, [
        { file: BIN, from: 'wait: 5', to: 'wait: 9' },
        {
          file: LIB,
          from: "new sqs.Queue(this, 'Old', { queueName: 'old' })",
          to: "cdk.Tags.of(queue).add('app', 'it\\'s')",
        },
        { file: LIB, from: 'displayName: name', to: "displayName: 'Post'" },
      ]),
    );
  }, 240_000);
});
