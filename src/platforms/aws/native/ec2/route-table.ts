import type { Provider } from '../../provider.ts';
import { byToken, ec2Tags, tagged } from './common.ts';

export const routeTable: Provider = {
  handles: 'VpcId Tags',
  isMarked: true,
  find: async (on) =>
    (await on.aws.ec2('DescribeRouteTables', { Filters: byToken(on) })).RouteTables?.[0]?.RouteTableId,
  create: async ({ aws, props, token }) =>
    (await aws.ec2('CreateRouteTable', { ...tagged('route-table', props), ClientToken: token })).RouteTable
      ?.RouteTableId,
  read: async ({ aws, id }) =>
    (await aws.ec2('DescribeRouteTables', { RouteTableIds: [id] })).RouteTables?.map((found) => ({ ...found }))[0],
  delete: ({ aws, id }) => aws.ec2('DeleteRouteTable', { RouteTableId: id }),
  tags: ec2Tags,
};
