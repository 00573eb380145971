import type { Provider } from '../../provider.ts';
import { busyUnless, dropping, only } from '../shared.ts';
import { byToken, ec2Tags, tagged } from './common.ts';

export const natGateway: Provider = {
  handles: 'SubnetId AllocationId ConnectivityType PrivateIpAddress Tags',
  drops: dropping(`AvailabilityMode AvailabilityZoneAddresses MaxDrainDurationSeconds SecondaryAllocationIds
    SecondaryPrivateIpAddressCount SecondaryPrivateIpAddresses VpcId`),
  defaults: { ConnectivityType: 'public' },
  isMarked: true,
  settles: true,
  find: async (on) => (await on.aws.ec2('DescribeNatGateways', { Filter: byToken(on) })).NatGateways?.[0]?.NatGatewayId,
  create: async ({ aws, props, token }) =>
    (await aws.ec2('CreateNatGateway', { ...tagged('natgateway', props), ClientToken: token })).NatGateway
      ?.NatGatewayId,
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeNatGateways', { NatGatewayIds: [id] })).NatGateways ?? [];
    if (found === undefined || found.State === 'deleted') return undefined;
    const address = found.NatGatewayAddresses?.find(({ IsPrimary }) => IsPrimary !== false);
    return {
      ...only({ ...found }, 'NatGatewayId SubnetId ConnectivityType Tags'),
      AllocationId: address?.AllocationId,
      PrivateIpAddress: address?.PrivateIp,
      EniId: address?.NetworkInterfaceId,
      busy: busyUnless(found.State, 'available'),
      failure: found.State === 'failed' && (found.FailureMessage ?? found.State),
    };
  },
  delete: ({ aws, id }) => aws.ec2('DeleteNatGateway', { NatGatewayId: id }),
  tags: ec2Tags,
};
