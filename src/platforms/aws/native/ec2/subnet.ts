import type { Call, Facet, Provider } from '../../provider.ts';
import { busyUnless, dropping, only } from '../shared.ts';
import { byToken, despiteLambda, ec2Tags, filters, tagged } from './common.ts';

interface Subnet {
  readonly PrivateDnsNameOptionsOnLaunch?: Readonly<Record<string, unknown>>;
}

const modify = ({ aws, id }: Call<Subnet>, change: object): Promise<unknown> =>
  aws.ec2('ModifySubnetAttribute', { SubnetId: id, ...change });

/** EC2 takes one attribute in a call. */
function flag(name: string): Facet<Subnet> {
  return {
    properties: name,
    async write(on) {
      if (on.props[name] !== (on.live[name] ?? false)) await modify(on, { [name]: { Value: on.props[name] } });
    },
  };
}

const ipv6: Facet<Subnet> = {
  properties: 'Ipv6CidrBlock',
  isCreated: true,
  write: ({ aws, id, props }) => aws.ec2('AssociateSubnetCidrBlock', { SubnetId: id, ...only(props, 'Ipv6CidrBlock') }),
};

const NAMES = { HostnameType: 'ip-name', EnableResourceNameDnsARecord: false, EnableResourceNameDnsAAAARecord: false };

const names: Facet<Subnet> = {
  properties: 'PrivateDnsNameOptionsOnLaunch',
  async write(on) {
    const { HostnameType, ...records } = { ...NAMES, ...on.props.PrivateDnsNameOptionsOnLaunch };
    await modify(on, { PrivateDnsHostnameTypeOnLaunch: HostnameType });
    for (const [name, Value] of Object.entries(records)) await modify(on, { [`${name}OnLaunch`]: { Value } });
  },
};

const acl: Facet<Subnet> = {
  properties: '',
  async read({ aws, id }) {
    const { NetworkAcls } = await aws.ec2('DescribeNetworkAcls', { Filters: filters({ 'association.subnet-id': id }) });
    return only(
      { ...NetworkAcls?.[0]?.Associations?.find(({ SubnetId }) => SubnetId === id) },
      'NetworkAclAssociationId',
    );
  },
};

export const subnet: Provider<Subnet> = {
  handles: `VpcId AvailabilityZone AvailabilityZoneId CidrBlock Ipv6CidrBlock Ipv6Native OutpostArn Ipv4IpamPoolId
    Ipv4NetmaskLength Ipv6IpamPoolId Ipv6NetmaskLength AssignIpv6AddressOnCreation EnableDns64 MapPublicIpOnLaunch
    PrivateDnsNameOptionsOnLaunch Tags`,
  drops: dropping('EnableLniAtDeviceIndex'),
  defaults: {
    AssignIpv6AddressOnCreation: false,
    EnableDns64: false,
    MapPublicIpOnLaunch: false,
    PrivateDnsNameOptionsOnLaunch: NAMES,
  },
  isMarked: true,
  settles: true,
  find: async (on) => (await on.aws.ec2('DescribeSubnets', { Filters: byToken(on) })).Subnets?.[0]?.SubnetId,
  create: async ({ aws, props }) => (await aws.ec2('CreateSubnet', tagged('subnet', props))).Subnet?.SubnetId,
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeSubnets', { SubnetIds: [id] })).Subnets ?? [];
    const Ipv6CidrBlocks = found?.Ipv6CidrBlockAssociationSet?.map(({ Ipv6CidrBlock }) => Ipv6CidrBlock) ?? [];
    return (
      found && {
        ...found,
        Ipv6CidrBlocks,
        Ipv6CidrBlock: Ipv6CidrBlocks[0],
        busy: busyUnless(found.State, 'available'),
      }
    );
  },
  delete: ({ aws, id }) => despiteLambda(aws, { 'subnet-id': id }, () => aws.ec2('DeleteSubnet', { SubnetId: id })),
  replaces: (property, _, live) => property === 'Ipv6CidrBlock' && live.Ipv6CidrBlock !== undefined,
  facets: [ipv6, flag('MapPublicIpOnLaunch'), flag('AssignIpv6AddressOnCreation'), flag('EnableDns64'), names, acl],
  tags: ec2Tags,
};
