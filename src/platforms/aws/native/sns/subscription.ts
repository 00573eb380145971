import { allPages, type Aws } from '../../client/aws.ts';
import { Refusal } from '../../client/errors.ts';
import type { Call, Provider } from '../../provider.ts';
import { changedOf, only } from '../shared.ts';

const ATTRIBUTES =
  'FilterPolicy FilterPolicyScope DeliveryPolicy RawMessageDelivery RedrivePolicy ReplayPolicy SubscriptionRoleArn';

interface Subscribed {
  readonly Protocol?: string | undefined;
  readonly Endpoint?: string | undefined;
  /** Not an ARN until it is confirmed. */
  readonly SubscriptionArn?: string | undefined;
}

export function subscriptionsOf(aws: Aws, TopicArn: unknown): Promise<Subscribed[]> {
  return allPages(async (NextToken) => {
    const page = await aws.sns('ListSubscriptionsByTopic', { TopicArn, NextToken });
    return [page.Subscriptions, page.NextToken];
  });
}

/** A subscription lives in its topic's region. */
const homeOf = ({ aws, props }: Call): Promise<Aws> => aws.elsewhere({ region: props.Region as string | undefined });

export const subscription: Provider = {
  handles: `TopicArn Protocol Endpoint Region ${ATTRIBUTES}`,
  namedBy: 'TopicArn Protocol Endpoint?',
  defaults: { RawMessageDelivery: false, FilterPolicyScope: 'MessageAttributes' },
  fixed: 'Region',
  resumes: true,
  async find(on) {
    const { TopicArn, Protocol, Endpoint } = on.props;
    const found = (await subscriptionsOf(await homeOf(on), TopicArn)).find(
      (each) => each.Protocol === Protocol && each.Endpoint === Endpoint,
    );
    return found?.SubscriptionArn?.startsWith('arn:') ? found.SubscriptionArn : undefined;
  },
  async create(on) {
    const request = { ...only(on.props, 'TopicArn Protocol Endpoint'), Attributes: only(on.props, ATTRIBUTES) };
    return (await (await homeOf(on)).sns('Subscribe', { ...request, ReturnSubscriptionArn: true })).SubscriptionArn;
  },
  async read(on) {
    const { Attributes } = await (await homeOf(on)).sns('GetSubscriptionAttributes', { SubscriptionArn: on.id });
    return { ...Attributes, Arn: on.id };
  },
  async update(on) {
    // A nested policy is refused unless the scope is the body.
    const first = on.props.FilterPolicyScope === 'MessageBody' ? 'FilterPolicyScope' : '';
    for (const [AttributeName, value] of Object.entries(changedOf(on, `${first} ${ATTRIBUTES}`))) {
      const AttributeValue = value ?? (AttributeName === 'FilterPolicy' ? {} : undefined);
      // A scope cannot be set once its policy has gone.
      if (AttributeName === 'FilterPolicyScope' && on.props.FilterPolicy === undefined) continue;
      await (await homeOf(on)).sns('SetSubscriptionAttributes', {
        SubscriptionArn: on.id,
        AttributeName,
        AttributeValue,
      });
    }
  },
  async delete(on) {
    await (await homeOf(on)).sns('Unsubscribe', { SubscriptionArn: on.id }).catch((error: unknown) => {
      // One that was never confirmed cannot be deleted, and lapses by itself.
      if (!(error instanceof Refusal && /pending confirmation/i.test(error.message))) throw error;
    });
  },
};
