import { sharedPolicy } from '../shared-policy.ts';
import type { Aws } from '../../client/aws.ts';
import type { Provider } from '../../provider.ts';
import { parsedDocument } from '../../schemas/conform.ts';
import { words } from '../../schemas/schema.ts';

const DEFAULT_SID = '__default_statement_ID';

/** A topic always has a policy, and this is the one that it starts with. */
function defaultPolicy({ account }: Aws, Resource: string): object {
  const actions =
    'GetTopicAttributes SetTopicAttributes AddPermission RemovePermission DeleteTopic Subscribe ListSubscriptionsByTopic Publish';
  const Action = words(actions).map((action) => `SNS:${action}`);
  const Condition = { StringEquals: { 'AWS:SourceOwner': account } };
  const Statement = [{ Sid: DEFAULT_SID, Effect: 'Allow', Principal: { AWS: '*' }, Action, Resource, Condition }];
  return { Version: '2008-10-17', Id: '__default_policy_ID', Statement };
}

function isDefault(document: unknown): boolean {
  const { Statement } = (document ?? {}) as { Statement?: { Sid?: string }[] };
  return Statement?.length === 1 && Statement[0]?.Sid === DEFAULT_SID;
}

export const topicPolicy: Provider = sharedPolicy({
  property: 'Topics',
  async get({ aws, props }, TopicArn) {
    const { Policy = '' } = (await aws.sns('GetTopicAttributes', { TopicArn })).Attributes ?? {};
    return isDefault(parsedDocument(Policy)) && !isDefault(props.PolicyDocument) ? undefined : Policy;
  },
  set: (aws, TopicArn, AttributeValue = defaultPolicy(aws, TopicArn)) =>
    aws.sns('SetTopicAttributes', { TopicArn, AttributeName: 'Policy', AttributeValue }),
});
