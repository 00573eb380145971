import { connectAws } from '../../src/platforms/aws/client/aws.ts';
import { kindOf } from '../../src/platforms/aws/kinds.ts';
import { resourceType } from '../../src/platforms/aws/lifecycle/resource-type.ts';
import { createContext } from '../../src/support/context.ts';
import { describeOnAws } from '../aws/bed.ts';
import { describeObjectType } from './type.ts';

describeOnAws('AWS', (bed) => {
  const reached = {
    connect: () => connectAws({ settings: {} }, createContext({ cwd: '/', env: bed.env })),
    blind: () => bed.refuse(/./, 'AccessDenied', 'not authorized', undefined, 403),
  };

  describeObjectType('a native type', resourceType(kindOf('AWS::SQS::Queue', {})), () => ({
    ...reached,
    spec: { QueueName: 'orders', DelaySeconds: 1 },
    changedSpec: { QueueName: 'orders', DelaySeconds: 2 },
    otherSpec: { DelaySeconds: 1 },
    tamper: ({ id }) => bed.aws.sqs('SetQueueAttributes', { QueueUrl: id, Attributes: { DelaySeconds: '3' } }),
  }));

  describeObjectType('a type of Cloud Control', resourceType(kindOf('AWS::Kinesis::Stream', {})), () => ({
    ...reached,
    spec: { Name: 'orders', ShardCount: 1 },
    changedSpec: { Name: 'orders', ShardCount: 2 },
    otherSpec: { ShardCount: 1 },
    tamper: () => bed.control.edit('AWS::Kinesis::Stream', ['ShardCount'], 3),
  }));
});
