import { unlessMissing } from '../../client/errors.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Call, Provider } from '../../provider.ts';
import { words } from '../../schemas/schema.ts';
import { dropping, only } from '../shared.ts';
import { tagged } from './common.ts';
import {
  type Direction,
  EGRESS,
  INGRESS,
  isDefaultEgress,
  keyOf,
  type LiveRule,
  partOfRule,
  permissionOf,
  type Rule,
  revoke,
  rulesOf,
} from './rules.ts';

/** A rule that is a resource of its own. Its tag tells its group, in whichever stack that is. */
function standaloneRule(direction: Direction): Provider<Rule> {
  const peers = `CidrIp CidrIpv6 ${direction.peer}PrefixListId ${direction.peer}SecurityGroupId`;
  const ownIn = async (on: Call<Rule>): Promise<LiveRule | undefined> => {
    const all = (await rulesOf(on, on.props.GroupId))(direction, [on.props]);
    return all.find(({ id, rule }) => (on.id.startsWith('sgr-') ? id === on.id : keyOf(rule) === keyOf(on.props)));
  };
  return {
    handles: `GroupId IpProtocol FromPort ToPort Description ${peers} ${direction === INGRESS ? 'SourceSecurityGroupOwnerId' : ''}`,
    drops: dropping(
      direction === INGRESS ? 'GroupName SourceSecurityGroupName' : '',
      'the native provider knows groups by their ids',
    ),
    namedBy: `GroupId IpProtocol FromPort? ToPort? ${words(peers).join('? ')}?`,
    isMarked: true,
    isAttachment: true,
    async find(on) {
      const found = await ownIn({ ...on, id: '' });
      return found && !(direction === EGRESS && isDefaultEgress(found)) ? found.id : undefined;
    },
    async create(on) {
      const { aws, props } = on;
      // As in CloudFormation, a group lets everything out only for as long as no rule says what may go out.
      if (direction === EGRESS)
        await unlessMissing(
          revoke(aws, props.GroupId, EGRESS, (await rulesOf(on, props.GroupId))(EGRESS).filter(isDefaultEgress)),
        );
      const request = {
        ...tagged('security-group-rule', only(props, 'GroupId Tags')),
        IpPermissions: [permissionOf(props, direction)],
      };
      return (await aws.ec2(direction.authorize, request)).SecurityGroupRules?.[0]?.SecurityGroupRuleId;
    },
    async read(on) {
      const found = await ownIn(on);
      return found && { ...found.rule, GroupId: on.props.GroupId, Id: found.id };
    },
    update: ({ aws, props }) =>
      aws.ec2(direction.describe, { GroupId: props.GroupId, IpPermissions: [permissionOf(props, direction)] }),
    parts: (props) => [partOfRule(props.GroupId, direction, props)],
    delete: ({ aws, props, live, isShared }) =>
      isShared(partOfRule(props.GroupId, direction, props))
        ? aws.ec2('DeleteTags', { Resources: [live.Id], Tags: [{ Key: TOKEN_TAG }] })
        : aws.ec2(direction.revoke, { GroupId: props.GroupId, SecurityGroupRuleIds: [live.Id] }),
  };
}

export const ingressRule: Provider<Rule> = standaloneRule(INGRESS);
export const egressRule: Provider<Rule> = standaloneRule(EGRESS);
