import type { Call, Facet, Provider } from '../../provider.ts';
import { dropping, except, ifAny, itemsOf, lacking } from '../shared.ts';
import { despiteLambda, ec2Tags, filters, tagged } from './common.ts';
import {
  ALL_TRAFFIC,
  type Direction,
  EGRESS,
  INGRESS,
  keyOf,
  type LiveRule,
  partOfRule,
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

/** Those that no other resource accounts for, and each of `declared` that is there, however often it is declared. */
function inline(rules: readonly LiveRule[], declared: readonly Rule[]): Rule[] {
  return rules.flatMap(({ rule, isStandalone }) => {
    const [first, ...repeats] = declared.filter((each) => keyOf(each) === keyOf(rule));
    return first || !isStandalone ? [rule, ...repeats] : [];
  });
}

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
  const distinct = [...new Map(wanted.toReversed().map((rule) => [keyOf(rule), rule])).values()].toReversed();
  const added = lacking(distinct, now, keyOf);
  const described = lacking(lacking(distinct, added, keyOf), now, (rule) => [keyOf(rule), rule.Description ?? '']);
  if (added.length > 0) await aws.ec2(direction.authorize, permissions(added));
  if (described.length > 0) await aws.ec2(direction.describe, permissions(described));
  await revoke(
    aws,
    GroupId,
    direction,
    present.filter(({ rule, isStandalone }) => !isStandalone && lacking([rule], wanted, keyOf).length > 0),
  );
}

const rules: Facet<Group> = {
  properties: 'SecurityGroupIngress SecurityGroupEgress',
  isSecurity: true,
  async read(on) {
    const live = await rulesOf(on, on.id);
    return Object.fromEntries(
      SIDES.map(([list, direction]) => [list, inline(live(direction, on.props[list]), itemsOf(on.props[list]))]),
    );
  },
  async write(on) {
    // Rules are found by a filter, which gives none of a group that is too new. Its default rule would then stay.
    const isNew = Object.keys(on.live).length === 0;
    const live = await on.until('to show its rules', () =>
      rulesOf(on, on.id).then((all) => (isNew && all(EGRESS).length === 0 ? undefined : all)),
    );
    for (const [list, direction] of SIDES.filter(([name]) => on.changed(name))) {
      const isOpen = direction === EGRESS && !live(EGRESS).some(({ isStandalone }) => isStandalone);
      await converge(on, direction, live(direction), ifAny(on.props[list]) ?? (isOpen ? [ALL_TRAFFIC] : []));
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
  delete: ({ aws, id }) =>
    despiteLambda(aws, { 'group-id': id }, () => aws.ec2('DeleteSecurityGroup', { GroupId: id })),
  parts: (props, id) =>
    SIDES.flatMap(([list, direction]) => itemsOf(props[list]).map((rule) => partOfRule(id, direction, rule))),
  facets: [rules],
  tags: ec2Tags,
};
