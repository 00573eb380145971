import { canonicalBlock } from '../../cidr.ts';
import type { Provider } from '../../provider.ts';
import { except, only } from '../shared.ts';

const DESTINATIONS = 'DestinationCidrBlock DestinationIpv6CidrBlock DestinationPrefixListId';

const destinationOf = (route: object): unknown =>
  canonicalBlock(Object.values(only({ ...route }, DESTINATIONS)).find(Boolean));

export const route: Provider<{ readonly RouteTableId: string }> = {
  handles: `RouteTableId ${DESTINATIONS} CarrierGatewayId CoreNetworkArn EgressOnlyInternetGatewayId GatewayId InstanceId
    LocalGatewayId NatGatewayId NetworkInterfaceId OdbNetworkArn TransitGatewayId VpcEndpointId VpcPeeringConnectionId`,
  namedBy: 'RouteTableId DestinationCidrBlock? DestinationIpv6CidrBlock? DestinationPrefixListId?',
  idOf: ({ props }) => `${props.RouteTableId}|${String(destinationOf(props))}`,
  create: ({ aws, props }) => aws.ec2('CreateRoute', props),
  async read({ aws, props }) {
    const { RouteTableId } = props;
    const { RouteTables } = await aws.ec2('DescribeRouteTables', { RouteTableIds: [RouteTableId] });
    const found = RouteTables?.[0]?.Routes?.find((each) => destinationOf(each) === destinationOf(props));
    if (found === undefined) return undefined;
    // EC2 reports an endpoint as a gateway, and an instance together with its interface.
    const endpoint = found.GatewayId?.startsWith('vpce-') && { GatewayId: undefined, VpcEndpointId: found.GatewayId };
    const twin = found.InstanceId && (props.NetworkInterfaceId ? 'InstanceId' : 'NetworkInterfaceId');
    return { ...except({ ...found }, twin || ''), ...endpoint, RouteTableId, CidrBlock: destinationOf(found) };
  },
  update: ({ aws, props }) => aws.ec2('ReplaceRoute', props),
  delete: ({ aws, props }) => aws.ec2('DeleteRoute', only(props, `RouteTableId ${DESTINATIONS}`)),
};
