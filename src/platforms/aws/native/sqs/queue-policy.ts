import { sharedPolicy } from '../shared-policy.ts';
import type { Provider } from '../../provider.ts';

export const queuePolicy: Provider = sharedPolicy({
  property: 'Queues',
  get: async ({ aws }, QueueUrl) =>
    (await aws.sqs('GetQueueAttributes', { QueueUrl, AttributeNames: ['Policy'] })).Attributes?.Policy,
  set: (aws, QueueUrl, Policy = '') => aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { Policy } }),
});
