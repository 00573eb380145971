import type { Facet, Provider } from '../../provider.ts';
import { changedOf, dropping, lacking, only } from '../shared.ts';
import { subscriptionsOf } from './subscription.ts';

const ATTRIBUTES = `ArchivePolicy ContentBasedDeduplication DisplayName FifoThroughputScope KmsMasterKeyId MaximumMessageSize
  SignatureVersion TracingConfig`;

interface Topic {
  readonly TopicName: string;
  readonly Subscription?: readonly { readonly Protocol?: string | undefined; readonly Endpoint?: string | undefined }[];
}

const keyOf = ({ Protocol, Endpoint }: NonNullable<Topic['Subscription']>[number]): unknown => [Protocol, Endpoint];

/** Anybody may subscribe, so only the subscriptions that the topic itself declares are its own. */
const subscriptions: Facet<Topic> = {
  properties: 'Subscription',
  async read({ aws, id, props: { Subscription = [] } }) {
    const all = Subscription.length > 0 ? await subscriptionsOf(aws, id) : [];
    return { Subscription: lacking(all, lacking(all, Subscription, keyOf), keyOf) };
  },
  async write({ aws, id, props, applied, live }) {
    for (const each of lacking(props.Subscription, live.Subscription, keyOf))
      await aws.sns('Subscribe', { TopicArn: id, ...each });
    const gone = lacking(applied.Subscription, props.Subscription, keyOf);
    for (const { SubscriptionArn, ...each } of gone.length > 0 ? await subscriptionsOf(aws, id) : []) {
      if (SubscriptionArn?.startsWith('arn:') && lacking([each], gone, keyOf).length === 0)
        await aws.sns('Unsubscribe', { SubscriptionArn });
    }
  },
};

export const topic: Provider<Topic> = {
  handles: `TopicName FifoTopic Subscription Tags ${ATTRIBUTES}`,
  drops: dropping('DataProtectionPolicy DeliveryStatusLogging'),
  name: { property: 'TopicName', length: 256, fifo: 'FifoTopic' },
  defaults: {
    ArchivePolicy: {},
    ContentBasedDeduplication: false,
    FifoThroughputScope: 'Topic',
    FifoTopic: false,
    MaximumMessageSize: 262_144,
    SignatureVersion: '1',
    TracingConfig: 'PassThrough',
  },
  idOf: ({ aws, props }) => aws.arn('sns', props.TopicName),
  async create({ aws, props }) {
    const Attributes = { ...only(props, ATTRIBUTES), FifoTopic: props.FifoTopic || undefined };
    return (await aws.sns('CreateTopic', { Name: props.TopicName, Attributes, Tags: props.Tags })).TopicArn;
  },
  async read({ aws, id }) {
    return {
      ...(await aws.sns('GetTopicAttributes', { TopicArn: id })).Attributes,
      TopicArn: id,
      TopicName: id.split(':').at(-1),
    };
  },
  async update(on) {
    for (const [AttributeName, AttributeValue] of Object.entries(changedOf(on, ATTRIBUTES, '')))
      await on.aws.sns('SetTopicAttributes', { TopicArn: on.id, AttributeName, AttributeValue });
  },
  delete: ({ aws, id }) => aws.sns('DeleteTopic', { TopicArn: id }),
  facets: [subscriptions],
  tags: {
    list: async ({ aws, id }) => (await aws.sns('ListTagsForResource', { ResourceArn: id })).Tags,
    add: ({ aws, id }, Tags) => aws.sns('TagResource', { ResourceArn: id, Tags }),
    remove: ({ aws, id }, TagKeys) => aws.sns('UntagResource', { ResourceArn: id, TagKeys }),
  },
};
