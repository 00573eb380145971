import type { Provider } from '../../provider.ts';
import { changedOf, except, only } from '../shared.ts';

const ATTRIBUTES = `ContentBasedDeduplication DeduplicationScope DelaySeconds FifoThroughputLimit KmsDataKeyReusePeriodSeconds
  KmsMasterKeyId MaximumMessageSize MessageRetentionPeriod ReceiveMessageWaitTimeSeconds RedriveAllowPolicy RedrivePolicy
  SqsManagedSseEnabled VisibilityTimeout`;

export const queue: Provider = {
  handles: `QueueName FifoQueue Tags ${ATTRIBUTES}`,
  name: { property: 'QueueName', length: 80, fifo: 'FifoQueue' },
  defaults: {
    ContentBasedDeduplication: false,
    DeduplicationScope: 'queue',
    DelaySeconds: 0,
    FifoQueue: false,
    FifoThroughputLimit: 'perQueue',
    KmsDataKeyReusePeriodSeconds: 300,
    MaximumMessageSize: 1_048_576,
    MessageRetentionPeriod: 345_600,
    ReceiveMessageWaitTimeSeconds: 0,
    SqsManagedSseEnabled: true,
    VisibilityTimeout: 30,
  },
  varying: 'MaximumMessageSize SqsManagedSseEnabled',
  find: async ({ aws, props }) => (await aws.sqs('GetQueueUrl', only(props, 'QueueName'))).QueueUrl,
  async create({ aws, props }) {
    // SQS does not know the attribute on a standard queue.
    const Attributes = { ...only(props, ATTRIBUTES), FifoQueue: props.FifoQueue || undefined };
    return (await aws.sqs('CreateQueue', { ...only(props, 'QueueName Tags'), Attributes })).QueueUrl;
  },
  async read({ aws, id }) {
    const { Attributes = {} } = await aws.sqs('GetQueueAttributes', { QueueUrl: id, AttributeNames: ['All'] });
    return { ...Attributes, Arn: Attributes.QueueArn, QueueUrl: id, QueueName: id.split('/').at(-1) };
  },
  async update(on) {
    const { aws, id: QueueUrl, props } = on;
    // Not every server that speaks SQS keeps a policy which is left out.
    const { Attributes: kept } = await aws.sqs('GetQueueAttributes', { QueueUrl, AttributeNames: ['Policy'] });
    const changes = except(changedOf(on, ATTRIBUTES, ''), props.KmsMasterKeyId ? 'SqsManagedSseEnabled' : '');
    // Without its key it is encrypted as a new queue is.
    const fallback = changes.KmsMasterKeyId === '' && { SqsManagedSseEnabled: props.SqsManagedSseEnabled ?? true };
    await aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { ...kept, ...changes, ...fallback } });
  },
  delete: ({ aws, id }) => aws.sqs('DeleteQueue', { QueueUrl: id }),
  tags: {
    list: async ({ aws, id }) => (await aws.sqs('ListQueueTags', { QueueUrl: id })).Tags,
    add: ({ aws, id }, Tags) => aws.sqs('TagQueue', { QueueUrl: id, Tags }),
    remove: ({ aws, id }, TagKeys) => aws.sqs('UntagQueue', { QueueUrl: id, TagKeys }),
  },
};
