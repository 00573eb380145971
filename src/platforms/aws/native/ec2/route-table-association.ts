import type { Provider } from '../../provider.ts';
import { filters } from './common.ts';

/** A subnet has one association, so another table takes the old one's place rather than being added beside it. */
export const routeTableAssociation: Provider<{ readonly SubnetId: string }> = {
  handles: 'SubnetId RouteTableId',
  namedBy: 'SubnetId',
  changeable: 'RouteTableId',
  volatile: 'Ref Id',
  idOf: ({ props }) => props.SubnetId,
  ref: ({ Id }) => Id as string,
  create: ({ aws, props }) => aws.ec2('AssociateRouteTable', props),
  async read({ aws, props: { SubnetId } }) {
    const { RouteTables } = await aws.ec2('DescribeRouteTables', {
      Filters: filters({ 'association.subnet-id': SubnetId }),
    });
    const found = RouteTables?.[0]?.Associations?.find((association) => association.SubnetId === SubnetId);
    return found && { ...found, Id: found.RouteTableAssociationId };
  },
  update: ({ aws, live, props }) =>
    aws.ec2('ReplaceRouteTableAssociation', { AssociationId: live.Id, RouteTableId: props.RouteTableId }),
  delete: ({ aws, live }) => aws.ec2('DisassociateRouteTable', { AssociationId: live.Id }),
};
