import type { Facet, Provider } from '../../provider.ts';
import { busyUnless, dropping, only } from '../shared.ts';
import { byToken, ec2Tags, filters, tagged } from './common.ts';

function attribute(name: 'EnableDnsSupport' | 'EnableDnsHostnames'): Facet<object> {
  const Attribute = name.replace('E', 'e');
  return {
    properties: name,
    read: async ({ aws, id }) => ({
      [name]: (await aws.ec2('DescribeVpcAttribute', { VpcId: id, Attribute }))[name]?.Value,
    }),
    write: ({ aws, id, props }) => aws.ec2('ModifyVpcAttribute', { VpcId: id, [name]: { Value: props[name] } }),
  };
}

const madeAlong: Facet<object> = {
  properties: '',
  async read({ aws, id }) {
    const [{ NetworkAcls }, { SecurityGroups }] = await Promise.all([
      aws.ec2('DescribeNetworkAcls', { Filters: filters({ 'vpc-id': id, default: 'true' }) }),
      aws.ec2('DescribeSecurityGroups', { Filters: filters({ 'vpc-id': id, 'group-name': 'default' }) }),
    ]);
    return { DefaultNetworkAcl: NetworkAcls?.[0]?.NetworkAclId, DefaultSecurityGroup: SecurityGroups?.[0]?.GroupId };
  },
};

export const vpc: Provider = {
  handles: 'CidrBlock InstanceTenancy Ipv4IpamPoolId Ipv4NetmaskLength EnableDnsSupport EnableDnsHostnames Tags',
  drops: dropping('VpcEncryptionControl'),
  defaults: { EnableDnsHostnames: false, EnableDnsSupport: true, InstanceTenancy: 'default' },
  isMarked: true,
  settles: true,
  find: async (on) => (await on.aws.ec2('DescribeVpcs', { Filters: byToken(on) })).Vpcs?.[0]?.VpcId,
  create: async ({ aws, props }) => (await aws.ec2('CreateVpc', tagged('vpc', props))).Vpc?.VpcId,
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeVpcs', { VpcIds: [id] })).Vpcs ?? [];
    return (
      found && {
        ...only({ ...found }, 'VpcId CidrBlock InstanceTenancy Tags'),
        CidrBlockAssociations: found.CidrBlockAssociationSet?.map(({ AssociationId }) => AssociationId) ?? [],
        Ipv6CidrBlocks: found.Ipv6CidrBlockAssociationSet?.map(({ Ipv6CidrBlock }) => Ipv6CidrBlock) ?? [],
        busy: busyUnless(found.State, 'available'),
      }
    );
  },
  update: ({ aws, id, props }) => aws.ec2('ModifyVpcTenancy', { VpcId: id, ...only(props, 'InstanceTenancy') }),
  delete: ({ aws, id }) => aws.ec2('DeleteVpc', { VpcId: id }),
  replaces: (property, wanted = 'default') => property === 'InstanceTenancy' && wanted !== 'default',
  facets: [attribute('EnableDnsSupport'), attribute('EnableDnsHostnames'), madeAlong],
  tags: ec2Tags,
};
