import type { Provider } from '../../provider.ts';
import { byToken, ec2Tags, tagged } from './common.ts';

export const networkAcl: Provider = {
  handles: 'VpcId Tags',
  isMarked: true,
  find: async (on) =>
    (await on.aws.ec2('DescribeNetworkAcls', { Filters: byToken(on) })).NetworkAcls?.[0]?.NetworkAclId,
  create: async ({ aws, props, token }) =>
    (await aws.ec2('CreateNetworkAcl', { ...tagged('network-acl', props), ClientToken: token })).NetworkAcl
      ?.NetworkAclId,
  read: async ({ aws, id }) =>
    (await aws.ec2('DescribeNetworkAcls', { NetworkAclIds: [id] })).NetworkAcls?.map((found) => ({
      ...found,
      Id: id,
    }))[0],
  delete: ({ aws, id }) => aws.ec2('DeleteNetworkAcl', { NetworkAclId: id }),
  tags: ec2Tags,
};
