import type { Provider } from '../../provider.ts';
import { busyUnless, changedOf, dropping, ifAny, lacking } from '../shared.ts';
import { byToken, ec2Tags, succeeded, tagged } from './common.ts';

const LISTS = ['RouteTableIds', 'SecurityGroupIds', 'SubnetIds'] as const;

type Endpoint = { readonly [List in (typeof LISTS)[number]]?: readonly string[] };

export const vpcEndpoint: Provider<Endpoint> = {
  handles: `VpcId ServiceName ServiceRegion ServiceNetworkArn ResourceConfigurationArn VpcEndpointType DnsOptions IpAddressType
    PolicyDocument PrivateDnsEnabled Tags ${LISTS.join(' ')}`,
  drops: dropping(
    'DnsOptions.PrivateDnsOnlyForInboundResolverEndpoint',
    'EC2 takes other values for it than a template does',
  ),
  defaults: { PrivateDnsEnabled: false, VpcEndpointType: 'Gateway' },
  varying: 'DnsOptions IpAddressType PolicyDocument SecurityGroupIds',
  volatile: 'DnsEntries NetworkInterfaceIds',
  isMarked: true,
  settles: true,
  find: async (on) =>
    (await on.aws.ec2('DescribeVpcEndpoints', { Filters: byToken(on) })).VpcEndpoints?.[0]?.VpcEndpointId,
  async create({ aws, props, token }) {
    // The API would switch it on, where CloudFormation does not.
    const PrivateDnsEnabled = props.PrivateDnsEnabled ?? (props.VpcEndpointType === 'Interface' ? false : undefined);
    const request = {
      VpcEndpointType: 'Gateway',
      ...tagged('vpc-endpoint', props),
      PrivateDnsEnabled,
      ClientToken: token,
    };
    return (await aws.ec2('CreateVpcEndpoint', request)).VpcEndpoint?.VpcEndpointId;
  },
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeVpcEndpoints', { VpcEndpointIds: [id] })).VpcEndpoints ?? [];
    const state = found?.State?.toLowerCase();
    if (found === undefined || state === 'deleted') return undefined;
    return {
      ...found,
      Id: id,
      SecurityGroupIds: found.Groups?.map(({ GroupId }) => GroupId),
      NetworkInterfaceIds: found.NetworkInterfaceIds ?? [],
      DnsEntries: found.DnsEntries?.map(({ HostedZoneId, DnsName }) => `${HostedZoneId}:${DnsName}`) ?? [],
      busy: busyUnless(state, 'available pendingacceptance'),
      failure: (state === 'failed' || state === 'rejected') && (found.FailureReason ?? state),
    };
  },
  update(on) {
    const { props, live, changed } = on;
    const lists = LISTS.filter((list) => changed(list)).flatMap((list) => [
      [`Add${list}`, ifAny(lacking(props[list], live[list]))],
      [`Remove${list}`, ifAny(lacking(live[list], props[list]))],
    ]);
    return on.aws.ec2('ModifyVpcEndpoint', {
      VpcEndpointId: on.id,
      ...(Object.fromEntries(lists) as object),
      ...changedOf(on, 'DnsOptions IpAddressType PolicyDocument PrivateDnsEnabled'),
      ResetPolicy: (changed('PolicyDocument') && props.PolicyDocument === undefined) || undefined,
    });
  },
  delete: async ({ aws, id }) =>
    succeeded('DeleteVpcEndpoints', await aws.ec2('DeleteVpcEndpoints', { VpcEndpointIds: [id] })),
  tags: ec2Tags,
};
