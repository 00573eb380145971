import type { Answer, Call, Provider } from '../../provider.ts';
import { only } from '../shared.ts';
import { filters } from './common.ts';

type Association = { readonly SubnetId: string };

async function current({ aws, props: { SubnetId } }: Call<Association>): Promise<Answer | undefined> {
  const [acl] =
    (await aws.ec2('DescribeNetworkAcls', { Filters: filters({ 'association.subnet-id': SubnetId }) })).NetworkAcls ??
    [];
  const AssociationId = acl?.Associations?.find((each) => each.SubnetId === SubnetId)?.NetworkAclAssociationId;
  return acl && { ...only({ ...acl }, 'NetworkAclId VpcId IsDefault'), SubnetId, AssociationId };
}

async function associate(on: Call<Association>, NetworkAclId: unknown = on.props.NetworkAclId): Promise<void> {
  await on.aws.ec2('ReplaceNetworkAclAssociation', {
    ...only((await current(on)) ?? {}, 'AssociationId'),
    NetworkAclId,
  });
}

/** A subnet always has one association. Without this resource it is with the VPC's default list. */
export const networkAclAssociation: Provider<Association> = {
  handles: 'SubnetId NetworkAclId',
  namedBy: 'SubnetId',
  changeable: 'NetworkAclId',
  volatile: 'Ref AssociationId',
  idOf: ({ props }) => props.SubnetId,
  ref: ({ AssociationId }) => AssociationId as string,
  create: (on) => associate(on),
  async read(on) {
    const found = await current(on);
    return found?.IsDefault && found.NetworkAclId !== on.props.NetworkAclId ? undefined : found;
  },
  update: (on) => associate(on),
  async delete(on) {
    const { NetworkAcls } = await on.aws.ec2('DescribeNetworkAcls', {
      Filters: filters({ 'vpc-id': (await current(on))?.VpcId, default: 'true' }),
    });
    await associate(on, NetworkAcls?.[0]?.NetworkAclId);
  },
};
