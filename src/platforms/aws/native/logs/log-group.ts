import type { Call, Provider, Tag } from '../../provider.ts';
import { dropping, ifAny, only } from '../shared.ts';

const arnOf = ({ aws, id }: Call): string => aws.arn('logs', `log-group:${id}`);

export const logGroup: Provider = {
  handles: 'LogGroupName LogGroupClass KmsKeyId RetentionInDays Tags',
  drops: dropping(
    'BearerTokenAuthenticationEnabled DataProtectionPolicy DeletionProtectionEnabled FieldIndexPolicies ResourcePolicyDocument',
  ),
  name: { property: 'LogGroupName', length: 255 },
  defaults: { LogGroupClass: 'STANDARD' },
  fixed: 'LogGroupClass',
  create: ({ aws, props }) => aws.logs('CreateLogGroup', { ...props, Tags: ifAny(props.Tags as Tag[] | undefined) }),
  async read(on) {
    // The answers are sorted by name, so the group itself comes before all that start like it.
    const { logGroups = [] } = await on.aws.logs('DescribeLogGroups', { logGroupNamePrefix: on.id });
    const found = logGroups.find(({ logGroupName }) => logGroupName === on.id);
    return (
      found && { ...only({ ...found }, 'logGroupName logGroupClass kmsKeyId retentionInDays'), Arn: `${arnOf(on)}:*` }
    );
  },
  delete: ({ aws, id }) => aws.logs('DeleteLogGroup', { logGroupName: id }),
  facets: [
    {
      properties: 'RetentionInDays',
      write: ({ aws, id: logGroupName, props: { RetentionInDays } }) =>
        RetentionInDays
          ? aws.logs('PutRetentionPolicy', { logGroupName, RetentionInDays })
          : aws.logs('DeleteRetentionPolicy', { logGroupName }),
    },
    {
      properties: 'KmsKeyId',
      isCreated: true,
      write: ({ aws, id: logGroupName, props: { KmsKeyId } }) =>
        KmsKeyId
          ? aws.logs('AssociateKmsKey', { logGroupName, KmsKeyId })
          : aws.logs('DisassociateKmsKey', { logGroupName }),
    },
  ],
  tags: {
    list: async (on) => (await on.aws.logs('ListTagsForResource', { resourceArn: arnOf(on) })).tags,
    add: (on, tags) => on.aws.logs('TagResource', { resourceArn: arnOf(on), tags }),
    remove: (on, tagKeys) => on.aws.logs('UntagResource', { resourceArn: arnOf(on), tagKeys }),
  },
};
