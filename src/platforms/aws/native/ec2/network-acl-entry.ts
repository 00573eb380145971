import type { Props, Provider } from '../../provider.ts';

interface Entry {
  readonly NetworkAclId: string;
  readonly RuleNumber: number;
  readonly Egress?: boolean;
}

const requestOf = ({ Icmp, ...rest }: Props<Entry>): object => ({ Egress: false, ...rest, IcmpTypeCode: Icmp });

export const networkAclEntry: Provider<Entry> = {
  handles: 'NetworkAclId RuleNumber Egress Protocol RuleAction CidrBlock Ipv6CidrBlock Icmp PortRange',
  namedBy: 'NetworkAclId RuleNumber Egress',
  defaults: { Egress: false },
  idOf: ({ props: { NetworkAclId, RuleNumber, Egress } }) =>
    `${NetworkAclId}|${RuleNumber}|${Egress ? 'egress' : 'ingress'}`,
  create: ({ aws, props }) => aws.ec2('CreateNetworkAclEntry', requestOf(props)),
  async read({ aws, id, props: { NetworkAclId, RuleNumber, Egress = false, PortRange } }) {
    const { NetworkAcls } = await aws.ec2('DescribeNetworkAcls', { NetworkAclIds: [NetworkAclId] });
    const found = NetworkAcls?.[0]?.Entries?.find(
      (entry) => entry.RuleNumber === RuleNumber && entry.Egress === Egress,
    );
    // An entry for all protocols has no ports, whatever it was given.
    return (
      found && {
        ...found,
        Id: id,
        NetworkAclId,
        Icmp: found.IcmpTypeCode,
        ...(found.Protocol === '-1' && { PortRange }),
      }
    );
  },
  update: ({ aws, props }) => aws.ec2('ReplaceNetworkAclEntry', requestOf(props)),
  delete: ({ aws, props: { NetworkAclId, RuleNumber, Egress = false } }) =>
    aws.ec2('DeleteNetworkAclEntry', { NetworkAclId, RuleNumber, Egress }),
};
