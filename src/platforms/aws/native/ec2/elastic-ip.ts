import type { Answer, Call, Provider } from '../../provider.ts';
import { dropping, only } from '../shared.ts';
import { byToken, ec2Tags, tagged } from './common.ts';

async function addressOf({ aws, id }: Call): Promise<Answer | undefined> {
  // CloudFormation knows it by the address itself.
  const { Addresses } = await aws.ec2(
    'DescribeAddresses',
    id.startsWith('eipalloc-') ? { AllocationIds: [id] } : { PublicIps: [id] },
  );
  return Addresses?.map((found) => ({ ...found }))[0];
}

/** Only from an instance: what a NAT gateway holds is released with the gateway. */
async function disassociate(on: Call): Promise<void> {
  const { AssociationId, InstanceId } = (await addressOf(on)) ?? {};
  if (InstanceId) await on.aws.ec2('DisassociateAddress', { AssociationId });
}

const byAllocation = (on: Call): Call => ({ ...on, id: on.live.AllocationId as string });

export const elasticIp: Provider = {
  handles: 'Domain Address IpamPoolId NetworkBorderGroup PublicIpv4Pool InstanceId Tags',
  drops: dropping('TransferAddress'),
  defaults: { Domain: 'vpc', PublicIpv4Pool: 'amazon' },
  // An association of any stack may set the instance.
  chosen: 'Domain InstanceId',
  fixed: 'PublicIpv4Pool',
  isMarked: true,
  ref: ({ PublicIp }) => PublicIp as string,
  find: async (on) => (await on.aws.ec2('DescribeAddresses', { Filters: byToken(on) })).Addresses?.[0]?.AllocationId,
  create: async ({ aws, props }) =>
    (await aws.ec2('AllocateAddress', { Domain: 'vpc', ...tagged('elastic-ip', props) })).AllocationId,
  read: addressOf,
  async delete(on) {
    if (on.props.InstanceId) await disassociate(on);
    await on.aws.ec2('ReleaseAddress', only(on.live, 'AllocationId NetworkBorderGroup'));
  },
  facets: [
    {
      properties: 'InstanceId',
      write(on) {
        const { AllocationId = on.id } = on.live;
        const { InstanceId } = on.props;
        return InstanceId
          ? on.aws.ec2('AssociateAddress', { AllocationId, InstanceId, AllowReassociation: true })
          : disassociate(on);
      },
    },
  ],
  tags: {
    add: (on, tags) => ec2Tags.add(byAllocation(on), tags),
    remove: (on, keys) => ec2Tags.remove(byAllocation(on), keys),
  },
};
