import type { Call, Facet, Provider } from '../../provider.ts';
import { dropping, except, ifAny, lacking } from '../shared.ts';
import { ec2Tags, filters, tagged } from './common.ts';
import {
  ALL_TRAFFIC,
  type Direction,
  EGRESS,
  INGRESS,
  keyOf,
  type LiveRule,
  permissionOf,
  type Rule,
  revoke,
  rulesOf,
} from './rules.ts';

interface Group {
  readonly SecurityGroupIngress?: readonly Rule[];
  readonly SecurityGroupEgress?: readonly Rule[];
}

const SIDES = [
  ['SecurityGroupIngress', INGRESS],
  ['SecurityGroupEgress', EGRESS],
] as const;

const inline = (rules: readonly LiveRule[]): LiveRule[] => rules.filter(({ isStandalone }) => !isStandalone);

/** What is to be allowed comes before what is to go, so that no traffic that both allow is cut off. */
async function converge(
  { aws, id: GroupId }: Call<Group>,
  direction: Direction,
  present: readonly LiveRule[],
  wanted: readonly Rule[],
): Promise<void> {
  const now = present.map(({ rule }) => rule);
  const permissions = (rules: readonly Rule[]): object => ({
    GroupId,
    IpPermissions: rules.map((rule) => permissionOf(rule, direction)),
  });
  const added = [...new Map(lacking(wanted, now, keyOf).map((rule) => [keyOf(rule), rule])).values()];
  const described = lacking(lacking(wanted, added, keyOf), now, (rule) => [keyOf(rule), rule.Description ?? '']);
  if (added.length > 0) await aws.ec2(direction.authorize, permissions(added));
  if (described.length > 0) await aws.ec2(direction.describe, permissions(described));
  await revoke(
    aws,
    GroupId,
    direction,
    present.filter(({ rule }) => lacking([rule], wanted, keyOf).length > 0),
  );
}

const rules: Facet<Group> = {
  properties: 'SecurityGroupIngress SecurityGroupEgress',
  isSecurity: true,
  async read(on) {
    const live = await rulesOf(on, on.id);
    return Object.fromEntries(
      SIDES.map(([list, direction]) => [list, inline(live(direction, on.props[list])).map(({ rule }) => rule)]),
    );
  },
  async write(on) {
    const live = await rulesOf(on, on.id);
    for (const [list, direction] of SIDES.filter(([name]) => on.changed(name))) {
      const isOpen = direction === EGRESS && !live(EGRESS).some(({ isStandalone }) => isStandalone);
      await converge(on, direction, inline(live(direction)), ifAny(on.props[list]) ?? (isOpen ? [ALL_TRAFFIC] : []));
    }
  },
};

export const securityGroup: Provider<Group> = {
  handles: 'GroupName GroupDescription VpcId SecurityGroupIngress SecurityGroupEgress Tags',
  drops: dropping('SecurityGroupIngress.*.SourceSecurityGroupName', 'the native provider knows groups by their ids'),
  name: { property: 'GroupName', length: 255 },
  namedBy: 'GroupName VpcId?',
  varying: 'SecurityGroupEgress',
  async find({ aws, props: { GroupName, VpcId } }) {
    const { Vpcs } = VpcId
      ? { Vpcs: [{ VpcId }] }
      : await aws.ec2('DescribeVpcs', { Filters: filters({ 'is-default': 'true' }) });
    const Filters = filters({ 'group-name': GroupName, 'vpc-id': Vpcs?.[0]?.VpcId ?? 'none' });
    return (await aws.ec2('DescribeSecurityGroups', { Filters })).SecurityGroups?.find(
      (group) => group.GroupName === GroupName,
    )?.GroupId;
  },
  async create({ aws, props }) {
    const request = {
      ...tagged('security-group', except(props, 'GroupDescription')),
      Description: props.GroupDescription,
    };
    return (await aws.ec2('CreateSecurityGroup', request)).GroupId;
  },
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeSecurityGroups', { GroupIds: [id] })).SecurityGroups ?? [];
    return found && { ...found, Id: found.GroupId, GroupDescription: found.Description };
  },
  delete: ({ aws, id }) => aws.ec2('DeleteSecurityGroup', { GroupId: id }),
  facets: [rules],
  tags: ec2Tags,
};
