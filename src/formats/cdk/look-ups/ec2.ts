import { type Aws, allPages } from '../../../platforms/aws/client/aws.ts';
import { filters } from '../../../platforms/aws/native/ec2/common.ts';
import { groupBy } from '../../../support/collections.ts';
import { theOne } from './matches.ts';

export async function zones(aws: Aws): Promise<unknown> {
  const { AvailabilityZones = [] } = await aws.ec2('DescribeAvailabilityZones');
  return AvailabilityZones.filter(({ State }) => State === 'available').map(({ ZoneName }) => ZoneName);
}

export async function endpointZones(aws: Aws, { serviceName }: { serviceName: string }): Promise<unknown> {
  return (
    (await aws.ec2('DescribeVpcEndpointServices', { ServiceNames: [serviceName] })).ServiceDetails?.[0]
      ?.AvailabilityZones ?? []
  );
}

/** The newest that matches. */
export async function ami(
  aws: Aws,
  { owners, filters: wanted }: { owners?: string[]; filters: Record<string, string[]> },
): Promise<unknown> {
  const Filters = Object.entries(wanted).map(([Name, Values]) => ({ Name, Values }));
  const images = await allPages((NextToken) =>
    aws.ec2('DescribeImages', { Owners: owners, Filters, NextToken }).then((page) => [page.Images, page.NextToken]),
  );
  return theOne(
    images.toSorted((a, b) => (b.CreationDate ?? '').localeCompare(a.CreationDate ?? '')).slice(0, 1),
    'image',
  ).ImageId;
}

export async function securityGroup(
  aws: Aws,
  query: { securityGroupId?: string; securityGroupName?: string; vpcId?: string },
): Promise<unknown> {
  const Filters = filters({
    'group-id': query.securityGroupId,
    'group-name': query.securityGroupName,
    'vpc-id': query.vpcId,
  });
  const { GroupId, IpPermissionsEgress = [] } = theOne(
    (await aws.ec2('DescribeSecurityGroups', { Filters })).SecurityGroups ?? [],
    'security group',
  );
  const open = IpPermissionsEgress.filter(({ IpProtocol }) => IpProtocol === '-1');
  const allowAllOutbound =
    open.some(({ IpRanges }) => IpRanges?.some(({ CidrIp }) => CidrIp === '0.0.0.0/0')) &&
    open.some(({ Ipv6Ranges }) => Ipv6Ranges?.some(({ CidrIpv6 }) => CidrIpv6 === '::/0'));
  return { securityGroupId: GroupId, allowAllOutbound };
}

interface VpcQuery {
  readonly filter: Readonly<Record<string, string>>;
  readonly subnetGroupNameTag?: string;
  readonly returnVpnGateways?: boolean;
}

export async function vpc(
  aws: Aws,
  { filter, subnetGroupNameTag = 'aws-cdk:subnet-name', returnVpnGateways = true }: VpcQuery,
): Promise<unknown> {
  const {
    VpcId: vpcId,
    CidrBlock,
    OwnerId,
  } = theOne((await aws.ec2('DescribeVpcs', { Filters: filters(filter) })).Vpcs ?? [], 'VPC');
  const Filters = filters({ 'vpc-id': vpcId });
  const attached = filters({ 'attachment.vpc-id': vpcId, 'attachment.state': 'attached' });
  const [subnets, tables, gateways] = await Promise.all([
    allPages((NextToken) =>
      aws.ec2('DescribeSubnets', { Filters, NextToken }).then((page) => [page.Subnets, page.NextToken]),
    ),
    allPages((NextToken) =>
      aws.ec2('DescribeRouteTables', { Filters, NextToken }).then((page) => [page.RouteTables, page.NextToken]),
    ),
    returnVpnGateways ? aws.ec2('DescribeVpnGateways', { Filters: attached }) : undefined,
  ]);
  const described = subnets
    .toSorted((a, b) => (a.AvailabilityZone ?? '').localeCompare(b.AvailabilityZone ?? ''))
    .map(({ SubnetId, Tags = [], ...subnet }) => {
      const tag = (name: string): string | undefined => Tags.find(({ Key }) => Key === name)?.Value;
      const { RouteTableId, Routes = [] } =
        tables.find(({ Associations }) => Associations?.some((each) => each.SubnetId === SubnetId)) ??
        tables.find(({ Associations }) => Associations?.some(({ Main }) => Main)) ??
        {};
      const isPublic = subnet.MapPublicIpOnLaunch || Routes.some(({ GatewayId }) => GatewayId?.startsWith('igw-'));
      const hasWayOut = Routes.some(
        (route) => route.DestinationCidrBlock === '0.0.0.0/0' && (route.NatGatewayId || route.TransitGatewayId),
      );
      const type = tag('aws-cdk:subnet-type') ?? (isPublic ? 'Public' : hasWayOut ? 'Private' : 'Isolated');
      const facts = {
        subnetId: SubnetId,
        cidr: subnet.CidrBlock,
        availabilityZone: subnet.AvailabilityZone,
        routeTableId: RouteTableId,
      };
      return { name: tag(subnetGroupNameTag) ?? type, type, facts };
    });
  const subnetGroups = Array.from(groupBy(described, ({ type, name }) => `${type} ${name}`).values(), (group) => ({
    name: group[0].name,
    type: group[0].type,
    subnets: group.map(({ facts }) => facts),
  }));
  const vpnGatewayId = gateways?.VpnGateways?.length === 1 ? gateways.VpnGateways[0]?.VpnGatewayId : undefined;
  return { vpcId, vpcCidrBlock: CidrBlock, ownerAccountId: OwnerId, availabilityZones: [], vpnGatewayId, subnetGroups };
}
