import { canonicalBlock } from '../../cidr.ts';
import { allPages, type Aws } from '../../client/aws.ts';
import { isOwnTag } from '../../lifecycle/reading.ts';
import type { Call } from '../../provider.ts';
import { filters } from './common.ts';

/** A rule of a security group, as a template spells it. */
export interface Rule {
  readonly IpProtocol?: string | undefined;
  readonly FromPort?: number | undefined;
  readonly ToPort?: number | undefined;
  readonly CidrIp?: string | undefined;
  readonly CidrIpv6?: string | undefined;
  readonly Description?: string | undefined;
  readonly SourceSecurityGroupOwnerId?: string | undefined;
  readonly SourcePrefixListId?: string | undefined;
  readonly SourceSecurityGroupId?: string | undefined;
  readonly DestinationPrefixListId?: string | undefined;
  readonly DestinationSecurityGroupId?: string | undefined;
}

export interface LiveRule {
  readonly id: string;
  readonly rule: Rule;
  /** A resource of its own has made it, in this stack or another. */
  readonly isStandalone: boolean;
}

export interface Direction {
  readonly peer: 'Source' | 'Destination';
  readonly authorize: 'AuthorizeSecurityGroupIngress' | 'AuthorizeSecurityGroupEgress';
  readonly revoke: 'RevokeSecurityGroupIngress' | 'RevokeSecurityGroupEgress';
  readonly describe: 'UpdateSecurityGroupRuleDescriptionsIngress' | 'UpdateSecurityGroupRuleDescriptionsEgress';
}

export const INGRESS: Direction = {
  peer: 'Source',
  authorize: 'AuthorizeSecurityGroupIngress',
  revoke: 'RevokeSecurityGroupIngress',
  describe: 'UpdateSecurityGroupRuleDescriptionsIngress',
};
export const EGRESS: Direction = {
  peer: 'Destination',
  authorize: 'AuthorizeSecurityGroupEgress',
  revoke: 'RevokeSecurityGroupEgress',
  describe: 'UpdateSecurityGroupRuleDescriptionsEgress',
};

/** What a new group lets out. */
export const ALL_TRAFFIC = { CidrIp: '0.0.0.0/0', IpProtocol: '-1' };

/** In a VPC with IPv6 there is a second such rule. */
export function isDefaultEgress({ rule, isStandalone }: LiveRule): boolean {
  const usual = [ALL_TRAFFIC, { CidrIpv6: '::/0', IpProtocol: '-1' }];
  return !isStandalone && !rule.Description && usual.some((each) => keyOf(each) === keyOf(rule));
}

/** A rule may pass between a group's own list and a resource of its own. */
export function partOfRule(groupId: unknown, { peer }: Direction, rule: Rule): string {
  return `rule ${String(groupId)} ${peer} ${keyOf(rule)}`;
}

const PROTOCOLS: Readonly<Record<string, string>> = { 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6', all: '-1' };

function protocolOf({ IpProtocol }: Rule): string {
  return PROTOCOLS[String(IpProtocol)] ?? String(IpProtocol).toLowerCase();
}

const hasPorts = (rule: Rule): boolean => /^[a-z]/.test(protocolOf(rule));

/** Equal for two spellings of one rule, whatever their descriptions. */
export function keyOf(rule: Rule): string {
  const { FromPort = -1, ToPort = -1, CidrIp, CidrIpv6 } = rule;
  const peers = [
    CidrIp,
    CidrIpv6,
    rule.SourcePrefixListId,
    rule.DestinationPrefixListId,
    rule.SourceSecurityGroupId,
    rule.DestinationSecurityGroupId,
  ];
  return [protocolOf(rule), hasPorts(rule) ? [FromPort, ToPort] : [], canonicalBlock(peers.find(Boolean))].join();
}

export function permissionOf(rule: Rule, { peer }: Direction): object {
  const { IpProtocol, FromPort, ToPort, CidrIp, CidrIpv6, Description, SourceSecurityGroupOwnerId: UserId } = rule;
  const [PrefixListId, GroupId] = [rule[`${peer}PrefixListId`], rule[`${peer}SecurityGroupId`]];
  return {
    IpProtocol,
    ...(hasPorts(rule) && { FromPort, ToPort }),
    IpRanges: CidrIp ? [{ CidrIp, Description }] : undefined,
    Ipv6Ranges: CidrIpv6 ? [{ CidrIpv6, Description }] : undefined,
    PrefixListIds: PrefixListId ? [{ PrefixListId, Description }] : undefined,
    UserIdGroupPairs: GroupId ? [{ GroupId, UserId, Description }] : undefined,
  };
}

/** A group's rules both ways. One that is among `declared` comes in that spelling. */
export async function rulesOf(
  { aws, isPart }: Pick<Call, 'aws' | 'isPart'>,
  groupId: unknown,
): Promise<(direction: Direction, declared?: readonly Rule[]) => LiveRule[]> {
  const all = await allPages(async (NextToken) => {
    const page = await aws.ec2('DescribeSecurityGroupRules', { Filters: filters({ 'group-id': groupId }), NextToken });
    return [page.SecurityGroupRules, page.NextToken];
  });
  return (direction, declared = []) =>
    all
      .filter(({ IsEgress }) => IsEgress === (direction === EGRESS))
      .map(
        ({
          SecurityGroupRuleId: id = '',
          IpProtocol,
          FromPort,
          ToPort,
          Description,
          ReferencedGroupInfo: group,
          Tags = [],
          ...peer
        }) => {
          const seen: Rule = {
            IpProtocol,
            ...(hasPorts({ IpProtocol }) && { FromPort, ToPort }),
            CidrIp: peer.CidrIpv4,
            CidrIpv6: peer.CidrIpv6,
            [`${direction.peer}PrefixListId`]: peer.PrefixListId,
            [`${direction.peer}SecurityGroupId`]: group?.GroupId,
            SourceSecurityGroupOwnerId: group?.UserId === aws.account ? undefined : group?.UserId,
          };
          const rule = { ...(declared.find((each) => keyOf(each) === keyOf(seen)) ?? seen), Description };
          return { id, rule, isStandalone: isPart(id) || Tags.some(({ Key = '' }) => isOwnTag(Key)) };
        },
      );
}

export async function revoke(
  aws: Aws,
  GroupId: unknown,
  direction: Direction,
  rules: readonly LiveRule[],
): Promise<void> {
  if (rules.length > 0) await aws.ec2(direction.revoke, { GroupId, SecurityGroupRuleIds: rules.map(({ id }) => id) });
}
