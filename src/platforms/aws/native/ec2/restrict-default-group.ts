import { isRefusal } from '../../client/errors.ts';
import { ownSchema } from '../../own/types.ts';
import type { Call, Provider } from '../../provider.ts';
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

type Restriction = { readonly DefaultSecurityGroupId: string };

const defaultRules = (group: string): [Direction, Rule][] => [
  [INGRESS, { IpProtocol: '-1', SourceSecurityGroupId: group }],
  [EGRESS, ALL_TRAFFIC],
];

async function stillOpen(on: Call<Restriction>): Promise<[Direction, LiveRule[]][]> {
  const group = on.props.DefaultSecurityGroupId;
  const live = await rulesOf(on, group);
  return defaultRules(group).map(([direction, usual]) => [
    direction,
    live(direction).filter(({ rule }) => keyOf(rule) === keyOf(usual)),
  ]);
}

async function restrict(on: Call<Restriction>): Promise<void> {
  for (const [direction, rules] of await stillOpen(on))
    await revoke(on.aws, on.props.DefaultSecurityGroupId, direction, rules);
}

/** What the CDK's handler does: it takes the two rules of a VPC's default group away, and puts them back at the end. */
export const restrictDefaultGroup: Provider<Restriction> = {
  handles: 'ServiceToken DefaultSecurityGroupId Account',
  schema: ownSchema({ ServiceToken: 'text', DefaultSecurityGroupId: 'text', Account: 'text' }),
  fixed: 'DefaultSecurityGroupId',
  unread: '*',
  resumes: true,
  idOf: ({ props }) => props.DefaultSecurityGroupId,
  create: restrict,
  async read(on) {
    // A group that has gone with its VPC has no rules either.
    await on.aws.ec2('DescribeSecurityGroups', { GroupIds: [on.id] });
    const isOpen = (await stillOpen(on)).some(([, rules]) => rules.length > 0);
    return { outdated: isOpen && 'the default group has a default rule again' };
  },
  update: restrict,
  async delete({ aws, props: { DefaultSecurityGroupId: GroupId } }) {
    for (const [direction, rule] of defaultRules(GroupId)) {
      await aws
        .ec2(direction.authorize, { GroupId, IpPermissions: [permissionOf(rule, direction)] })
        .catch((error: unknown) => {
          if (!isRefusal(error, /Duplicate/)) throw error;
        });
    }
  },
};
